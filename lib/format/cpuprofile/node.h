/* What one of V8's nodes means, whether its values come from tokens or from a shape. */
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

/* The same for a "callFrame" alone. It leaves the other members of *has as they are. */
void node_find_frame(
    const struct json *json, json_token *frame, struct buf *scratch, struct node_members *has);

/* A line or column that counts from `first`, as one that counts from 1. 0 if it is unknown. */
uint32_t node_position(struct str number, unsigned first);

struct node {
	struct node_id id, parent;
	bool has_parent;
	struct text name;
	struct str url;
	uint32_t line, column; /* from node_position() */
};

/* Its texts lie in the JSON, or in the profile's `text` and `bytes`. */
struct node node_of_members(
    struct profile *profile, const struct json *json, const struct node_members *has);

/* The number of a node's frame, which other nodes may share. 0 with the run failed. */
uint32_t profile_add_frame(struct profile *profile, const struct node *node);

/* Returns the node's number, for its children to be adopted by; 0 if it is left out. */
uint32_t profile_add_node(struct profile *profile, const struct node *node);

#endif
