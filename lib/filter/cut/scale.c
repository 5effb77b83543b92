#include "filter/cut/scale.h"

#include "store/sorter.h"

/* A range is a power of two and this many further bits. Slices of one length share a range. */
enum { FINE_BITS = 4, RANGES_OF_LENGTHS = (LENGTH_BITS + 1) << FINE_BITS };

struct weighed {
	cut_priority priority;
	uint32_t bytes : 31, is_flow : 1;
} __attribute__((packed, may_alias));

static size_t
range_of(cut_priority priority)
{
	size_t base = priority >= PRIORITY_ABOVE_SCHEDULING ? RANGES_OF_LENGTHS : 0;
	ev_time length = length_of_priority(MIN(priority, 2 * PRIORITY_ABOVE_SCHEDULING - 1));
	uint64_t coarse = (uint64_t)(length >> FINE_BITS >> 32);
	uint64_t fine = (uint64_t)(length >> FINE_BITS);
	int shift = coarse ? 95 - __builtin_clzll(coarse) : 63 - __builtin_clzll(fine | 1);

	return base + ((size_t)shift << FINE_BITS) + (size_t)(length >> shift);
}

struct scale
scale_new(struct size room, struct diag *diag)
{
	return (struct scale){.room = room, .ranges = buf_new(diag), .events = spool_new(diag)};
}

void
scale_free(struct scale *scale)
{
	buf_free(&scale->ranges);
	spool_free(&scale->events);
}

static struct size
difference(struct size a, struct size b)
{
	return (struct size){
	    a.bytes - b.bytes, a.events - b.events, a.flow_bytes - b.flow_bytes, a.flows - b.flows};
}

void
scale_add(struct scale *scale, cut_priority priority, uint32_t bytes, bool is_flow)
{
	struct size size = size_of_event(bytes, is_flow);
	size_t range = range_of(priority);
	struct size *sum =
	    range >= scale->floor ? BUF_SLOT(&scale->ranges, struct size, range) : NULL;

	scale->all = size_sum(scale->all, size);
	if (!sum)
		return;
	*sum = size_sum(*sum, size);
	SPOOL_ADD(&scale->events, ((struct weighed){priority, bytes & INT32_MAX, is_flow}));
	if (range > scale->floor)
		scale->above_floor = size_sum(scale->above_floor, size);
	while (!size_fits(scale->above_floor, scale->room))
		scale->above_floor = difference(
		    scale->above_floor, BUF_ITEMS(&scale->ranges, struct size)[++scale->floor]);
}

/* Sorts the events of a range, and returns the least priority above it. */
static cut_priority
sort_range(struct scale *scale, size_t range, struct sorter *highest_first)
{
	cut_priority least = PRIORITY_OF_POINTS;

	for (const struct weighed *event; (event = SPOOL_TAKE(&scale->events, struct weighed));) {
		cut_priority priority = event->priority;

		if (range_of(priority) > range)
			least = MIN(least, priority);
		else if (range_of(priority) == range)
			sorter_add_bytes(highest_first,
			    (struct sort_key){~(int64_t)(priority >> 64), {~(uint64_t)priority}},
			    STR_OF(*event));
	}
	return least;
}

static struct scale_choice
choose_in_range(struct scale *scale, size_t range, struct size size, struct size room,
    struct scale_choice *by_length)
{
	struct sorter *highest_first = sorter_open(SHARE_LARGE, scale->ranges.diag);
	cut_priority last = highest_first ? sort_range(scale, range, highest_first) : 0;
	struct scale_choice best = *by_length = (struct scale_choice){last, size, false};
	struct sort_key key;

	for (struct str record;
	     highest_first && size_fits(size, room) && sorter_next(highest_first, &key, &record);) {
		const struct weighed *event = (const struct weighed *)record.ptr;

		if (event->priority != last)
			best = (struct scale_choice){
			    last, size, event->priority >> TIE_BITS == last >> TIE_BITS};
		if (!best.splits_tie)
			*by_length = best;
		last = event->priority;
		size = size_sum(size, size_of_event(event->bytes, event->is_flow));
	}
	sorter_close(highest_first);
	return best;
}

struct scale_choice
scale_choose(
    struct scale *scale, struct size size, struct size room, struct scale_choice *by_length)
{
	for (size_t range = BUF_COUNT(&scale->ranges, struct size); range--;) {
		struct size more = size_sum(size, BUF_ITEMS(&scale->ranges, struct size)[range]);

		if (!size_fits(more, room))
			return choose_in_range(scale, range, size, room, by_length);
		size = more;
	}
	return *by_length = (struct scale_choice){0, size, false};
}
