/* The frames of one address: its function and those inlined in it, with their lines. */
#ifndef FORMAT_PERF_SOURCES_H
#define FORMAT_PERF_SOURCES_H

#include "ev/sample.h"
#include "symbols/lines.h"

/* Its texts last as long as the sources. */
struct perf_source {
	struct ev_frames frames;
	struct text leaf;
};

struct perf_sources {
	struct symbols *symbols;
	struct line_finder *finder; /* NULL until it is needed */
	struct table by_address; /* of pointers to those below, or NULL */
	struct table spellings; /* of perf_source, by its texts */
	struct ev_stack stack;
	struct buf lines, name, file, key;
};

struct perf_sources perf_sources_new(struct symbols *symbols);
void perf_sources_free(struct perf_sources *sources);

/* `function` is the label of the symbol at that offset. NULL if its line is not known. */
const struct perf_source *perf_sources_find(struct perf_sources *sources,
    const struct symbol_file *file, uint64_t offset, struct text function);

#endif
