/* From the edges as the file lists them to a graph that can be walked. */
#include "format/pstats/graph.h"

#define FITTING_ROUNDS 200

/* Ties are settled, so that the order is the same with any qsort(). */
static int
longest_first(const void *a, const void *b)
{
	const struct edge *left = a;
	const struct edge *right = b;
	int64_t keys[][2] = {{right->is.inclusive, left->is.inclusive},
	    {(int64_t)left->caller->index, (int64_t)right->caller->index},
	    {(int64_t)left->callee->index, (int64_t)right->callee->index},
	    {left->is.self, right->is.self}, {left->is.calls, right->is.calls}};

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		if (keys[i][0] != keys[i][1])
			return keys[i][0] < keys[i][1] ? -1 : 1;
	}
	return left->is.is_recursive - right->is.is_recursive;
}

/* Scales the time in the edges into each function, or out of it, to what its figures say. */
static void
fit_side(struct graph *graph, double *times, double *sums, bool is_out)
{
	const struct edge *edges = graph_edges(graph);
	size_t count = BUF_COUNT(&graph->edges, struct edge);

	memset(sums, 0, table_count(&graph->functions) * sizeof *sums);
	for (size_t i = 0; i < count; i++)
		sums[(is_out ? edges[i].caller : edges[i].callee)->index] += times[i];
	for (size_t i = 0; i < count; i++) {
		const struct function *end = is_out ? edges[i].caller : edges[i].callee;
		double wanted = (double)MAX(end->is.inclusive - (is_out ? end->is.self : 0), 0);
		double sum = sums[end->index];

		/* Recursion passes the same time again, so its sums may be larger. */
		if (sum > 0 && (!end->is.is_recursive || sum < wanted) && (!is_out || wanted > 0))
			times[i] = times[i] / sum * wanted;
		if (wanted > 0)
			times[i] = MIN(times[i], wanted);
	}
}

/* Shares a function's time among its callers by their calls, as far as their own times allow. */
static void
estimate_edge_times(struct graph *graph)
{
	struct buf times = buf_new(graph->diag), sums = times;
	struct edge *edges = graph_edges(graph);
	size_t count = BUF_COUNT(&graph->edges, struct edge);

	if (BUF_SLOT(&times, double, count) &&
	    BUF_SLOT(&sums, double, table_count(&graph->functions))) {
		double *time = BUF_ITEMS(&times, double);

		for (size_t i = 0; i < count; i++)
			time[i] = (double)edges[i].callee->is.inclusive *
			    (double)edges[i].is.calls / (double)MAX(edges[i].callee->is.calls, 1);
		for (int side = 1; side <= 2 * FITTING_ROUNDS; side++)
			fit_side(graph, time, BUF_ITEMS(&sums, double), side % 2);
		for (size_t i = 0; i < count; i++)
			edges[i].is.inclusive = (int64_t)time[i];
	}
	BUFS_FREE(&times, &sums);
}

static void
estimate_self_times(struct function *function)
{
	int128 whole = 0;

	for (struct edge *edge = function->callers; edge; edge = edge->next_caller)
		whole += edge->is.inclusive;
	for (struct edge *edge = function->callers; edge; edge = edge->next_caller) {
		edge->is.self =
		    (int64_t)((int128)function->is.self * edge->is.inclusive / MAX(whole, 1));
		edge->is.is_recursive = true; /* so that balancing may correct the estimate */
	}
}

/* A function's own figures count where they differ from the sums of its callers'. */
static void
share_figures(struct function *function)
{
	struct figures_of_calls left = {function->is.calls, function->is.self};

	for (struct edge *edge = function->callers; edge; edge = edge->next_caller) {
		left.calls -= edge->is.calls = MIN(edge->is.calls, left.calls);
		left.self -= edge->is.self = MAX(MIN(edge->is.self, left.self), 0);
	}
	if (left.calls || !function->callers)
		function->from_root->is = left;
	else
		function->callers->is.self += left.self;
}

/* Lists the functions in the order in which a walk along the calls leaves them. */
static void
list_by_leaving(const struct graph *graph, struct buf *order)
{
	struct step {
		struct function *function;
		const struct edge *next;
	} step = {table_at(&graph->functions, 0)};
	struct buf path = buf_new(graph->diag), seen = path;

	step.next = step.function->callees;
	BUF_PUSH(&path, step);
	while (path.len && !graph->diag->stopped) {
		struct step *last = BUF_LAST(&path, struct step);

		if (!last->next) {
			BUF_PUSH(order, (const void *){last->function});
			BUF_POP(&path, struct step);
			continue;
		}
		step = (struct step){last->next->callee, last->next->callee->callees};
		last->next = last->next->next_callee;

		bool *is_seen = BUF_SLOT(&seen, bool, step.function->index);
		if (is_seen && !*is_seen) {
			*is_seen = true;
			BUF_PUSH(&path, step);
		}
	}
	BUFS_FREE(&path, &seen);
}

/* Kosaraju's method: the last that was left shares a cycle with all that can reach it. */
static void
find_cycles(const struct graph *graph)
{
	struct buf waiting = buf_new(graph->diag);

	list_by_leaving(graph, &waiting);
	while (waiting.len && !graph->diag->stopped) {
		struct function *function = *BUF_LAST(&waiting, struct function *);

		BUF_POP(&waiting, struct function *);
		if (!function->cycle)
			function->cycle = function;
		for (struct edge *edge = function->callers; edge; edge = edge->next_caller) {
			if (!edge->caller->cycle) {
				edge->caller->cycle = function->cycle;
				BUF_PUSH(&waiting, (const void *){edge->caller});
			}
		}
	}
	buf_free(&waiting);
}

void
pstats_link(struct graph *graph)
{
	struct function *root = table_at(&graph->functions, 0);

	if (graph->lacks_edge_times)
		estimate_edge_times(graph);
	TABLE_EACH (struct function, function, &graph->functions) {
		struct edge edge = {root, function};

		if (function != root)
			BUF_PUSH(&graph->edges, edge);
	}
	if (graph->diag->stopped)
		return;
	BUF_SORT(&graph->edges, struct edge, longest_first);
	for (size_t i = BUF_COUNT(&graph->edges, struct edge); i--;) {
		struct edge *edge = &graph_edges(graph)[i];

		edge->next_callee = edge->caller->callees;
		edge->caller->callees = edge;
		if (edge->caller == root) {
			edge->callee->from_root = edge;
		} else {
			edge->next_caller = edge->callee->callers;
			edge->callee->callers = edge;
		}
	}
	for (struct edge *edge = root->callees; edge; edge = edge->next_callee) {
		if (graph->lacks_edge_times)
			estimate_self_times(edge->callee);
		share_figures(edge->callee);
	}
	find_cycles(graph);
}
