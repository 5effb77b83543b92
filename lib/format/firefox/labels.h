/* What frames are called. A frame gets its label when a stack first needs it. */
#ifndef FORMAT_FIREFOX_LABELS_H
#define FORMAT_FIREFOX_LABELS_H

#include "format/firefox/libraries.h"

/* As the file has it. What it lacks is NO_INDEX. */
struct frame {
	uint32_t name, file; /* strings. The raw form has all that it knows in the name */
	uint32_t line, library, category;
	uint32_t labels[2]; /* as a leaf and as a caller; 0 at first */
	int64_t address; /* in the library, or negative */
};

struct label {
	struct text name, file, library;
	uint32_t line;
	const struct perf_source *source; /* if not NULL, it stands for the name, file and line */
	struct library
	    *lacks_symbol; /* if the name is only an offset in that, until it is counted */
};

struct labels {
	struct libraries *libraries;
	struct strings strings;
	struct buf mappings, frames;
	bool is_raw, has_return_addresses;

	struct buf all; /* of struct label */
	struct label unknown;
	struct buf by_address; /* the mappings, sorted */
	struct table made_names;
	struct buf name;
};

struct labels gecko_labels_new(struct libraries *libraries);
void gecko_labels_free(struct labels *labels);

/* These replace a list with the array at an offset, or for 0 with nothing. */
void gecko_labels_load_strings(struct labels *labels, struct json_walk *walk, uint64_t offset);
void gecko_labels_load_libraries(struct labels *labels, struct json_walk *walk, uint64_t offset);

/* NULL if there is no such one. */
static inline struct frame *
gecko_labels_frame(const struct labels *labels, uint32_t index)
{
	return index < BUF_COUNT(&labels->frames, struct frame)
	    ? &BUF_ITEMS(&labels->frames, struct frame)[index]
	    : NULL;
}

struct label *gecko_labels_make(struct labels *labels, struct frame *frame, bool is_caller);

/* It lasts until the next call. */
static inline struct label *
gecko_labels_find(struct labels *labels, uint32_t index, bool is_caller)
{
	struct frame *frame = gecko_labels_frame(labels, index);

	return frame && frame->labels[is_caller]
	    ? &BUF_ITEMS(&labels->all, struct label)[frame->labels[is_caller] - 1]
	    : gecko_labels_make(labels, frame, is_caller);
}

#endif
