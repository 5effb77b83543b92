/*
 * A group is an array in order of start. Whatever holds a time is on the chain of `outer` links
 * from the last interval that starts by then. Ends rise along a chain, and its `jump` links skip
 * 2^k - 1 of the others, so a search takes a time logarithmic in the depth.
 */
#include "timeline/intervals.h"

#include <inttypes.h>

#include "store/short_time.h"

/* Up to this depth, a chain has no jumps. */
#define SHALLOW 8

/* Positions in a group count from 1, and 0 is none. */
struct filed {
	struct short_time start, end;
	uint64_t number;
	struct extent data;
	uint32_t track;
	uint32_t outer; /* the last before it that ends later */
	uint32_t jump, depth;
	uint32_t before_run; /* the last before it with another start or track */
	uint32_t kind;
} __attribute__((packed, may_alias));

_Static_assert(PAGED_FILE_PAGE % sizeof(struct filed) == 0, "no interval lies in two pages");

bool
intervals_open(struct intervals *index, enum budget_share share, struct diag *diag)
{
	/* They come nearly in order, so small batches sort them as well, and stay in the cache. */
	*index = (struct intervals){.unfiled = sorter_open(SHARE_SMALL, diag),
	    .filed = paged_file_new(share, diag),
	    .data = paged_file_new(SHARE_SMALL, diag),
	    .recent_data = buf_new(diag),
	    .groups = buf_new(diag)};
	return index->unfiled != NULL;
}

void
intervals_free(struct intervals *index)
{
	BUF_EACH (struct interval_group, group, &index->groups)
		buf_free(&group->chunks);
	BUFS_FREE(&index->groups, &index->recent_data);
	sorter_close(index->unfiled);
	index->unfiled = NULL;
	paged_file_free(&index->filed);
	paged_file_free(&index->data);
}

#define RECENT_DATA_BITS 10

struct recent_data {
	struct extent kept;
	char bytes[52];
};

static struct extent
keep_data(struct intervals *index, struct str data)
{
	struct recent_data *recent = NULL;

	if (data.len >= sizeof(uint64_t) && data.len <= sizeof recent->bytes) {
		uint64_t hash =
		    (load_u64(data.ptr + data.len - sizeof hash) + data.len) * 0x9e3779b97f4a7c15;

		recent = BUF_SLOT(
		    &index->recent_data, struct recent_data, hash >> (64 - RECENT_DATA_BITS));
	}
	if (!recent)
		return paged_file_append(&index->data, data);
	if (!str_equal(data, (struct str){recent->bytes, recent->kept.len})) {
		recent->kept = paged_file_append(&index->data, data);
		memcpy(recent->bytes, data.ptr, data.len);
	}
	return recent->kept;
}

/* The part of an interval that its sort key lacks. The last two are left out if both are 0. */
struct unfiled {
	struct extent data;
	uint32_t track, kind;
	uint64_t number;
} __attribute__((packed, may_alias));

void
intervals_add(
    struct intervals *index, const struct interval *interval, struct str data, uint64_t serial)
{
	bool is_whole = interval->kind || interval->number;
	struct extent kept = data.len ? keep_data(index, data) : (struct extent){0};
	struct unfiled *record = (struct unfiled *)sorter_add(index->unfiled,
	    interval_key(interval->start, interval->end, serial),
	    is_whole ? sizeof *record : offsetof(struct unfiled, kind));

	if (!record)
		return;
	record->data = kept;
	record->track = interval->track;
	if (is_whole) {
		record->kind = interval->kind;
		record->number = interval->number;
	}
}

bool
intervals_take(struct intervals *index, struct interval *interval)
{
	struct sort_key key;
	struct str bytes;

	if (!index->unfiled || !sorter_next(index->unfiled, &key, &bytes)) {
		sorter_close(index->unfiled);
		index->unfiled = NULL;
		return false;
	}

	const struct unfiled *record = (const struct unfiled *)bytes.ptr;
	struct event_place place = event_place_of(key);
	bool is_whole = bytes.len == sizeof *record;
	*interval = (struct interval){place.time, place.time + place.duration,
	    is_whole ? record->number : 0, is_whole ? record->kind : 0, record->track,
	    record->data};
	return true;
}

/* The result lasts until the next call, and is NULL with the run failed. */
static inline struct filed *
filed_at(struct intervals *index, const struct interval_group *group, uint32_t position,
    bool will_change)
{
	int chunk = 31 - __builtin_clz(position);
	uint64_t offset = BUF_ITEMS(&group->chunks, uint64_t)[chunk] +
	    (position - (1U << chunk)) * sizeof(struct filed);

	return (struct filed *)paged_file_at(&index->filed, offset, will_change);
}

/* A copy, which is all zero for position 0 and with the run failed. */
static inline struct filed
read_filed(struct intervals *index, const struct interval_group *group, uint32_t position)
{
	const struct filed *filed = position ? filed_at(index, group, position, false) : NULL;

	return filed ? *filed : (struct filed){0};
}

static inline struct interval
interval_of(struct filed filed)
{
	return (struct interval){whole_time(filed.start), whole_time(filed.end), filed.number,
	    filed.kind, filed.track, filed.data};
}

/* The last interval up to a position that lasts until a time. Those passed over narrow `range`. */
static inline uint32_t
last_reaching(struct intervals *index, const struct interval_group *group, uint32_t position,
    ev_time time, struct time_range *range)
{
	const struct filed *filed;

	while (position && (filed = filed_at(index, group, position, false))) {
		uint32_t outer = filed->outer;
		uint32_t jump = filed->jump;

		if (whole_time(filed->end) >= time)
			return position;
		range->from = MAX(range->from, whole_time(filed->end));

		bool jumps =
		    jump && jump != outer && whole_time(read_filed(index, group, jump).end) < time;
		position = jumps ? jump : outer;
	}
	return 0;
}

static NOINLINE bool
make_room(struct intervals *index, struct interval_group *group)
{
	struct diag *diag = group->chunks.diag = index->groups.diag;
	uint64_t offset =
	    paged_file_extend(&index->filed, (group->count + 1ULL) * sizeof(struct filed));

	if (group->count == INT32_MAX)
		diag_fail(diag, "more than %" PRIu32 " slices match", group->count);
	BUF_PUSH(&group->chunks, offset);
	return !diag->stopped;
}

/* Two jumps of one length, and the step to them, make a longer one. */
static NOINLINE uint32_t
jump_from(struct intervals *index, const struct interval_group *group, uint32_t outer)
{
	struct filed parent = read_filed(index, group, outer);
	struct filed far = read_filed(index, group, parent.jump);

	return parent.depth - far.depth == far.depth - read_filed(index, group, far.jump).depth
	    ? far.jump
	    : outer;
}

ALWAYS_INLINE void
file(struct intervals *index, struct interval_group *group, const struct interval *interval)
{
	uint32_t last = group->count;
	uint32_t outer = last;
	uint32_t before_run = last;
	uint32_t depth = 1;
	struct time_range unused = ALL_TIMES;

	if ((last + 1) >> BUF_COUNT(&group->chunks, uint64_t) && !make_room(index, group))
		return;

	struct filed *filed = last ? filed_at(index, group, last, false) : NULL;
	if (filed && whole_time(filed->start) == interval->start && filed->track == interval->track)
		before_run = filed->before_run;
	if (filed && whole_time(filed->end) <= interval->end) {
		outer = last_reaching(index, group, filed->outer, interval->end + 1, &unused);
		filed = outer ? filed_at(index, group, outer, false) : NULL;
	}
	if (filed)
		depth += filed->depth;

	uint32_t jump = depth > SHALLOW ? jump_from(index, group, outer) : outer;
	if (!(filed = filed_at(index, group, last + 1, true)))
		return;
	filed->start = shorten_time(interval->start);
	filed->end = shorten_time(interval->end);
	filed->number = interval->number;
	filed->data = interval->data;
	filed->track = interval->track;
	filed->outer = outer;
	filed->jump = jump;
	filed->depth = depth;
	filed->before_run = before_run;
	filed->kind = interval->kind;
	group->count++;
}

void
intervals_file(struct intervals *index, size_t number, const struct interval *interval)
{
	struct interval_group *group = BUF_SLOT(&index->groups, struct interval_group, number);

	if (group)
		file(index, group, interval);
}

/* Whether an interval starts by a time. Its start narrows the answer on one side or the other. */
static inline bool
starts_by(struct intervals *index, const struct interval_group *group, uint64_t position,
    ev_time time, struct interval_answer *answer)
{
	const struct filed *filed = filed_at(index, group, (uint32_t)position, false);

	if (!filed)
		return false;

	ev_time start = whole_time(filed->start);
	*(start <= time ? &answer->range.from : &answer->range.until) = start;
	return start <= time;
}

/* How many start by a time. It widens a range from the cursor by doubling, and then halves it. */
static uint32_t
count_started(struct intervals *index, struct interval_group *group, ev_time time,
    struct interval_answer *answer)
{
	uint64_t low = group->cursor;
	uint64_t high = low + 1;

	answer->range = ALL_TIMES;
	for (uint64_t step = 1; low && !starts_by(index, group, low, time, answer); step *= 2) {
		high = low;
		low -= MIN(step, low);
	}
	for (uint64_t step = 1; high <= group->count && starts_by(index, group, high, time, answer);
	     step *= 2) {
		low = high;
		high = MIN(high + step, (uint64_t)group->count + 1);
	}
	while (high - low > 1) {
		uint64_t middle = low + (high - low) / 2;

		*(starts_by(index, group, middle, time, answer) ? &low : &high) = middle;
	}
	return group->cursor = (uint32_t)low;
}

/* Searches the first `started` of a group, which are those that start by `start`. */
static inline void
search(struct intervals *index, const struct interval_group *group, uint32_t started, ev_time start,
    ev_time end, size_t track, struct interval_answer *answer)
{
	struct time_range *range = &answer->range;
	uint32_t position = last_reaching(index, group, started, MIN(start + 1, end), range);
	struct filed found = read_filed(index, group, position);

	/* Past a child, the answer is a longer one of its run, or else comes before the run. */
	if (position && whole_time(found.start) == start && found.track == track &&
	    whole_time(found.end) < end) {
		uint32_t longer = last_reaching(index, group, position, end, range);
		uint32_t other = last_reaching(index, group, found.before_run, start + 1, range);

		position = MAX(longer, other);
		found = read_filed(index, group, position);
		range->from = EV_TIME_MAX;
	}
	answer->is_found = position != 0;
	answer->found = interval_of(found);
	if (position)
		range->until = MIN(range->until, answer->found.end);
}

void
intervals_search(struct intervals *index, size_t number, ev_time start, ev_time end, size_t track,
    struct interval_answer *answer)
{
	struct interval_group *group = &BUF_ITEMS(&index->groups, struct interval_group)[number];

	answer->group = number;
	search(index, group, count_started(index, group, start, answer), start, end, track, answer);
}

/* What ends before a question can answer no later one, so its place is used again. */
static inline struct interval_group *
forget_ended(struct intervals *index, uint32_t track, ev_time time)
{
	struct interval_group *group = BUF_SLOT(&index->groups, struct interval_group, track);
	struct time_range unused = ALL_TIMES;

	if (group)
		group->count = last_reaching(index, group, group->count, time, &unused);
	return group;
}

FLATTEN const struct interval *
intervals_sweep(struct intervals *index, ev_time start, ev_time end, uint32_t track)
{
	struct interval next = index->ahead;
	struct interval_answer *answer = index->answers;
	struct interval_group *group = NULL;
	uint32_t track_in_hand = 0;
	bool has_next = index->has_ahead || intervals_take(index, &next);

	for (; has_next && next.start <= start; has_next = intervals_take(index, &next)) {
		if (next.end < start)
			continue;
		if (!group || track_in_hand != next.track)
			group = forget_ended(index, track_in_hand = next.track, start);
		if (group)
			file(index, group, &next);
	}
	index->ahead = next;
	index->has_ahead = has_next;
	if (!group || track_in_hand != track)
		group = forget_ended(index, track, start);
	if (!group)
		return NULL;
	search(index, group, group->count, start, end, track, answer);
	return answer->is_found ? &answer->found : NULL;
}

const struct interval *
intervals_after(struct intervals *index, size_t number, ev_time time)
{
	if (!intervals_has_any(index, number))
		return NULL;

	struct interval_group *group = &BUF_ITEMS(&index->groups, struct interval_group)[number];
	struct interval_answer unused;
	uint32_t started = count_started(index, group, time, &unused);
	if (started == group->count)
		return NULL;
	index->after = interval_of(read_filed(index, group, started + 1));
	return &index->after;
}
