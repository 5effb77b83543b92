/* The shapes that a trace file has, and which part of the decoder takes each record. */
#include "base/utf8.h"
#include "format/chrome/chrome.h"
#include "format/chrome/read/facts.h"
#include "format/chrome/read/origins.h"
#include "format/chrome/read/quick_events.h"
#include "format/chrome/read/raw_name.h"
#include "format/chrome/read/rules.h"
#include "format/chrome/read/samples.h"
#include "timeline/flow_ids.h"

struct decoder {
	struct json_walk walk;
	struct json_records records;
	struct buf mended;
	struct chrome_record record;
	struct chrome_origins origins;
	struct event_maker maker;
	struct fan_out flows;
	struct fact_decoder facts;
	struct sample_decoder samples;
};

static void
count_skipped(struct diag *diag, char phase)
{
	if (phase == 'N' || phase == 'O' || phase == 'D')
		diag_skip(diag, "json.object_events", 1, "skipped an event about an object's life");
	else if (phase == 'v' || phase == 'V')
		diag_skip(diag, "json.memory_dumps", 1, "skipped a memory dump");
	else if (phase == 'c')
		diag_skip(diag, "json.clock_syncs", 1, "skipped a clock sync");
	else if (phase == '(' || phase == ')')
		diag_skip(diag, "json.context_events", 1, "skipped the edge of a context");
	else if (phase == 'T')
		diag_skip(diag, "json.thread_states", 1, "skipped a thread state");
	else
		diag_warn(diag, "json.unknown_phases", "skipped an event of unknown phase");
}

static inline void
put(struct decoder *decoder, const struct ev *ev)
{
	if (ev_is_flow(ev->kind) && !decoder->origins.sink.needs.ignores_flow_ids)
		fan_out_put(&decoder->flows, ev);
	else
		ev_put(&decoder->origins.sink, ev);
}

static void
put_timed(struct decoder *decoder)
{
	struct chrome_record *record = &decoder->record;
	struct diag *diag = decoder->mended.diag;

	if (!(record->ev.kind = chrome_kind_of(record))) {
		count_skipped(diag, record->phase);
		return;
	}
	if (!chrome_record_time(record))
		return;
	chrome_make_event(&decoder->maker);
	if (!ev_check_time(&record->ev, diag))
		return;
	put(decoder, &record->ev);
	if (chrome_make_bound_flow(&decoder->maker))
		put(decoder, &record->ev);
}

static void
put_event(struct decoder *decoder, json_token *root)
{
	struct chrome_record *record = &decoder->record;

	if (!root->size)
		return;
	chrome_record_read(record, root);
	if (!record->has.ph) {
		diag_damage(
		    decoder->mended.diag, "json.no_phase", "an event has no \"ph\"; skipped it");
		return;
	}

	char phase = record->phase;
	if (phase == 'I' || phase == 'i')
		sample_decoder_add_instant(&decoder->samples);
	if (phase == 'M' && chrome_origins_take(&decoder->origins, record))
		return;
	if (phase == 'M')
		fact_decoder_put_event(&decoder->facts);
	else if (phase == 'P')
		sample_decoder_add(&decoder->samples);
	else
		put_timed(decoder);
}

static void
take_record(struct json_records *records, json_token *root)
{
	put_event(OWNER_OF(records, struct decoder, records), root);
}

static void
take_results(struct json_records *records, struct str results, uint64_t offset)
{
	struct decoder *decoder = OWNER_OF(records, struct decoder, records);
	struct input *in = decoder->walk.in;
	ev_time base = decoder->record.time_base;

	for (size_t at = 0; at < results.len;) {
		const struct quick_event *head = (const struct quick_event *)(results.ptr + at);
		struct ev ev = quick_event_ev(head, base);

		FETCH_AHEAD(head);
		at = (size_t)(ev.fields.ptr + ev.fields.len - results.ptr);
		input_at_byte(in, offset + head->start);
		if (!base || ev_check_time(&ev, in->diag))
			put(decoder, &ev);
	}
}

/* Reads at least one. */
static void
read_some_events(struct decoder *decoder)
{
	struct json_walk *walk = &decoder->walk;

	if (json_records_read(&decoder->records, walk))
		return;

	json_token *root = json_walk_record(walk);
	if (!root)
		root = chrome_mend_raw_name(walk, &decoder->mended);
	if (!root)
		root = json_walk_salvage(walk, "an event", STR("ph"));
	if (root)
		put_event(decoder, root);
}

/* Only a bare array may end with the input: its writer appends, and never closes it. */
static void
read_events(struct decoder *decoder, bool bare)
{
	struct json_walk *walk = &decoder->walk;

	while (!(bare && json_walk_peek(walk) < 0) && json_walk_element(walk))
		read_some_events(decoder);
}

static void
read_samples(struct decoder *decoder)
{
	struct json_walk *walk = &decoder->walk;

	while (json_walk_element(walk)) {
		json_token *root = json_walk_record(walk);

		if (root || (root = json_walk_salvage(walk, "a sample", STR("sf")))) {
			chrome_record_read(&decoder->record, root);
			sample_decoder_add(&decoder->samples);
		}
	}
}

/* Returns whether the object had events or samples, even if none. */
static bool
read_wrapper(struct decoder *decoder)
{
	struct json_walk *walk = &decoder->walk;
	bool is_trace = false;

	for (uint64_t depth = 1; depth && !walk->lost;) {
		if (!json_walk_key(walk)) {
			depth--;
		} else if (json_walk_enter(walk, STR("traceEvents"), '[')) {
			is_trace = true;
			read_events(decoder, false);
		} else if (json_walk_enter(walk, STR("traceEvents"), '{')) {
			depth++; /* a script took a whole trace for its events */
		} else if (json_walk_enter(walk, STR("samples"), '[')) {
			is_trace = true;
			read_samples(decoder);
		} else if (json_walk_enter(walk, STR("stackFrames"), '{')) {
			sample_decoder_read_frames(&decoder->samples, walk);
		} else {
			fact_decoder_put_member(&decoder->facts, walk);
		}
	}
	return is_trace;
}

enum shape { SHAPE_UNDECIDED, SHAPE_EVENT, SHAPE_WRAPPER };

/* Looks through the keys of the object that starts the window, as far as they are in it. */
static enum shape
shape_in_window(struct json_walk *walk)
{
	struct input ahead = *walk->in;

	ahead.ended = true;
	ahead.at++;
	while (json_key(&ahead, &walk->key)) {
		if (json_walk_key_is(walk, STR("ph")))
			return SHAPE_EVENT;
		if (json_walk_key_is(walk, STR("traceEvents")) ||
		    json_walk_key_is(walk, STR("systemTraceEvents")) ||
		    json_walk_key_is(walk, STR("samples")) ||
		    json_walk_key_is(walk, STR("stackFrames")))
			return SHAPE_WRAPPER;
		if (!json_skip(&ahead))
			return SHAPE_UNDECIDED;
		json_accept(&ahead, ',');
	}
	return json_peek(&ahead) == '}' ? SHAPE_WRAPPER : SHAPE_UNDECIDED;
}

/* An object that goes on for long with no telling key is no event. */
static bool
starts_event(struct json_walk *walk)
{
	enum shape shape = shape_in_window(walk);

	for (bool more = true; shape == SHAPE_UNDECIDED && more; shape = shape_in_window(walk))
		more = input_left(walk->in) < MIB && input_need(walk->in, 2 * input_left(walk->in));
	return shape == SHAPE_EVENT;
}

/* Its flow ids, its numbers and its base are its own. */
static void
start_next_trace(struct decoder *decoder)
{
	fan_out_finish(&decoder->flows);
	decoder->flows = fan_out_new(&decoder->origins.sink, decoder->mended.diag);
	chrome_origins_clear(&decoder->origins);
	decoder->record.time_base = 0;
	ev_mark_next_trace(&decoder->origins.sink);
}

/* Traces may follow one another. Once an event stands outside any array, the rest do too. */
static void
read_file(struct decoder *decoder)
{
	struct json_walk *walk = &decoder->walk;
	struct diag *diag = walk->in->diag;
	bool loose_events = false;
	bool is_trace = false;

	for (int next; !diag->stopped && (next = json_walk_peek(walk)) >= 0;) {
		if (next == '{' && (loose_events || starts_event(walk))) {
			is_trace = loose_events = true;
			read_some_events(decoder);
		} else if (json_accept(walk->in, '{')) {
			if (is_trace)
				start_next_trace(decoder);
			is_trace |= read_wrapper(decoder);
		} else if (json_accept(walk->in, '[')) {
			if (is_trace)
				start_next_trace(decoder);
			is_trace = true;
			read_events(decoder, true);
		} else {
			json_walk_lose(walk, "an event or a trace");
		}
		json_walk_recover(walk, STR("ph"));
	}
	input_nowhere(walk->in);
	if (!is_trace && !walk->lost) {
		diag_forget(diag, "json.large_facts");
		diag_fail(diag,
		    "this is not Chrome trace JSON: it has no array under the key \"traceEvents\"");
	}
}

void
chrome_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct diag *diag = in->diag;
	const struct ev_needs needs = sink->needs;
	struct decoder decoder;

	(void)options;
	decoder.walk = json_walk_new(in);
	decoder.walk.json.may_outline = true;
	decoder.records =
	    (struct json_records){&chrome_quick_events, take_results, take_record, &needs};
	decoder.mended = buf_new(diag);
	decoder.record = chrome_record_new(&decoder.walk.json, diag);
	decoder.origins = chrome_origins_new(sink, diag);
	decoder.maker = event_maker_new(&decoder.record, &needs, diag);
	decoder.flows = fan_out_new(&decoder.origins.sink, diag);
	decoder.facts = fact_decoder_new(&decoder.record, &decoder.origins.sink, diag);
	decoder.samples = sample_decoder_new(&decoder.record, diag);

	input_accept(in, STR(UTF8_BOM));
	read_file(&decoder);
	json_records_free(&decoder.records);
	sample_decoder_draw(&decoder.samples, sink);

	sample_decoder_free(&decoder.samples);
	fact_decoder_free(&decoder.facts);
	fan_out_finish(&decoder.flows);
	event_maker_free(&decoder.maker);
	chrome_origins_clear(&decoder.origins);
	chrome_record_free(&decoder.record);
	buf_free(&decoder.mended);
	json_walk_free(&decoder.walk);
}
