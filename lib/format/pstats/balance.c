/*
 * An edge's inclusive time is its flow, unless the edge is recursive: then some of that time passes
 * it again, and the file does not say how often. So a function that spends more than it gets draws
 * the difference along recursive edges, from one that gets more than it spends or from the root.
 */
#include "base/heap.h"
#include "format/pstats/graph.h"

/* What is known of a function. */
struct account {
	int64_t spare; /* what it gets, less what it spends */
	size_t search; /* the last that reached it */
	struct edge *onward; /* the way from it to where that began */
};

struct reach {
	double distance;
	struct function *function;
	struct edge *onward;
};

struct balancer {
	struct buf accounts, heap;
	size_t search;
	int64_t patience;
};

static struct account *
account_of(const struct balancer *balancer, const struct function *function)
{
	return &BUF_ITEMS(&balancer->accounts, struct account)[function->index];
}

static int64_t
least_flow(const struct edge *edge)
{
	return MAX(edge->is.inclusive, edge->is.self);
}

/* It falls so steeply that a long way of busy edges is shorter than one edge that is less so. */
static double
length_of(const struct edge *edge)
{
	double time = 1 + (double)edge->is.inclusive;

	return 1 / (time * time * time * time);
}

static void
add_flow(struct balancer *balancer, struct edge *edge, int64_t amount)
{
	edge->flow += amount;
	account_of(balancer, edge->caller)->spare -= amount;
	account_of(balancer, edge->callee)->spare += amount;
}

static bool
is_nearer(const void *a, const void *b)
{
	return ((const struct reach *)a)->distance < ((const struct reach *)b)->distance;
}

static void
offer(struct balancer *balancer, bool is_open, struct reach reach)
{
	balancer->patience--;
	if (is_open && account_of(balancer, reach.function)->search != balancer->search)
		heap_push(&balancer->heap, &reach, sizeof reach, is_nearer);
}

/* The nearest that can give. NULL if there is none. */
static struct function *
find_giver(struct balancer *balancer, struct function *taker, bool asks_root)
{
	struct buf *heap = &balancer->heap;

	heap->len = 0;
	balancer->search++;
	offer(balancer, true, (struct reach){0, taker});
	while (heap->len && balancer->patience > 0) {
		struct reach at = *BUF_ITEMS(heap, struct reach);
		struct account *account = account_of(balancer, at.function);

		heap_pop(heap, sizeof at, is_nearer);
		if (account->search == balancer->search)
			continue;
		account->search = balancer->search;
		account->onward = at.onward;
		if (asks_root ? at.function->from_root->is.calls > 0 : account->spare > 0)
			return at.function;
		for (struct edge *edge = at.function->callers; edge; edge = edge->next_caller)
			offer(balancer, edge->is.is_recursive,
			    (struct reach){at.distance + length_of(edge), edge->caller, edge});

		/* It may also take back what a callee drew before. */
		for (struct edge *edge = at.function->callees; edge; edge = edge->next_callee)
			offer(balancer, edge->flow > least_flow(edge),
			    (struct reach){at.distance, edge->callee, edge});
	}
	return NULL;
}

/* Along the way that was just found, as much of an amount as that can carry. */
static void
give(struct balancer *balancer, const struct function *giver, int64_t amount)
{
	for (int pass = 0; pass < 2; pass++) {
		const struct function *at = giver;

		for (struct edge *edge; (edge = account_of(balancer, at)->onward);) {
			bool is_back = edge->callee == at;

			if (pass)
				add_flow(balancer, edge, is_back ? -amount : amount);
			else if (is_back)
				amount = MIN(amount, edge->flow - least_flow(edge));
			at = is_back ? edge->caller : edge->callee;
		}
	}
}

static void
draw(struct balancer *balancer, struct function *taker)
{
	const int64_t *spare = &account_of(balancer, taker)->spare;
	struct function *giver;

	while (*spare < 0 && (giver = find_giver(balancer, taker, false)))
		give(balancer, giver, MIN(-*spare, account_of(balancer, giver)->spare));
}

/* Where the figures contradict each other, time comes from the root though no call does. */
static void
draw_from_root(struct balancer *balancer, struct function *taker)
{
	const int64_t *spare = &account_of(balancer, taker)->spare;
	struct function *giver;

	while (*spare < 0 && (giver = find_giver(balancer, taker, true)) && giver != taker) {
		int64_t before = *spare;

		give(balancer, giver, -before);
		add_flow(balancer, giver->from_root, *spare - before);
	}
	add_flow(balancer, taker->from_root, MAX(-*spare, 0));
}

void
pstats_balance(struct graph *graph)
{
	const struct function *root = table_at(&graph->functions, 0);
	struct balancer balancer = {
	    buf_new(graph->diag), buf_new(graph->diag), 0, graph_patience(graph)};

	if (!BUF_SLOT(&balancer.accounts, struct account, table_count(&graph->functions)))
		return;
	BUF_EACH (struct edge, edge, &graph->edges) {
		add_flow(&balancer, edge, least_flow(edge));
		account_of(&balancer, edge->callee)->spare -= MAX(edge->is.self, 0);
	}
	for (struct edge *edge = root->callees; edge; edge = edge->next_callee)
		draw(&balancer, edge->callee);
	for (struct edge *edge = root->callees; edge; edge = edge->next_callee)
		draw_from_root(&balancer, edge->callee);
	BUFS_FREE(&balancer.accounts, &balancer.heap);
}
