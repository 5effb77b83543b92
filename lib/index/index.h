/*
 * Reading an index. Given a part of the trace, it makes the input give only the frames that may
 * have events of that part. They come in the file's order, with all names and facts, and the caller
 * still judges each event. Where the index turns out to be damaged, the input gives everything.
 */
#ifndef INDEX_INDEX_H
#define INDEX_INDEX_H

#include "ev/tracks.h"
#include "index/layout.h"
#include "index/name_list.h"
#include "io/frame_source.h"
#include "io/input.h"
#include "timeline/extent.h"

struct index {
	struct input *in;
	struct frame_source *frames;
	struct index_tail tail;
	struct page_reader pages;
	struct ev_window extent; /* as a time_extent has it */
	uint64_t timed_events;
	bool has_samples_at_zero;
	page_place tracks, names;
	struct buf directory;
	struct frame_plan plan;
	struct buf track_marks, name_marks;
};

/* NULL if the input has no index that can be used. It must not have been consumed. */
MUST_USE struct index *index_open(struct input *in);

/* Reports the damage that was met. Safe on NULL. The input must not be read afterwards. */
void index_close(struct index *index);

struct index_part {
	/* It has its start and not its end. Each counter also gives its last value before it. */
	struct ev_window window;
	class_set classes;
	bool wants_earlier_counters; /* all of their values */
	bool wants_short_scheduling;
	size_t most_frames; /* the earliest of those that have times; 0 for all */
	ev_time shortest; /* of slices that are not open */

	/* From index_mark_tracks() and index_mark_names(); NULL for all. */
	const struct buf *tracks, *names;
};

#define INDEX_WHOLE ((struct index_part){WINDOW_OF_ALL_TIME, EVERY_CLASS})

/* What the input will not give. */
struct index_rest {
	int64_t events; /* less the counter values that it adds */
	uint64_t short_scheduling; /* among them, for their length alone */
	ev_time start; /* of what `most_frames` left out; past EV_TIME_MAX for nothing */
};

/* Starts the input again, for a part. */
struct index_rest index_narrow(struct index *index, const struct index_part *part);

/* Has an extent know all that it would after every event. */
void index_give_extent(struct index *index, struct time_extent *extent);

/* A track is given as an event with only a process and a track, and with its track_flags. */
typedef bool track_test(void *context, const struct ev *place, unsigned flags);

/*
 * These test each track, and the name of each event that has a time and is no flow or end. The
 * results last until the same function is called again.
 */
const struct buf *index_mark_tracks(struct index *index, track_test *test, void *context);
const struct buf *index_mark_names(struct index *index, name_test *test, void *context);

#endif
