/*
 * A stack that changes over time, as the bars of a flame chart. A bar takes its place on a spill
 * array when it opens and gets its end when it closes, so the bars read by start, parents first.
 */
#ifndef STACKS_FLAME_BARS_H
#define STACKS_FLAME_BARS_H

#include "store/spill_array.h"

struct flame_bar {
	int64_t start, end; /* in nanoseconds */
	uint64_t node;
};

struct open_flame_bar {
	struct flame_bar bar;
	uint64_t index; /* in the array */
};

struct flame_bars {
	struct spill_array all; /* of flame_bar, to be read once all are closed */
	struct buf stack; /* of open_flame_bar */
};

static inline struct flame_bars
flame_bars_new(struct diag *diag)
{
	return (struct flame_bars){spill_array_new(sizeof(struct flame_bar), diag), buf_new(diag)};
}

/* Leaves them empty and usable. */
static inline void
flame_bars_free(struct flame_bars *bars)
{
	spill_array_free(&bars->all);
	buf_free(&bars->stack);
}

static inline size_t
flame_bars_depth(const struct flame_bars *bars)
{
	return BUF_COUNT(&bars->stack, struct open_flame_bar);
}

/* Whether the open bar at a depth, counted from 1, is that of a node. */
static inline bool
flame_bars_has(const struct flame_bars *bars, size_t depth, uint32_t node)
{
	return depth <= flame_bars_depth(bars) &&
	    BUF_ITEMS(&bars->stack, struct open_flame_bar)[depth - 1].bar.node == node;
}

static inline void
flame_bars_open(struct flame_bars *bars, uint32_t node, int64_t time)
{
	struct open_flame_bar *open = BUF_NEW(&bars->stack, struct open_flame_bar);
	struct flame_bar unset = {0};

	if (open)
		*open = (struct open_flame_bar){{.start = time, .node = node}, bars->all.count};
	SPILL_ARRAY_ADD(&bars->all, unset);
}

static inline void
flame_bars_close_above(struct flame_bars *bars, size_t depth, int64_t time)
{
	for (; flame_bars_depth(bars) > depth; BUF_POP(&bars->stack, struct open_flame_bar)) {
		struct open_flame_bar *open = BUF_LAST(&bars->stack, struct open_flame_bar);
		struct flame_bar spilled;
		struct flame_bar *bar = spill_array_recent(&bars->all, open->index);

		*(bar ? bar : &spilled) = (struct flame_bar){open->bar.start, time, open->bar.node};
		if (!bar)
			spill_array_set(&bars->all, open->index, &spilled);
	}
}

#endif
