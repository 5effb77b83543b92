/*
 * A stream as one call tree, for the writers of stacks. The tree is made of slices or of one kind
 * of sample, never of both, and has the shape that the options ask for. ev2fold(1) describes them.
 */
#ifndef STACKS_CALL_PROFILE_H
#define STACKS_CALL_PROFILE_H

#include "select/selector.h"
#include "stacks/call_tree.h"

#define CALL_DEFAULT_DEPTH 4096

/* The zero value holds the defaults. */
struct call_options {
	const char *kind; /* the word for a kind, or a pattern for a type or unit of samples */
	const char *argument; /* a number that takes the place of each sample's weight */
	bool counts; /* each record weighs as many samples as it stands for */
	bool async, scheduling;

	/* Its names are for frames, and its other tests choose events. May be NULL. */
	const struct selector *selector;
	bool inverted, merges_recursion, lines;
	bool writer_inverts; /* so `inverted` leaves stacks upright and whole */
	bool writer_focuses; /* so the patterns to focus on leave stacks whole */
	bool takes_parts; /* of names to focus on, if no name matches */
	bool processes, tracks; /* as the first frames of each stack */
	uint64_t depth; /* deeper frames give their weight to the one at this depth */
};

struct call_profile {
	const struct call_options *options;
	struct call_tree *tree;
	uint32_t root; /* which has no weight of its own */
	bool is_slices;
	struct text type, unit; /* the type may be empty */
};

/* With slices, `node` is the stack from `time` on. With samples, it is one sample's. */
struct call_step {
	ev_time time; /* since the first step of any track */
	ev_weight weight; /* of a sample */
	uint32_t node, root; /* the same for an empty stack. Tracks may have roots of their own */
	uint32_t track; /* a number for call_profile_title() */
};

/* For a writer that needs times: the steps of one track after another, each in time order. */
MUST_USE bool call_profile_next_step(struct call_profile *profile, struct call_step *step);

/* Makes `to` hold the titles of a step's process and track. */
void call_profile_title(struct call_profile *profile, uint32_t track, struct buf *to);

struct call_writer {
	/* Called at the end, unless the run has failed. The profile lasts until it returns. */
	void (*write)(struct call_profile *profile, struct output *out, const void *context);
	const void *context;

	enum call_detail detail; /* unless the options ask for lines */
	call_spelling *spell;
	bool names_functions; /* see call_tree.h */
	bool needs_times, needs_inlined, needs_hot_lines;
	struct call_tree *tree; /* the caller's, to hold several profiles; or NULL */
};

/* `options` may be NULL. Memory grows with the number of different frames and stacks. */
MUST_USE struct ev_sink *call_profile_open(
    const struct call_options *options, const struct call_writer *writer, struct output *out);

#endif
