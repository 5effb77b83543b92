/* A cut, with what its options leave to the trace worked out, and the passes that make it. */
#ifndef FILTER_CUT_PLAN_H
#define FILTER_CUT_PLAN_H

#include "filter/cut/cut.h"
#include "filter/cut/extent.h"
#include "filter/cut/thinner.h"
#include "filter/cut/window.h"

struct plan {
	const struct cut_options *options;
	struct ev_needs needs; /* the same for each pass */
	struct ev_tracks tracks; /* with their names, if the trace was surveyed */
	struct time_extent extent;
	struct ev_window span; /* of the events in the window, if surveyed */
	struct ev_window window;
	ev_time zero; /* what is taken off every time */
	struct thinning thinning;
};

/* Surveys the trace, if the options need that or `always`. Call plan_free() either way. */
MUST_USE bool plan_make(
    struct plan *plan, struct input *in, const struct cut_options *options, bool always);
void plan_free(struct plan *plan);

/* Sets plan->thinning so that the result fits the options' limits. False with the run failed. */
MUST_USE bool plan_fit(struct plan *plan, struct input *in);

/* Readies a seekable input for another pass. */
void plan_rewind(struct input *in);

/* One pass over the input, sorting within `budget`. */
void plan_carry_out(struct plan *plan, struct input *in, size_t budget, struct receiver *receiver);

#endif
