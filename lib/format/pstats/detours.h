/*
 * In a recursion some time ends before it has been all the way round, so the edges further on lack
 * inclusive time. A detour adds a round to such a stack. Its leaf, and so its self time, stays.
 */
#ifndef FORMAT_PSTATS_DETOURS_H
#define FORMAT_PSTATS_DETOURS_H

#include "format/pstats/graph.h"

struct detours {
	const struct graph *graph;
	struct buf edges, functions; /* what is known of each */
	struct buf rounds, queue, spare; /* of edges */
	uint64_t mark; /* a number for the stack or the search in hand */
	int64_t patience;
};

/* The run may fail. */
struct detours detours_new(const struct graph *graph);
void detours_free(struct detours *detours);

/* A path is an array of pointers to edges, from the root. */
void detours_count(struct detours *detours, const struct buf *path, int64_t time);

/* Once all are counted, and before any is mended. */
void detours_find_lacks(struct detours *detours);

/* Adds those that bring the inclusive times nearer to the profile's. */
void detours_mend(struct detours *detours, struct buf *path, int64_t time);

#endif
