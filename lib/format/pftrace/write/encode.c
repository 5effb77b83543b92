/* The nester's slices and other events, as the TrackEvents of one sequence in time order. */

#include <inttypes.h>
#include <stdlib.h>

#include "ev/fields.h"
#include "format/pftrace/pftrace.h"
#include "format/pftrace/write/ends.h"
#include "format/pftrace/write/facts.h"
#include "format/pftrace/write/flows.h"
#include "format/pftrace/write/patterns.h"
#include "format/pftrace/write/tracks.h"
#include "order/nester.h"

/* More flows than this at one slice's begin ride on instants, so that no packet grows for ever. */
#define LONGEST_BEGIN_WITH_FLOWS (64 * KIB)

struct encoder {
	struct nest_visitor visitor;
	struct diag *diag;
	struct pf_writer writer;
	struct pf_descriptors descriptors;
	struct pf_args args;
	struct pf_patterns patterns;
	struct pf_facts facts;
	struct pf_flows flows;
	struct pf_ends ends;
	bool has_flows; /* so that each begin must wait for any that ride on it */
	bool started;
	uint64_t time_shift;

	/* If the open event is a begin. */
	const struct ev_track *begun_track;
	ev_time begun_time;

	struct buf list, value;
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
	if (shifted <= INT64_MAX)
		return shifted;
	diag_damage(encoder->diag, "pftrace.late_times",
	    "the trace spans more than the 2^63 ns that Perfetto holds; cut a time short");
	return INT64_MAX;
}

/* An end has no name, so it does not matter which of those at one time goes first. */
ALWAYS_INLINE void
write_ends_until(struct encoder *encoder, ev_time time)
{
	for (struct pf_end end; pf_ends_take(&encoder->ends, time, &end);) {
		pf_write_event(
		    &encoder->writer, trace_time(encoder, end.time), TYPE_END, end.uuid, STR(""));
		encoder->begun_track = NULL;
	}
}

ALWAYS_INLINE void
start_event(
    struct encoder *encoder, ev_time time, enum pf_type type, uint64_t uuid, struct str fields)
{
	uint64_t ns = trace_time(encoder, time);

	if (encoder->has_flows)
		pf_open_event(&encoder->writer, ns, type, uuid, fields);
	else
		pf_write_event(&encoder->writer, ns, type, uuid, fields);
	encoder->begun_track = NULL;
}

/* A slice is encoded as it comes, since that leaves a fraction of its text to sort. */
static struct str
digest(struct nest_visitor *visitor, const struct ev *slice)
{
	return pf_describe_event(&((struct encoder *)visitor)->patterns, slice);
}

/* A slice's tag is its depth. */
static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str fields,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct encoder *encoder = (struct encoder *)visitor;

	slice->tag = parent ? parent->tag + 1 : 0;

	uint64_t uuid = pf_track_uuid(&encoder->descriptors, track, slice->tag / PF_TIER_DEPTH);
	write_ends_until(encoder, slice->start);
	start_event(encoder, slice->start, TYPE_BEGIN, uuid, fields);
	if (encoder->flows.waiting_bytes)
		pf_flows_attach_waiting(&encoder->flows, track);
	pf_ends_add(&encoder->ends, slice->end, uuid);
	encoder->begun_track = track;
	encoder->begun_time = slice->start;
}

static void
start_instant(struct encoder *encoder, const struct ev_track *track, const struct ev *ev)
{
	uint64_t uuid = pf_track_uuid(&encoder->descriptors, track, 0);

	start_event(
	    encoder, ev->time, TYPE_INSTANT, uuid, pf_describe_event(&encoder->patterns, ev));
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

		encoder->value.len = 0;
		if (parse_int(text_str(field.value), &integer))
			pf_add_number(&encoder->value, EVENT_INTEGER, (uint64_t)integer);
		else
			pf_add_fixed(&encoder->value, EVENT_DOUBLE, pf_double_bits(field.value));
		start_event(encoder, ev->time, TYPE_COUNTER,
		    pf_series_uuid(&encoder->descriptors, track, ev->name, &attrs, field.key),
		    buf_str(&encoder->value));
	}
}

static void
note(struct nest_visitor *visitor, const struct ev *ev)
{
	struct encoder *encoder = (struct encoder *)visitor;
	struct ev_attrs attrs;

	encoder->has_flows |= ev_is_flow(ev->kind);
	if (ev->kind == EV_FACT) {
		pf_write_fact(&encoder->facts, ev);
	} else if (!ev_is_timed(ev->kind)) {
		ev_split_fields(ev->fields, &attrs, &encoder->list);
		if (encoder->list.len)
			diag_warn(encoder->diag, "pftrace.name_arguments",
			    "Perfetto has no place for the arguments of a P or T; left them out");
	}
}

static void
point(struct nest_visitor *visitor, const struct ev_track *track, const struct ev *ev)
{
	struct encoder *encoder = (struct encoder *)visitor;

	write_ends_until(encoder, ev->time - 1);
	if (ev->kind == EV_COUNTER)
		write_counter(encoder, track, ev);
	else if (ev_is_flow(ev->kind))
		write_flow(encoder, track, ev);
	else
		start_instant(encoder, track, ev);
}

static void
end(struct nest_visitor *visitor, struct ev_tracks *tracks)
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
		pf_write_fact(
		    &encoder->facts, &(struct ev){.process = TEXT(""), .name = TEXT("incomplete")});
	pf_writer_close(&encoder->writer);
	pf_descriptors_free(&encoder->descriptors);
	pf_args_free(&encoder->args);
	pf_patterns_free(&encoder->patterns);
	pf_facts_free(&encoder->facts);
	pf_flows_free(&encoder->flows);
	buf_free(&encoder->ends.stack);
	buf_free(&encoder->ends.heap);
	buf_free(&encoder->list);
	buf_free(&encoder->value);
	free(encoder);
}

struct ev_sink *
pftrace_encoder_open(struct output *out, const void *options)
{
	size_t budget = sort_budget(EV_OPTIONS(struct pftrace_write_options, options)->budget);
	struct encoder *encoder = allocate(out->diag, sizeof *encoder);

	if (!encoder)
		return NULL;
	encoder->visitor = (struct nest_visitor){note, digest, enter, NULL, point, end};
	encoder->diag = out->diag;
	encoder->ends.stack = encoder->ends.heap = encoder->list = encoder->value =
	    buf_new(out->diag);
	pf_writer_open(&encoder->writer, out);
	encoder->descriptors = pf_descriptors_new(&encoder->writer);
	encoder->args = pf_args_new(&encoder->writer);
	encoder->patterns = pf_patterns_new(&encoder->args);
	encoder->facts = pf_facts_new(&encoder->writer);
	encoder->flows = pf_flows_new(&encoder->args);
	pf_describe_trace(&encoder->descriptors, 0);
	if (!encoder->patterns.slots) {
		end(&encoder->visitor, &(struct ev_tracks){0});
		return NULL;
	}
	return nester_open(PAIR_ASYNC_TOO, budget, &encoder->visitor, out->diag);
}
