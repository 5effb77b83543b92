/*
 * Numbers for formats that know processes and threads only by number. An id keeps its own where
 * it can. A label, a lane, an id out of range and an id already given out get a free one.
 */
#ifndef EV_NUMBERING_H
#define EV_NUMBERING_H

#include "ev/tracks.h"

/* Far above the pids of real systems, and within 31 bits. */
#define EV_FIRST_FREE_NUMBER 1000000000

/* Whether an id may be one that was given out from there. */
static inline bool
ev_may_be_free_number(struct text id)
{
	return id.len == strlen("1000000000") && *id.ptr == '1';
}

struct ev_number {
	uint32_t value;
	bool own; /* it is the id itself */
	bool given;
	bool is_new; /* this call gave it */
};

struct ev_numbering {
	uint32_t least, most; /* what the format holds */
	bool zero_is_pid; /* its viewer takes tid 0 for the thread whose tid is the pid */

	struct buf pids, tids; /* of ev_number, by index */
	struct table taken;
	uint32_t next_free;
};

struct ev_numbering ev_numbering_new(uint32_t least, uint32_t most, struct diag *diag);
void ev_numbering_free(struct ev_numbering *numbering);

/* The same number on every call. A tid is unique within its process. */
struct ev_number ev_pid(struct ev_numbering *numbering, const struct ev_process *process);
struct ev_number ev_tid(struct ev_numbering *numbering, const struct ev_track *track);

/*
 * The same, but if it is the first to ask, the track does not keep its id. It gets the first free
 * number from `wanted`, or the usual one for 0.
 */
struct ev_number ev_new_tid(
    struct ev_numbering *numbering, const struct ev_track *track, uint32_t wanted);

#endif
