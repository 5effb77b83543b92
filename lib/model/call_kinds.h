/* The kinds of weight in a stream, which must not be added up, and the choice among them. */
#ifndef MODEL_CALL_KINDS_H
#define MODEL_CALL_KINDS_H

#include "base/table.h"
#include "model/call_profile.h"

/* Slices, or the samples of one type and unit. */
struct call_kind {
	struct text type, unit;
	uint64_t count;
	uint64_t unweighed; /* samples that lack the argument to weigh them by */
	bool is_wanted; /* by the options */
};

struct call_kinds {
	const struct call_options *options;
	struct call_kind slices;
	struct table samples;
	struct call_kind *last; /* most samples are of the kind of the one before */
	struct buf text, scratch;
};

struct call_kinds call_kinds_new(const struct call_options *options, struct diag *diag);
void call_kinds_free(struct call_kinds *kinds);

/* Adds a kind that is new. NULL without memory. The result never moves. */
MUST_USE struct call_kind *call_kinds_find(
    struct call_kinds *kinds, const struct ev_sample *sample);

/*
 * Of the kinds that are wanted: slices if there are any, or else the one with the most samples. It
 * warns of the others, and fails the run if the options ask for what is not there.
 */
const struct call_kind *call_kinds_choose(struct call_kinds *kinds);

#endif
