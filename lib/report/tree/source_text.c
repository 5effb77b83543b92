#include "report/tree/source_text.h"

#include "base/utf8.h"
#include "ev/sample.h"

/* A bundle of JavaScript may be one line. */
#define LONGEST_TEXT 200

struct source_file {
	struct mapped_file mapped; /* with no bytes if it is not at hand */
	struct buf starts; /* of size_t: where each line is, as far as has been needed */
};

struct source_files
source_files_new(const char *folder, int64_t recorded, struct diag *diag)
{
	return (struct source_files){folder, recorded, table_new(sizeof(struct source_file), diag),
	    buf_new(diag), buf_new(diag)};
}

void
source_files_free(struct source_files *files)
{
	TABLE_EACH (struct source_file, file, &files->files) {
		if (file->mapped.bytes)
			files->path.diag->host->unmap_file(&file->mapped);
		buf_free(&file->starts);
	}
	table_free(&files->files);
	BUFS_FREE(&files->name, &files->path);
}

/* A profile can name any file, and must not get a key or a password into a report. */
static bool
is_named_as_code(struct str path)
{
	static const char *const suffixes[] = {".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp",
	    ".hxx", ".inc", ".inl", ".ipp", ".tcc", ".cu", ".cuh", ".s", ".S", ".asm", ".rs", ".go",
	    ".py", ".pyx", ".js", ".cjs", ".mjs", ".jsx", ".ts", ".tsx", ".java", ".kt", ".scala",
	    ".rb", ".php", ".lua", ".ml", ".hs", ".cs", ".d", ".m", ".mm", ".swift", ".zig",
	    ".odin", ".jl", ".f", ".f90", ".F90"};

	for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
		if (str_ends(path, str_from(suffixes[i])))
			return true;
	}
	return str_starts(path, STR("/usr/include/")) && !str_find(path, STR("..")).len;
}

/* Node gives a path as a URL. */
static struct str
path_in(struct str name, struct buf *store)
{
	if (!str_starts(name, STR("file://")))
		return name;
	store->len = 0;
	for (size_t at = strlen("file://"); at < name.len; at++) {
		bool is_escape = name.ptr[at] == '%' && at + 2 < name.len &&
		    hex_value(name.ptr[at + 1]) >= 0 && hex_value(name.ptr[at + 2]) >= 0;
		char byte = name.ptr[at];

		if (is_escape) {
			byte =
			    (char)(hex_value(name.ptr[at + 1]) * 16 + hex_value(name.ptr[at + 2]));
			at += 2;
		}
		buf_add_byte(store, byte);
	}
	return buf_str(store);
}

static bool
try_path(struct source_files *files, const char *folder, struct str path, struct mapped_file *file)
{
	struct buf *whole = &files->path;

	whole->len = 0;
	if (folder)
		buf_printf(whole, "%s/", folder);
	buf_add(whole, path);
	return buf_c_string(whole) && whole->diag->host->map_file(whole->data, file);
}

static bool
find_file(struct source_files *files, struct str path, struct mapped_file *file)
{
	if (!is_named_as_code(path) || memchr(path.ptr, '\0', path.len))
		return false;
	for (struct str end = path; files->folder && end.len;
	     end = str_find(str_after(end, 1), STR("/"))) {
		if (try_path(files, files->folder, end, file))
			return true;
	}
	return try_path(files, NULL, path, file);
}

static void
open_file(struct source_files *files, struct text name, struct source_file *file)
{
	struct diag *diag = files->path.diag;
	struct buf bytes = buf_new(diag);
	struct str path = path_in(text_bytes(name, &bytes), &files->name);

	file->starts = buf_new(diag);
	if (!find_file(files, path, &file->mapped))
		file->mapped = (struct mapped_file){0};
	else if (files->recorded && file->mapped.modified > files->recorded)
		diag_note(diag, "tree.newer_sources",
		    "%.*s is newer than the profile, so its lines may have moved",
		    STR_ARG(str_file_name(text_str(name))));
	BUF_PUSH(&file->starts, (size_t){0});
	buf_free(&bytes);
}

/* Empty past the end. */
static struct str
line_in(struct source_file *file, uint64_t number)
{
	struct str all = {file->mapped.bytes, file->mapped.size};

	while (!file->starts.diag->stopped && BUF_COUNT(&file->starts, size_t) <= number) {
		struct str rest = str_after(all, *BUF_LAST(&file->starts, size_t));
		size_t next = all.len - str_find(rest, STR("\n")).len;

		if (!rest.len)
			return rest;
		BUF_PUSH(&file->starts, (size_t){MIN(next + 1, all.len)});
	}
	if (file->starts.diag->stopped)
		return STR("");

	const size_t *starts = BUF_ITEMS(&file->starts, size_t);
	struct str line = str_between(all.ptr + starts[number - 1], all.ptr + starts[number]);
	return str_without(str_without(line, STR("\n")), STR("\r"));
}

void
source_files_add_line(struct source_files *files, struct text source, struct buf *to)
{
	uint64_t number = ev_take_line(&source);
	bool is_new = false;
	struct source_file *file = table_add(&files->files, text_str(source), &is_new);

	if (file && is_new)
		open_file(files, source, file);
	if (file && file->mapped.bytes && number)
		text_add_bytes(to, utf8_prefix(str_trim(line_in(file, number)), LONGEST_TEXT));
}
