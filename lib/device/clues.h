/* What evtag and evgpu read from an event's fields. That needs no state, so any thread does it. */
#ifndef DEVICE_CLUES_H
#define DEVICE_CLUES_H

#include "ev/block.h"
#include "select/roles.h"

struct flow_facts {
	struct text id;
	bool binds_next;
};

struct clues {
	uint32_t lane;
	union {
		struct slice_facts slice;
		struct flow_facts flow;
	};
};

/* A flow gets none unless they are for launches. */
static inline void
clues_of(bool for_launches, const struct ev *ev, struct clues *clues)
{
	struct ev_attrs attrs;

	if (!for_launches && ev_is_flow(ev->kind))
		return;
	ev_attrs_of(ev, &attrs);
	clues->lane = ev_lane(attrs.lane);
	if (ev->kind == EV_SLICE)
		slice_facts_in(ev, attrs.cat, &clues->slice);
	else
		clues->flow = (struct flow_facts){attrs.id, text_equal(attrs.bind, TEXT("next"))};
}

/* A sink's `prepare`. It makes the block's result an array of each event's clues. */
static inline void
clues_prepare(const struct ev_sink *sink, struct ev_block *block)
{
	size_t count = ev_block_count(block);
	struct clues *clues = buf_new_item(&block->result, count * sizeof *clues);
	bool for_launches = sink->needs.launches; /* once, since `take` writes next to it */

	for (size_t i = 0; clues && i < count; i++) {
		struct ev ev = ev_block_at(block, i);

		clues_of(for_launches, &ev, &clues[i]);
	}
}

typedef void clues_visitor(struct ev_sink *sink, const struct ev *ev, const struct clues *clues);

/* The bodies of that sink's `put` and `take`. As a constant, `see` costs no call. */
ALWAYS_INLINE void
clues_put(struct ev_sink *sink, const struct ev *ev, clues_visitor *see)
{
	struct clues clues;

	clues_of(sink->needs.launches, ev, &clues);
	see(sink, ev, &clues);
}

ALWAYS_INLINE void
clues_take(
    struct ev_sink *sink, const struct ev_block *block, const struct diag *diag, clues_visitor *see)
{
	const struct clues *clues = BUF_ITEMS(&block->result, struct clues);
	size_t count = BUF_COUNT(&block->result, struct clues);

	for (size_t i = 0; i < count && !diag->stopped; i++) {
		struct ev ev = ev_block_visit(block, i);

		FETCH_AHEAD(&clues[i]);
		see(sink, &ev, &clues[i]);
	}
}

#endif
