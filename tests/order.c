/* Random streams through the order, the pairer and the nester, held to slow and plain models. */
#include "timeline/order.h"

#include "ev/args.h"
#include "ev/fields.h"
#include "support/check.h"
#include "timeline/nester.h"

#define ROUNDS 300
#define MOST_EVENTS 200
#define NONE SIZE_MAX

/* An event, whose name is its position in the input. */
struct item {
	ev_time time, duration;
	enum ev_kind kind;
	size_t position;
	uint64_t track; /* 0 for a label */
	uint32_t lane;
	uint64_t id;
	uint64_t argument;
	bool binds_next, open;
};

struct stream {
	struct ev_sink sink;
	struct item items[MOST_EVENTS];
	size_t count;
};

static struct diag diag;

static void
collect(struct ev_sink *sink, const struct ev *ev)
{
	struct stream *stream = (struct stream *)sink;
	struct item item = {.time = ev->time, .duration = ev->duration, .kind = ev->kind};
	struct ev_attrs attrs;
	uint64_t position;

	ev_attrs_of(ev, &attrs);
	CHECK(stream->count < MOST_EVENTS && text_equal(ev->process, TEXT("1")));
	CHECK(
	    parse_uint(text_str(ev->name), &position) && parse_uint(text_str(attrs.id), &item.id));
	CHECK(parse_uint(text_str(ev_find_field(ev->fields, TEXT("n"))), &item.argument));
	CHECK(ev_is_id(ev->track, &item.track) || text_equal(ev->track, TEXT("async")));
	item.position = position;
	item.lane = ev_lane(attrs.lane);
	item.binds_next = attrs.bind.len;
	item.open = attrs.open.len;
	stream->items[stream->count++] = item;
}

static void
ignore_end(struct ev_sink *sink)
{
	(void)sink;
}

static void
feed(const struct stream *in, struct ev_sink *sink)
{
	struct buf fields = buf_new(&diag);
	struct ev_digits track;
	struct ev_digits name;

	CHECK(sink != NULL);
	for (const struct item *item = in->items; item < in->items + in->count; item++) {
		fields.len = 0;
		ev_add_uint(&fields, TEXT("n"), item->argument);
		ev_add_attr_uint(&fields, TEXT("id"), item->id);
		if (item->lane)
			ev_add_attr_uint(&fields, TEXT("lane"), item->lane);
		if (item->binds_next)
			ev_add_attr(&fields, TEXT("bind"), TEXT("next"));
		ev_put(sink,
		    &(struct ev){item->time, item->duration, TEXT("1"), ev_id(&track, item->track),
			ev_id(&name, item->position), text_in(&fields), item->kind});
	}
	sink->end(sink);
	buf_free(&fields);
	CHECK(diag.status == STATUS_OK);
}

static void
run(const struct stream *in, struct stream *out, enum order_pairing pairing, bool nest,
    uint64_t *seed)
{
	static const size_t budgets[] = {KIB, 8 * KIB, MIB};

	process_host.budget->size = budgets[random_below(seed, COUNT_OF(budgets))];
	diag = (struct diag){.program = "order", .host = &process_host};
	*out = (struct stream){.sink = {collect, ignore_end}};
	feed(in,
	    nest ? lanes_open(NULL, &out->sink, &diag)
		 : order_open(pairing, SHARE_MOST, &out->sink, &diag));
}

static uint64_t
counted(const char *kind)
{
	for (size_t i = 0; i < diag.tally_count; i++) {
		if (strcmp(diag.tallies[i].name, kind) == 0)
			return diag.tallies[i].own;
	}
	return 0;
}

/* Times come from a small grid, so that many tie, which lies anywhere in the range. */
static void
generate(struct stream *in, const char *kinds, uint64_t *seed)
{
	static const uint32_t lanes[] = {0, 0, 0, 0, 0, 1, 2, UINT32_MAX};
	const ev_time steps[] = {1, 333, EV_SECOND, (EV_TIME_MAX - EV_TIME_MIN) / 401};
	ev_time step = steps[random_below(seed, COUNT_OF(steps))];
	const ev_time origins[] = {EV_TIME_MIN, -199 * step, EV_TIME_MAX - 400 * step};
	ev_time origin = origins[random_below(seed, COUNT_OF(origins))];
	uint64_t grid = 1 + random_below(seed, 200);
	uint64_t longest = 1 + random_below(seed, grid);

	in->count = random_below(seed, MOST_EVENTS + 1);
	for (size_t i = 0; i < in->count; i++) {
		struct item *item = &in->items[i];

		*item = (struct item){.position = i, .argument = i};
		item->kind = (enum ev_kind)kinds[random_below(seed, strlen(kinds))];
		if (ev_is_timed(item->kind))
			item->time = origin + step * random_below(seed, grid);
		if (item->kind == EV_SLICE)
			item->duration = step * random_below(seed, longest + 1);
		item->track = 1 + random_below(seed, 2);
		item->lane = lanes[random_below(seed, COUNT_OF(lanes))];
		item->id = random_below(seed, 4);
		item->binds_next = ev_is_flow(item->kind) && random_below(seed, 3) == 0;
	}
}

static ev_time
end_of(const struct item *item)
{
	return item->time + item->duration;
}

static int
rank(const struct item *item)
{
	return item->kind == EV_BEGIN || item->kind == EV_END ? 0 : item->kind == EV_SLICE ? 1 : 2;
}

static bool
before(const struct item *a, const struct item *b)
{
	if (!ev_is_timed(a->kind) || !ev_is_timed(b->kind))
		return ev_is_timed(b->kind) || (!ev_is_timed(a->kind) && a->position < b->position);
	if (a->time != b->time)
		return a->time < b->time;
	if (rank(a) != rank(b))
		return rank(a) < rank(b);
	return a->duration != b->duration ? a->duration > b->duration : a->position < b->position;
}

static int
in_order(const void *a, const void *b)
{
	return before(b, a) - before(a, b);
}

static void
sort(struct stream *stream)
{
	qsort(stream->items, stream->count, sizeof *stream->items, in_order);
}

static bool
same_row(const struct item *a, const struct item *b)
{
	return a->track == b->track && a->lane == b->lane;
}

static void
check_same_but_for_lanes(const struct stream *want, const struct stream *got)
{
	CHECK(want->count == got->count);
	for (size_t i = 0; i < want->count; i++) {
		const struct item *a = &want->items[i];
		const struct item *b = &got->items[i];

		CHECK(a->position == b->position && a->kind == b->kind && a->track == b->track);
		CHECK(a->time == b->time && a->duration == b->duration && a->open == b->open);
		CHECK(
		    a->id == b->id && a->argument == b->argument && a->binds_next == b->binds_next);
	}
}

static void
check_same(const struct stream *want, const struct stream *got)
{
	check_same_but_for_lanes(want, got);
	for (size_t i = 0; i < want->count; i++)
		CHECK(want->items[i].lane == got->items[i].lane || !want->items[i].track);
}

static void
check_order(uint64_t *seed)
{
	struct stream in;
	struct stream out;

	generate(&in, random_below(seed, 2) ? "XXXXEICbnestfPTM" : "BBEICbnestfPTM", seed);
	run(&in, &out, PAIR_NOTHING, false, seed);
	sort(&in);
	check_same(&in, &out);
}

static bool
closes(const struct item *end, const struct item *begin)
{
	if (end->kind == EV_END)
		return begin->kind == EV_BEGIN && same_row(begin, end);
	return begin->kind == EV_ASYNC_BEGIN && begin->id == end->id;
}

static void
make_slice(struct item *begin, ev_time end)
{
	if (begin->kind == EV_ASYNC_BEGIN)
		begin->track = 0;
	begin->kind = EV_SLICE;
	begin->duration = end - begin->time;
}

/* The latest time on a begin's track; for an async begin, on any. */
static ev_time
latest_for(const struct stream *stream, const struct item *begin)
{
	ev_time latest = begin->time;

	for (const struct item *item = stream->items; item < stream->items + stream->count;
	     item++) {
		if (begin->kind == EV_ASYNC_BEGIN || item->track == begin->track)
			latest = MAX(latest, end_of(item));
	}
	return latest;
}

/* Takes a stream in order, and returns the number of ends with no begin. */
static uint64_t
pair_slowly(const struct stream *in, struct stream *out)
{
	uint64_t lone_ends = 0;

	out->count = 0;
	for (const struct item *item = in->items; item < in->items + in->count; item++) {
		size_t above = out->count;

		if (item->kind != EV_END && item->kind != EV_ASYNC_END) {
			out->items[out->count++] = *item;
			continue;
		}
		while (above && !closes(item, &out->items[above - 1]))
			above--;
		lone_ends += !above;
		if (above) {
			make_slice(&out->items[above - 1], item->time);
			out->items[above - 1].argument = item->argument;
		}
	}
	for (struct item *item = out->items; item < out->items + out->count; item++) {
		item->open = item->kind == EV_BEGIN || item->kind == EV_ASYNC_BEGIN;
		if (item->open)
			make_slice(item, latest_for(in, item));
	}
	sort(out);
	return lone_ends;
}

/* Whether a later slice begins inside an earlier one of its row. */
static bool
begins_inside(const struct item *later, const struct item *earlier)
{
	return earlier->kind == EV_SLICE && later->kind == EV_SLICE && same_row(earlier, later) &&
	    later->time < end_of(earlier);
}

static void
check_pairing(uint64_t *seed)
{
	struct stream in;
	struct stream want;
	struct stream got;

	generate(&in, "BBBEEEbbeeXI", seed);
	run(&in, &got, PAIR_ASYNC_TOO, false, seed);
	sort(&in);
	CHECK(pair_slowly(&in, &want) == counted("order.lone_ends"));
	check_same(&want, &got);
	for (const struct item *b = got.items; b < got.items + got.count; b++) {
		for (const struct item *a = got.items; a < b; a++) {
			/* One id has an async lane to itself, but for what takes no time. */
			if (!a->track && b->duration && begins_inside(b, a))
				CHECK(a->id == b->id && end_of(b) <= end_of(a));
		}
	}
}

/* Those of one track that have both edges and a length. */
static void
keep_possible_parents(struct stream *stream)
{
	size_t kept = 0;

	for (size_t i = 0; i < stream->count; i++) {
		const struct item *item = &stream->items[i];

		if (item->track == 1 && item->duration && !item->open)
			stream->items[kept++] = *item;
	}
	stream->count = kept;
}

/* Sorting alone changes no parent: pairing gives the same slices in the same order after it. */
static void
check_mixed_ties(uint64_t *seed)
{
	struct stream in;
	struct stream sorted;
	struct stream want;
	struct stream got;

	generate(&in, "XXBE", seed);
	for (size_t i = 0; i < in.count; i++)
		in.items[i].lane = 0;
	run(&in, &sorted, PAIR_NOTHING, false, seed);
	run(&in, &want, PAIR_BEGINS, false, seed);
	run(&sorted, &got, PAIR_BEGINS, false, seed);
	CHECK(sorted.count == in.count && want.count == got.count);
	for (size_t i = 1; i < sorted.count; i++)
		CHECK(sorted.items[i - 1].time <= sorted.items[i].time);
	keep_possible_parents(&want);
	keep_possible_parents(&got);
	check_same(&want, &got);
}

/* The index of the slice that a flow binds to, in a stream in order. */
static size_t
bound_slice(const struct stream *stream, const struct item *flow)
{
	size_t found = NONE;

	for (size_t i = 0; i < stream->count; i++) {
		const struct item *slice = &stream->items[i];

		if (slice->kind != EV_SLICE || !same_row(slice, flow))
			continue;
		if (flow->binds_next && slice->time >= flow->time)
			return i;
		if (!flow->binds_next && slice->time <= flow->time && flow->time <= end_of(slice))
			found = i;
	}
	return found;
}

static void
check_flows(const struct stream *in, const struct stream *out)
{
	bool left_behind[MOST_EVENTS] = {0};
	uint64_t slices_that_left = 0;

	for (size_t i = 0; i < in->count; i++) {
		const struct item *flow = &in->items[i];
		size_t slice = ev_is_flow(flow->kind) ? bound_slice(in, flow) : NONE;

		if (!ev_is_flow(flow->kind) || bound_slice(out, &out->items[i]) == slice)
			continue;
		CHECK(flow->binds_next && slice != NONE && in->items[slice].time > flow->time);
		slices_that_left += !left_behind[slice];
		left_behind[slice] = true;
	}
	CHECK(counted("order.flows_left_behind") == slices_that_left);
}

static void
check_nesting(uint64_t *seed)
{
	struct stream in;
	struct stream out;
	struct stream again;

	generate(&in, "XXXXXstfI", seed);
	run(&in, &out, PAIR_BEGINS, true, seed);
	sort(&in);
	check_same_but_for_lanes(&in, &out);
	check_flows(&in, &out);
	for (size_t b = 0; b < out.count; b++) {
		for (size_t a = 0; a < b; a++) {
			if (begins_inside(&out.items[b], &out.items[a]))
				CHECK(end_of(&out.items[b]) <= end_of(&out.items[a]) &&
				    same_row(&in.items[a], &in.items[b]));
		}
	}
	/* What nests is left where it is. */
	run(&out, &again, PAIR_BEGINS, true, seed);
	check_same(&out, &again);
}

int
main(void)
{
	uint64_t seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		check_order(&seed);
		check_pairing(&seed);
		check_mixed_ties(&seed);
		check_nesting(&seed);
	}
	return 0;
}
