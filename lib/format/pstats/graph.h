/*
 * A profile as a graph of functions, and the steps from the file to a tree of stacks.
 *
 * Time is taken as a flow. It comes from the root, runs along the edges from callers to callees,
 * and ends as self time. A stack is a way that some of it takes. All times are in nanoseconds.
 */
#ifndef FORMAT_PSTATS_GRAPH_H
#define FORMAT_PSTATS_GRAPH_H

#include "base/table.h"
#include "ev/text.h"
#include "io/input.h"

/* Of a function, or of its calls from one caller. A recursive call adds nothing to `inclusive`. */
struct figures_of_calls {
	int64_t calls, self, inclusive;
	bool is_recursive;
};

struct function {
	struct text file, name; /* the file is empty for a built-in */
	uint64_t line;
	struct text label; /* a name that no other has */
	struct figures_of_calls is;
	size_t index; /* among all */
	bool is_listed; /* and not only named as a caller */

	struct edge *callees, *callers; /* lists, with the longest inclusive time first */
	struct edge *from_root; /* has the calls that no caller made; it is not among `callers` */
	const struct function *cycle; /* the same for functions that can reach each other */
};

struct edge {
	struct function *caller, *callee;
	struct edge *next_callee, *next_caller;
	struct figures_of_calls is;
	int64_t flow; /* the inclusive time, counted as often as it passes */
};

struct graph {
	struct diag *diag;
	struct table functions; /* the first is the root */
	struct buf edges;
	struct table texts;
	bool lacks_edge_times; /* as from the module profile, which only counts a caller's calls */
};

static inline struct edge *
graph_edges(const struct graph *graph)
{
	return BUF_ITEMS(&graph->edges, struct edge);
}

/* A count of steps after which a search gives up, so that no graph takes quadratic time. */
static inline int64_t
graph_patience(const struct graph *graph)
{
	return 20000000 + 2000 * (int64_t)BUF_COUNT(&graph->edges, struct edge);
}

/* The steps, in order. Each needs a run that has not failed. */

/* Adds functions and edges with their figures, up to any damage. */
void pstats_read(struct graph *graph, struct input *in);

void pstats_label(struct graph *graph);

/* Makes the lists and finds the cycles. A function's edges then have all its calls and self time.
 */
void pstats_link(struct graph *graph);

/* Sets the flows so that what enters a function is its self time and what leaves it. */
void pstats_balance(struct graph *graph);

struct stack_node {
	const struct edge *edge; /* from the parent's function */
	uint32_t parent, depth;
	int64_t calls, self;
};

/*
 * Fills an array of struct stack_node, the first of which is the root and has no edge. The nodes of
 * an edge have exactly its calls and its self time.
 */
void pstats_estimate_stacks(const struct graph *graph, struct buf *nodes);

#endif
