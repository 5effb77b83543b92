/*
 * V8's nodes, which come in any order and may be mentioned before they are defined. Unlike those of
 * stacks/call_tree.h they are known by their ids, so two siblings with one name stay apart.
 */
#ifndef FORMAT_CPUPROFILE_TREE_H
#define FORMAT_CPUPROFILE_TREE_H

#include "base/table.h"
#include "ev/text.h"

/* Nodes, frames and texts are known by their numbers, from 1. Node 0 stands for the empty stack. */
struct tree_frame {
	const char *name; /* that of a text */
	uint32_t name_len;
	uint32_t fields;
	uint32_t line, column; /* from 1; 0 if unknown */
};

struct tree_node {
	uint32_t frame; /* 0 until the node is defined */
	uint32_t parent;

	/* From node_tree_link(). The root and missing nodes have depth 0, and are not drawn. */
	uint32_t depth;
	uint32_t bottom; /* its ancestor at depth 1 */
};

struct node_tree {
	struct diag *diag;
	struct buf nodes, frames;
	struct buf by_small_id; /* numbers of nodes */
	struct table by_other_id;
	struct buf hashed_numbers; /* a filter: bits by the remainders of the numbers among those */
	struct table texts;
	uint32_t defined; /* how many nodes are */
	bool has_no_root; /* so every node without a parent is drawn, and is no fault */

	bool linked;
	uint32_t program, idle, collector; /* V8's own children of the root, or NO_SUCH_NODE */
};

#define NO_SUCH_NODE UINT32_MAX

struct node_tree node_tree_new(struct diag *diag);
void node_tree_free(struct node_tree *tree);

/* An id as it is spelled, or with a NULL text as a number, which is quicker. */
struct node_id {
	struct str text;
	uint32_t number;
};

/* The number of the node with an id, which is added if new. 0 with the run failed. */
uint32_t node_tree_find(struct node_tree *tree, const struct node_id *id);

/* Lasts until a node is added. */
static inline struct tree_node *
node_tree_at(const struct node_tree *tree, uint32_t number)
{
	return &BUF_ITEMS(&tree->nodes, struct tree_node)[number];
}

/* Many nodes may share one. `name` and `fields` are texts. 0 with the run failed. */
uint32_t node_tree_add_frame(
    struct node_tree *tree, uint32_t name, uint32_t fields, uint32_t line, uint32_t column);

/* Lasts until a frame is added. */
static inline const struct tree_frame *
node_tree_frame(const struct node_tree *tree, uint32_t number)
{
	return &BUF_ITEMS(&tree->frames, struct tree_frame)[number - 1];
}

static inline struct text
tree_frame_name(const struct tree_frame *frame)
{
	return (struct text){frame->name, frame->name_len};
}

/* Gives a node its frame, and returns its number. 0 if it has one already. */
uint32_t node_tree_set_frame(struct node_tree *tree, const struct node_id *id, uint32_t frame);

/* The same, with a new frame that has no line. */
static inline uint32_t
node_tree_define(struct node_tree *tree, const struct node_id *id, uint32_t name, uint32_t fields)
{
	return node_tree_set_frame(tree, id, node_tree_add_frame(tree, name, fields, 0, 0));
}

/* A second parent is reported and ignored. */
void node_tree_adopt(struct node_tree *tree, uint32_t parent, const struct node_id *id);

/* The number of a text, which is stored once. 0 for an empty one. */
uint32_t node_tree_intern(struct node_tree *tree, struct text text);

static inline struct text
node_tree_text(const struct node_tree *tree, uint32_t number)
{
	return number ? text_trusted(table_key(&tree->texts, table_at(&tree->texts, number - 1)))
		      : TEXT("");
}

/* Empty if the frame has none. */
struct text node_tree_url(const struct node_tree *tree, const struct tree_frame *frame);

/* A frame's name in a stack. That of an anonymous function has its file and line, and is in
 * `store`. */
struct text node_tree_sample_name(const struct node_tree *tree, const struct tree_frame *frame,
    struct buf *store, struct buf *scratch);

/* Ends adding. Reports missing nodes and cycles, and puts what they cut off at depth 1. */
void node_tree_link(struct node_tree *tree);

#endif
