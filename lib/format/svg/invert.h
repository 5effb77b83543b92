/* Turning stacks over, to show callers. */
#ifndef FORMAT_SVG_INVERT_H
#define FORMAT_SVG_INVERT_H

#include "format/svg/figures.h"

/*
 * Gives an upright profile a new root, under which its stacks start at their leaves, and gives the
 * figures those nodes. That tree can be the square of the upright one, so it grows from its widest
 * node on, and only `most` nodes get their children. False if others are left without.
 */
bool svg_invert(struct svg_figures *figures, struct call_profile *profile, size_t most);

#endif
