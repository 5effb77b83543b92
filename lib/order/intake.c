#include "order/intake.h"

#define PROGRAM_SIZE (4 * MIB)

static void
keep_pair(void *owner, const struct ev *slice, uint64_t serial)
{
	struct intake *intake = owner;
	const struct ev_track *track = ev_tracks_find(&intake->tracks, slice, ev_lane_of(slice));

	if (track)
		intake->keep(intake, track, slice, serial);
}

bool
intake_open(struct intake *intake, enum order_pairing pairing, size_t budget, intake_keeper *keep,
    struct diag *diag)
{
	budget -= MIN(PROGRAM_SIZE, budget / 2);

	size_t for_edges = pairing == PAIR_NOTHING ? 0 : budget / 3;
	*intake = (struct intake){.kept = sorter_open(budget - for_edges, diag),
	    .tracks = ev_tracks_new(diag),
	    .diag = diag,
	    .keep = keep,
	    .pairing = pairing,
	    .edges = sorter_open(for_edges, diag),
	    .pairer = pairer_new(keep_pair, intake, &intake->tracks, diag)};
	return intake->kept && intake->edges;
}

void
intake_finish(struct intake *intake)
{
	struct ev ev;

	diag_nowhere(intake->diag);
	for (uint64_t serial; intake->edges && sorter_next_ev(intake->edges, &ev, &serial);)
		pairer_put(&intake->pairer, &ev, serial);
	sorter_close(intake->edges);
	pairer_finish(&intake->pairer);
}

void
intake_free(struct intake *intake)
{
	sorter_close(intake->kept);
	ev_tracks_free(&intake->tracks);
}
