/* The nester's slices and other events, as the packets of one sequence. */

#include <inttypes.h>
#include <stdlib.h>

#include "format/pftrace/pftrace.h"
#include "format/pftrace/write/system.h"
#include "format/pftrace/write/track_order.h"
#include "stacks/flame_chart.h"
#include "timeline/nester.h"

struct encoder {
	struct nest_visitor visitor;
	struct diag *diag;
	struct pf_writer writer;
	struct pf_descriptors descriptors;
	struct pf_event_cache cache;
	struct pf_track_order order;
	struct pf_system system;
	bool has_window;

	/* Settled at the first time. */
	bool started, shows_unfinished, orders_tracks;
	uint64_t time_shift;

	struct buf scratch;
};

/* A slice's tag has these parts. One that is no TrackEvent has only the depth of its parent. */
#define TAG_UUID_SHIFT 32
#define TAG_UNFINISHED ((uint64_t)1 << 31)
#define TAG_DEPTH (TAG_UNFINISHED - 1)

/* The first time is the earliest. */
static COLD void
start(struct encoder *encoder, int64_t first)
{
	encoder->started = true;
	encoder->shows_unfinished = encoder->descriptors.has_scheduling && !encoder->has_window;
	encoder->orders_tracks = encoder->shows_unfinished || encoder->descriptors.has_flows;
	if (first >= 0)
		return;
	encoder->time_shift = 0 - (uint64_t)first;
	pf_describe_trace(&encoder->descriptors, encoder->time_shift);
	diag_note(encoder->diag, "pftrace.time_shifts",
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

static void
take_fact(struct encoder *encoder, const struct ev *fact)
{
	uint64_t epoch;

	encoder->has_window |= text_equal(fact->name, TEXT("window"));
	if (text_equal(fact->name, TEXT("process")))
		pf_note_process(&encoder->descriptors, fact);
	if (text_equal(fact->name, TEXT("clock")) &&
	    parse_uint(text_str(ev_find_field(fact->fields, TEXT("epoch"))), &epoch))
		encoder->system.epoch = epoch;
	pf_write_fact(&encoder->writer, fact);
}

static void
note(struct nest_visitor *visitor, const struct ev *ev)
{
	struct encoder *encoder = (struct encoder *)visitor;
	struct ev_attrs attrs;

	if (ev_is_flow(ev->kind)) {
		pf_note_flow(&encoder->descriptors, ev);
	} else if (ev->kind == EV_FACT) {
		take_fact(encoder, ev);
	} else if (!ev_is_timed(ev->kind)) {
		ev_split_fields(ev->fields, &attrs, &encoder->scratch);
		if (encoder->scratch.len)
			diag_warn(encoder->diag, "pftrace.name_arguments",
			    "Perfetto has no place for the arguments of a P or T; left them out");
	}
}

/* A slice is encoded as it comes, since that leaves a fraction of its text to sort. */
static struct str
excerpt(struct nest_visitor *visitor, const struct ev *slice)
{
	struct encoder *encoder = (struct encoder *)visitor;
	struct str bytes;

	if (pf_may_be_system(slice) && (bytes = pf_system_excerpt(&encoder->system, slice)).ptr)
		return bytes;
	encoder->cache.saw_open_end = false;
	bytes = pf_describe_event(&encoder->cache, slice);
	if (!encoder->cache.saw_open_end)
		return bytes;
	encoder->scratch.len = 0;
	buf_add_byte(&encoder->scratch, EXCERPT_UNFINISHED);
	buf_add(&encoder->scratch, bytes);
	return buf_str(&encoder->scratch);
}

static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str fields,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct encoder *encoder = (struct encoder *)visitor;
	uint64_t time = encoder->writer.now = trace_time(encoder, slice->start);
	uint64_t depth = slice->tag = parent ? parent->tag & TAG_DEPTH : 0;

	if (fields.len && (unsigned char)*fields.ptr < EXCERPT_KINDS) {
		if (*fields.ptr != EXCERPT_UNFINISHED) {
			pf_system_enter(
			    &encoder->system, track, fields, time, trace_time(encoder, slice->end));
			return;
		}
		fields = str_after(fields, 1);
		slice->tag |= encoder->shows_unfinished ? TAG_UNFINISHED : 0;
	}

	struct pf_event begin = {time,
	    pf_track_uuid(&encoder->descriptors, track, depth / TIER_DEPTH), TYPE_BEGIN, fields};
	slice->tag += begin.track << TAG_UUID_SHIFT | 1;
	if (encoder->orders_tracks)
		pf_order_begin(&encoder->order, track, begin,
		    slice->tag & TAG_UNFINISHED && slice->start == slice->end);
	else
		pf_write_event_as(&encoder->writer, PACKET_EVENT, begin);
}

static void
leave(struct nest_visitor *visitor, const struct ev_track *track, const struct nest_slice *slice)
{
	struct encoder *encoder = (struct encoder *)visitor;
	uint64_t uuid = slice->tag >> TAG_UUID_SHIFT;

	if (!uuid)
		return;

	struct pf_event end = {trace_time(encoder, slice->end), uuid, TYPE_END, STR("")};
	if (encoder->orders_tracks)
		pf_order_end(&encoder->order, track, end, slice->tag & TAG_UNFINISHED);
	else
		pf_write_event_as(&encoder->writer, PACKET_EVENT, end);
}

static void
point(struct nest_visitor *visitor, const struct ev_track *track, const struct ev *ev)
{
	struct encoder *encoder = (struct encoder *)visitor;
	uint64_t time = encoder->writer.now = trace_time(encoder, ev->time);

	if (pf_system_point(&encoder->system, ev, time))
		return;
	if (ev->kind == EV_COUNTER)
		pf_write_counter(&encoder->descriptors, track, ev, time);
	else if (encoder->orders_tracks)
		pf_order_point(&encoder->order, track, ev, time);
	else
		pf_write_event(&encoder->writer,
		    (struct pf_event){time, pf_track_uuid(&encoder->descriptors, track, 0),
			TYPE_INSTANT, pf_describe_event(&encoder->cache, ev)});
}

static void
end(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct encoder *encoder = (struct encoder *)visitor;

	pf_track_order_finish(&encoder->order, tracks);
	pf_system_finish(&encoder->system, encoder->time_shift);
	pf_describe_named(&encoder->descriptors, tracks);
	if (encoder->diag->status != STATUS_OK)
		pf_write_fact(&encoder->writer,
		    &(struct ev){.process = TEXT(""), .name = TEXT("incomplete")});
	pf_writer_close(&encoder->writer);
	pf_descriptors_free(&encoder->descriptors);
	pf_event_cache_free(&encoder->cache);
	buf_free(&encoder->scratch);
	free(encoder);
}

struct ev_sink *
pftrace_encoder_open(struct output *out, const void *options)
{
	struct encoder *encoder = allocate(out->diag, sizeof *encoder);

	(void)options;
	if (!encoder)
		return NULL;
	encoder->visitor = (struct nest_visitor){note, excerpt, enter, leave, point, end};
	encoder->diag = out->diag;
	encoder->scratch = buf_new(out->diag);
	encoder->writer = pf_writer_new(out, PF_SEQUENCE_ID);
	encoder->descriptors = pf_descriptors_new(&encoder->writer);
	encoder->cache = pf_event_cache_new(&encoder->writer);
	encoder->order = pf_track_order_new(&encoder->descriptors, &encoder->cache);
	pf_describe_trace(&encoder->descriptors, 0);
	if (!pf_system_open(&encoder->system, &encoder->descriptors) || !encoder->cache.slots) {
		end(&encoder->visitor, &(struct ev_tracks){0});
		return NULL;
	}
	return flame_chart_open(
	    nester_open(PAIR_ASYNC_TOO, &encoder->visitor, out->diag), out->diag);
}
