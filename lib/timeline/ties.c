#include "timeline/ties.h"

#include "ev/store.h"
#include "ev/tracks.h"
#include "store/ev_sorter.h"

/* The first X of the input that begins at some time on a row, where a B does too. */
struct tie {
	ev_time time;
	uint64_t serial;
};

struct row {
	struct buf begins; /* a stack */
	struct buf ties; /* for the times of those, the latest last */
};

static struct tie *
tie_at(const struct row *row, ev_time time)
{
	struct tie *tie = row->ties.len ? BUF_LAST(&row->ties, struct tie) : NULL;

	return tie && tie->time == time ? tie : NULL;
}

static bool
has_begin_at(const struct row *row, ev_time time)
{
	struct ev begin;

	return ev_stack_top(&row->begins, &begin, NULL) && begin.time == time;
}

static void
note_slice(struct row *row, struct tie slice)
{
	struct tie *tie = tie_at(row, slice.time);

	if (tie)
		tie->serial = MIN(tie->serial, slice.serial);
	else if (has_begin_at(row, slice.time))
		BUF_PUSH(&row->ties, slice);
}

/* False if no begin is open. */
static bool
close_begin(struct row *row, ev_time end, struct sorter *to)
{
	struct ev begin;
	uint64_t serial;

	if (!ev_stack_pop(&row->begins, &begin, &serial))
		return false;

	const struct tie *tie = tie_at(row, begin.time);
	struct ev sorted_as = begin;
	if (tie && tie->serial < serial && end > begin.time) {
		sorted_as.kind = EV_SLICE;
		sorted_as.duration = end - begin.time;
	}
	if (tie && !has_begin_at(row, begin.time))
		BUF_POP(&row->ties, struct tie);
	sorter_add_ev_at(to, event_key(&sorted_as, serial), &begin);
	return true;
}

struct sorter *
ties_resort(struct sorter *from, struct diag *diag)
{
	struct sorter *to = sorter_open(SHARE_SMALL, diag);
	struct ev_tracks tracks = ev_tracks_new(diag);
	struct buf rows = buf_new(diag);
	struct ev ev;

	for (uint64_t serial; to && sorter_next_ev(from, &ev, &serial);) {
		bool nests = ev.kind == EV_SLICE || ev.kind == EV_BEGIN || ev.kind == EV_END;
		const struct ev_track *track =
		    nests ? ev_tracks_find(&tracks, &ev, ev_lane_of(&ev)) : NULL;
		struct row *row = track ? BUF_SLOT(&rows, struct row, track->index) : NULL;

		if (row && ev.kind == EV_BEGIN) {
			row->begins.diag = row->ties.diag = diag;
			ev_stack_push(&row->begins, &ev, serial);
			continue;
		}
		if (row && ev.kind == EV_END)
			close_begin(row, ev.time, to);
		else if (row)
			note_slice(row, (struct tie){ev.time, serial});
		sorter_add_ev(to, &ev, serial);
	}
	BUF_EACH (struct row, row, &rows) {
		while (close_begin(row, EV_TIME_MAX, to))
			continue;
		BUFS_FREE(&row->begins, &row->ties);
	}
	buf_free(&rows);
	ev_tracks_free(&tracks);
	sorter_close(from);
	return to;
}
