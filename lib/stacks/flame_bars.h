/*
 * A stack that changes over time, as the bars of a flame chart. A bar takes its place in the order
 * when it opens and is written when it closes, so the bars read by start, parents first.
 */
#ifndef STACKS_FLAME_BARS_H
#define STACKS_FLAME_BARS_H

#include "timeline/begin_order.h"

struct flame_bar {
	int64_t start, end; /* in nanoseconds */
	uint32_t node;
} __attribute__((packed, may_alias));

struct open_flame_bar {
	struct flame_bar bar;
	uint64_t ticket;
};

struct flame_bars {
	struct begin_order all;
	struct buf stack; /* of open_flame_bar */
};

static inline struct flame_bars
flame_bars_new(struct diag *diag)
{
	return (struct flame_bars){begin_order_new(diag), buf_new(diag)};
}

/* Leaves them empty and usable. */
static inline void
flame_bars_free(struct flame_bars *bars)
{
	begin_order_free(&bars->all);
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

	if (open)
		*open = (struct open_flame_bar){
		    {.start = time, .node = node}, begin_order_ticket(&bars->all)};
}

static inline void
flame_bars_close_above(struct flame_bars *bars, size_t depth, int64_t time)
{
	for (; flame_bars_depth(bars) > depth; BUF_POP(&bars->stack, struct open_flame_bar)) {
		struct open_flame_bar *open = BUF_LAST(&bars->stack, struct open_flame_bar);
		struct flame_bar *bar =
		    (struct flame_bar *)begin_order_put(&bars->all, open->ticket, sizeof *bar);

		if (bar)
			*bar = (struct flame_bar){open->bar.start, time, open->bar.node};
	}
}

/* Once all are closed: the next, which lasts until the next call. NULL as for spool_take(). */
static inline const struct flame_bar *
flame_bars_next(struct flame_bars *bars)
{
	struct str record = begin_order_next(&bars->all);

	return record.len ? (const struct flame_bar *)record.ptr : NULL;
}

#endif
