/* The nester's slices and other events, as the TrackEvents of one sequence in time order. */

#include <inttypes.h>
#include <stdlib.h>

#include "base/heap.h"
#include "ev/fields.h"
#include "order/nester.h"
#include "order/order.h"
#include "pftrace/encode_flows.h"
#include "pftrace/encode_tracks.h"
#include "pftrace/pftrace.h"

/* More flows than this at one slice's begin ride on instants, so that no packet grows for ever. */
#define LONGEST_BEGIN_WITH_FLOWS (64 * KIB)

struct end {
	ev_time time;
	uint64_t uuid;
};

struct encoder {
	struct nest_visitor visitor;
	struct diag *diag;
	struct pf_writer writer;
	struct pf_descriptors descriptors;
	struct pf_args args;
	struct pf_flows flows;
	struct buf ends; /* a heap, the earliest first: the nester gives them out too late */
	bool started;
	uint64_t time_shift;

	/* If the open event is a begin. */
	const struct ev_track *begun_track;
	ev_time begun_time;

	struct buf list, scratch, bytes;
};

/* The first time is the earliest. */
static COLD void
start(struct encoder *encoder, int64_t first)
{
	encoder->started = true;
	if (first >= 0)
		return;
	encoder->time_shift = 0 - (uint64_t)first;
	pf_describe_trace(&encoder->descriptors, encoder->time_shift);
	diag_warn(encoder->diag, "pftrace.time_shifts",
	    "Perfetto drops negative times, so all are %" PRIu64 " ns later", encoder->time_shift);
}

ALWAYS_INLINE uint64_t
trace_time(struct encoder *encoder, ev_time time)
{
	int64_t ns = ev_round_ns(time);

	if (!encoder->started)
		start(encoder, ns);

	uint64_t shifted = (uint64_t)ns + encoder->time_shift;
	if (shifted > INT64_MAX)
		diag_damage(encoder->diag, "pftrace.late_times",
		    "the trace spans more than the 2^63 ns that Perfetto holds; cut a time short");
	return MIN(shifted, INT64_MAX);
}

static bool
is_earlier(const void *a, const void *b)
{
	return ((const struct end *)a)->time < ((const struct end *)b)->time;
}

/* An end has no name, so it does not matter which of those at one time goes first. */
static void
write_ends_until(struct encoder *encoder, ev_time time)
{
	while (encoder->ends.len && BUF_ITEMS(&encoder->ends, struct end)->time <= time) {
		struct end end = *BUF_ITEMS(&encoder->ends, struct end);

		heap_pop(&encoder->ends, sizeof end, is_earlier);
		pf_write_end(&encoder->writer, trace_time(encoder, end.time), end.uuid);
		encoder->begun_track = NULL;
	}
}

static void
start_event(struct encoder *encoder, ev_time time, enum pf_type type, uint64_t uuid)
{
	pf_start_event(&encoder->writer, trace_time(encoder, time), type, uuid);
	encoder->begun_track = NULL;
}

/* A slice's tag is its depth. */
static void
enter(struct nest_visitor *visitor, const struct ev_track *track, const struct ev *ev,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct encoder *encoder = (struct encoder *)visitor;

	slice->tag = parent ? parent->tag + 1 : 0;

	uint64_t uuid = pf_track_uuid(&encoder->descriptors, track, slice->tag / PF_TIER_DEPTH);
	write_ends_until(encoder, ev->time);
	start_event(encoder, ev->time, TYPE_BEGIN, uuid);
	pf_args_describe(&encoder->args, ev->name, ev->fields);
	if (encoder->flows.waiting_bytes)
		pf_flows_attach_waiting(&encoder->flows, track);
	heap_push(&encoder->ends, &(struct end){slice->end, uuid}, sizeof(struct end), is_earlier);
	encoder->begun_track = track;
	encoder->begun_time = ev->time;
}

static void
start_instant(struct encoder *encoder, const struct ev_track *track, const struct ev *ev)
{
	start_event(
	    encoder, ev->time, TYPE_INSTANT, pf_track_uuid(&encoder->descriptors, track, 0));
	pf_args_describe(&encoder->args, ev->name, ev->fields);
}

static void
start_carrier(struct encoder *encoder, const struct ev_track *track, ev_time time, struct text name)
{
	start_instant(encoder, track,
	    &(struct ev){.time = time, .name = name, .fields = TEXT("\t@cat=" OWN_CARRIER)});
}

static void
write_flow(struct encoder *encoder, const struct ev_track *track, const struct ev *ev)
{
	bool at_begin = encoder->begun_track == track && encoder->begun_time == ev->time &&
	    encoder->writer.event.len < LONGEST_BEGIN_WITH_FLOWS;

	if (!at_begin && pf_flows_hold(&encoder->flows, track, ev))
		return;
	if (!at_begin)
		start_carrier(encoder, track, ev->time, ev->name);
	pf_flows_attach(&encoder->flows, ev);
}

static void
write_counter(struct encoder *encoder, const struct ev_track *track, const struct ev *ev)
{
	struct ev_attrs attrs;
	int64_t integer;

	ev_split_fields(ev->fields, &attrs, &encoder->list);
	ev_keep_series(&encoder->list, "pftrace.counter_texts");
	for (size_t i = 0; i < BUF_COUNT(&encoder->list, struct ev_field); i++) {
		struct ev_field field = BUF_ITEMS(&encoder->list, struct ev_field)[i];

		start_event(encoder, ev->time, TYPE_COUNTER,
		    pf_series_uuid(&encoder->descriptors, track, ev->name, &attrs, field.key));
		if (parse_int(text_str(field.value), &integer))
			pf_add_number(&encoder->writer.event, EVENT_INTEGER, (uint64_t)integer);
		else
			pf_add_fixed(
			    &encoder->writer.event, EVENT_DOUBLE, pf_double_bits(field.value));
	}
}

/* Its key is "PROCESS/NAME.KEY", and its value is spelled as in ev. */
static void
add_attribute(struct encoder *encoder, const struct ev *fact, const struct ev_field *field)
{
	struct buf *attribute = &encoder->args.annotation;

	text_keep(&encoder->bytes, fact->process);
	text_add(&encoder->bytes, fact->process.len ? TEXT("/") : TEXT(""));
	text_add(&encoder->bytes, fact->name);
	if (field) {
		buf_add_byte(&encoder->bytes, '.');
		text_add(&encoder->bytes, pf_own_key(&encoder->args, field));
	}
	attribute->len = 0;
	pf_add_bytes(
	    attribute, ATTRIBUTE_KEY, text_bytes(text_in(&encoder->bytes), &encoder->args.bytes));
	pf_add_bytes(attribute, ATTRIBUTE_STRING,
	    field ? text_bytes(field->value, &encoder->args.bytes) : STR(""));
	pf_add_bytes(&encoder->scratch, ATTRIBUTES_ENTRY, buf_str(attribute));
}

static void
write_fact(struct encoder *encoder, const struct ev *fact)
{
	struct buf *origin = &encoder->bytes;

	encoder->scratch.len = 0;
	ev_split_fields(fact->fields, NULL, &encoder->list);
	for (size_t i = 0; i < BUF_COUNT(&encoder->list, struct ev_field); i++) {
		add_attribute(encoder, fact, &BUF_ITEMS(&encoder->list, struct ev_field)[i]);
		if (encoder->scratch.len > LIMIT_RECORD) {
			diag_fail_limit(encoder->diag, "a fact", LIMIT_RECORD);
			return;
		}
	}
	if (!encoder->list.len)
		add_attribute(encoder, fact, NULL);
	origin->len = 0;
	pf_add_bytes(origin, ORIGIN_PROCESS, text_bytes(fact->process, &encoder->args.bytes));
	pf_add_bytes(origin, ORIGIN_NAME, text_bytes(fact->name, &encoder->args.bytes));
	pf_add_bytes(&encoder->scratch, OWN_ORIGIN, buf_str(origin));
	pf_write_packed(&encoder->writer, PACKET_ATTRIBUTES, buf_str(&encoder->scratch));
}

static void
check_name(struct encoder *encoder, const struct ev *ev)
{
	struct ev_attrs attrs;

	ev_split_fields(ev->fields, &attrs, &encoder->list);
	if (encoder->list.len)
		diag_warn(encoder->diag, "pftrace.name_arguments",
		    "Perfetto has no place for the arguments of a P or T; left them out");
}

static void
other(struct nest_visitor *visitor, const struct ev_track *track, const struct ev *ev)
{
	struct encoder *encoder = (struct encoder *)visitor;

	if (track)
		write_ends_until(encoder, ev->time - 1);
	if (ev->kind == EV_FACT)
		write_fact(encoder, ev);
	else if (!track)
		check_name(encoder, ev);
	else if (ev->kind == EV_COUNTER)
		write_counter(encoder, track, ev);
	else if (ev_is_flow(ev->kind))
		write_flow(encoder, track, ev);
	else
		start_instant(encoder, track, ev);
}

static void
end(struct nest_visitor *visitor, const struct ev_tracks *tracks)
{
	struct encoder *encoder = (struct encoder *)visitor;

	write_ends_until(encoder, EV_TIME_MAX);
	for (size_t i = 0; i < table_count(&tracks->tracks); i++) {
		const struct ev_track *track = table_at(&tracks->tracks, i);

		if (!pf_flows_are_waiting(&encoder->flows, track))
			continue;
		start_carrier(encoder, track,
		    encoder->writer.time * EV_NS - encoder->time_shift * EV_NS, TEXT("flow"));
		pf_flows_attach_waiting(&encoder->flows, track);
	}
	pf_describe_named(&encoder->descriptors, tracks);
	if (encoder->diag->status != STATUS_OK)
		write_fact(encoder, &(struct ev){.process = TEXT(""), .name = TEXT("incomplete")});
	pf_writer_close(&encoder->writer);
	pf_descriptors_free(&encoder->descriptors);
	pf_args_free(&encoder->args);
	pf_flows_free(&encoder->flows);
	buf_free(&encoder->ends);
	buf_free(&encoder->list);
	buf_free(&encoder->scratch);
	buf_free(&encoder->bytes);
	free(encoder);
}

struct ev_sink *
pftrace_encoder_open(struct output *out, size_t budget)
{
	struct encoder *encoder = allocate(out->diag, sizeof *encoder);
	struct buf empty = buf_new(out->diag);

	if (!encoder)
		return NULL;
	*encoder = (struct encoder){.visitor = {enter, NULL, other, end},
	    .diag = out->diag,
	    .ends = empty,
	    .list = empty,
	    .scratch = empty,
	    .bytes = empty};
	pf_writer_open(&encoder->writer, out);
	encoder->descriptors = pf_descriptors_new(&encoder->writer);
	encoder->args = pf_args_new(&encoder->writer);
	encoder->flows = pf_flows_new(&encoder->args);
	pf_describe_trace(&encoder->descriptors, 0);
	return order_open(PAIR_ASYNC_TOO, budget ? budget : SORT_DEFAULT_BUDGET,
	    nester_open(&encoder->visitor, out->diag), out->diag);
}
