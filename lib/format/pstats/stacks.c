/*
 * Splits the flows into stacks, a level at a time from the root. Each stack hands its time to
 * its callees out of what their edges have left, so the sums stay exact however it is shared.
 *
 * Time is shared in proportion, down to a grain. Less than that fills one edge after another, which
 * makes a new branch only where an edge runs out. So the tree is small, however many ways there
 * are.
 */
#include "base/heap.h"
#include "format/pstats/graph.h"

#define GRAINS 5000 /* in all the time of a profile */
#define MOST_DEPTH 1000
#define MOST_NODES_BY_EDGE 64 /* beside those of the grains */

/* Of the flow through an edge, or into a function. */
struct budget {
	int64_t left;
	int64_t fresh; /* the part that is for stacks that do not have it yet: its inclusive time */
	uint32_t stack; /* the last that was seen to have it */
	uint32_t first; /* its first node, or 0 */
};

struct edge_state {
	struct budget budget;
	int64_t calls, self; /* that are left */
	int64_t share; /* of the stack in hand */
};

/* A stack whose time is yet to be shared. */
struct piece {
	int64_t time;
	uint32_t node, depth;
};

struct splitter {
	const struct graph *graph;
	struct buf *nodes;
	struct buf functions; /* of struct budget */
	struct buf edges; /* of struct edge_state */
	struct buf pieces; /* a heap */
	struct buf callees; /* the edges from the stack in hand that have time left */
	struct piece piece; /* in hand */
	int64_t grain, patience;
};

static struct stack_node *
node_at(const struct splitter *splitter, uint32_t node)
{
	return &BUF_ITEMS(splitter->nodes, struct stack_node)[node];
}

static struct edge_state *
state_of(const struct splitter *splitter, const struct edge *edge)
{
	return &BUF_ITEMS(&splitter->edges, struct edge_state)[edge - graph_edges(splitter->graph)];
}

static struct budget *
budget_of(const struct splitter *splitter, const struct function *function)
{
	return &BUF_ITEMS(&splitter->functions, struct budget)[function->index];
}

static int64_t
part_of(int64_t amount, int64_t part, int64_t whole)
{
	return part >= whole ? amount : (int64_t)(((int128)amount * part + whole / 2) / whole);
}

static bool
is_sooner(const void *a, const void *b)
{
	const struct piece *left = a;
	const struct piece *right = b;

	return left->depth != right->depth ? left->depth < right->depth : left->time > right->time;
}

/* 0 without memory. */
static uint32_t
add_node(struct splitter *splitter, uint32_t parent, const struct edge *edge)
{
	uint32_t number = (uint32_t)BUF_COUNT(splitter->nodes, struct stack_node);
	struct stack_node node = {edge, parent, node_at(splitter, parent)->depth + 1};
	struct budget *budgets[] = {
	    &state_of(splitter, edge)->budget, budget_of(splitter, edge->callee)};

	BUF_PUSH(splitter->nodes, node);
	if (splitter->graph->diag->stopped)
		return 0;
	for (size_t i = 0; i < COUNT_OF(budgets); i++)
		budgets[i]->first = budgets[i]->first ? budgets[i]->first : number;
	return number;
}

/* How much the stack in hand can take and leave the inclusive time right. */
static int64_t
room_in(const struct splitter *splitter, const struct budget *budget)
{
	return budget->stack == splitter->piece.node ? budget->left - budget->fresh : budget->fresh;
}

static int64_t
room_on(const struct splitter *splitter, const struct edge *edge)
{
	return MIN(room_in(splitter, &state_of(splitter, edge)->budget),
	    room_in(splitter, budget_of(splitter, edge->callee)));
}

static void
spend(const struct splitter *splitter, struct budget *budget, int64_t time)
{
	budget->left -= time;
	if (budget->stack != splitter->piece.node)
		budget->fresh = MAX(budget->fresh - time, 0);
	budget->fresh = MIN(budget->fresh, budget->left);
}

/* As much of the time in hand as there is, up to an amount. */
static void
hand_over(struct splitter *splitter, const struct edge *edge, int64_t most)
{
	int64_t time = MIN(most, splitter->piece.time);

	splitter->piece.time -= time;
	state_of(splitter, edge)->share += time;
	spend(splitter, &state_of(splitter, edge)->budget, time);
	spend(splitter, budget_of(splitter, edge->callee), time);
}

/* Less than a grain is not worth a sample. It waits, unless no later stack could take it. */
static int64_t
self_part(const struct splitter *splitter, const struct edge_state *state, int64_t time)
{
	int64_t self = MAX(state->self, 0);
	int64_t part = part_of(self, time, state->budget.left + time);

	if (part >= splitter->grain)
		return part;
	return self <= MIN(time, splitter->grain) || self > state->budget.left ? MIN(self, time)
									       : 0;
}

/* Makes a node of an edge's share, which keeps its part of the calls and of the self time. */
static void
branch(struct splitter *splitter, const struct edge *edge)
{
	struct edge_state *state = state_of(splitter, edge);
	int64_t time = state->share;
	uint32_t number = time ? add_node(splitter, splitter->piece.node, edge) : 0;

	state->share = 0;
	if (!number)
		return;

	struct stack_node *node = node_at(splitter, number);
	node->self = self_part(splitter, state, time);
	node->calls = node->self ? part_of(state->calls, node->self, state->self) : 0;
	state->self -= node->self;
	state->calls -= node->calls;

	struct piece piece = {time - node->self, number, node->depth};
	if (piece.time > 0 && node->depth < MOST_DEPTH)
		heap_push(&splitter->pieces, &piece, sizeof piece, is_sooner);
}

static void
share_in_proportion(struct splitter *splitter)
{
	int64_t time = splitter->piece.time;
	int64_t whole = 0;

	BUF_EACH (const struct edge *, edge, &splitter->callees)
		whole += room_on(splitter, *edge);
	BUF_EACH (const struct edge *, edge, &splitter->callees) {
		int64_t share = part_of(room_on(splitter, *edge), time, whole);

		if (share >= splitter->grain)
			hand_over(splitter, *edge, share);
	}
}

/*
 * Time that left a cycle early would be missing from the functions further round it. So it goes on
 * round: first along the edges that it lacks, and of those the longest, as outer calls are longer.
 */
static void
go_round(struct splitter *splitter, const struct function *function, bool repeats)
{
	BUF_EACH (const struct edge *, edge, &splitter->callees) {
		if (!splitter->piece.time)
			return;
		if ((*edge)->callee->cycle == function->cycle &&
		    repeats == (state_of(splitter, *edge)->budget.stack == splitter->piece.node))
			hand_over(splitter, *edge, room_on(splitter, *edge));
	}
}

static void
split(struct splitter *splitter, const struct function *function)
{
	const struct edge **edges = BUF_ITEMS(&splitter->callees, const struct edge *);
	size_t count = BUF_COUNT(&splitter->callees, const struct edge *);

	if (function->is.is_recursive) {
		go_round(splitter, function, false);
		go_round(splitter, function, true);
	}
	if (splitter->piece.time >= splitter->grain)
		share_in_proportion(splitter);
	for (size_t i = count; splitter->piece.time && i--;)
		hand_over(splitter, edges[i], room_on(splitter, edges[i]));

	/* Self times come first, so the rest goes on even if an inclusive time is then off. */
	for (size_t i = 0; splitter->piece.time && i < count; i++)
		hand_over(splitter, edges[i], state_of(splitter, edges[i])->budget.left);
	for (size_t i = 0; i < count; i++)
		branch(splitter, edges[i]);
}

static void
take_next(struct splitter *splitter)
{
	splitter->piece = *BUF_ITEMS(&splitter->pieces, struct piece);
	heap_pop(&splitter->pieces, sizeof(struct piece), is_sooner);

	const struct stack_node *node = node_at(splitter, splitter->piece.node);
	const struct function *function = node->edge->callee;
	splitter->patience -= node->depth;
	for (; node->edge; node = node_at(splitter, node->parent)) {
		state_of(splitter, node->edge)->budget.stack = splitter->piece.node;
		budget_of(splitter, node->edge->callee)->stack = splitter->piece.node;
	}
	splitter->callees.len = 0;
	for (const struct edge *edge = function->callees; edge; edge = edge->next_callee) {
		splitter->patience--;
		if (state_of(splitter, edge)->budget.left)
			BUF_PUSH(&splitter->callees, (const void *){edge});
	}
	split(splitter, function);
}

static void
start(struct splitter *splitter, const struct function *root)
{
	int64_t total = 0;

	BUF_EACH (const struct edge, edge, &splitter->graph->edges) {
		struct budget *into = budget_of(splitter, edge->callee);

		*state_of(splitter, edge) = (struct edge_state){
		    {edge->flow, edge->is.inclusive}, edge->is.calls, edge->is.self};
		into->left += edge->flow;
		into->fresh = MIN(edge->callee->is.inclusive, into->left);
		total += MAX(edge->is.self, 0);
	}
	splitter->grain = total / GRAINS + 1;

	/* No stack has this number, and the root has none of the edges. */
	splitter->piece = (struct piece){INT64_MAX, UINT32_MAX};
	for (const struct edge *edge = root->callees; edge; edge = edge->next_callee)
		hand_over(splitter, edge, edge->flow);
	splitter->piece.node = 0;
	for (const struct edge *edge = root->callees; edge; edge = edge->next_callee)
		branch(splitter, edge);
}

/* What an edge has left goes to its first node. It gets one under its caller's first if need be. */
static void
settle(struct splitter *splitter, const struct edge *edge, uint32_t parent)
{
	struct edge_state *state = state_of(splitter, edge);

	if (!state->calls && !state->self)
		return;
	if (!state->budget.first) {
		if (edge->caller->from_root &&
		    (!parent || node_at(splitter, parent)->depth >= MOST_DEPTH))
			parent = add_node(splitter, 0, edge->caller->from_root);
		if (!add_node(splitter, parent, edge))
			return;
	}
	node_at(splitter, state->budget.first)->calls += state->calls;
	node_at(splitter, state->budget.first)->self += state->self;
	state->calls = state->self = 0;
}

static void
settle_all(struct splitter *splitter, const struct function *root)
{
	for (uint32_t i = 0; i < BUF_COUNT(splitter->nodes, struct stack_node); i++) {
		const struct function *function = i ? node_at(splitter, i)->edge->callee : root;

		if (budget_of(splitter, function)->first != i)
			continue;
		for (const struct edge *edge = function->callees; edge; edge = edge->next_callee)
			settle(splitter, edge, i);
	}

	/* No call leads from the root to these. */
	BUF_EACH (const struct edge, edge, &splitter->graph->edges)
		settle(splitter, edge, budget_of(splitter, edge->caller)->first);
}

void
pstats_estimate_stacks(const struct graph *graph, struct buf *nodes)
{
	const struct function *root = table_at(&graph->functions, 0);
	size_t edges = BUF_COUNT(&graph->edges, struct edge);
	uint64_t most_nodes = MOST_NODES_BY_EDGE * ((uint64_t)edges + GRAINS);
	struct buf empty = buf_new(graph->diag);
	struct splitter splitter = {
	    graph, nodes, empty, empty, empty, empty, .patience = graph_patience(graph)};

	if (BUF_SLOT(nodes, struct stack_node, 0) &&
	    BUF_SLOT(&splitter.functions, struct budget, table_count(&graph->functions)) &&
	    BUF_SLOT(&splitter.edges, struct edge_state, edges)) {
		start(&splitter, root);
		while (splitter.pieces.len && splitter.patience > 0 && !graph->diag->stopped &&
		    BUF_COUNT(nodes, struct stack_node) < most_nodes)
			take_next(&splitter);
		settle_all(&splitter, root);
	}
	BUFS_FREE(&splitter.functions, &splitter.edges, &splitter.pieces, &splitter.callees);
}
