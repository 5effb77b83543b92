#include "timeline/fan_out.h"

#include <stdlib.h>

#include "ev/fields.h"
#include "ev/store.h"
#include "store/ev_sorter.h"

#define SORT_BUDGET (2 * MIB)

/* An id has one of the places in its bucket. A new id takes the first, and pushes the last out. */
#define BUCKETS ((size_t)1 << 14)
#define BUCKET_SIZE 16

/* What has been seen of an id, in the lowest bits of its hash. */
enum { STARTED = 1, FINISHED = 2, STATE_MASK = 3 };

static struct text
id_of(const struct ev *flow)
{
	return ev_find_attr(flow->fields, TEXT("@id"));
}

static uint64_t
hash_of(const struct ev *flow)
{
	return stable_hash(text_str(id_of(flow)), 0);
}

static bool
prepare(struct fan_out *fan_out)
{
	if (fan_out->diag->stopped)
		return false;
	fan_out->sources = sorter_open(SORT_BUDGET, fan_out->diag);
	fan_out->by_id = sorter_open(SORT_BUDGET, fan_out->diag);
	if (fan_out->sources && fan_out->by_id)
		fan_out->recent = allocate(fan_out->diag, BUCKETS * BUCKET_SIZE * sizeof(uint64_t));
	return fan_out->recent != NULL;
}

static uint64_t *
find_recent(struct fan_out *fan_out, uint64_t hash)
{
	uint64_t *bucket = fan_out->recent + hash % BUCKETS * BUCKET_SIZE;

	for (size_t i = 0; i < BUCKET_SIZE; i++) {
		if ((bucket[i] ^ hash) <= STATE_MASK)
			return &bucket[i];
	}
	memmove(bucket + 1, bucket, (BUCKET_SIZE - 1) * sizeof *bucket);
	*bucket = hash & ~(uint64_t)STATE_MASK;
	return bucket;
}

/* A finish may come before its start, so only a second start begins the id afresh. */
static bool
is_repeat(struct fan_out *fan_out, const struct ev *flow)
{
	uint64_t *seen = find_recent(fan_out, hash_of(flow));
	bool repeats = flow->kind == EV_FLOW_FINISH && *seen & FINISHED;

	if (flow->kind == EV_FLOW_START && *seen & STARTED)
		*seen &= ~(uint64_t)FINISHED;
	*seen |= flow->kind == EV_FLOW_FINISH ? FINISHED : STARTED;
	return repeats;
}

/* The last word of the key has the picoseconds, and then puts a source before a finish. */
static void
sort_by_id(struct fan_out *fan_out, const struct ev *flow)
{
	struct ev_span since = ev_span_of(flow->time - EV_TIME_MIN);
	struct sort_key key = {(int64_t)hash_of(flow),
	    {since.ns, (uint64_t)since.ps << 1 | (flow->kind == EV_FLOW_FINISH)}};

	sorter_add_whole_ev(fan_out->by_id, key, flow);
}

void
fan_out_put(struct fan_out *fan_out, const struct ev *flow)
{
	if (!fan_out->recent && !prepare(fan_out))
		return;
	if (is_repeat(fan_out, flow)) {
		fan_out->has_repeats = true;
		sort_by_id(fan_out, flow);
		return;
	}
	if (flow->kind != EV_FLOW_FINISH)
		sorter_queue_ev(fan_out->sources, flow, 0);
	ev_put(fan_out->sink, flow);
}

/* Gives out a point of arrow `number`, whose id is the flow's with that number after it. */
static void
give(struct fan_out *fan_out, struct ev point, uint64_t number, struct buf *fields)
{
	fields->len = 0;
	for (struct ev_field field; ev_next_field(&point.fields, &field);) {
		ev_add_field(fields, &field);
		if (text_equal(field.key, TEXT("@id"))) {
			buf_add_byte(fields, '.');
			text_add_uint(fields, number);
		}
	}
	point.fields = text_in(fields);
	ev_put(fan_out->sink, &point);
}

static void
give_repeats(struct fan_out *fan_out)
{
	struct buf latest = buf_new(fan_out->diag); /* a stack with the last source read */
	struct buf fields = buf_new(fan_out->diag);
	uint64_t number = 0;
	struct ev source;
	struct ev flow;

	while (sorter_next_queued(fan_out->sources, &flow))
		sort_by_id(fan_out, &flow);
	while (sorter_next_queued(fan_out->by_id, &flow)) {
		bool has_source = ev_stack_top(&latest, &source, NULL) &&
		    text_equal(id_of(&source), id_of(&flow));

		if (flow.kind != EV_FLOW_FINISH) {
			number = has_source ? number : 0;
			flow.kind = EV_FLOW_START;
			latest.len = 0;
			ev_stack_push(&latest, &flow, 0);
		} else if (has_source) {
			give(fan_out, source, ++number, &fields);
			give(fan_out, flow, number, &fields);
		} else {
			ev_put(fan_out->sink, &flow);
		}
	}
	buf_free(&latest);
	buf_free(&fields);
}

void
fan_out_finish(struct fan_out *fan_out)
{
	if (fan_out->has_repeats)
		give_repeats(fan_out);
	sorter_close(fan_out->sources);
	sorter_close(fan_out->by_id);
	free(fan_out->recent);
}
