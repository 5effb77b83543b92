#include "base/utf8.h"
#include "ev/fields.h"
#include "ev/sample.h"
#include "format/fold/fold.h"
#include "format/fold/line.h"
#include "io/lines.h"

struct decoder {
	struct diag *diag;
	struct ev_sink *sink;
	struct ev_stack stack;
	struct buf frames;
	struct text unit;
	int places;
	bool has_two_counts, has_stacks;
};

/* A frame may end in a number too, so it takes every line in sight to show a second count. */
static bool
has_two_counts(struct input *in)
{
	size_t next = probe_text_start(in);
	int lines = 0;

	for (struct str line; probe_data_line(in, &next, &line) && next <= PROBE_LOOKAHEAD;
	     lines++) {
		for (int i = 0; i < 2; i++) {
			if (!fold_take_count(&line).len)
				return false;
		}
	}
	return lines > 1;
}

static bool
take_weight(struct decoder *decoder, struct str *line, ev_weight *weight)
{
	struct str count = fold_take_count(line);
	const char *point = count.len ? memchr(count.ptr, '.', count.len) : NULL;

	if (!count.len || !parse_scaled(count, decoder->places, weight) || !ev_weight_fits(*weight))
		return false;

	int128 finer;
	if (point && parse_scaled(count, decoder->places + 6, &finer) && finer != *weight * 1000000)
		diag_note(decoder->diag, "fold.rounded_weights",
		    "rounded a count to three places; -u s or -u ms keeps more of a time");
	return true;
}

static void
take_line(struct decoder *decoder, struct str line)
{
	struct ev_stack *stack = &decoder->stack;
	ev_weight weight;
	ev_weight before = 0;

	if (line.len && memchr(line.ptr, '\r', line.len)) {
		diag_damage(decoder->diag, "fold.bad_lines",
		    "there is a carriage return with no newline; skipped the line");
		return;
	}
	if (!fold_trim_end(line).len || str_starts(line, STR("# ")))
		return;
	if (!take_weight(decoder, &line, &weight)) {
		if (*line.ptr != '#')
			diag_damage(decoder->diag, "fold.bad_lines",
			    "the line does not end in a blank and a count within 64 bits; skipped "
			    "it");
		return;
	}

	bool has_before = decoder->has_two_counts && take_weight(decoder, &line, &before);
	struct text frames = text_of(&decoder->frames, line);
	decoder->has_stacks = true;
	ev_stack_clear(stack);
	for (struct text frame; ev_next_frame(&frames, &frame);)
		ev_stack_add(stack, frame, TEXT(""), 0);
	ev_stack_finish(stack, TEXT(""), weight, decoder->unit);
	if (has_before)
		ev_add_weight(&stack->fields, TEXT("before"), before);

	struct ev ev = ev_stack_event(stack, 0, TEXT(""), TEXT(""));
	if (!decoder->diag->stopped)
		ev_put(decoder->sink, &ev);
}

void
fold_decode(struct input *in, const void *given, struct ev_sink *sink)
{
	const struct fold_options *options = EV_OPTIONS(struct fold_options, given);
	struct buf unit = buf_new(in->diag);
	uint64_t number = 0;
	struct decoder decoder = {in->diag, sink, ev_stack_new(in->diag), buf_new(in->diag),
	    text_of(&unit, str_from(options->unit)), .has_two_counts = has_two_counts(in)};

	decoder.places = ev_take_unit(&decoder.unit);
	if (decoder.has_two_counts)
		diag_note(in->diag, "fold.two_counts",
		    "each line has two counts; took the second, and kept the first as \"before\"");
	for (struct str line; input_next_line(in, &number, &line);)
		take_line(&decoder, line);
	input_nowhere(in);
	if (!decoder.has_stacks)
		diag_fail(in->diag, "this is not folded stacks: no line has a stack and a count");
	ev_stack_free(&decoder.stack);
	buf_free(&decoder.frames);
	buf_free(&unit);
}
