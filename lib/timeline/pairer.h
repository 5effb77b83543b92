/* Begins and ends to whole slices. */
#ifndef TIMELINE_PAIRER_H
#define TIMELINE_PAIRER_H

#include "ev/store.h"
#include "ev/tracks.h"

/* Takes a slice, with the serial number of its begin. */
typedef void pairer_callback(void *owner, const struct ev *slice, uint64_t serial);

struct pairer {
	pairer_callback *receiver;
	void *owner;
	struct ev_tracks *tracks; /* the owner's */
	struct buf states; /* by track */
	struct buf latest; /* ev_time by track, from EV_TIME_MIN, so that zero is "none yet" */
	struct ev_asyncs asyncs;
	struct buf label, joined, list, fields;
};

struct pairer pairer_new(
    pairer_callback *receiver, void *owner, struct ev_tracks *tracks, struct diag *diag);

/* For the end of each timed event, in any order: a begin with no end lasts as its track does. */
static inline void
pairer_observe(struct pairer *pairer, const struct ev_track *track, ev_time time)
{
	ev_time *latest = BUF_SLOT(&pairer->latest, ev_time, track->home->index);

	if (latest)
		*latest = MAX(*latest, time - EV_TIME_MIN);
}

/* Takes a B, E, b or e, in time order. An end with no begin is counted and dropped. */
void pairer_put(struct pairer *pairer, const struct ev *ev, uint64_t serial);

/* Gives out the begins that are left, with @open, and frees all. */
void pairer_finish(struct pairer *pairer);

#endif
