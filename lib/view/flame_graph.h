/*
 * The frames of a flame graph, with the stacks and the figures that ev2svg(1) gives them. They are
 * written as bytes, so that another process or thread can work them out, and then read back.
 */
#ifndef VIEW_FLAME_GRAPH_H
#define VIEW_FLAME_GRAPH_H

#include "stacks/call_profile.h"
#include "view/strip.h"

/* A frame with less than one part in this many of the whole is only shade. */
#define FLAME_FINEST 20000

MUST_USE struct ev_sink *flame_graph_open(const struct call_options *options, struct output *out);

struct flame_frame {
	struct ev_window span; /* where it lies, as if weight were time */
	ev_time unshown; /* the length of the children that are left out */
	uint32_t depth, parent;
	struct text name, figures;
};

/* Each frame comes before its children. The first, if there is any, stands for all. */
struct flame_graph {
	struct buf frames;
	size_t depths;
};

/* It borrows the bytes, which need slack. */
void flame_graph_read(struct flame_graph *graph, struct str bytes);

static inline size_t
flame_frame_count(const struct flame_graph *graph)
{
	return BUF_COUNT(&graph->frames, struct flame_frame);
}

static inline const struct flame_frame *
flame_frame(const struct flame_graph *graph, size_t number)
{
	return &BUF_ITEMS(&graph->frames, struct flame_frame)[number];
}

/* The name in each bar's label is the number of its frame. */
void flame_graph_add_depth(const struct flame_graph *graph, uint32_t depth, struct strip *strip);

#endif
