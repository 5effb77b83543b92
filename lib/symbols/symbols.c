#include "symbols/symbols.h"

#include "base/number.h"
#include "symbols/elf_symbols.h"
#include "symbols/files.h"
#include "symbols/lists.h"
#include "symbols/search.h"

#define CACHED_KALLSYMS "%h/.debug/.build-id/%b/kallsyms"

struct symbols
symbols_new(const struct symbol_options *options, struct diag *diag)
{
	return (struct symbols){*options, table_new(sizeof(struct symbol_file), diag),
	    table_new(1, diag), buf_new(diag), buf_new(diag), buf_new(diag)};
}

struct symbol_file
symbol_file_new(struct diag *diag)
{
	return (struct symbol_file){
	    buf_new(diag), functions_new(diag), functions_new(diag), .jit_path = buf_new(diag)};
}

void
symbol_file_free(struct symbol_file *file)
{
	buf_free(&file->segments);
	functions_free(&file->functions);
	functions_free(&file->stubs);
	image_close(&file->code);
	image_close(&file->debug);
	buf_free(&file->jit_path);
}

void
symbols_free(struct symbols *symbols)
{
	TABLE_EACH (struct symbol_file, file, &symbols->files)
		symbol_file_free(file);
	table_free(&symbols->files);
	table_free(&symbols->labels);
	BUFS_FREE(&symbols->path, &symbols->label, &symbols->scratch);
}

static bool
is_own(struct symbols *symbols, const char *path, struct str recorded)
{
	return str_equal(
	    str_without(small_file_read(path, &symbols->scratch), STR("\n")), recorded);
}

void
symbols_check_machine(struct symbols *symbols, struct recorded_machine recorded)
{
	if (symbols->knows_machine)
		return;
	symbols->knows_machine = true;
	symbols->has_same_release =
	    recorded.release.len && is_own(symbols, "/proc/sys/kernel/osrelease", recorded.release);
	symbols->is_elsewhere = (recorded.release.len && !symbols->has_same_release) ||
	    (recorded.host.len && !is_own(symbols, "/proc/sys/kernel/hostname", recorded.host));
}

/* The file under a key of two parts, which is empty if it is new. NULL without memory. */
static struct symbol_file *
find_file(struct symbols *symbols, struct str key, struct str rest, bool *is_new)
{
	struct diag *diag = symbols->path.diag;

	symbols->scratch.len = 0;
	buf_add(&symbols->scratch, key);
	buf_add(&symbols->scratch, rest);
	*is_new = false;

	struct symbol_file *file = table_add(&symbols->files, buf_str(&symbols->scratch), is_new);
	if (file && *is_new)
		*file = symbol_file_new(diag);
	return file;
}

void
symbol_file_count_from(struct symbol_file *file, uint64_t address)
{
	struct segment all = {0, UINT64_MAX, address};

	BUF_PUSH(&file->segments, all);
}

static void
read_images(const struct symbols *symbols, const struct search *found, struct str first_symbol,
    struct symbol_file *file)
{
	const struct image *names = found->debug.elf ? &found->debug : &found->code;
	struct image inner;

	elf_add_functions(names, symbols->options.like_perf, &file->functions);
	if (!names->has_all_symbols && image_unpack_symbols(names, &inner)) {
		elf_add_functions(&inner, symbols->options.like_perf, &file->functions);
		image_close(&inner);
	}
	functions_sort(&file->functions);
	if (first_symbol.len) {
		symbol_file_count_from(file, elf_symbol_value(names, first_symbol));
		return;
	}
	image_add_segments(found->code.elf ? &found->code : &found->debug, &file->segments);
	if (symbols->options.like_perf && found->code.elf) {
		elf_add_stubs(&found->code, &file->functions, &file->stubs);
		functions_sort(&file->stubs);
	}
}

/* `first_symbol` is empty for all but a kernel. */
static struct symbol_file *
find_elf(struct symbols *symbols, struct search *search, struct str first_symbol)
{
	struct symbol_file *file = NULL;
	bool is_new = false;

	search_images(search, &symbols->path);

	const uint64_t key[] = {search->code.file.id[0], search->code.file.id[1],
	    search->debug.file.id[0], search->debug.file.id[1]};
	if (search->code.elf || search->debug.elf)
		file = find_file(symbols, STR_OF(key), first_symbol, &is_new);
	if (file && is_new)
		read_images(symbols, search, first_symbol, file);
	if (file && is_new && (symbols->options.keeps_images || symbols->options.for_lines)) {
		file->code = search->code;
		file->debug = search->debug;
	} else {
		image_close(&search->code);
		image_close(&search->debug);
	}
	return file;
}

static struct search
search_for(const struct symbols *symbols, struct str path, const struct build_id *id)
{
	const struct symbol_options *options = &symbols->options;

	return (struct search){options->folder, path, *id, options->like_perf,
	    symbols->is_elsewhere && !build_id_is_set(id), .machine = options->machine,
	    .wants_lines = options->for_lines};
}

static void
report_other_build(struct symbols *symbols, const struct search *search)
{
	if (search->saw_other_build)
		diag_warn(symbols->path.diag, symbols->options.other_build_kind,
		    "%.*s here is not the build that was recorded; left out its functions",
		    STR_ARG(search->path));
}

struct symbol_file *
symbols_of_program(struct symbols *symbols, const struct recorded_file *program)
{
	struct search search = search_for(symbols, program->path, &program->id);

	search.inode = program->inode;

	struct symbol_file *file = find_elf(symbols, &search, STR(""));
	if (!file)
		report_other_build(symbols, &search);
	return file;
}

/* NULL unless the list has the kernel's first symbol; with `is_same_boot`, at the same address. */
static struct symbol_file *
find_kallsyms(struct symbols *symbols, const struct recorded_kernel *kernel, const char *pattern,
    bool is_same_boot, bool is_absolute)
{
	struct search search = search_for(symbols, STR(""), &kernel->id);
	const char *path = search_path(&search, pattern, &symbols->path);
	bool is_new;
	struct symbol_file *file =
	    path ? find_file(symbols, STR_OF(is_absolute), str_from(path), &is_new) : NULL;

	if (file && is_new) {
		file->first_address = kallsyms_read(path, kernel->first_symbol, &file->functions);
		functions_sort(&file->functions);
		symbol_file_count_from(file, is_absolute ? 0 : file->first_address);
	}
	if (!file || !file->first_address ||
	    (is_same_boot && file->first_address != kernel->first_address))
		return NULL;
	return file;
}

/* Whether the running kernel starts where the recorded one did, and has a symbol at its end. */
static bool
has_same_edges(struct symbols *symbols, const struct recorded_kernel *kernel)
{
	const struct symbol_file *file =
	    find_kallsyms(symbols, kernel, "/proc/kallsyms", true, false);
	uint64_t end = kernel->first_address + kernel->size;
	const struct function *last = file ? function_at(&file->functions, end) : NULL;

	return last && last->address == end;
}

/* A pipe has no build id, and the file of a perf that was killed has no release either. */
static bool
is_running(struct symbols *symbols, const struct recorded_kernel *kernel)
{
	struct build_id id =
	    build_id_in_notes(small_file_read("/sys/kernel/notes", &symbols->scratch), 4);

	if (build_id_is_set(&kernel->id) && build_id_is_set(&id))
		return build_id_equal(&kernel->id, &id);
	return !symbols->is_elsewhere &&
	    (symbols->has_same_release || has_same_edges(symbols, kernel));
}

struct symbol_file *
symbols_of_kernel(struct symbols *symbols, const struct recorded_kernel *kernel)
{
	/* The cached copy goes before /proc, which is slow to read and hidden from most users. */
	static const char *const lists[] = {
	    "%s/kallsyms", "%s/.build-id/%b/kallsyms", CACHED_KALLSYMS};
	struct search search = search_for(symbols, STR("/vmlinux"), &kernel->id);
	bool like_perf = search.is_wide;

	search.only_folder = true;
	search.is_wide = false;

	struct symbol_file *file = find_elf(symbols, &search, kernel->first_symbol);
	for (size_t i = 0; like_perf && !file && i < COUNT_OF(lists); i++)
		file = find_kallsyms(symbols, kernel, lists[i], false, false);
	if (like_perf && !file && is_running(symbols, kernel))
		file = find_kallsyms(symbols, kernel, "/proc/kallsyms", false, false);
	search.is_wide = like_perf;
	if (like_perf && !file)
		file = find_elf(symbols, &search, kernel->first_symbol);
	if (!file)
		report_other_build(symbols, &search);
	return file;
}

/* Modules are loaded at new addresses after each boot, and perf's cached list may be an old one. */
struct symbol_file *
symbols_of_modules(struct symbols *symbols, const struct recorded_kernel *kernel)
{
	struct symbol_file *file = find_kallsyms(symbols, kernel, "%s/kallsyms", true, true);

	if (!file && !symbols->is_elsewhere && is_running(symbols, kernel))
		file = find_kallsyms(symbols, kernel, "/proc/kallsyms", true, true);
	return file ? file : find_kallsyms(symbols, kernel, CACHED_KALLSYMS, true, true);
}

bool
symbols_update_jit(struct symbol_file *file)
{
	if (!jit_map_read(buf_c_string(&file->jit_path), &file->jit_offset, &file->functions))
		return false;
	functions_sort(&file->functions);
	return true;
}

struct symbol_file *
symbols_of_jit(struct symbols *symbols, uint32_t pid)
{
	static const char *const patterns[] = {"%s/%n", "%s%p", "%p"};
	char name[sizeof "/tmp/perf-.map" + NUMBER_SIZE];
	char *end = PUT(put_uint(PUT(name, "/tmp/perf-"), pid), ".map");
	struct search search = {symbols->options.folder, str_between(name, end)};
	bool is_new;
	struct symbol_file *file = find_file(symbols, STR("jit"), search.path, &is_new);

	if (!file || !is_new)
		return file;
	symbol_file_count_from(file, 0);
	for (size_t i = 0; i < COUNT_OF(patterns); i++) {
		/* Another host's pid says nothing of this machine's processes. */
		if (symbols->is_elsewhere && strcmp(patterns[i], "%p") == 0)
			continue;
		if (search_path(&search, patterns[i], &file->jit_path) && symbols_update_jit(file))
			break;
	}
	return file;
}

COLD static void
make_label(struct symbols *symbols, const struct functions *list, struct function *function)
{
	symbols->label.len = 0;
	symbols->options.spell(
	    &symbols->label, str_from(function_name(list, function)), &symbols->scratch);

	const void *kept = table_add(&symbols->labels, buf_str(&symbols->label), NULL);
	function->label = kept ? (uint32_t)table_index(kept) + 1 : 0;
}

static struct text
label_of(struct symbols *symbols, const struct functions *list, struct function *function)
{
	if (function && !function->label)
		make_label(symbols, list, function);
	if (!function || !function->label)
		return (struct text){0};
	return text_trusted(
	    table_key(&symbols->labels, table_at(&symbols->labels, function->label - 1)));
}

struct text
symbols_label(struct symbols *symbols, struct symbol_file *file, uint64_t offset)
{
	uint64_t address;

	if (!symbol_file_address(file, offset, &address))
		return (struct text){0};

	struct function *function = function_at(&file->functions, address);
	return function ? label_of(symbols, &file->functions, function)
			: label_of(symbols, &file->stubs, function_at(&file->stubs, address));
}

struct text
symbols_label_of_caller(struct symbols *symbols, struct symbol_file *file, uint64_t offset)
{
	uint64_t address;
	struct function *after = symbol_file_address(file, offset, &address)
	    ? function_at(&file->functions, address)
	    : NULL;

	/* Code in assembly goes on from a call to the next label. */
	if (after && (after->address < address || after->is_open))
		return label_of(symbols, &file->functions, after);

	struct text label = symbols_label(symbols, file, offset - 1);
	/* A signal handler returns to the very start of a function, where no call was made. */
	return label.len ? label : label_of(symbols, &file->functions, after);
}
