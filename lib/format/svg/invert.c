#include "format/svg/invert.h"

#include "base/heap.h"

/* An upright stack on its way down the new tree. It is known by its node, and 0 is none. */
struct stack {
	uint32_t at; /* the node with its next frame */
	uint32_t left; /* frames */
	uint32_t next; /* that has got to the same new node */
	uint32_t title; /* the new node that it starts under */
};

struct inverter {
	struct svg_figures *figures;
	struct call_tree *tree;
	uint32_t root;
	struct buf stacks; /* by upright node */
	struct buf firsts; /* by new node, from the root: the first stack that has got there */
	struct buf waiting; /* a heap of struct svg_candidate */
};

static bool
is_wider(const void *a, const void *b)
{
	return svg_by_width(a, b) < 0;
}

static void
await_turn(struct inverter *inverter, uint32_t node)
{
	struct svg_candidate candidate = {svg_width(inverter->figures, node), node};

	heap_push(&inverter->waiting, &candidate, sizeof candidate, is_wider);
}

static void
add_total(struct svg_side *side, uint32_t node, ev_weight weight)
{
	ev_weight *sum = BUF_SLOT(&side->totals, ev_weight, node);

	if (sum)
		*sum += weight;
}

/* The stack's weight is the node's own if it ends there. */
static void
arrive(struct inverter *inverter, uint32_t upright, uint32_t node)
{
	struct svg_side *sides[] = {&inverter->figures->now, &inverter->figures->before};
	struct stack *stack = &BUF_ITEMS(&inverter->stacks, struct stack)[upright];
	uint32_t *first =
	    node ? BUF_SLOT(&inverter->firsts, uint32_t, node - inverter->root) : NULL;

	if (!first)
		return;
	for (size_t i = 0; i < 1U + inverter->figures->compares; i++) {
		ev_weight weight = svg_self(sides[i], upright);

		if (node != stack->title)
			add_total(sides[i], node, weight);
		if (!stack->left)
			svg_add_self(sides[i], inverter->tree, node, weight);
	}
	if (stack->left) {
		stack->next = *first;
		*first = upright;
	}
}

/* Moves each stack that has got to a node on to one of its children. */
static void
branch(struct inverter *inverter, uint32_t node)
{
	struct call_tree *tree = inverter->tree;
	struct stack *stacks = BUF_ITEMS(&inverter->stacks, struct stack);
	uint32_t first_child = call_tree_size(tree);
	uint32_t *first = BUF_SLOT(&inverter->firsts, uint32_t, node - inverter->root);

	for (uint32_t upright = first ? *first : 0, next; upright; upright = next) {
		struct call_tree_node at = *call_tree_node(tree, stacks[upright].at);

		next = stacks[upright].next;
		stacks[upright].at = at.parent;
		stacks[upright].left--;
		arrive(inverter, upright, call_tree_child(tree, node, at.frame));
	}
	for (uint32_t child = first_child; child < call_tree_size(tree) && !tree->diag->stopped;
	     child++)
		await_turn(inverter, child);
}

static void
copy_title(struct inverter *inverter, uint32_t upright, uint32_t node)
{
	struct svg_figures *figures = inverter->figures;

	add_total(&figures->now, node, BUF_ITEMS(&figures->now.totals, ev_weight)[upright]);
	if (figures->compares)
		add_total(
		    &figures->before, node, BUF_ITEMS(&figures->before.totals, ev_weight)[upright]);
	if (!inverter->tree->diag->stopped)
		await_turn(inverter, node);
}

/* The frames that name a process and a track stay on top. */
static void
start_stacks(struct inverter *inverter, const struct call_profile *profile)
{
	const struct call_options *options = profile->options;
	struct stack *stacks = BUF_ITEMS(&inverter->stacks, struct stack);
	uint32_t titles = (uint32_t)options->processes + options->tracks;

	/* For now `left` is the depth. */
	stacks[profile->root].title = inverter->root;
	copy_title(inverter, profile->root, inverter->root);
	for (uint32_t node = profile->root + 1; node < inverter->root; node++) {
		struct call_tree_node own = *call_tree_node(inverter->tree, node);

		stacks[node] =
		    (struct stack){node, stacks[own.parent].left + 1, 0, stacks[own.parent].title};
		if (stacks[node].left <= titles) {
			stacks[node].title =
			    call_tree_child(inverter->tree, stacks[node].title, own.frame);
			copy_title(inverter, node, stacks[node].title);
		}
	}
	for (uint32_t node = inverter->root - 1; node > profile->root; node--) {
		uint32_t depth = stacks[node].left - MIN(stacks[node].left, titles);

		stacks[node].left = (uint32_t)MIN(depth, options->depth);
		if (svg_has_self(inverter->figures, node))
			arrive(inverter, node, stacks[node].title);
	}
}

static bool
give_room(struct svg_side *side, uint32_t last)
{
	return BUF_SLOT(&side->totals, ev_weight, last) != NULL;
}

bool
svg_invert(struct svg_figures *figures, struct call_profile *profile, size_t most)
{
	struct call_tree *tree = profile->tree;
	struct buf empty = buf_new(tree->diag);
	struct inverter inverter = {figures, tree, call_tree_add_root(tree), empty, empty, empty};

	if (inverter.root && BUF_SLOT(&inverter.stacks, struct stack, inverter.root))
		start_stacks(&inverter, profile);
	for (; inverter.waiting.len && most && !tree->diag->stopped; most--) {
		uint32_t node = BUF_ITEMS(&inverter.waiting, struct svg_candidate)->node;

		heap_pop(&inverter.waiting, sizeof(struct svg_candidate), is_wider);
		branch(&inverter, node);
	}
	if (give_room(&figures->now, call_tree_size(tree) - 1) && figures->compares)
		give_room(&figures->before, call_tree_size(tree) - 1);
	profile->root = inverter.root;

	bool is_whole = !inverter.waiting.len;
	BUFS_FREE(&inverter.stacks, &inverter.firsts, &inverter.waiting);
	return is_whole;
}
