/* The weights behind a flame graph of one profile or of two, and their wording. */
#ifndef FORMAT_SVG_FIGURES_H
#define FORMAT_SVG_FIGURES_H

#include "format/svg/svg.h"

/* One profile's weights, by node of the tree that is drawn. */
struct svg_side {
	const struct call_tree *tree;
	struct buf totals; /* of ev_weight */
	struct buf selves; /* the same, but in the places that the tree has for weights */
	ev_weight all;
	struct text unit;
};

struct svg_figures {
	struct svg_side now, before;
	bool compares;
};

/* Gives the profile's tree the stacks of any baseline too. Call svg_figures_free() in any case. */
MUST_USE bool svg_figures_make(struct svg_figures *figures, const struct call_profile *profile,
    const struct svg_baseline *baseline);
void svg_figures_free(struct svg_figures *figures);

/* From 0 to 1: a node's share, or the mean of its two, so that what has gone is still drawn. */
double svg_width(const struct svg_figures *figures, uint32_t node);

/* A frame that may be drawn. */
struct svg_candidate {
	double width;
	uint32_t node;
};

/* Widest first. A parent is no narrower than its children and has a lower number, so it leads. */
int svg_by_width(const void *a, const void *b);

ev_weight svg_self(const struct svg_side *side, uint32_t node);
void svg_add_self(struct svg_side *side, struct call_tree *tree, uint32_t node, ev_weight weight);

/* Whether a node has weight of its own in either profile. */
bool svg_has_self(const struct svg_figures *figures, uint32_t node);

/* From -1 for a stack that has gone, through 0 for the same share, to 1 for one that is new. */
double svg_change(const struct svg_figures *figures, uint32_t node);

/* Appends a weight, exactly and with its unit: "1.5 ms", "12,000 bytes". */
void svg_add_weight(struct buf *to, ev_weight weight, struct text unit);

/* Appends a line that gives a node's figures. */
void svg_add_figures(struct buf *to, const struct svg_figures *figures, uint32_t node);

#endif
