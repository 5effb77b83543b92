/* The call tree of a heap profile, which is nested JSON of any depth. */
#ifndef FORMAT_HEAPPROFILE_TREE_H
#define FORMAT_HEAPPROFILE_TREE_H

#include "format/cpuprofile/profile.h"

struct heap_node {
	uint64_t bytes;
	uint32_t frame; /* in the profile's tree; 0 for none */
	uint32_t depth; /* 0 for the head */
};

/*
 * After the opening brace of "head", appends each node to `nodes`, a caller before its callees.
 * `profile` holds only their frames. If the walk is lost, what was read stays.
 */
void heap_read_tree(struct json_walk *walk, struct profile *profile, struct buf *nodes);

#endif
