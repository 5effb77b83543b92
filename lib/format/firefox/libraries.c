#include "format/firefox/libraries.h"

#include "symbols/demangle.h"

/* Breakpad knows a file that has no build id by this much of its code. */
#define HASHED_CODE 4096

void
gecko_libraries_init(struct libraries *libraries, const struct input *in,
    const struct reader_options *options, const struct ev_needs *needs)
{
	struct diag *diag = in->diag;
	struct symbol_options symbols = {options->symbol_folder, .like_perf = true,
	    .keeps_images = true, .for_lines = options->sources || needs->source_lines,
	    .other_build_kind = "firefox.other_builds",
	    .spell = options->keeps_mangled ? spell_mangled : spell_demangled};

	libraries->all = table_new(sizeof(struct library), diag);
	libraries->profile = in->position.name;
	libraries->list = symbol_list_new(diag);
	libraries->symbols = symbols_new(&symbols, diag);
	libraries->sources = perf_sources_new(&libraries->symbols);
	libraries->key = libraries->bytes = buf_new(diag);
}

void
gecko_libraries_finish(struct libraries *libraries)
{
	const struct library *worst = NULL;
	uint64_t total = 0;

	TABLE_EACH (struct library, library, &libraries->all) {
		total += library->unresolved;
		if (library->unresolved > (worst ? worst->unresolved : 0))
			worst = library;
	}
	if (worst)
		diag_tally(libraries->key.diag, DIAG_WARNING, "firefox.unresolved_frames", total,
		    "addresses with no function, mostly in %.*s, are shown by file and offset; %s "
		    "(see --symbols)",
		    STR_ARG(buf_str(&worst->name)),
		    worst->file ? "install debug symbols, or supply them"
				: "supply the recorded build, or samply's .syms.json");
	TABLE_EACH (struct library, library, &libraries->all)
		BUFS_FREE(&library->name, &library->path);
	perf_sources_free(&libraries->sources);
	symbols_free(&libraries->symbols);
	symbol_list_free(&libraries->list);
	table_free(&libraries->all);
	BUFS_FREE(&libraries->key, &libraries->bytes);
}

static struct str
bytes_of(struct libraries *libraries, const struct json *json, json_token *record, struct str key)
{
	return json_unescape(gecko_member_text(json, record, key), &libraries->bytes);
}

/* Processes share one entry for a build. One in a sandbox may know no path for its own program. */
static struct library *
find_library(struct libraries *libraries, const struct json *json, json_token *record)
{
	struct diag *diag = libraries->key.diag;
	struct str path = bytes_of(libraries, json, record, STR("path"));
	struct debug_id id = {0}, none = {0};
	bool is_new = false;

	if (!path.len)
		path = bytes_of(libraries, json, record, STR("name"));
	(void)read_hex_bytes(
	    gecko_member_text(json, record, STR("breakpadId")), id.bytes, sizeof id);
	libraries->key.len = 0;
	BUF_PUSH(&libraries->key, id);
	if (str_equal(STR_OF(id), STR_OF(none)))
		buf_add(&libraries->key, path);

	struct library *library = table_add(&libraries->all, buf_str(&libraries->key), &is_new);
	if (!library)
		return NULL;
	if (is_new)
		*library = (struct library){buf_new(diag), buf_new(diag), id};
	if (!library->path.len) {
		buf_add(&library->path, path);
		text_add_bytes(&library->name, str_file_name(path));
		library->is_sought = false;
	}
	(void)read_hex_bytes(gecko_member_text(json, record, STR("codeId")),
	    library->build_id.bytes, sizeof library->build_id);
	return library;
}

static uint64_t
address_in(const struct json *json, json_token *record, struct str key)
{
	uint64_t address;

	return parse_uint(json_without_point(gecko_member_text(json, record, key)), &address)
	    ? address
	    : 0;
}

void
gecko_libraries_read(struct libraries *libraries, struct json_walk *walk, struct buf *mappings)
{
	const struct json *json = &walk->json;

	while (json_walk_element(walk)) {
		json_token *record = gecko_take_object(walk, "a library");
		struct mapping mapping = {address_in(json, record, STR("start")),
		    address_in(json, record, STR("end")), address_in(json, record, STR("offset")),
		    record ? find_library(libraries, json, record) : NULL};

		BUF_PUSH(mappings, mapping);
	}
}

/* Breakpad prints these bytes as a GUID, whose first three parts are little-endian numbers. */
static struct debug_id
debug_id_of(const struct image *image)
{
	static const uint8_t order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
	struct str bytes = {image->build_id.bytes, sizeof order};
	struct debug_id id = {0};

	for (struct image_section section = {0};
	     !build_id_is_set(&image->build_id) && image_next_section(image, &section);) {
		if (str_equal(section.name, STR(".text")))
			bytes = image_section_bytes(image, &section);
	}
	for (size_t i = 0; i < MIN(bytes.len, HASHED_CODE); i++) {
		char *byte = &id.bytes[order[i % sizeof order]];

		*byte = (char)(*byte ^ bytes.ptr[i]);
	}
	return id;
}

/* With no whole build id in the profile, any file at the path is found, and is checked here. */
static void
seek_file(struct libraries *libraries, struct library *library)
{
	struct recorded_file recorded = {buf_str(&library->path), library->build_id};
	struct symbol_file *file = symbols_of_program(&libraries->symbols, &recorded);

	library->is_sought = true;
	if (!file)
		return;

	const struct image *image = file->code.elf ? &file->code : &file->debug;
	struct debug_id id = debug_id_of(image);
	if (build_id_is_set(&library->build_id) ||
	    str_equal(STR_OF(id), STR_OF(library->debug_id))) {
		library->file = file;
		library->base = image_base(image);
	} else {
		diag_warn(libraries->key.diag, "firefox.other_builds",
		    "%.*s here is not the build that was recorded; left out its functions",
		    STR_ARG(recorded.path));
	}
}

static struct text
function_in_file(struct libraries *libraries, const struct library *library, uint64_t address,
    const struct perf_source **source)
{
	BUF_EACH (const struct segment, segment, &library->file->segments) {
		uint64_t inside = library->base + address - segment->address;

		if (inside >= segment->size)
			continue;

		uint64_t offset = segment->offset + inside;
		struct text name = symbols_label(&libraries->symbols, library->file, offset);
		if (name.len && libraries->symbols.options.for_lines)
			*source =
			    perf_sources_find(&libraries->sources, library->file, offset, name);
		return name;
	}
	return TEXT("");
}

struct text
gecko_libraries_function(struct libraries *libraries, struct library *library, uint64_t address,
    const struct perf_source **source)
{
	*source = NULL;
	if (!libraries->has_sought_list)
		symbol_list_read(
		    &libraries->list, libraries->profile, libraries->symbols.options.folder);
	libraries->has_sought_list = true;

	struct text name = symbol_list_find(&libraries->list, library->debug_id, address);
	if (!name.len && !library->is_sought)
		seek_file(libraries, library);
	return name.len || !library->file ? name
					  : function_in_file(libraries, library, address, source);
}
