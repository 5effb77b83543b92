/* What call_profile.c shares with call_blocks.c, which takes its events a block at a time. */
#ifndef STACKS_CALL_BUILDER_H
#define STACKS_CALL_BUILDER_H

#include "select/choice.h"
#include "select/key_search.h"
#include "stacks/call_profile.h"
#include "stacks/call_steps.h"
#include "stacks/frame_marks.h"
#include "timeline/nester.h"

/* What a root stands for. The root's `frame` is the index of its origin. */
struct origin {
	const struct candidate *kind;
	const struct ev_track *track; /* NULL if tracks do not matter */
	uint32_t index, root;
	uint32_t titled; /* the node that its rewritten stacks go under, once made */
};

/* What is sorted of a slice. For work, it is just the frame. Any @waits and @callers follow. */
struct excerpt {
	uint32_t frame;
	uint32_t kind; /* an enum kind, or if it was drawn KINDS plus its kind's index */
};

struct builder {
	struct ev_sink sink;
	struct ev_sink *next, *nester; /* the same, or the first feeds the second */
	struct nest_visitor visitor;
	struct call_profile profile;
	struct call_options options;
	struct call_writer writer;
	struct output *out;
	struct diag *diag;

	struct call_tree *tree;
	uint32_t first_node; /* a tree that is shared has older ones */
	uint64_t slice_depth;
	struct slice_classifier classifier;
	struct choice choice;
	struct key_search search; /* for the argument that weighs samples */
	struct table origins;
	struct origin *last_origin;
	struct ev_tracks sample_tracks; /* without names */
	struct ev_tracks *named_tracks; /* the nester's, at the end */
	struct call_steps *steps; /* if the writer needs times */
	struct buf rewritten; /* by node: whether a step has it; then its new number */
	const struct candidate *chosen; /* once all events are in */
	uint32_t taken; /* its slices, as an excerpt has them */

	struct buf argument, text, scratch;
	struct excerpt excerpt;
	char slack[SCAN_SLACK];
	bool has_events; /* with times */
	bool has_put_stack; /* from a block, so `next` knows that async slices are not all */
	bool is_rewritten;
};

/* A sample that is selected. If it is of SPE, its stack need not have lasted. */
void builder_add_sample(
    struct builder *builder, const struct ev *ev, struct ev_sample *sample, struct long_hash hash);

/* What a slice is taken for; KINDS if its kind is dropped. */
enum kind builder_classify(struct builder *builder, const struct ev *slice, struct text category);

/* Counts a slice of such a kind but KIND_DRAWN, and says whether it is kept. */
static inline bool
builder_takes(struct builder *builder, enum kind kind)
{
	return kind != KINDS &&
	    (choice_takes_slice(&builder->choice, kind) || kind == KIND_PROFILER);
}

/* The bytes that are sorted, which last until the next call. */
static inline struct str
builder_excerpt(struct builder *builder, uint32_t frame, uint32_t kind)
{
	builder->excerpt = (struct excerpt){frame, kind};
	return kind == KIND_SLICES ? STR_OF(builder->excerpt.frame) : STR_OF(builder->excerpt);
}

/* The sink's steps, if no test has EVENT_KEYS. */
void builder_prepare(const struct ev_sink *sink, struct ev_block *block);
void builder_take(struct ev_sink *sink, const struct ev_block *block);

#endif
