/*
 * Where the selected slices and instants lie, and their ranks. Only flows need that, and which
 * tracks have flows is known only at the end, so until then the notes are just put away.
 */
#ifndef FILTER_CUT_SLICE_NOTES_H
#define FILTER_CUT_SLICE_NOTES_H

#include "ev/tracks.h"
#include "filter/cut/receiver.h"
#include "store/spool.h"

struct slice_note {
	ev_time start, duration;
	cut_priority rank;
	uint32_t track; /* its index */
	bool is_instant;
};

struct slice_notes {
	struct spool spool;
	struct slice_note latest; /* that was added */
	struct buf has_flows; /* a bool for each track */
};

struct slice_notes slice_notes_new(struct diag *diag);
void slice_notes_free(struct slice_notes *notes);

void slice_notes_add(struct slice_notes *notes, const struct slice_note *note);
void slice_notes_mark_flow(struct slice_notes *notes, const struct ev_track *track);

static inline bool
slice_notes_has_flows(const struct slice_notes *notes, uint32_t track)
{
	return track < notes->has_flows.len && notes->has_flows.data[track];
}

/* Once all are added: gives those of the marked tracks to `use`. If `keeps`, they can be again. */
void slice_notes_replay(struct slice_notes *notes, bool keeps,
    void (*use)(void *owner, const struct slice_note *note), void *owner);

#endif
