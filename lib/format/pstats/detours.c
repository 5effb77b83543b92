#include "format/pstats/detours.h"

#define NEAR_ENOUGH 200 /* an edge may lack one part in so many */
#define LONGEST_ROUND 16
#define MOST_ROUNDS 16 /* in one stack */

/* Of an edge or a function. */
struct record {
	int64_t counted; /* the time of the stacks that have it */
	uint64_t stack; /* the mark of the last of those */

	/* A list of a function's edges that lack time, and stay in its cycle. */
	const struct edge *next_lacking;
	uint64_t mended; /* the last stack that has tried them */

	/* An edge's shortest round, in `rounds`. */
	size_t first, count;
	bool has_searched;

	/* The last search that reached a function, and its way from there to where that began. */
	uint64_t search;
	const struct edge *onward;
};

struct detours
detours_new(const struct graph *graph)
{
	struct buf empty = buf_new(graph->diag);
	struct detours detours = {
	    graph, empty, empty, empty, empty, empty, 0, graph_patience(graph)};

	if (!BUF_SLOT(&detours.edges, struct record, BUF_COUNT(&graph->edges, struct edge)) ||
	    !BUF_SLOT(&detours.functions, struct record, table_count(&graph->functions)))
		detours.patience = 0;
	return detours;
}

void
detours_free(struct detours *detours)
{
	BUFS_FREE(&detours->edges, &detours->functions, &detours->rounds, &detours->queue,
	    &detours->spare);
}

static struct record *
of_edge(const struct detours *detours, const struct edge *edge)
{
	return &BUF_ITEMS(&detours->edges, struct record)[edge - graph_edges(detours->graph)];
}

static struct record *
of_function(const struct detours *detours, const struct function *function)
{
	return &BUF_ITEMS(&detours->functions, struct record)[function->index];
}

/* Adds an edge and its callee to the stack with this mark. */
static void
pass(struct detours *detours, const struct edge *edge, uint64_t stack, int64_t time)
{
	struct record *records[] = {of_edge(detours, edge), of_function(detours, edge->callee)};

	for (size_t i = 0; i < COUNT_OF(records); i++) {
		records[i]->counted += records[i]->stack == stack ? 0 : time;
		records[i]->stack = stack;
	}
}

void
detours_count(struct detours *detours, const struct buf *path, int64_t time)
{
	detours->mark++;
	BUF_EACH (const struct edge *, edge, path)
		pass(detours, *edge, detours->mark, time);
}

void
detours_find_lacks(struct detours *detours)
{
	for (size_t i = BUF_COUNT(&detours->graph->edges, struct edge); detours->patience && i--;) {
		const struct edge *edge = &graph_edges(detours->graph)[i];
		struct record *record = of_edge(detours, edge);

		if (edge->caller->is.is_recursive && edge->callee->cycle == edge->caller->cycle &&
		    edge->is.inclusive - record->counted > edge->is.inclusive / NEAR_ENOUGH) {
			record->next_lacking = of_function(detours, edge->caller)->next_lacking;
			of_function(detours, edge->caller)->next_lacking = edge;
		}
	}
}

/* Searches back from an edge's caller until it meets the callee. */
static void
find_round(struct detours *detours, const struct edge *start, struct record *record)
{
	const struct record *goal = of_function(detours, start->callee);
	uint64_t search = ++detours->mark;

	detours->queue.len = 0;
	BUF_PUSH(&detours->queue, (const void *){start});
	of_function(detours, start->caller)->search = search;
	for (size_t i = 0; i < BUF_COUNT(&detours->queue, struct edge *) && goal->search != search;
	     i++) {
		const struct function *at = BUF_ITEMS(&detours->queue, struct edge *)[i]->caller;

		for (const struct edge *edge = at->callers; edge; edge = edge->next_caller) {
			struct record *caller = of_function(detours, edge->caller);

			detours->patience--;
			if (caller->search == search || edge->caller->cycle != at->cycle)
				continue;
			caller->search = search;
			caller->onward = edge;
			BUF_PUSH(&detours->queue, (const void *){edge});
		}
	}
	record->has_searched = true;
	record->first = BUF_COUNT(&detours->rounds, struct edge *);

	const struct edge *edge = start;
	for (size_t count = 1; goal->search == search && count <= LONGEST_ROUND; count++) {
		BUF_PUSH(&detours->rounds, (const void *){edge});
		if (edge->callee == start->caller) {
			record->count = detours->graph->diag->stopped ? 0 : count;
			return;
		}
		edge = of_function(detours, edge->callee)->onward;
	}
}

/* How much nearer to its inclusive time something comes if a stack gets it. It may be negative. */
static int64_t
gain_of(const struct record *record, int64_t inclusive, uint64_t stack, int64_t time)
{
	int64_t lack = inclusive - record->counted;

	return record->stack == stack ? 0 : MAX(MIN(2 * lack - time, time), -time);
}

/* Appends the round that starts with an edge, if that helps. */
static bool
add_round(struct detours *detours, const struct edge *start, uint64_t stack, int64_t time)
{
	struct record *record = of_edge(detours, start);
	int128 gain = 0;

	if (gain_of(record, start->is.inclusive, stack, time) <= 0)
		return false;
	if (!record->has_searched)
		find_round(detours, start, record);

	const struct edge **rounds = BUF_ITEMS(&detours->rounds, const struct edge *);
	for (size_t i = record->first; i < record->first + record->count; i++) {
		const struct edge *edge = rounds[i];
		int64_t own = gain_of(
		    of_function(detours, edge->callee), edge->callee->is.inclusive, stack, time);

		/* One that is not recursive must not come twice, nor lose its exact time. */
		if (own <= 0 && !edge->callee->is.is_recursive)
			return false;
		gain += own + gain_of(of_edge(detours, edge), edge->is.inclusive, stack, time);
	}
	for (size_t i = record->first; gain > 0 && i < record->first + record->count; i++) {
		pass(detours, rounds[i], stack, time);
		BUF_PUSH(&detours->spare, (const void *){rounds[i]});
	}
	return gain > 0;
}

void
detours_mend(struct detours *detours, struct buf *path, int64_t time)
{
	int rounds = 0;

	if (time <= 0 || detours->patience <= 0)
		return;
	detours_count(detours, path, 0);

	uint64_t stack = detours->mark;
	detours->spare.len = 0;
	BUF_EACH (const struct edge *, next, path) {
		struct record *at = of_function(detours, (*next)->caller);

		/* The list is in order, and a shorter edge cannot lack so much. */
		for (const struct edge *edge = at->mended == stack ? NULL : at->next_lacking;
		     edge && 2 * edge->is.inclusive > time && rounds < MOST_ROUNDS;
		     edge = of_edge(detours, edge)->next_lacking) {
			detours->patience--;
			rounds += add_round(detours, edge, stack, time);
		}
		at->mended = stack;
		BUF_PUSH(&detours->spare, (const void *){*next});
	}
	buf_swap(path, &detours->spare);
}
