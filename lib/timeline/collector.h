/*
 * The first half of putting a stream in order. It numbers the events, and has its owner keep each
 * in a sorter. Pairing needs time order and spoils it, so begins and ends first wait in another.
 */
#ifndef TIMELINE_COLLECTOR_H
#define TIMELINE_COLLECTOR_H

#include "store/ev_sorter.h"
#include "timeline/order.h"
#include "timeline/pairer.h"

struct collector;

/* `track` has the event's lane. It is NULL for P, T and M, and with PAIR_NOTHING. */
typedef void collector_keeper(struct collector *collector, const struct ev_track *track,
    const struct ev *ev, uint64_t serial);

struct collector {
	struct sorter *kept;
	struct ev_tracks tracks;
	struct diag *diag;

	collector_keeper *keep;
	enum order_pairing pairing;
	struct sorter *edges;
	struct pairer pairer;
	uint64_t serial;
};

/* The share is that of `kept`. Whatever the result, finish the collector and free it. */
MUST_USE bool collector_open(struct collector *collector, enum order_pairing pairing,
    enum budget_share share, collector_keeper *keep, struct diag *diag);

static inline bool
is_paired(enum ev_kind kind, enum order_pairing pairing)
{
	if (kind == EV_ASYNC_BEGIN || kind == EV_ASYNC_END)
		return pairing == PAIR_ASYNC_TOO;
	return kind == EV_BEGIN || kind == EV_END;
}

/* `keep` is the collector's own; as a constant, it costs no call. */
ALWAYS_INLINE void
collector_put(struct collector *collector, const struct ev *ev, collector_keeper *keep)
{
	const struct ev_track *track = NULL;

	if (!ev_check_time(ev, collector->diag))
		return;
	if (collector->pairing != PAIR_NOTHING && ev_is_timed(ev->kind)) {
		if (!(track = ev_tracks_find(&collector->tracks, ev, ev_lane_of(ev))))
			return;
		pairer_observe(&collector->pairer, track, ev_end_time(ev));
	}
	if (track && is_paired(ev->kind, collector->pairing))
		sorter_add_ev(collector->edges, ev, collector->serial++);
	else
		keep(collector, track, ev, collector->serial++);
}

/* In place of that, for a timed event that is not paired and that the owner keeps. Its serial. */
static inline uint64_t
collector_pass(struct collector *collector, const struct ev_track *track, const struct ev *ev)
{
	pairer_observe(&collector->pairer, track, ev_end_time(ev));
	return collector->serial++;
}

/* Pairs what has waited. `kept` is then complete. */
void collector_finish(struct collector *collector);

void collector_free(struct collector *collector);

#endif
