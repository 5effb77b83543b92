/* A cut, with what its options leave to the trace worked out, and the passes that make it. */
#ifndef FILTER_CUT_PASSES_H
#define FILTER_CUT_PASSES_H

#include "filter/cut/cut.h"
#include "filter/cut/slice_notes.h"
#include "filter/cut/thinner.h"
#include "filter/cut/window.h"
#include "index/selecting.h"

struct cut {
	const struct cut_options *options;
	struct index *index; /* of the input, or NULL */
	struct ev_needs needs; /* so that each pass gets the same events */
	struct ev_tracks tracks; /* with their names, if the trace was surveyed */
	struct time_extent extent;
	struct ev_window span; /* of the events in the window, if surveyed */
	struct ev_window window;
	ev_time zero; /* what is taken off every time */
	struct thinning thinning;

	/* The first pass notes the slices. The rest is what a trial leaves. */
	struct slice_notes notes;
	struct spool flows;
	struct spool bindings; /* the priority of each flow's slice, before any was dropped */
	uint64_t bad_weights;
	bool has_had_trial, has_exact_bindings;
};

/* Surveys the trace, if the options need that or `always`. Call cut_free() either way. */
MUST_USE bool cut_prepare(
    struct cut *cut, struct input *in, const struct cut_options *options, bool always);
void cut_free(struct cut *cut);

/* Sets cut->thinning so that the result fits the options' limits. False with the run failed. */
MUST_USE bool cut_fit(struct cut *cut, struct input *in);

/* Call the first before a pass that is not the last, and the second after it. */
MUST_USE bool cut_keep_input(const struct cut *cut, struct input *in);
void cut_rewind(const struct cut *cut, struct input *in);

/* One pass over the input. In a trial, the receiver gets the ranks of points, not priorities. */
void cut_pass(struct cut *cut, struct input *in, struct receiver *receiver);

/* After a trial: gives its flows once more, as they fare with the thinning that `cut` now has. */
void cut_pass_flows(struct cut *cut, struct receiver *receiver, struct diag *diag);

#endif
