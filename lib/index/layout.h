/* What the writer and the reader of an index share. evindex(5) describes it; it never changes. */
#ifndef INDEX_LAYOUT_H
#define INDEX_LAYOUT_H

#include "index/pages.h"

#define INDEX_VERSION 1

/* A frame of text has the events of one class. */
enum frame_class {
	CLASS_UNTIMED, /* names, facts, the header and the trailer */
	CLASS_SLICES,
	CLASS_SCHEDULING,
	CLASS_INSTANTS,
	CLASS_SAMPLES,
	CLASS_ASYNC,
	CLASS_FLOWS,
	CLASS_CARRIED, /* no frame, but a page with each counter's value before some frame of them
			*/
	CLASS_COUNTERS,
	CLASSES
};

typedef unsigned class_set;

#define CLASS_BIT(class) (1U << (class))
#define EVERY_CLASS (CLASS_BIT(CLASSES) - 1)

/* What the directory says of a frame, and of a page of such entries. */
struct frame_reach {
	enum frame_class class;
	struct ev_window window; /* with both ends. Only a window that meets it needs the frame */
	ev_time longest; /* LONGEST_TIME if it has events that no length drops */
};

/* The sets of its tracks and of its names follow each. */
struct frame_entry {
	struct frame_reach reach;
	uint64_t offset; /* of its head; for CLASS_CARRIED, a page_place */
	uint32_t size, lines;
	uint64_t lines_before;
};

enum track_flag {
	TRACK_HAS_FLOWS = 1,
	TRACK_HAS_ASYNC = 2,
	TRACK_HAS_WORK = 4, /* a slice of KIND_SLICES that takes time */
	TRACK_HAS_SAMPLES = 8,
	TRACK_HAS_TIMED_SAMPLES = 16,
	TRACK_HAS_OTHER_SAMPLES =
	    32, /* of another type or unit than the first, or drawn as slices */
	TRACK_HAS_LANES = 64,
};

/* The body of the last frame. */
struct index_tail {
	uint64_t version;
	uint64_t file_size;
	uint64_t lines; /* of the text */
	uint64_t pages, picture_pages; /* where each starts. They follow each other */
	page_place root, picture_root;
};

void reach_add(struct buf *page, struct frame_reach reach);
struct frame_reach reach_read(struct page *page);

void entry_add(struct buf *page, const struct frame_entry *entry);
struct frame_entry entry_read(struct page *page);

#endif
