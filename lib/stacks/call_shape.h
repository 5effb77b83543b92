/* Rewriting stacks as the options ask: hiding, focusing, merging, turning over and shortening. */
#ifndef STACKS_CALL_SHAPE_H
#define STACKS_CALL_SHAPE_H

#include "stacks/call_profile.h"

struct call_shape {
	const struct call_options *options;
	struct call_tree *tree;
	bool has_focus;
	struct buf marks; /* by frame: which patterns it matches, once that is known */
	struct buf links; /* by node */
	uint32_t taken; /* the link of the stack in hand */
	struct buf path, scratch;
};

/* Works out the new stack of each node that the tree has, each from that of its parent. */
struct call_shape call_shape_new(const struct call_options *options, struct call_tree *tree);
void call_shape_free(struct call_shape *shape);

/* Whether the options have a pattern for frames to focus on. */
bool call_shape_has_focus(const struct call_options *options);

/* Whether the options change any stack that is within their depth. */
bool call_shape_is_asked(const struct call_options *options);

/* The root above such a node, at once. */
uint32_t call_shape_root(const struct call_shape *shape, uint32_t node);

/* Takes the new stack of such a node in hand. False if the focus leaves it out. */
MUST_USE bool call_shape_take(struct call_shape *shape, uint32_t node);

/*
 * Adds that stack under a node, as far as the depth allows, and returns the innermost. `under` must
 * be the same for all the stacks of one root. Unless it is turned over, only its new frames cost.
 */
uint32_t call_shape_put(struct call_shape *shape, uint32_t under, bool *is_shortened);

#endif
