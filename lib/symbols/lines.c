/*
 * libdw reads the DWARF. Its own search for an address needs .debug_aranges, which clang leaves
 * out, and walks a whole unit each time. So the ranges of the units are listed here once, and those
 * of a unit's functions when an address first falls in it.
 */
#include "symbols/lines.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <stdlib.h>

#include "ev/sample.h"
#include "symbols/files.h"
#include "symbols/search.h"

#define NONE UINT32_MAX

/* Of the entries that can hold a function. No compiler comes near it. */
#define DEEPEST_ENTRY 1024

/* A part of the code of a unit, or of a scope. */
struct code_range {
	uint64_t start, end;
	uint32_t owner;
	uint32_t outer; /* the range that this one starts inside, or NONE */
};

/* A function, or an inlined call of one. */
struct scope {
	Dwarf_Die entry;
	uint32_t caller; /* NONE unless it is inlined */
};

struct unit {
	Dwarf_Die entry;
	struct buf scopes, ranges;
	bool is_read;
};

struct debug_file {
	Dwarf *dwarf; /* or NULL */
	Dwarf *shared; /* what dwz has moved out of it, or NULL */
	struct image shared_image;
	struct buf units, ranges;
};

struct line_finder {
	struct symbols *symbols;
	struct diag *diag;
	struct table files; /* of debug_file, by symbol_file */
	struct buf path; /* of scope: the entries around the one in hand */
};

struct line_finder *
line_finder_open(struct symbols *symbols)
{
	struct diag *diag = symbols->path.diag;
	struct line_finder *finder = allocate(diag, sizeof *finder);

	if (finder)
		*finder = (struct line_finder){
		    symbols, diag, table_new(sizeof(struct debug_file), diag), buf_new(diag)};
	return finder;
}

void
line_finder_close(struct line_finder *finder)
{
	if (!finder)
		return;
	TABLE_EACH (struct debug_file, file, &finder->files) {
		BUF_EACH (struct unit, unit, &file->units)
			BUFS_FREE(&unit->scopes, &unit->ranges);
		BUFS_FREE(&file->units, &file->ranges);
		dwarf_end(file->dwarf);
		dwarf_end(file->shared);
		image_close(&file->shared_image);
	}
	table_free(&finder->files);
	buf_free(&finder->path);
	free(finder);
}

/* A linker moves the code that it has dropped to 0 or 1. Returns whether there is any other. */
static bool
add_ranges(struct buf *ranges, Dwarf_Die *entry, size_t owner)
{
	size_t len = ranges->len;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
		struct code_range range = {start, end, (uint32_t)owner, NONE};

		if (start > 1 && start < end)
			BUF_PUSH(ranges, range);
	}
	return ranges->len > len;
}

/* A scope comes before those inside it. */
static int
by_start(const void *a, const void *b)
{
	const struct code_range *left = a;
	const struct code_range *right = b;

	if (left->start != right->start)
		return left->start < right->start ? -1 : 1;
	return (left->owner > right->owner) - (left->owner < right->owner);
}

/* From one range outwards, the first that holds an address; or NONE. */
static uint32_t
range_around(const struct code_range *ranges, uint32_t index, uint64_t address)
{
	while (index != NONE && ranges[index].end <= address)
		index = ranges[index].outer;
	return index;
}

static void
sort_ranges(struct buf *list)
{
	struct code_range *ranges = BUF_ITEMS(list, struct code_range);

	BUF_SORT(list, struct code_range, by_start);
	for (uint32_t i = 1; i < BUF_COUNT(list, struct code_range); i++)
		ranges[i].outer = range_around(ranges, i - 1, ranges[i].start);
}

/* Of the innermost range that holds an address; or NONE. */
static uint32_t
owner_at(const struct buf *list, uint64_t address)
{
	const struct code_range *ranges = BUF_ITEMS(list, struct code_range);
	uint32_t low = 0;

	for (uint32_t high = (uint32_t)BUF_COUNT(list, struct code_range); low < high;) {
		uint32_t middle = low + (high - low) / 2;

		if (ranges[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}

	uint32_t index = low ? range_around(ranges, low - 1, address) : NONE;
	return index == NONE ? NONE : ranges[index].owner;
}

/* False if it is missing. libdw would then open whatever the file names, be that a device. */
static bool
open_shared(struct line_finder *finder, struct debug_file *file)
{
	const char *path;
	const void *id;
	ssize_t len = dwelf_dwarf_gnu_debugaltlink(file->dwarf, &path, &id);

	if (len <= 0)
		return len == 0;

	struct search search = {finder->symbols->options.folder, str_from(path),
	    build_id_of((struct str){id, (size_t)len}), .is_wide = true};
	search_images(&search, &finder->symbols->path);
	image_close(&search.debug);
	file->shared_image = search.code;
	if (search.code.elf)
		file->shared = dwarf_begin_elf(search.code.elf, DWARF_C_READ, NULL);
	dwarf_setalt(file->dwarf, file->shared);
	return file->shared != NULL;
}

/* libdw unpacks every section that it knows. These tell of variables and macros, and are large. */
static void
hide_unread_sections(const struct image *image)
{
	for (struct image_section section = {0}; image_next_section(image, &section);) {
		if (str_starts(section.name, STR(".debug_loc")) ||
		    str_starts(section.name, STR(".debug_mac"))) {
			section.header.sh_type = SHT_NOBITS;
			(void)gelf_update_shdr(section.handle, &section.header);
		}
	}
}

static void
list_units(struct line_finder *finder, const struct image *image, struct debug_file *file)
{
	struct unit unit = {.scopes = buf_new(finder->diag), .ranges = buf_new(finder->diag)};

	file->units = file->ranges = buf_new(finder->diag);
	if (!image->has_lines)
		return;
	hide_unread_sections(image);
	file->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
	if (!file->dwarf || !open_shared(finder, file))
		return;
	for (Dwarf_CU *at = NULL;
	     dwarf_get_units(file->dwarf, at, &at, NULL, NULL, &unit.entry, NULL) == 0;) {
		if (add_ranges(&file->ranges, &unit.entry, BUF_COUNT(&file->units, struct unit)))
			BUF_PUSH(&file->units, unit);
	}
	sort_ranges(&file->ranges);
}

/* Returns whether the entries inside it may have code. Sets `caller` for those. */
static bool
take_entry(struct unit *unit, struct scope *scope)
{
	int tag = dwarf_tag(&scope->entry);
	size_t number = BUF_COUNT(&unit->scopes, struct scope);

	if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine)
		return tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
		    tag == DW_TAG_module || tag == DW_TAG_structure_type ||
		    tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
		    tag == DW_TAG_enumeration_type || tag == DW_TAG_try_block ||
		    tag == DW_TAG_catch_block;
	if (tag == DW_TAG_subprogram)
		scope->caller = NONE;
	if (add_ranges(&unit->ranges, &scope->entry, number)) {
		BUF_PUSH(&unit->scopes, *scope);
		scope->caller = (uint32_t)number;
	}
	return true;
}

static void
list_scopes(struct line_finder *finder, struct unit *unit)
{
	struct buf *path = &finder->path;
	struct scope next = {.caller = NONE};

	unit->is_read = true;
	path->len = 0;
	if (dwarf_child(&unit->entry, &next.entry) == 0)
		BUF_PUSH(path, next);
	while (path->len && !finder->diag->stopped) {
		struct scope *last = BUF_LAST(path, struct scope);
		struct scope taken = *last;

		if (dwarf_siblingof(&taken.entry, &last->entry) != 0)
			BUF_POP(path, struct scope);
		if (take_entry(unit, &taken) && BUF_COUNT(path, struct scope) < DEEPEST_ENTRY &&
		    dwarf_child(&taken.entry, &next.entry) == 0) {
			next.caller = taken.caller;
			BUF_PUSH(path, next);
		}
	}
	sort_ranges(&unit->ranges);
}

static struct str
string_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute value;

	return str_from(dwarf_formstring(dwarf_attr_integrate(entry, name, &value)));
}

static uint64_t
number_of(Dwarf_Die *entry, unsigned name, uint64_t otherwise)
{
	Dwarf_Attribute value;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(entry, name, &value), &number) == 0 ? number : otherwise;
}

static struct str
function_of(Dwarf_Die *entry)
{
	static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct str name = string_of(entry, names[i]);

		if (name.len)
			return name;
	}
	return text_str(EV_UNKNOWN_FRAME);
}

static void
add_lines(struct unit *unit, uint64_t address, struct buf *lines)
{
	struct scope *scopes = BUF_ITEMS(&unit->scopes, struct scope);
	Dwarf_Line *row = dwarf_getsrc_die(&unit->entry, address);
	struct source_line line = {.folder = string_of(&unit->entry, DW_AT_comp_dir),
	    .file = str_from(dwarf_linesrc(row, NULL, NULL))};
	Dwarf_Files *files;
	int number;

	if (dwarf_getsrcfiles(&unit->entry, &files, NULL) != 0)
		return;
	if (dwarf_lineno(row, &number) == 0)
		line.line = (uint64_t)MAX(number, 0);
	for (uint32_t at = owner_at(&unit->ranges, address);
	     at != NONE && scopes[at].caller != NONE; at = scopes[at].caller) {
		Dwarf_Die *call = &scopes[at].entry;

		line.function = function_of(call);
		BUF_PUSH(lines, line);
		line.file = str_from(
		    dwarf_filesrc(files, number_of(call, DW_AT_call_file, UINT32_MAX), NULL, NULL));
		line.line = number_of(call, DW_AT_call_line, 0);
	}
	line.function = STR("");
	BUF_PUSH(lines, line);
}

void
line_finder_find(
    struct line_finder *finder, const struct symbol_file *file, uint64_t offset, struct buf *lines)
{
	uintptr_t key = (uintptr_t)file;
	bool is_new = false;
	struct debug_file *debug = table_add(&finder->files, STR_OF(key), &is_new);
	uint64_t address;
	uint32_t index;

	lines->len = 0;
	errno = 0;
	if (debug && is_new)
		list_units(finder, file->code.has_lines ? &file->code : &file->debug, debug);
	if (debug && !finder->diag->stopped && symbol_file_address(file, offset, &address) &&
	    (index = owner_at(&debug->ranges, address)) != NONE) {
		struct unit *unit = &BUF_ITEMS(&debug->units, struct unit)[index];

		if (!unit->is_read)
			list_scopes(finder, unit);
		if (!finder->diag->stopped)
			add_lines(unit, address, lines);
	}
	fail_if_starved(finder->diag);
}
