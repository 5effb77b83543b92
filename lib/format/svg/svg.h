/* A flame graph, as one SVG file that needs nothing else. */
#ifndef FORMAT_SVG_SVG_H
#define FORMAT_SVG_SVG_H

#include "stacks/call_profile.h"

/* The earlier of two profiles to compare. The zero value is empty. */
struct svg_baseline {
	struct call_tree *tree;
	uint32_t root;
	struct buf unit;
};

struct svg_options {
	struct call_options calls;
	const char *title; /* NULL for a plain one */
	struct svg_baseline *baseline; /* NULL for none */
};

MUST_USE ev_encoder svg_open;

/* A sink that writes nothing, and fills the options' baseline for the svg_open() that follows. */
MUST_USE struct ev_sink *svg_baseline_open(struct output *out, const struct svg_options *options);
void svg_baseline_free(struct svg_baseline *baseline);

#endif
