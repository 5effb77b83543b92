/*
 * The one call tree. A node is a stack: a frame, and the node that called it. Memory grows with the
 * number of different frames and stacks, and not with the number of samples.
 *
 * One tree may have several roots, to keep apart what must not be added up. They share the frames.
 * Without memory the run fails, and the functions that add return 0, which is safe to pass on.
 */
#ifndef STACKS_CALL_TREE_H
#define STACKS_CALL_TREE_H

#include "base/interner.h"
#include "ev/sample.h"
#include "stacks/hash_numbers.h"

struct call_tree_node {
	uint32_t parent; /* a lower number than its own; 0 for a root */
	uint32_t frame;
	uint32_t weight; /* its place among the weights, since most nodes of samples have none */
};

/* What tells two frames of one name apart. */
enum call_detail {
	CALL_NAMES, /* nothing */
	CALL_ANONYMOUS_LINES, /* file and line, if the name is empty or "(anonymous)" */
	CALL_FILES, /* the same, and the file of all others */
	CALL_LINES,
};

/* Returns a name or a source as an output will have it: the same, or the contents of scratch. */
typedef struct text call_spelling(struct text text, struct buf *scratch);

struct call_tree {
	enum call_detail detail; /* these three may be set before anything is added */
	call_spelling *spell;
	bool names_functions; /* so a name loses any line that it carries, and none is anonymous */
	size_t deepest_stack; /* that call_tree_stack() has added. The owner may reset it */

	struct diag *diag;
	struct interner frames; /* each a name, and perhaps a tab and a source */
	struct buf nodes, weights;
	struct hash_numbers branches; /* the nodes that do not come straight after their parents */
	struct hash_numbers stacks, spelled_frames; /* of samples, so that each is read only once */
	struct buf key, name, source, spelling, function;
};

/* NULL with the run failed. */
MUST_USE struct call_tree *call_tree_open(struct diag *diag);
void call_tree_close(struct call_tree *tree);

/* Frees the memory that only adding needs. Adding is still allowed, and takes it again. */
void call_tree_trim(struct call_tree *tree);

uint32_t call_tree_add_root(struct call_tree *tree);

/* These find a frame's number and a node's, and add what is new. */
uint32_t call_tree_frame(struct call_tree *tree, struct text name, struct text source);
uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t frame);

/* Whether the source of a frame with this name is worth finding out. */
bool call_tree_wants_source(const struct call_tree *tree, struct text name);

/* The node of a sample's stack under a root, or under any other node. Its weight is not added. */
uint32_t call_tree_stack(struct call_tree *tree, uint32_t root, const struct ev_sample *sample);

/*
 * That in three steps. Any thread may take the first, beside the one that adds to the tree. The
 * second gives the place of the stack's node, or NULL; if it holds 0, the third makes that node.
 */
struct long_hash call_tree_hash(const struct call_tree *tree, const struct ev_sample *sample);
uint32_t *call_tree_known_stack(struct call_tree *tree, uint32_t root, struct long_hash hash);
uint32_t call_tree_add_frames(
    struct call_tree *tree, uint32_t node, const struct ev_sample *sample);

static inline uint32_t
call_tree_size(const struct call_tree *tree)
{
	return (uint32_t)BUF_COUNT(&tree->nodes, struct call_tree_node);
}

/* Lasts until a node is added. */
static inline struct call_tree_node *
call_tree_node(const struct call_tree *tree, uint32_t number)
{
	return &BUF_ITEMS(&tree->nodes, struct call_tree_node)[number];
}

/* A node's own weight. */
static inline ev_weight
call_tree_self(const struct call_tree *tree, uint32_t node)
{
	return BUF_ITEMS(&tree->weights, ev_weight)[call_tree_node(tree, node)->weight];
}

MUST_USE bool call_tree_give_weight(struct call_tree *tree, uint32_t node);

static inline void
call_tree_add_weight(struct call_tree *tree, uint32_t node, ev_weight weight)
{
	if (call_tree_node(tree, node)->weight || call_tree_give_weight(tree, node))
		BUF_ITEMS(&tree->weights, ev_weight)[call_tree_node(tree, node)->weight] += weight;
}

/*
 * The way from one stack to another. Returns the innermost node that they share, and makes `path`
 * an array of uint32_t: the nodes from `node` up to that one, which is left out.
 */
uint32_t call_tree_path(
    const struct call_tree *tree, uint32_t node, uint32_t from, struct buf *path);

/* Lasts until a frame is added. */
struct call_frame {
	struct text name, source;
};

struct call_frame call_tree_frame_at(const struct call_tree *tree, uint32_t frame);

/* Appends "name (source)", or the name alone. */
void call_frame_add_label(struct buf *to, struct call_frame frame);

/* A visit to each node under a root, before its children and again after them. */
struct call_walk {
	uint32_t node;
	uint32_t depth; /* 1 for a child of the root */
	bool leaving;

	const struct call_tree *tree;
	struct buf links;
};

enum call_order { CALL_AS_ADDED, CALL_BY_NAME };

struct call_walk call_walk_start(
    const struct call_tree *tree, uint32_t root, enum call_order order);
MUST_USE bool call_walk_next(struct call_walk *walk);
void call_walk_free(struct call_walk *walk);

/* On entering a node: passes over its children, and the second visit. */
static inline void
call_walk_skip(struct call_walk *walk)
{
	walk->leaving = true;
}

#endif
