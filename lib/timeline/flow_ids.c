#include "timeline/flow_ids.h"

#include <stdlib.h>

#include "base/seed.h"
#include "ev/store.h"

#define HASH_BITS 17

/* Ids with one hash form a list, from the newest. It ends where the ring has been written over. */
struct recent_id {
	uint64_t id;
	uint32_t older; /* a place, as in `newest` */
	bool started, finished;
};

/* The latest flow of an id. Times are in nanoseconds. */
struct use {
	struct recent_id seen;
	int64_t start, finish;
	uint32_t earlier_uses;
};

struct flow_ids
flow_ids_new(struct diag *diag)
{
	return (struct flow_ids){buf_new(diag), NULL, 0, random_seed()};
}

void
flow_ids_free(struct flow_ids *ids)
{
	buf_free(&ids->ring);
	free(ids->newest);
	*ids = flow_ids_new(ids->ring.diag);
}

/* The id's entry, of `size` bytes that start with a recent_id. NULL without memory. */
ALWAYS_INLINE void *
recall(struct flow_ids *ids, uint64_t id, size_t size)
{
	if (!ids->newest &&
	    !(ids->newest = allocate(ids->ring.diag, sizeof(uint32_t) << HASH_BITS)))
		return NULL;

	/* Ids tend to count up, so neighbours share a cache line. */
	uint64_t line = (id >> 4 ^ ids->seed) * 0x9e3779b97f4a7c15 >> (64 - HASH_BITS);
	uint32_t *newest = &ids->newest[line ^ id % 16];
	uint32_t age = (uint32_t)ids->count - *newest;
	struct recent_id *entry;

	/* Places wrap around, so only a rising age shows that the list goes on. */
	for (uint32_t least = 0; age >= least && age < MIN(ids->count, FLOWS_MOST_OPEN);) {
		entry = (void *)(ids->ring.data + (ids->count - 1 - age) % FLOWS_MOST_OPEN * size);
		if (entry->id == id)
			return entry;
		least = age + 1;
		age = (uint32_t)ids->count - entry->older;
	}
	if (!(entry = buf_slot(&ids->ring, ids->count % FLOWS_MOST_OPEN, size)))
		return NULL;
	memset(entry, 0, size);
	entry->id = id;
	entry->older = *newest;
	*newest = (uint32_t)++ids->count;
	return entry;
}

uint64_t
flow_id_value(struct text id)
{
	uint64_t number;

	return ev_is_id(id, &number) ? number : stable_hash(text_str(id), 0);
}

uint64_t
flow_ids_number(struct flow_ids *ids, const struct ev *ev, struct text id)
{
	int64_t time = ev_round_ns(ev->time);
	uint64_t number = flow_id_value(id);
	struct use *use = recall(ids, number, sizeof *use);

	if (!use)
		return number;

	struct recent_id *seen = &use->seen;
	bool follows_finish = seen->finished &&
	    (time > use->finish || (time == use->finish && ev->kind == EV_FLOW_FINISH));
	if ((use->earlier_uses && seen->started && time < use->start) ||
	    (ev->kind == EV_FLOW_FINISH && seen->finished && !follows_finish))
		diag_warn(ids->ring.diag, "ev.unordered_flows",
		    "a reused flow id goes back in time, so arrows may be wrong; -l sorts the "
		    "events first");

	/* The start may be yet to come, and then the first finish is the one that it leads to. */
	if (ev->kind == EV_FLOW_FINISH && follows_finish && !seen->started)
		return stable_hash(STR_OF(number), ~(uint64_t)time);
	if (seen->started && (ev->kind == EV_FLOW_START || follows_finish)) {
		seen->started = seen->finished = false;
		use->earlier_uses++;
	}
	if (ev->kind == EV_FLOW_START) {
		seen->started = true;
		use->start = time;
		seen->finished &= time <= use->finish;
	} else if (ev->kind == EV_FLOW_FINISH) {
		seen->finished = true;
		use->finish = time;
	}
	return use->earlier_uses ? stable_hash(STR_OF(number), use->earlier_uses) : number;
}

struct fan_out
fan_out_new(struct ev_sink *sink, struct diag *diag)
{
	return (struct fan_out){sink, flow_ids_new(diag), flows_new(SHARE_SMALL, true, diag)};
}

/* A finish may come before its start, so only a second start begins the id afresh. */
void
fan_out_put(struct fan_out *fan_out, const struct ev *flow)
{
	uint64_t id = flow_id_value(ev_find_attr(flow->fields, TEXT("@id")));
	struct recent_id *seen = recall(&fan_out->ids, id, sizeof *seen);
	bool finishes = flow->kind == EV_FLOW_FINISH;
	bool repeats = finishes && seen && seen->finished;

	if (!seen)
		return;
	if (flow->kind == EV_FLOW_START && seen->started)
		seen->finished = false;
	*(finishes ? &seen->finished : &seen->started) = true;
	fan_out->has_repeats |= repeats;
	if (repeats || !finishes) {
		char *to = flows_add(&fan_out->points,
		    (struct flow_point){flow->time, id, 0, repeats ? FLOW_BRANCHES : FLOW_STARTS},
		    ev_packed_size(flow));

		if (to)
			put_packed_ev(to, flow);
	}
	if (!repeats)
		ev_put(fan_out->sink, flow);
}

static void
give(struct fan_out *fan_out, const struct flow_point *point, uint64_t branch, struct buf *fields)
{
	struct ev ev = {.time = point->time};

	ev_unpack(point->data, &ev);
	ev.kind = point->role == FLOW_STARTS ? EV_FLOW_START : EV_FLOW_FINISH;
	fields->len = 0;
	for (struct ev_field field; ev_next_field(&ev.fields, &field);) {
		ev_add_field(fields, &field);
		if (text_equal(field.key, TEXT("@id")))
			flow_add_branch(fields, branch);
	}
	ev.fields = text_in(fields);
	ev_put(fan_out->sink, &ev);
}

void
fan_out_finish(struct fan_out *fan_out)
{
	struct flows *points = &fan_out->points;
	struct buf fields = buf_new(fan_out->ids.ring.diag);

	flow_ids_free(&fan_out->ids);
	for (struct flow_point point; fan_out->has_repeats && flows_take(points, &point);) {
		points->has_finished = true; /* the first finish has passed */

		struct flow_arrow arrow = flows_follow(points, &point);
		if (arrow.from)
			give(fan_out, arrow.from, arrow.branch, &fields);
		if (point.role == FLOW_BRANCHES)
			give(fan_out, &point, arrow.branch, &fields);
	}
	flows_free(points);
	buf_free(&fields);
}
