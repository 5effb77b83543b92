/* Rewriting stacks as the options ask: hiding, turning over, focusing, merging and shortening. */
#ifndef MODEL_CALL_SHAPE_H
#define MODEL_CALL_SHAPE_H

#include "model/call_profile.h"

struct call_shape {
	const struct call_options *options;
	struct call_tree *tree;
	struct buf marks; /* by frame: which patterns it matches, once that is known */
	struct buf frames, scratch;
};

struct call_shape call_shape_new(const struct call_options *options, struct call_tree *tree);
void call_shape_free(struct call_shape *shape);

/* Whether the options change any stack that is within their depth. */
bool call_shape_is_asked(const struct call_options *options);

/*
 * Makes `frames` the new stack for a node, from the outermost frame, and returns false if the focus
 * leaves it out.
 */
MUST_USE bool call_shape_take(struct call_shape *shape, uint32_t node);

/* Adds those frames under a node, as far as the depth allows, and returns the innermost. */
uint32_t call_shape_put(struct call_shape *shape, uint32_t under, bool *is_shortened);

#endif
