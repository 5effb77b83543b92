/*
 * A node is shown if it reaches a threshold, which is raised until the rows fit. A node reaches as
 * far as anything under it, so what is shown is a tree even where weights cancel out.
 */
#include "report/tree/outline.h"

#define THRESHOLD_STEP 1.1
#define FINEST_PER_ROW 0.1 /* so that 20 rows show nothing under 0.5% of the whole */
#define LONG_CHAIN 4 /* calls. Such chains are folded before any branch goes */
#define SHORT_CHAIN 2 /* and these, before one goes that has this much of the whole: */
#define LARGE_BRANCH 0.05
#define MOST_INDENT 200

struct branch {
	ev_weight change;
	struct str name;
	uint32_t parent, node;
	float reach;
};

/* A node whose children are being listed. */
struct level {
	const struct branch *next, *end;
	struct weight_pair rest; /* of the children that are not shown */
	uint32_t rest_count; /* 0 unless they get a row */
	uint32_t rows_left;
	size_t indent; /* of `prefix`, for its children */
	bool forks;
};

struct outline {
	const struct weights *weights;
	struct sheet sheet;
	struct buf reaches, child_counts; /* float and uint32_t, by node less the root */
	struct buf branches; /* that may be shown, by parent and then in order */
	struct buf starts; /* uint32_t by node less the root: where its branches are among those */
	size_t node_count; /* of those that weigh anything */

	float threshold;
	size_t shortest_chain; /* to fold */
	bool is_reversed, writes;
	size_t room, rows, shown;
	struct buf levels, prefix;
};

static float
reach_of(const struct outline *outline, uint32_t node)
{
	return BUF_ITEMS(&outline->reaches, float)[node - outline->weights->root];
}

static bool
has_weight(const struct outline *outline, uint32_t node)
{
	return reach_of(outline, node) > 0 || weights_total(outline->weights, node).before;
}

/* False with the run failed. */
static bool
find_reaches(struct outline *outline)
{
	const struct weights *weights = outline->weights;
	uint32_t last = call_tree_size(weights->tree) - 1 - weights->root;

	if (!BUF_SLOT(&outline->reaches, float, last) ||
	    !BUF_SLOT(&outline->child_counts, uint32_t, last) ||
	    !BUF_SLOT(&outline->starts, uint32_t, last + 1) || !buf_room(&outline->branches, 0))
		return false;

	float *reaches = BUF_ITEMS(&outline->reaches, float);
	for (uint32_t at = last + 1; at--;) {
		uint32_t node = weights->root + at;
		uint32_t parent = call_tree_node(weights->tree, node)->parent - weights->root;
		float own = (float)MAX(pair_size(weights_total(weights, node)),
		    pair_size(weights_self(weights, node)));

		reaches[at] = MAX(reaches[at], own);
		if (at && has_weight(outline, node)) {
			reaches[parent] = MAX(reaches[parent], reaches[at]);
			BUF_ITEMS(&outline->child_counts, uint32_t)[parent]++;
			outline->node_count++;
		}
	}
	return true;
}

static int
by_parent(const void *a, const void *b)
{
	const struct branch *left = a;
	const struct branch *right = b;

	if (left->parent != right->parent)
		return left->parent < right->parent ? -1 : 1;
	if (left->change != right->change)
		return left->change > right->change ? -1 : 1;
	return str_compare(left->name, right->name);
}

/* A parent has a lower number, so it comes before its children. */
static int
by_reach(const void *a, const void *b)
{
	const struct branch *left = a;
	const struct branch *right = b;

	if (left->reach != right->reach)
		return left->reach > right->reach ? -1 : 1;
	return left->node < right->node ? -1 : 1;
}

static void
list_branches(struct outline *outline, size_t most)
{
	const struct call_tree *tree = outline->weights->tree;

	for (uint32_t node = outline->weights->root + 1; node < call_tree_size(tree); node++) {
		struct branch *branch =
		    reach_of(outline, node) >= outline->threshold && has_weight(outline, node)
		    ? BUF_NEW(&outline->branches, struct branch)
		    : NULL;

		if (branch)
			*branch =
			    (struct branch){pair_change(weights_total(outline->weights, node)),
				interner_at(&tree->frames, call_tree_node(tree, node)->frame),
				call_tree_node(tree, node)->parent, node, reach_of(outline, node)};
	}
	if (most < BUF_COUNT(&outline->branches, struct branch)) {
		BUF_SORT(&outline->branches, struct branch, by_reach);
		outline->branches.len = most * sizeof(struct branch);
	}
	BUF_SORT(&outline->branches, struct branch, by_parent);

	uint32_t *starts = BUF_ITEMS(&outline->starts, uint32_t);
	BUF_EACH (const struct branch, branch, &outline->branches)
		starts[branch->parent - outline->weights->root + 1]++;
	for (size_t at = 1; at < BUF_COUNT(&outline->starts, uint32_t); at++)
		starts[at] += starts[at - 1];
}

/* The first branch of a node, or of any later one. */
static const struct branch *
first_branch(const struct outline *outline, uint32_t parent)
{
	return BUF_ITEMS(&outline->branches, struct branch) +
	    BUF_ITEMS(&outline->starts, uint32_t)[parent - outline->weights->root];
}

static bool
is_shown(const struct outline *outline, const struct branch *branch)
{
	return reach_of(outline, branch->node) >= outline->threshold;
}

static struct level
level_of(const struct outline *outline, uint32_t node)
{
	const struct weights *weights = outline->weights;
	struct level level = {first_branch(outline, node), first_branch(outline, node + 1),
	    weights_total(weights, node)};

	pair_add(&level.rest, weights_self(weights, node), -1);
	for (const struct branch *branch = level.next; branch < level.end; branch++) {
		if (is_shown(outline, branch)) {
			pair_add(&level.rest, weights_total(weights, branch->node), -1);
			level.rows_left++;
		}
	}
	if (sheet_is_aligned(&outline->sheet) && (level.rows_left || node == weights->root) &&
	    (float)pair_size(level.rest) >= outline->threshold)
		level.rest_count =
		    BUF_ITEMS(&outline->child_counts, uint32_t)[node - weights->root] -
		    level.rows_left;
	level.rows_left += level.rest_count > 0;
	level.forks = level.rows_left > 1;
	return level;
}

/* Consumes the next child that is shown; 0 for none. */
static uint32_t
next_child(const struct outline *outline, struct level *level)
{
	while (level->next < level->end && !is_shown(outline, level->next))
		level->next++;
	return level->next < level->end ? level->next++->node : 0;
}

/* Adds a row up to its name. NULL if rows are only being counted, or there is no room. */
static struct buf *
start_row(struct outline *outline, struct weight_pair total, const struct weight_pair *self)
{
	const struct weights *weights = outline->weights;
	const struct level *level = BUF_LAST(&outline->levels, struct level);
	struct sheet *sheet = &outline->sheet;

	if (++outline->rows > outline->room || !outline->writes)
		return NULL;
	weights_add_cells(weights, CELLS_SELF_SHARE, total, self,
	    weights_total(weights, weights->root).after, sheet);
	if (!sheet_is_aligned(sheet))
		sheet_figure(sheet, BUF_COUNT(&outline->levels, struct level), UNIT_COUNT);

	struct buf *cell = sheet_cell(sheet);
	if (sheet_is_aligned(sheet)) {
		buf_add(cell, buf_str(&outline->prefix));
		buf_add(cell, level->forks ? STR("+ ") : STR(""));
	}
	return cell;
}

/* A row that stands for several nodes. */
static void
add_folded_row(struct outline *outline, struct weight_pair total, size_t count, const char *what)
{
	struct buf *cell = start_row(outline, total, NULL);

	if (cell) {
		buf_printf(cell, "(%zu %s)", count, what);
		sheet_end_row(&outline->sheet);
	}
}

/* The only child of a node, if it has nearly all of a weight; or 0. */
static uint32_t
passes_on_to(const struct outline *outline, uint32_t node, struct weight_pair weight)
{
	struct level level = level_of(outline, node);
	uint32_t child = level.forks ? 0 : next_child(outline, &level);

	if (child)
		pair_add(&weight, weights_total(outline->weights, child), -1);
	return (float)pair_size(weight) < outline->threshold ? child : 0;
}

/* Returns the node to go on from. */
static uint32_t
skip_chain(struct outline *outline, uint32_t first)
{
	struct weight_pair total = weights_total(outline->weights, first);
	uint32_t last = first;
	size_t count = 0;

	for (uint32_t next; (next = passes_on_to(outline, last, total)); last = next)
		count++;
	if (count < outline->shortest_chain)
		return first;
	add_folded_row(outline, total, count, "calls in a row");
	return last;
}

static void
add_node(struct outline *outline, uint32_t node)
{
	const struct weights *weights = outline->weights;
	const struct level *parent = BUF_LAST(&outline->levels, struct level);
	struct weight_pair self = weights_self(weights, node);
	struct buf *cell = start_row(outline, weights_total(weights, node), &self);
	struct level level = level_of(outline, node);

	if (cell) {
		call_frame_add_label(cell,
		    call_tree_frame_at(weights->tree, call_tree_node(weights->tree, node)->frame));
		sheet_end_row(&outline->sheet);
		outline->shown++;
	}
	if (parent->forks && outline->prefix.len < MOST_INDENT)
		buf_add(&outline->prefix, parent->rows_left ? STR("| ") : STR("  "));
	level.indent = outline->prefix.len;
	BUF_PUSH(&outline->levels, level);
}

/* Returns whether all rows have room. */
static bool
lay_out(struct outline *outline)
{
	struct level top = level_of(outline, outline->weights->root);

	outline->rows = outline->levels.len = 0;
	BUF_PUSH(&outline->levels, top);
	while (outline->levels.len && outline->rows <= outline->room &&
	    !outline->levels.diag->stopped) {
		struct level *level = BUF_LAST(&outline->levels, struct level);
		uint32_t node = next_child(outline, level);

		/* In a reversed tree, the first callers matter most. */
		bool is_in_chain = outline->shortest_chain && !level->forks &&
		    BUF_COUNT(&outline->levels, struct level) > 1U + outline->is_reversed;

		outline->prefix.len = level->indent;
		if (node) {
			level->rows_left--;
			add_node(outline, is_in_chain ? skip_chain(outline, node) : node);
			continue;
		}
		if (level->rest_count)
			add_folded_row(outline, level->rest, level->rest_count, "smaller");
		BUF_POP(&outline->levels, struct level);
	}
	return outline->rows <= outline->room;
}

/* Tries the thresholds from the finest up to a share of the whole. Returns whether one fits. */
static bool
raise_threshold(struct outline *outline, size_t shortest_chain, double most)
{
	double whole = reach_of(outline, outline->weights->root);
	double share = FINEST_PER_ROW / (double)outline->room;

	outline->shortest_chain = shortest_chain;
	do {
		outline->threshold = (float)(share * whole);
		if (lay_out(outline))
			return true;
		share *= THRESHOLD_STEP;
	} while (share <= most);
	return false;
}

static void
choose_rows(struct outline *outline)
{
	double whole = reach_of(outline, outline->weights->root);

	if (outline->room == SIZE_MAX || !sheet_is_aligned(&outline->sheet)) {
		list_branches(outline, outline->room);
		return;
	}
	outline->threshold = (float)(FINEST_PER_ROW / (double)outline->room * whole);
	list_branches(outline, SIZE_MAX);
	if (!lay_out(outline) && !raise_threshold(outline, LONG_CHAIN, LARGE_BRANCH))
		(void)raise_threshold(outline, SHORT_CHAIN, 1);
}

void
outline_write(const struct weights *weights, const struct tree_options *options, struct output *out)
{
	struct buf empty = buf_new(out->diag);
	struct outline outline = {weights, sheet_new(&options->sheet, out), empty, empty, empty,
	    empty, .is_reversed = options->calls.inverted, .levels = empty, .prefix = empty};
	struct sheet *sheet = &outline.sheet;

	sheet->is_indented = true;
	if (find_reaches(&outline)) {
		bool is_same = outline.node_count && reach_of(&outline, weights->root) == 0;

		if (is_same)
			diag_say(out->diag, "no stack has changed");
		outline.room = sheet_room(sheet, SIZE_MAX);
		choose_rows(&outline);
		weights_add_headings(weights, CELLS_SELF_SHARE, sheet);
		if (!sheet_is_aligned(sheet))
			sheet_heading(sheet, "depth", UNIT_COUNT);
		weights_add_name_heading(weights, sheet);
		sheet_end_row(sheet);
		outline.writes = true;
		(void)lay_out(&outline);
	}
	sheet_close_with(sheet, outline.node_count - outline.shown);
	BUFS_FREE(&outline.reaches, &outline.child_counts, &outline.branches, &outline.starts,
	    &outline.levels, &outline.prefix);
}
