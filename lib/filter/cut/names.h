/* The last name of each process and track, to write into the pieces that use it. */
#ifndef FILTER_CUT_NAMES_H
#define FILTER_CUT_NAMES_H

#include "ev/tracks.h"

struct names {
	struct ev_tracks tracks;
	struct buf of_processes, of_tracks; /* by index */
	struct buf joined, list;
};

struct names names_new(struct diag *diag);
void names_free(struct names *names);

/* Takes a P or a T. */
void names_note(struct names *names, const struct ev *ev);

/* Writes those that a timed event needs and that piece `number`, from 1, does not have yet. */
void names_write(struct names *names, const struct ev *ev, uint64_t number, struct ev_sink *piece);

/* How many are in no piece. */
uint64_t names_count_unused(const struct names *names);

#endif
