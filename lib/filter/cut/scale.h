/*
 * Which events fit a room, if those of lowest priority go. Sizes are added up by ranges of
 * priority, so only the range in which the room runs out is sorted.
 */
#ifndef FILTER_CUT_SCALE_H
#define FILTER_CUT_SCALE_H

#include "filter/cut/thinner.h"
#include "store/spool.h"

struct size {
	uint64_t bytes, events;
	uint64_t flow_bytes, flows; /* among those */
};

static inline struct size
size_of_event(uint64_t bytes, bool is_flow)
{
	return (struct size){bytes, 1, is_flow ? bytes : 0, is_flow};
}

static inline struct size
size_sum(struct size a, struct size b)
{
	return (struct size){
	    a.bytes + b.bytes, a.events + b.events, a.flow_bytes + b.flow_bytes, a.flows + b.flows};
}

static inline bool
size_fits(struct size size, struct size room)
{
	return size.bytes <= room.bytes && size.events <= room.events;
}

struct scale {
	struct size all;
	struct size room;
	struct buf ranges; /* of struct size */
	size_t floor; /* nothing in a lower range can stay */
	struct size above_floor;
	struct spool events;
};

struct scale scale_new(struct size room, struct diag *diag);
void scale_free(struct scale *scale);

void scale_add(struct scale *scale, cut_priority priority, uint32_t bytes, bool is_flow);

/* What stays when all that ranks below `least` goes. */
struct scale_choice {
	cut_priority least;
	struct size size;
	bool splits_tie;
};

/*
 * Adds events to `size` from the highest down, while they fit `room`, which is at most the scale's.
 * *by_length is the last choice that kept all slices of one length together. Call it only once.
 */
struct scale_choice scale_choose(
    struct scale *scale, struct size size, struct size room, struct scale_choice *by_length);

#endif
