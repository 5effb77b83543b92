/* Events held in one scratch file, however many inputs they come from, and given back in turn. */
#ifndef MERGE_HOLD_H
#define MERGE_HOLD_H

#include "ev/ev.h"

struct hold {
	int fd; /* -1 until the first write */
	struct buf bytes; /* not yet written; later, read and not yet given */
	size_t at;
	uint64_t written, read;
};

struct hold hold_new(struct diag *diag);
void hold_free(struct hold *hold);

void hold_put(struct hold *hold, const struct ev *ev);

/* Ends putting. */
void hold_rewind(struct hold *hold);

/* The event lasts until the next call. False at the end, and once the run has failed. */
MUST_USE bool hold_next(struct hold *hold, struct ev *ev);

#endif
