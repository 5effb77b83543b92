#include "timeline/collector.h"

static void
keep_pair(void *owner, const struct ev *slice, uint64_t serial)
{
	struct collector *collector = owner;
	const struct ev_track *track = ev_tracks_find(&collector->tracks, slice, ev_lane_of(slice));

	if (track)
		collector->keep(collector, track, slice, serial);
}

bool
collector_open(struct collector *collector, enum order_pairing pairing, enum budget_share share,
    collector_keeper *keep, struct diag *diag)
{
	*collector = (struct collector){.kept = sorter_open(share, diag),
	    .tracks = ev_tracks_new(diag),
	    .diag = diag,
	    .keep = keep,
	    .pairing = pairing,
	    .edges = sorter_open(share >= SHARE_LARGE ? SHARE_MEDIUM : SHARE_SMALL, diag),
	    .pairer = pairer_new(keep_pair, collector, &collector->tracks, diag)};
	return collector->kept && collector->edges;
}

void
collector_finish(struct collector *collector)
{
	struct ev ev;

	for (uint64_t serial; collector->edges && sorter_next_ev(collector->edges, &ev, &serial);)
		pairer_put(&collector->pairer, &ev, serial);
	sorter_close(collector->edges);
	pairer_finish(&collector->pairer);
}

void
collector_free(struct collector *collector)
{
	sorter_close(collector->kept);
	ev_tracks_free(&collector->tracks);
}
