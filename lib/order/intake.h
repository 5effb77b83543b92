/*
 * The first half of putting a stream in order. It numbers the events, and has its owner keep each
 * in a sorter. Pairing needs time order and spoils it, so begins and ends first wait in another.
 */
#ifndef ORDER_INTAKE_H
#define ORDER_INTAKE_H

#include "order/ev_sorter.h"
#include "order/order.h"
#include "order/pairer.h"

struct intake;

/* `track` has the event's lane. It is NULL for P, T and M, and with PAIR_NOTHING. */
typedef void intake_keeper(
    struct intake *intake, const struct ev_track *track, const struct ev *ev, uint64_t serial);

struct intake {
	struct sorter *kept;
	struct ev_tracks tracks;
	struct diag *diag;

	intake_keeper *keep;
	enum order_pairing pairing;
	struct sorter *edges;
	struct pairer pairer;
	uint64_t serial;
};

/* The budget is as for order_open(). Call intake_finish() and intake_free() whatever the result. */
MUST_USE bool intake_open(struct intake *intake, enum order_pairing pairing, size_t budget,
    intake_keeper *keep, struct diag *diag);

static inline bool
is_paired(enum ev_kind kind, enum order_pairing pairing)
{
	if (kind == EV_ASYNC_BEGIN || kind == EV_ASYNC_END)
		return pairing == PAIR_ASYNC_TOO;
	return kind == EV_BEGIN || kind == EV_END;
}

/* `keep` is the intake's own; as a constant, it costs no call. */
ALWAYS_INLINE void
intake_put(struct intake *intake, const struct ev *ev, intake_keeper *keep)
{
	const struct ev_track *track = NULL;

	if (!ev_check_time(ev, intake->diag))
		return;
	if (intake->pairing != PAIR_NOTHING && ev_is_timed(ev->kind)) {
		if (!(track = ev_tracks_find(&intake->tracks, ev, ev_lane_of(ev))))
			return;
		pairer_observe(&intake->pairer, track, ev_end_time(ev));
	}
	if (track && is_paired(ev->kind, intake->pairing))
		sorter_add_ev(intake->edges, ev, intake->serial++);
	else
		keep(intake, track, ev, intake->serial++);
}

/* Pairs what has waited. `kept` is then complete. */
void intake_finish(struct intake *intake);

void intake_free(struct intake *intake);

#endif
