/* The first pass: the processes, threads and counters, and where their tables lie. */
#ifndef FORMAT_FIREFOX_OUTLINE_H
#define FORMAT_FIREFOX_OUTLINE_H

#include "base/interner.h"
#include "ev/text.h"
#include "format/firefox/rows.h"

/* The columns of each kind of table. Those of samples also serve allocations and counters. */
enum { SAMPLE_TIME, SAMPLE_TIME_DELTA, SAMPLE_STACK, SAMPLE_WEIGHT, SAMPLE_CPU };
enum { COUNTER_CHANGE = SAMPLE_TIME_DELTA + 1, COUNTER_OPERATIONS };
enum {
	MARKER_NAME,
	MARKER_TIME,
	MARKER_START,
	MARKER_END,
	MARKER_PHASE,
	MARKER_CATEGORY,
	MARKER_PAYLOAD
};
enum { STACK_FRAME, STACK_PREFIX, STACK_PREFIX_OFFSET };
enum { FRAME_LOCATION, FRAME_FUNCTION, FRAME_ADDRESS, FRAME_LIBRARY, FRAME_LINE, FRAME_CATEGORY };
enum { FUNCTION_NAME, FUNCTION_RESOURCE, FUNCTION_FILE, FUNCTION_SOURCE, FUNCTION_LINE };

/* What gives names and stacks. Each part is a thread's own, or is shared by all. */
enum stack_part { OF_STACKS, OF_FRAMES, OF_FUNCTIONS, OF_RESOURCES, OF_SOURCES, STACK_PARTS };

/* Offsets are those of values, or 0. Texts are numbers for gecko_outline_text(). */
struct stack_places {
	struct table_place tables[STACK_PARTS];
	uint64_t strings, libraries;
};

struct outline_thread {
	uint32_t process; /* among the outline's */
	uint32_t name, pid, tid, process_name, process_type, site;
	struct table_place samples, markers, js_allocations, native_allocations;
	struct stack_places own;
};

struct outline_counter {
	uint32_t process;
	uint32_t name, pid, category, description, graph, group;
	struct table_place samples;
};

/* The raw form holds a whole profile for each process. The processed form has just one. */
struct outline_process {
	uint64_t meta, libraries;
	uint32_t pid; /* of its first thread */
	int64_t start; /* for the second pass: in nanoseconds, from that of the first */
};

struct outline {
	struct buf processes, threads, counters;
	struct stack_places shared;
	bool has_threads;
	struct interner texts;
	struct buf text, bytes;
};

struct outline gecko_outline_read(struct json_walk *walk);
void gecko_outline_free(struct outline *outline);

static inline struct text
gecko_outline_text(const struct outline *outline, uint32_t number)
{
	return number ? text_trusted(interner_at(&outline->texts, number - 1)) : TEXT("");
}

#endif
