/*
 * How long each track and each device was busy, as evstat -t and evgpu define that. It watches the
 * slices that the gatherer nests, so nothing is sorted twice.
 */
#ifndef REPORT_INFO_LOADS_H
#define REPORT_INFO_LOADS_H

#include "timeline/busy_time.h"
#include "timeline/nester.h"

/*
 * The first byte of a group of slices. A request or a frame that lasts long has not taken that
 * time from a thread, and a kernel is no part of the host's time.
 */
enum { PLACE_THREAD = 't', PLACE_DEVICE = 'd', PLACE_WAITING = 'w', PLACE_OTHER = 'o' };

struct load {
	ev_time start;
	struct busy_time busy;
	bool has_begun;
};

struct loads {
	struct ev_sink *nester; /* by whose indexes they are kept */
	struct buf of_tracks, of_devices; /* of struct load; the second by process */
};

/* For a gatherer's watcher. It adds to the loads at its end. NULL with the diag failed. */
MUST_USE struct nest_visitor *loads_watch(struct loads *loads, struct diag *diag);

#endif
