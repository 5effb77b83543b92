#include "symbols/lists.h"

#include "base/limits.h"
#include "io/source.h"
#include "symbols/files.h"

/* Longer lines are passed over. */
#define WINDOW_SIZE (128 * KIB)

/* kallsyms has no sizes, and the last function of a module is far from the next. */
#define KERNEL_FUNCTION_LIMIT MIB

struct lines {
	struct source *source;
	uint64_t offset; /* of the window's end */
	struct buf window;
	struct str left;
};

static void
close_lines(struct lines *lines)
{
	lines->source->close(lines->source);
	buf_free(&lines->window);
}

static bool
read_more(struct lines *lines)
{
	struct buf *window = &lines->window;
	size_t kept = lines->left.len % WINDOW_SIZE;

	if ((lines->source->seekable && lines->offset >= lines->source->size) ||
	    !buf_room(window, WINDOW_SIZE))
		return false;
	if (kept)
		memmove(window->data, lines->left.ptr, kept);

	size_t got = lines->source->read(
	    lines->source, window->data + kept, WINDOW_SIZE - kept, lines->offset, window->diag);
	lines->offset += got;
	lines->left = (struct str){window->data, kept + got};
	return got;
}

static bool
next_line(struct lines *lines, struct str *line)
{
	const char *end;

	while (!lines->left.len || !(end = memchr(lines->left.ptr, '\n', lines->left.len))) {
		if (!read_more(lines))
			return false;
	}
	*line = str_without(str_between(lines->left.ptr, end), STR("\r"));
	lines->left = str_after(lines->left, (size_t)(end + 1 - lines->left.ptr));
	return true;
}

/* Consumes a number in hex, with or without "0x", and the blank after it. */
static bool
take_hex(struct str *line, uint64_t *value)
{
	if (str_starts(*line, STR("0x")))
		*line = str_after(*line, 2);
	if (!str_take_number(line, 16, value) || !str_starts(*line, STR(" ")))
		return false;
	*line = str_after(*line, 1);
	return true;
}

/* Of several at one address, the last one listed is kept. */
static void
add_listed(struct functions *functions, struct function function, struct str name)
{
	function.rank = functions->names.len / 2 & INT32_MAX;
	functions_add(functions, function, name, STR(""));
}

/* A line is "ADDRESS TYPE NAME", and for a module, a tab and its name. */
uint64_t
kallsyms_read(const char *path, struct str first, struct functions *functions)
{
	struct function function = {.size = KERNEL_FUNCTION_LIMIT, .is_open = true};
	uint64_t first_address = 0;
	struct diag *diag = functions->items.diag;
	struct lines lines = {host_open_file(path, diag), 0, buf_new(diag)};

	if (!lines.source)
		return 0;
	for (struct str line; next_line(&lines, &line);) {
		if (!take_hex(&line, &function.address) || !function.address || line.len < 3)
			continue;

		const char *tab = memchr(line.ptr + 2, '\t', line.len - 2);
		struct str name = str_between(line.ptr + 2, tab ? tab : line.ptr + line.len);
		int type = *line.ptr | 0x20;
		if (!first_address && str_equal(name, first))
			first_address = function.address;
		if (type == 't' || type == 'w')
			add_listed(functions, function, name);
	}
	close_lines(&lines);
	return first_address;
}

/* A line is "ADDRESS SIZE NAME". */
bool
jit_map_read(const char *path, uint64_t *offset, struct functions *functions)
{
	struct function function = {0};
	uint64_t start = *offset;
	struct diag *diag = functions->items.diag;
	struct lines lines = {host_open_file(path, diag), start, buf_new(diag)};

	if (!lines.source)
		return false;
	for (struct str line; next_line(&lines, &line);) {
		if (take_hex(&line, &function.address) && take_hex(&line, &function.size) &&
		    function.size && line.len)
			add_listed(functions, function, line);
	}
	*offset = lines.offset - lines.left.len;
	close_lines(&lines);
	return *offset > start;
}
