/*
 * The one interval index: it finds the interval around a time, among more than memory holds.
 *
 * Add them in any order. Take them back in time order, and file each in any number of groups, such
 * as one for its track and one for its process. Then search the groups. A search starts where the
 * group's last one ended, so nearby times are found quickly.
 *
 * Where the questions come in time order, intervals_sweep() does all that follows the adding, and
 * keeps only what has not ended.
 */
#ifndef TIMELINE_INTERVALS_H
#define TIMELINE_INTERVALS_H

#include "store/event_key.h"
#include "store/paged_file.h"

struct interval {
	ev_time start, end;
	uint64_t number; /* the owner's */
	uint32_t kind; /* the owner's */
	uint32_t track;
	struct extent data;
};

struct interval_group {
	struct buf chunks; /* offsets. Chunk k holds the 2^k intervals from position 2^k on */
	uint32_t count;
	uint32_t cursor;
};

/* The times strictly between two. */
struct time_range {
	ev_time from, until;
};

#define ALL_TIMES ((struct time_range){EV_TIME_MIN, EV_TIME_MAX})

static inline bool
time_range_holds(const struct time_range *range, ev_time time)
{
	return range->from < time && time < range->until;
}

/* What a search of a group found, which holds for whatever starts in a range. */
struct interval_answer {
	struct time_range range;
	size_t group;
	bool is_found;
	struct interval found;
};

struct intervals {
	struct sorter *unfiled;
	struct interval ahead; /* taken by a sweep, and not yet filed */
	bool has_ahead;
	struct paged_file filed, data;
	struct buf recent_data; /* by a hash. Intervals with the same data share it */
	struct buf groups;
	struct interval_answer answers[64]; /* the latest, by the number of the group */
	struct interval after; /* what intervals_after() gave last */

	/* Each intervals_around() narrows this to the starts that would give the same result. */
	struct time_range alike;
};

/* The order in which intervals are taken, which also suits the questions of a sweep. */
ALWAYS_INLINE struct sort_key
interval_key(ev_time start, ev_time end, uint64_t serial)
{
	struct ev slice = ev_new(EV_SLICE, TEXT(""), TEXT(""), TEXT(""));

	slice.time = start;
	slice.duration = end - start;
	return event_key(&slice, serial);
}

/* Call intervals_free() whatever the result. */
MUST_USE bool intervals_open(struct intervals *index, enum budget_share share, struct diag *diag);

/* It may be called twice. */
void intervals_free(struct intervals *index);

/* Of two with the same edges, the one with the higher serial number is inside. */
void intervals_add(
    struct intervals *index, const struct interval *interval, struct str data, uint64_t serial);

/* The next one to file. False after the last. */
MUST_USE bool intervals_take(struct intervals *index, struct interval *interval);

/* The owner gives each group a number, from 0 and without wide gaps. File all before searching. */
void intervals_file(struct intervals *index, size_t number, const struct interval *interval);

static inline bool
intervals_has_any(const struct intervals *index, size_t number)
{
	return number < BUF_COUNT(&index->groups, struct interval_group) &&
	    BUF_ITEMS(&index->groups, struct interval_group)[number].count;
}

/* The slow half of intervals_around(). */
void intervals_search(struct intervals *index, size_t number, ev_time start, ev_time end,
    size_t track, struct interval_answer *answer);

/*
 * The latest-begun interval in which something on a track starts. Its end counts as inside only
 * for what has no length. A shorter one that starts with it on the same track is its child, and is
 * passed over. The result lasts until the next search, and is NULL if there is none.
 */
MUST_USE static inline const struct interval *
intervals_around(struct intervals *index, size_t number, ev_time start, ev_time end, size_t track)
{
	struct interval_answer *answer = &index->answers[number % COUNT_OF(index->answers)];

	if (!intervals_has_any(index, number))
		return NULL;
	if (answer->group != number || !time_range_holds(&answer->range, start))
		intervals_search(index, number, start, end, track, answer);
	index->alike.from = MAX(index->alike.from, answer->range.from);
	index->alike.until = MIN(index->alike.until, answer->range.until);
	return answer->is_found ? &answer->found : NULL;
}

/* The first interval that starts after a time, until the next such call; or NULL. */
MUST_USE const struct interval *intervals_after(
    struct intervals *index, size_t number, ev_time time);

/*
 * As intervals_around(), among the intervals of one track. `start` must never go back from call to
 * call. An index that is swept must not also be taken from, filed or searched.
 */
MUST_USE const struct interval *intervals_sweep(
    struct intervals *index, ev_time start, ev_time end, uint32_t track);

/* Appends the data that it was added with. */
static inline void
intervals_read(struct intervals *index, const struct interval *interval, struct buf *to)
{
	if (interval->data.len)
		paged_file_read(&index->data, interval->data, to);
}

#endif
