#include "format/perf/sources.h"

struct perf_sources
perf_sources_new(struct symbols *symbols)
{
	struct diag *diag = symbols->path.diag;

	return (struct perf_sources){symbols, NULL, table_new(sizeof(void *), diag),
	    table_new(sizeof(struct perf_source), diag), ev_stack_new(diag), buf_new(diag),
	    buf_new(diag), buf_new(diag), buf_new(diag)};
}

void
perf_sources_free(struct perf_sources *sources)
{
	line_finder_close(sources->finder);
	table_free(&sources->by_address);
	table_free(&sources->spellings);
	ev_stack_free(&sources->stack);
	BUFS_FREE(&sources->lines, &sources->name, &sources->file, &sources->key);
}

static void
add_frame(struct perf_sources *sources, const struct source_line *line, struct text function)
{
	struct symbols *symbols = sources->symbols;
	struct buf *file = &sources->file;

	if (line->function.len) {
		sources->name.len = 0;
		symbols->options.spell(&sources->name, line->function, &symbols->scratch);
		function = text_in(&sources->name);
	}
	file->len = 0;
	if (line->file.len && *line->file.ptr != '/' && str_starts(line->folder, STR("/"))) {
		text_add_bytes(file, str_without(line->folder, STR("/")));
		buf_add_byte(file, '/');
	}
	text_add_bytes(file, line->file);
	ev_stack_add(&sources->stack, function, text_in(file), file->len ? line->line : 0);
}

/* Many addresses share a line. */
static const struct perf_source *
spell(struct perf_sources *sources, struct text function)
{
	const struct source_line *lines = BUF_ITEMS(&sources->lines, struct source_line);
	struct ev_stack *stack = &sources->stack;

	ev_stack_clear(stack);
	for (size_t i = BUF_COUNT(&sources->lines, struct source_line); i-- > 0;)
		add_frame(sources, &lines[i], function);

	struct ev_frames frames = ev_stack_frames(stack);
	text_keep(&sources->key, frames.names);
	buf_add_byte(&sources->key, '\t');
	text_add(&sources->key, frames.sources);
	buf_add_byte(&sources->key, '\t');
	text_add(&sources->key, stack->leaf);

	struct perf_source *source = sources->key.diag->stopped
	    ? NULL
	    : table_add(&sources->spellings, buf_str(&sources->key), NULL);
	if (source) {
		struct text texts = text_trusted(table_key(&sources->spellings, source));

		source->frames.depth = frames.depth;
		source->frames.names = take_cell(&texts);
		source->frames.sources = take_cell(&texts);
		source->leaf = texts;
	}
	return source;
}

const struct perf_source *
perf_sources_find(struct perf_sources *sources, const struct symbol_file *file, uint64_t offset,
    struct text function)
{
	const uint64_t key[] = {(uintptr_t)file, offset};
	bool is_new = false;
	const struct perf_source **known = file->code.has_lines || file->debug.has_lines
	    ? table_add(&sources->by_address, STR_OF(key), &is_new)
	    : NULL;

	if (is_new && !sources->finder)
		sources->finder = line_finder_open(sources->symbols);
	if (known && is_new && sources->finder) {
		line_finder_find(sources->finder, file, offset, &sources->lines);
		*known = sources->lines.len ? spell(sources, function) : NULL;
	}
	return known ? *known : NULL;
}
