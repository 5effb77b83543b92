/* A flame graph as characters, with its root at the top. */
#ifndef VIEW_TEXT_FLAME_H
#define VIEW_TEXT_FLAME_H

#include "view/flame_graph.h"
#include "view/text/bars.h"

/* One depth, at the scale at which the frame `zoomed` fills the line. */
void flame_draw_depth(struct pen pen, const struct flame_graph *graph, size_t zoomed,
    uint32_t depth, struct text sought, struct strip *strip);

/* Draws all depths that `most_lines` allow, under a heading, on a canvas of that height. */
void flame_draw_all(const struct flame_graph *graph, struct canvas *canvas, int width,
    size_t most_lines, struct text title);

#endif
