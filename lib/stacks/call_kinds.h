/* The kinds of weight in a stream, which must not be added up, and the choice among them. */
#ifndef STACKS_CALL_KINDS_H
#define STACKS_CALL_KINDS_H

#include "base/table.h"
#include "select/kind.h"
#include "stacks/call_profile.h"
#include "stacks/sample_types.h"

/* Slices, or the samples of one type and unit, or the slices that were drawn for those. */
struct call_kind {
	struct text type, unit;
	uint64_t count;
	uint64_t unweighed; /* samples that lack the argument to weigh them by */
	bool is_drawn;
	bool is_wanted; /* by the options */
};

struct call_kinds {
	const struct call_options *options;
	enum subject_kind slice_kind; /* the one that was picked, or else the best so far */
	struct call_kind slices; /* of that kind */
	uint64_t slices_seen[SUBJECT_KINDS];
	struct sample_types types;
	struct table samples;
	struct call_kind *last; /* most samples are of the kind of the one before */
	struct buf text;
};

struct call_kinds call_kinds_new(const struct call_options *options, struct diag *diag);
void call_kinds_free(struct call_kinds *kinds);

/* Counts a slice that takes time, and says whether it is of the kind that is taken so far. */
static inline bool
call_kinds_take_slice(struct call_kinds *kinds, enum subject_kind kind)
{
	kinds->slices_seen[kind]++;
	if (kind != kinds->slice_kind) {
		if (kinds->options->kind || (kinds->slices.count && kind > kinds->slice_kind))
			return false;
		kinds->slice_kind = kind;
		kinds->slices.count = 0;
	}
	kinds->slices.count++;
	return kinds->slices.is_wanted;
}

/* Adds a kind that is new. NULL without memory. The result never moves. */
MUST_USE struct call_kind *call_kinds_find(
    struct call_kinds *kinds, struct text type, struct text unit, bool is_drawn);

/*
 * Of the kinds that are wanted: slices of work, or else the one with the most samples, or else
 * other slices. It warns of the others, and fails the run if the options ask for what is not there.
 */
const struct call_kind *call_kinds_choose(struct call_kinds *kinds);

#endif
