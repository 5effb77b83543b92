/* What one of V8's nodes means. nodes.c takes its values from tokens, and quick_nodes.c from
 * shapes. */
#ifndef FORMAT_CPUPROFILE_NODE_H
#define FORMAT_CPUPROFILE_NODE_H

#include "format/cpuprofile/profile.h"

/* Each token is a string or a number, or NULL; but `children` is an array. */
struct node_members {
	json_token *id, *parent, *children, *name, *url, *line, *column;
	uint8_t first_line, first_column; /* that those count from */
};

void node_find_members(
    const struct json *json, json_token *root, struct buf *scratch, struct node_members *has);

/* A line or column that counts from `first`, as one that counts from 1. 0 if it is unknown. */
uint32_t node_position(struct str number, unsigned first);

/* An id as it is spelled, or with a NULL text as a number, which is quicker. */
struct node_id {
	struct str text;
	uint32_t number;
};

struct node {
	struct node_id id, parent;
	bool has_parent;
	struct text name;
	struct str url;
	uint32_t line, column; /* from node_position() */
};

/* The number of the text that is the field for a URL. */
uint32_t profile_fields_of_url(struct profile *profile, struct str url);

ALWAYS_INLINE uint32_t
node_number(struct node_tree *tree, struct node_id id)
{
	return id.text.ptr ? node_tree_find(tree, id.text) : node_tree_find_number(tree, id.number);
}

/* A number is spelled out only if a message may need it. */
ALWAYS_INLINE struct str
node_id_text(struct node_id id, bool is_needed, struct ev_digits *store)
{
	return is_needed && !id.text.ptr ? text_str(ev_id(store, id.number)) : id.text;
}

ALWAYS_INLINE void
node_adopt(struct node_tree *tree, uint32_t parent, struct node_id id)
{
	uint32_t child = node_number(tree, id);
	struct ev_digits digits;

	node_tree_set_parent(tree, parent, child,
	    node_id_text(id, child && node_tree_at(tree, child)->parent, &digits));
}

/* Returns the node's number, for its children to be adopted by; 0 if it is left out. */
ALWAYS_INLINE uint32_t
profile_add_node(struct profile *profile, const struct node *node)
{
	struct node_tree *tree = &profile->tree;
	struct tree_node added = {
	    .name = node_tree_intern(tree, node->name), .line = node->line, .column = node->column};
	struct ev_digits digits;

	added.fields = profile_fields_of_url(profile, node->url);

	uint32_t number = node_number(tree, node->id);
	if (!number ||
	    !node_tree_define(tree,
		node_id_text(node->id, node_tree_at(tree, number)->name, &digits), number, added))
		return 0;
	if (node->has_parent)
		node_adopt(tree, node_number(tree, node->parent), node->id);
	return number;
}

#endif
