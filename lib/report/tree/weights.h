/* The weights of a call tree's nodes, in one profile or in two, and their cells in a table. */
#ifndef REPORT_TREE_WEIGHTS_H
#define REPORT_TREE_WEIGHTS_H

#include "report/tree/tree.h"

/* With one profile, all is 0 before. */
struct weight_pair {
	ev_weight before, after;
};

struct weights {
	struct call_tree *tree;
	uint32_t root;
	bool compares;
	struct text unit;

	/* Of ev_weight, by node less the root. The tree has the later profile's self weights. */
	struct buf totals, totals_before, selves_before;
};

/* Gives the later profile's tree the stacks of the earlier one, whose nodes are `from` to `end`. */
void weights_add_before(struct weights *weights, uint32_t from, uint32_t end);

/* False with the run failed. The rest needs this. */
MUST_USE bool weights_add_up(struct weights *weights);

static inline ev_weight
weight_in(const struct weights *weights, const struct buf *list, uint32_t node)
{
	return list->len ? BUF_ITEMS(list, ev_weight)[node - weights->root] : 0;
}

static inline struct weight_pair
weights_total(const struct weights *weights, uint32_t node)
{
	return (struct weight_pair){weight_in(weights, &weights->totals_before, node),
	    weight_in(weights, &weights->totals, node)};
}

static inline struct weight_pair
weights_self(const struct weights *weights, uint32_t node)
{
	return (struct weight_pair){
	    weight_in(weights, &weights->selves_before, node), call_tree_self(weights->tree, node)};
}

static inline void
pair_add(struct weight_pair *sum, struct weight_pair more, int times)
{
	sum->before += times * more.before;
	sum->after += times * more.after;
}

/* What rows go by: the weight, or how much it grew. */
static inline ev_weight
pair_change(struct weight_pair pair)
{
	return pair.after - pair.before;
}

static inline ev_weight
pair_size(struct weight_pair pair)
{
	return pair_change(pair) < 0 ? -pair_change(pair) : pair_change(pair);
}

/* Which cells a table has. Comparing, the first are the change, and a self weight only its own. */
enum { CELLS_TOTAL, CELLS_SELF, CELLS_SELF_SHARE };

void weights_add_headings(const struct weights *weights, unsigned cells, struct sheet *sheet);

/* Shares are of `whole`. `self` is NULL for a row that has none. */
void weights_add_cells(const struct weights *weights, unsigned cells, struct weight_pair total,
    const struct weight_pair *self, ev_weight whole, struct sheet *sheet);

/* Heads the column of names. For people it tells the unit, if the figures do not. */
void weights_add_name_heading(const struct weights *weights, struct sheet *sheet);

#endif
