/* Each profile becomes a track of process 1, numbered from 1. */
#include <inttypes.h>

#include "ev/fields.h"
#include "ev/sample.h"
#include "format/speedscope/outline.h"
#include "format/speedscope/speedscope.h"
#include "store/saved_input.h"
#include "store/spool.h"
#include "json/shapes.h"

#define PROCESS TEXT("1")

/* Stands for a weight that could not be read. */
#define NO_WEIGHT ((ev_weight)1 << 120)

/* The members of an event. In its shape's template, each has a byte with the index of its value. */
enum { TYPE, FRAME, AT, MEMBERS };

struct decoder {
	struct json_walk walk;
	struct diag *diag;
	struct ev_sink *sink;
	struct outline outline;
	struct ev_stack stack;
	struct buf fields, name;
	struct json_shapes shapes;

	/* Of the profile in hand. */
	struct ev_digits digits;
	struct text track, unit;
	int places;
	bool is_timed;
	ev_weight now;
	struct buf open; /* of uint32_t: the frames of an evented one */
};

static void
put(struct decoder *decoder, const struct ev *ev)
{
	if (!decoder->diag->stopped)
		ev_put(decoder->sink, ev);
}

static void
go_to(struct decoder *decoder, uint64_t offset)
{
	input_seek(decoder->walk.in, offset);
	decoder->walk.lost = false;
}

/* NULL if the file lacks it. */
static struct outline_frame *
frame_at(const struct decoder *decoder, uint32_t index)
{
	struct outline_frame *frames = BUF_ITEMS(&decoder->outline.frames, struct outline_frame);

	return index < BUF_COUNT(&decoder->outline.frames, struct outline_frame) &&
		frames[index].is_known
	    ? &frames[index]
	    : NULL;
}

/* It lasts until the next call. */
static struct text
name_of(struct decoder *decoder, uint32_t index)
{
	const struct outline_frame *frame = frame_at(decoder, index);

	if (frame)
		return outline_text(&decoder->outline, frame->name);
	diag_damage(decoder->diag, "speedscope.missing_frames",
	    "the file lacks frame %" PRIu32 "; called it by its number", index);
	decoder->name.len = 0;
	buf_printf(&decoder->name, "[frame %" PRIu32 "]", index);
	return text_in(&decoder->name);
}

static void
add_frame(struct decoder *decoder, uint32_t index)
{
	const struct outline_frame *frame = frame_at(decoder, index);

	if (frame && !decoder->sink->needs.ignores_slice_arguments)
		ev_stack_add(&decoder->stack, name_of(decoder, index),
		    outline_text(&decoder->outline, frame->file), frame->line);
	else
		ev_stack_add(&decoder->stack, name_of(decoder, index), TEXT(""), 0);
}

/* A sample with no frame is time in which nothing ran. */
static void
put_sample(struct decoder *decoder, ev_weight weight, struct text unit, ev_time time)
{
	if (!decoder->stack.depth) {
		diag_count(decoder->diag, "speedscope.empty_stacks", 1);
		return;
	}
	ev_stack_finish(&decoder->stack, TEXT(""), weight, unit);

	struct ev ev = ev_stack_event(&decoder->stack, time, PROCESS, decoder->track);
	put(decoder, &ev);
}

static void
read_weights(struct decoder *decoder, struct spool *weights)
{
	for (struct str text;
	     json_walk_element(&decoder->walk) && json_walk_text(&decoder->walk, &text);) {
		ev_weight weight;

		if (!parse_scaled(text, decoder->places, &weight) || !ev_weight_fits(weight))
			weight = NO_WEIGHT;
		SPOOL_ADD(weights, weight);
	}
}

/* Consumes a sample's array of frames into the stack. */
static bool
read_stack(struct decoder *decoder)
{
	struct json_walk *walk = &decoder->walk;
	bool is_sound = json_accept(walk->in, '[');
	uint32_t index;

	ev_stack_clear(&decoder->stack);
	if (!is_sound) {
		json_walk_skip(walk);
		return false;
	}
	for (struct str text; json_walk_element(walk) && json_walk_text(walk, &text);) {
		if (parse_index(text, &index))
			add_frame(decoder, index);
		else
			is_sound = false;
	}
	return is_sound && !walk->lost;
}

static void
read_samples(struct decoder *decoder, struct spool *weights)
{
	while (json_walk_element(&decoder->walk)) {
		const ev_weight *next = SPOOL_TAKE(weights, ev_weight);
		ev_weight weight = next ? *next : NO_WEIGHT;
		ev_time time = decoder->is_timed ? decoder->now : 0;

		if (weight != NO_WEIGHT)
			decoder->now += MAX(weight, 0);
		if (!read_stack(decoder)) {
			if (!decoder->walk.lost)
				diag_damage(decoder->diag, "speedscope.bad_samples",
				    "a sample is not an array of frames' numbers; skipped it");
		} else if (weight == NO_WEIGHT) {
			diag_damage(decoder->diag, "speedscope.missing_weights",
			    "a sample has no weight; kept it as 1 sample with no time");
			put_sample(decoder, EV_WEIGHT_ONE, EV_UNIT_SAMPLES, 0);
		} else {
			put_sample(decoder, weight, decoder->unit, time);
		}
	}
	if (!decoder->walk.lost && SPOOL_TAKE(weights, ev_weight))
		diag_damage(decoder->diag, "speedscope.spare_weights",
		    "a profile has more weights than samples; skipped the rest");
}

static void
put_sampled(struct decoder *decoder, const struct outline_profile *profile)
{
	struct spool weights = spool_new(decoder->diag);

	if (profile->weights) {
		go_to(decoder, profile->weights);
		read_weights(decoder, &weights);
	}
	go_to(decoder, profile->samples);
	read_samples(decoder, &weights);
	spool_free(&weights);
}

static void
put_edge(struct decoder *decoder, enum ev_kind kind, uint32_t index)
{
	const struct outline_frame *frame = kind == EV_BEGIN ? frame_at(decoder, index) : NULL;

	if (!decoder->is_timed)
		return;

	struct ev ev = ev_new(kind, PROCESS, decoder->track, name_of(decoder, index));
	decoder->fields.len = 0;
	if (frame && frame->file)
		ev_add_text(
		    &decoder->fields, TEXT("file"), outline_text(&decoder->outline, frame->file));
	if (frame && frame->line)
		ev_add_uint(&decoder->fields, TEXT("line"), frame->line);
	if (frame && frame->column)
		ev_add_uint(&decoder->fields, TEXT("column"), frame->column);
	ev.time = decoder->now;
	ev.fields = text_in(&decoder->fields);
	put(decoder, &ev);
}

static void
open_frame(struct decoder *decoder, uint32_t index)
{
	struct outline_frame *frame = frame_at(decoder, index);

	BUF_PUSH(&decoder->open, index);
	if (frame && !decoder->diag->stopped)
		frame->open++;
	put_edge(decoder, EV_BEGIN, index);
}

static uint32_t
pop_frame(struct decoder *decoder)
{
	uint32_t index = *BUF_LAST(&decoder->open, uint32_t);
	struct outline_frame *frame = frame_at(decoder, index);

	BUF_POP(&decoder->open, uint32_t);
	if (frame)
		frame->open--;
	return index;
}

static void
close_frame(struct decoder *decoder, uint32_t index)
{
	const struct outline_frame *frame = frame_at(decoder, index);
	bool is_innermost = decoder->open.len && *BUF_LAST(&decoder->open, uint32_t) == index;

	if (!is_innermost && !(frame && frame->open)) {
		diag_damage(decoder->diag, "speedscope.lone_closes",
		    "an event closes a frame that is not open; skipped it");
		return;
	}
	if (!is_innermost)
		diag_note(decoder->diag, "speedscope.early_closes",
		    "an event closes a frame before those inside it; closed them too");
	for (bool is_done = false; !is_done && decoder->open.len;) {
		uint32_t closed = pop_frame(decoder);

		put_edge(decoder, EV_END, closed);
		is_done = closed == index;
	}
}

/* Where the values are not times, the stretch between two events is a sample. */
static void
advance(struct decoder *decoder, ev_weight at)
{
	if (at < decoder->now)
		diag_damage(decoder->diag, "speedscope.early_events",
		    "an event lies before the one before it; moved it to that one");
	if (at > decoder->now && !decoder->is_timed && decoder->open.len) {
		ev_stack_clear(&decoder->stack);
		for (size_t i = 0; i < BUF_COUNT(&decoder->open, uint32_t); i++)
			add_frame(decoder, BUF_ITEMS(&decoder->open, uint32_t)[i]);
		put_sample(decoder, at - decoder->now, decoder->unit, 0);
	}
	decoder->now = MAX(decoder->now, at);
}

static void
take_event(struct decoder *decoder, const struct str members[MEMBERS])
{
	bool opens = str_equal(members[TYPE], STR("O"));
	uint32_t index;
	ev_weight at;

	if ((!opens && !str_equal(members[TYPE], STR("C"))) ||
	    !parse_index(members[FRAME], &index) ||
	    !parse_scaled(members[AT], decoder->places, &at) || at < EV_TIME_MIN ||
	    at > EV_TIME_MAX) {
		diag_damage(decoder->diag, "speedscope.bad_events",
		    "an event has no valid \"type\", \"frame\" or \"at\"; skipped it");
		return;
	}
	advance(decoder, at);
	if (opens)
		open_frame(decoder, index);
	else
		close_frame(decoder, index);
}

/* An event with just the usual members teaches its shape. */
static void
take_parsed_event(struct decoder *decoder, json_token *event, bool is_sound)
{
	static const char *const keys[] = {[TYPE] = "type", [FRAME] = "frame", [AT] = "at"};
	const struct json *json = &decoder->walk.json;
	bool is_usual = is_sound && BUF_COUNT(&json->tokens, json_token) == 1 + 2 * MEMBERS;
	struct str members[MEMBERS];
	uint32_t indexes = 0;

	for (size_t i = 0; i < MEMBERS; i++) {
		json_token *value = json_member(json, event, str_from(keys[i]));

		members[i] = value ? json_span(json, value) : STR("");
		is_usual = is_usual && value && json_is_value(json, value);
		indexes |= (uint32_t)json_index(json, value) << 8 * i;
	}

	struct json_step *shape =
	    is_usual ? json_shapes_add(&decoder->shapes, json, (const char *const[]){NULL}) : NULL;
	if (shape)
		shape->template_at = indexes;
	take_event(decoder, members);
}

/* False unless the next event has a known shape. */
static bool
take_shaped_event(struct decoder *decoder)
{
	const char *after = decoder->walk.in->at;
	struct json_values values;
	const struct json_step *shape =
	    json_shapes_match(VECTOR_BASELINE, &decoder->shapes, &after, &values);
	struct str members[MEMBERS];

	if (!shape)
		return false;
	decoder->walk.in->at = after;
	for (size_t i = 0; i < MEMBERS; i++)
		members[i] = json_value_str(&values.at[shape->template_at >> 8 * i & 0xff]);
	take_event(decoder, members);
	return true;
}

/* In a file that is cut they may have closed at any time, and so stay open. */
static void
close_at_end(struct decoder *decoder, const struct outline_profile *profile)
{
	struct text value = outline_text(&decoder->outline, profile->end);
	ev_weight end;
	bool has_end = !decoder->walk.lost &&
	    parse_scaled(text_str(value), decoder->places, &end) && end >= decoder->now &&
	    end <= EV_TIME_MAX;

	if (has_end)
		advance(decoder, end);
	while (decoder->open.len) {
		uint32_t index = pop_frame(decoder);

		if (!decoder->walk.lost)
			diag_note(decoder->diag, "speedscope.unclosed_frames",
			    "a frame is never closed; it lasts until %s",
			    has_end ? "the profile's \"endValue\"" : "the last event");
		if (has_end)
			put_edge(decoder, EV_END, index);
	}
}

static void
put_evented(struct decoder *decoder, const struct outline_profile *profile)
{
	struct json_walk *walk = &decoder->walk;

	if (text_equal(decoder->unit, EV_UNIT_SAMPLES)) {
		diag_note(decoder->diag, "speedscope.no_units",
		    "a profile of events has no unit; took its values as nanoseconds");
		decoder->is_timed = true;
	}
	decoder->now = EV_TIME_MIN;
	go_to(decoder, profile->events);
	while (json_walk_element(walk)) {
		if (take_shaped_event(decoder))
			continue;

		json_token *event = json_walk_record(walk);
		if (event)
			take_parsed_event(decoder, event, true);
		else if ((event = json_walk_salvage(walk, "an event", STR("at"))))
			take_parsed_event(decoder, event, false);
	}
	close_at_end(decoder, profile);
}

static void
put_profile(struct decoder *decoder, const struct outline_profile *profile, size_t number)
{
	const struct outline *outline = &decoder->outline;

	decoder->track = ev_id(&decoder->digits, number);
	decoder->unit = outline_text(outline, profile->unit);
	decoder->places = ev_take_unit(&decoder->unit);
	decoder->is_timed = text_equal(decoder->unit, EV_UNIT_TIME);
	if (!decoder->unit.len || text_equal(decoder->unit, TEXT("none")))
		decoder->unit = EV_UNIT_SAMPLES;
	if (!parse_scaled(
		text_str(outline_text(outline, profile->start)), decoder->places, &decoder->now))
		decoder->now = 0;

	struct ev naming =
	    ev_new(EV_TRACK_NAME, PROCESS, decoder->track, outline_text(outline, profile->name));
	if (naming.name.len)
		put(decoder, &naming);
	if (profile->events)
		put_evented(decoder, profile);
	else
		put_sampled(decoder, profile);
}

static void
put_profiles(struct decoder *decoder)
{
	const struct outline *outline = &decoder->outline;
	struct ev naming =
	    ev_new(EV_PROCESS_NAME, PROCESS, TEXT(""), outline_text(outline, outline->name));
	bool is_cut = decoder->walk.lost;

	input_nowhere(decoder->walk.in);
	if (!outline->has_profiles && !is_cut)
		diag_fail(decoder->diag, "this is not a speedscope file: it has no \"profiles\"");
	if (naming.name.len)
		put(decoder, &naming);
	for (size_t i = 0; i < BUF_COUNT(&outline->profiles, struct outline_profile); i++)
		put_profile(
		    decoder, &BUF_ITEMS(&outline->profiles, struct outline_profile)[i], i + 1);

	/* Brackets that do not match can make an array endless for the first pass alone. */
	if (is_cut && decoder->diag->status == STATUS_OK)
		diag_damage(
		    decoder->diag, "json.cuts", "an array has no end; kept what came before");
}

void
speedscope_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct diag *diag = in->diag;
	uint64_t start = input_offset(in);

	(void)options;
	/* A copy must have the stray lines too, which are still in the window. */
	input_seek(in, 0);
	if (!input_make_seekable(in))
		return;
	input_seek(in, start);

	struct decoder decoder = {json_walk_new(in), diag, sink, .stack = ev_stack_new(diag)};
	decoder.shapes.steps = decoder.fields = decoder.name = decoder.open = buf_new(diag);
	decoder.outline = outline_read(&decoder.walk);
	put_profiles(&decoder);
	json_walk_free(&decoder.walk);
	outline_free(&decoder.outline);
	ev_stack_free(&decoder.stack);
	BUFS_FREE(&decoder.fields, &decoder.name, &decoder.open, &decoder.shapes.steps);
}
