/* The programs and libraries of a profile, and the names of the functions in them. */
#ifndef FORMAT_FIREFOX_LIBRARIES_H
#define FORMAT_FIREFOX_LIBRARIES_H

#include "ev/reader_options.h"
#include "format/firefox/symbol_list.h"
#include "format/perf/sources.h"

/* One build. Its file is looked for only once a frame falls in it. */
struct library {
	struct buf name, path; /* the first is a text */
	struct debug_id debug_id;
	struct build_id build_id;
	bool is_sought;
	struct symbol_file *file; /* or NULL */
	uint64_t base; /* the file's own address for what the profile calls 0 */
	uint64_t unresolved; /* for the user to count */
};

/* An entry of a list of them. The raw form has addresses, and the processed form its place. */
struct mapping {
	uint64_t start, end, offset;
	struct library *library; /* NULL if it is damaged */
};

struct libraries {
	struct table all; /* of struct library */
	const char *profile; /* its path, or NULL */
	bool has_sought_list;
	struct symbol_list list;
	struct symbols symbols;
	struct perf_sources sources;
	struct buf key, bytes;
};

void gecko_libraries_init(struct libraries *libraries, const struct input *in,
    const struct reader_options *options, const struct ev_needs *needs);

/* Reports the frames that were left with no name, and frees all. */
void gecko_libraries_finish(struct libraries *libraries);

/* Consumes a list of libraries, after its bracket, and appends a mapping for each. */
void gecko_libraries_read(
    struct libraries *libraries, struct json_walk *walk, struct buf *mappings);

/*
 * The function at an address, which counts from the library's start; or an empty text. It lasts as
 * long as the libraries. *source gets its lines if those are wanted and known, and else NULL.
 */
struct text gecko_libraries_function(struct libraries *libraries, struct library *library,
    uint64_t address, const struct perf_source **source);

#endif
