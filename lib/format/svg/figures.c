#include "format/svg/figures.h"

#include <math.h>

#include "base/utf8.h"

#define LONGEST_UNIT 40

static ev_weight
weight_at(const struct buf *weights, uint32_t node)
{
	return BUF_ITEMS(weights, ev_weight)[node];
}

ev_weight
svg_self(const struct svg_side *side, uint32_t node)
{
	uint32_t place = call_tree_node(side->tree, node)->weight;

	return place < BUF_COUNT(&side->selves, ev_weight) ? weight_at(&side->selves, place) : 0;
}

void
svg_add_self(struct svg_side *side, struct call_tree *tree, uint32_t node, ev_weight weight)
{
	ev_weight *self = call_tree_node(tree, node)->weight || call_tree_give_weight(tree, node)
	    ? BUF_SLOT(&side->selves, ev_weight, call_tree_node(tree, node)->weight)
	    : NULL;

	if (self)
		*self += weight;
}

static void
take_self(struct svg_side *side, struct call_tree *tree, uint32_t node, uint32_t twin)
{
	ev_weight weight = call_tree_self(tree, node);

	if (weight > 0)
		svg_add_self(side, tree, twin, weight);
	if (weight < 0)
		diag_warn(tree->diag, "svg.negative_stacks",
		    "left out a stack with a negative weight; to draw a difference, give "
		    "ev2svg both inputs");
}

/* Copies the weights under another root to the same stacks under the profile's. */
static void
take_side(struct svg_side *side, const struct call_profile *profile, uint32_t root)
{
	struct call_tree *tree = profile->tree;
	struct call_walk walk = call_walk_start(tree, root, CALL_AS_ADDED);
	uint32_t twin = profile->root;

	while (call_walk_next(&walk)) {
		if (walk.leaving) {
			twin = call_tree_node(tree, twin)->parent;
			continue;
		}
		twin = call_tree_child(tree, twin, call_tree_node(tree, walk.node)->frame);
		take_self(side, tree, walk.node, twin);
	}
	call_walk_free(&walk);
}

static bool
add_up(struct svg_side *side, const struct call_profile *profile)
{
	uint32_t last = call_tree_size(profile->tree) - 1;

	if (!BUF_SLOT(&side->totals, ev_weight, last))
		return false;

	ev_weight *totals = BUF_ITEMS(&side->totals, ev_weight);
	for (uint32_t node = last; node > profile->root; node--) {
		totals[node] += svg_self(side, node);
		totals[call_tree_node(profile->tree, node)->parent] += totals[node];
	}
	side->all = totals[profile->root];
	return true;
}

bool
svg_figures_make(struct svg_figures *figures, const struct call_profile *profile,
    const struct svg_baseline *baseline)
{
	struct buf empty = buf_new(profile->tree->diag);

	*figures = (struct svg_figures){{profile->tree, empty, empty, 0, profile->unit},
	    {profile->tree, empty, empty}, baseline != NULL};
	for (uint32_t node = profile->root + 1; node < call_tree_size(profile->tree); node++)
		take_self(&figures->now, profile->tree, node, node);
	if (baseline) {
		figures->before.unit = text_in(&baseline->unit);
		take_side(&figures->before, profile, baseline->root);
	}
	return add_up(&figures->now, profile) && (!baseline || add_up(&figures->before, profile));
}

void
svg_figures_free(struct svg_figures *figures)
{
	BUFS_FREE(&figures->now.selves, &figures->now.totals, &figures->before.selves,
	    &figures->before.totals);
}

static double
share(const struct svg_side *side, uint32_t node)
{
	return side->all ? (double)weight_at(&side->totals, node) / (double)side->all : 0;
}

double
svg_width(const struct svg_figures *figures, uint32_t node)
{
	double sum = share(&figures->now, node) + share(&figures->before, node);

	return figures->now.all && figures->before.all ? sum / 2 : sum;
}

int
svg_by_width(const void *a, const void *b)
{
	const struct svg_candidate *left = a;
	const struct svg_candidate *right = b;

	if (left->width != right->width)
		return left->width > right->width ? -1 : 1;
	return (left->node > right->node) - (left->node < right->node);
}

bool
svg_has_self(const struct svg_figures *figures, uint32_t node)
{
	return svg_self(&figures->now, node) || svg_self(&figures->before, node);
}

double
svg_change(const struct svg_figures *figures, uint32_t node)
{
	double now = share(&figures->now, node);
	double before = share(&figures->before, node);

	return now + before > 0 ? (now - before) / (now + before) : 0;
}

void
svg_add_weight(struct buf *to, ev_weight weight, struct text unit)
{
	static const struct text time_units[] = {
	    TEXT_INIT("ns"), TEXT_INIT("µs"), TEXT_INIT("ms"), TEXT_INIT("s")};
	char digits[NUMBER_SIZE];
	int places = EV_WEIGHT_PLACES;
	ev_weight next = EV_US;

	if (text_equal(unit, EV_UNIT_TIME)) {
		for (; places < 3 * (int)COUNT_OF(time_units) && weight >= next; next *= 1000)
			places += 3;
		unit = time_units[places / 3 - 1];
	}
	if (weight == EV_WEIGHT_ONE &&
	    (text_equal(unit, EV_UNIT_SAMPLES) || text_equal(unit, EV_UNIT_BYTES)))
		unit.len--;

	struct str number = str_between(digits, put_scaled(digits, weight, places));
	size_t whole = str_digits(number).len;
	for (size_t i = 0; i < number.len; i++) {
		if (i && i < whole && (whole - i) % 3 == 0)
			buf_add_byte(to, ',');
		buf_add_byte(to, number.ptr[i]);
	}
	buf_add_byte(to, ' ');
	buf_add(to, utf8_prefix(text_str(unit), LONGEST_UNIT));
}

/* With two places. */
static void
add_percent(struct buf *to, double fraction)
{
	uint64_t hundredths = (uint64_t)llround(fabs(fraction) * 10000);

	text_add_uint(to, hundredths / 100);
	buf_add(to, hundredths % 100 < 10 ? STR(".0") : STR("."));
	text_add_uint(to, hundredths % 100);
}

static void
add_side(struct buf *to, const struct svg_side *side, uint32_t node)
{
	svg_add_weight(to, weight_at(&side->totals, node), side->unit);
	buf_add(to, STR(" ("));
	add_percent(to, share(side, node));
	buf_add(to, STR("%), self "));
	svg_add_weight(to, svg_self(side, node), side->unit);
}

void
svg_add_figures(struct buf *to, const struct svg_figures *figures, uint32_t node)
{
	if (figures->compares) {
		double change = share(&figures->now, node) - share(&figures->before, node);

		buf_add(to, change < 0 ? STR("-") : STR("+"));
		add_percent(to, change);
		buf_add(to, STR(" points · before "));
		add_side(to, &figures->before, node);
		buf_add(to, STR(" · after "));
	}
	add_side(to, &figures->now, node);
}
