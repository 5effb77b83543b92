#include "report/tree/weights.h"

void
weights_add_before(struct weights *weights, uint32_t from, uint32_t end)
{
	struct call_tree *tree = weights->tree;
	struct buf twins = buf_new(tree->diag);

	BUF_PUSH(&twins, weights->root);
	for (uint32_t node = from + 1; node < end && !tree->diag->stopped; node++) {
		struct call_tree_node old = *call_tree_node(tree, node);
		uint32_t twin = call_tree_child(
		    tree, BUF_ITEMS(&twins, uint32_t)[old.parent - from], old.frame);
		ev_weight *self = twin
		    ? BUF_SLOT(&weights->selves_before, ev_weight, twin - weights->root)
		    : NULL;

		BUF_PUSH(&twins, twin);
		if (self)
			*self += call_tree_self(tree, node);
	}
	buf_free(&twins);
}

bool
weights_add_up(struct weights *weights)
{
	uint32_t last = call_tree_size(weights->tree) - 1 - weights->root;

	if (!BUF_SLOT(&weights->totals, ev_weight, last) ||
	    (weights->compares &&
		(!BUF_SLOT(&weights->selves_before, ev_weight, last) ||
		    !BUF_SLOT(&weights->totals_before, ev_weight, last))))
		return false;

	ev_weight *after = BUF_ITEMS(&weights->totals, ev_weight);
	ev_weight *before = BUF_ITEMS(&weights->totals_before, ev_weight);
	for (uint32_t at = last; at; at--) {
		uint32_t node = weights->root + at;
		uint32_t parent = call_tree_node(weights->tree, node)->parent - weights->root;
		struct weight_pair self = weights_self(weights, node);

		after[parent] += after[at] += self.after;
		if (weights->compares)
			before[parent] += before[at] += self.before;
	}
	return true;
}

static void
add_heading(const struct weights *weights, const char *name, struct sheet *sheet)
{
	struct measure measure = measure_of_weights(weights->unit);

	if (sheet_is_aligned(sheet))
		sheet_heading(sheet, name, measure.unit);
	else
		measure_add_heading(sheet, name, measure);
}

void
weights_add_headings(const struct weights *weights, unsigned cells, struct sheet *sheet)
{
	if (weights->compares) {
		add_heading(weights, "before", sheet);
		add_heading(weights, "after", sheet);
		add_heading(weights, "change", sheet);
		sheet_heading(sheet, "percent", UNIT_NUMBER);
		sheet_spare(sheet, 1);
		if (cells >= CELLS_SELF)
			add_heading(weights, "self_change", sheet);
		return;
	}
	add_heading(weights, "inclusive", sheet);
	sheet_heading(sheet, "share", UNIT_PERCENT);
	if (cells >= CELLS_SELF)
		add_heading(weights, "self", sheet);
	if (cells >= CELLS_SELF_SHARE) {
		sheet_heading(sheet, "self_share", UNIT_PERCENT);
		sheet_spare(sheet, 1);
	}
}

static void
add_weight(const struct weights *weights, ev_weight weight, bool is_change, struct sheet *sheet)
{
	(is_change ? sheet_change : sheet_figure)(
	    sheet, figure_of_weight(weight, weights->unit), measure_of_weights(weights->unit).unit);
}

static void
add_share(const ev_weight *part, ev_weight whole, struct sheet *sheet)
{
	if (part && whole > 0)
		sheet_figure(sheet, share_of(*part, (double)whole), UNIT_PERCENT);
	else
		sheet_none(sheet);
}

static void
add_change(const struct weights *weights, struct weight_pair total, struct sheet *sheet)
{
	ev_weight change = pair_change(total);

	add_weight(weights, total.before, false, sheet);
	add_weight(weights, total.after, false, sheet);
	add_weight(weights, change, true, sheet);
	if (!total.before != !total.after)
		sheet_text(sheet, total.before ? TEXT("gone") : TEXT("new"));
	else
		sheet_percent(sheet, change,
		    change ? pair_size((struct weight_pair){total.before}) : 1, true);
}

void
weights_add_cells(const struct weights *weights, unsigned cells, struct weight_pair total,
    const struct weight_pair *self, ev_weight whole, struct sheet *sheet)
{
	if (weights->compares) {
		add_change(weights, total, sheet);
	} else {
		add_weight(weights, total.after, false, sheet);
		add_share(&total.after, whole, sheet);
	}
	if (cells >= CELLS_SELF && self)
		add_weight(weights, pair_change(*self), weights->compares, sheet);
	else if (cells >= CELLS_SELF)
		sheet_none(sheet);
	if (cells >= CELLS_SELF_SHARE && !weights->compares)
		add_share(self ? &self->after : NULL, whole, sheet);
}

void
weights_add_name_heading(const struct weights *weights, struct sheet *sheet)
{
	struct text unit = measure_of_weights(weights->unit).unit_name;

	sheet_text(sheet, TEXT("name"));
	if (sheet_is_aligned(sheet))
		add_unit_note(&sheet->held, unit);
}
