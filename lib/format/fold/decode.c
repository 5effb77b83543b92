#include "base/table.h"
#include "ev/sample.h"
#include "format/fold/fold.h"
#include "format/fold/line.h"
#include "io/lines.h"

/* What stdio and a disk write at a time. */
#define BLOCK_SIZE 4096

struct decoder {
	struct diag *diag;
	struct ev_sink *sink;
	struct ev_stack stack;
	struct buf frames;
	struct text unit;
	int places;
	bool has_two_counts;
};

/*
 * A frame may end in a number too, so it takes every stack in sight to show a second count. One
 * that comes twice shows that there is none, since a comparison has a line for each.
 */
static bool
has_two_counts(struct input *in)
{
	struct table stacks = table_new(1, in->diag);
	size_t next = 0;
	bool fits = true;

	for (struct str line;
	     fits && probe_data_line(in, &next, &line) && next <= PROBE_LOOKAHEAD;) {
		bool has_end = probe_byte(in, next - 1) == '\n';

		if (!fold_take_count(&line).len)
			continue;
		if (fold_take_count(&line).len)
			fits = table_add(&stacks, line, &fits) && fits;
		else
			fits = !has_end && table_count(&stacks) > 1;
	}
	fits &= table_count(&stacks) > 1;
	table_free(&stacks);
	return fits;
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
		    "rounded a count to three places; a time keeps more if it has a unit (see "
		    "--input-unit)");
	return true;
}

/* The list is spelled as a sample's is, so only its leaf need be found. */
static void
add_frames(struct ev_stack *stack, struct text list)
{
	size_t leaf = list.len;

	while (leaf && list.ptr[leaf - 1] != ';')
		leaf--;
	if (leaf)
		ev_stack_add_frames(stack, &(struct ev_frames){{list.ptr, leaf - 1}, {0}, 1});
	ev_stack_add(stack, text_after(list, leaf), TEXT(""), 0);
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
	if (!str_trim_end(line).len || fold_is_comment(line))
		return;
	if (!take_weight(decoder, &line, &weight)) {
		if (*line.ptr != '#')
			diag_damage(decoder->diag, "fold.bad_lines",
			    "the line does not end in a blank and a count within 64 bits; skipped "
			    "it");
		return;
	}

	bool has_before = decoder->has_two_counts && take_weight(decoder, &line, &before);
	ev_stack_clear(stack);
	if (line.len)
		add_frames(stack, text_of(&decoder->frames, line));
	ev_stack_finish(stack, TEXT(""), weight, decoder->unit);
	if (has_before)
		ev_add_weight(&stack->fields, TEXT("before"), before);

	struct ev ev = ev_stack_event(stack, 0, TEXT(""), TEXT(""));
	if (!decoder->diag->stopped)
		ev_put(decoder->sink, &ev);
}

/* Some writers leave out the last newline, so a cut needs another sign. */
static bool
is_cut(const struct decoder *decoder, const struct input *in, struct str line)
{
	if (!str_trim_end(line).len || *line.ptr == '#')
		return false;
	return !fold_take_count(&line).len ||
	    (decoder->has_two_counts && !fold_take_count(&line).len) ||
	    input_offset(in) % BLOCK_SIZE == 0 || (in->is_packed && in->diag->status != STATUS_OK);
}

void
fold_decode(struct input *in, const void *given, struct ev_sink *sink)
{
	const struct reader_options *options = EV_OPTIONS(struct reader_options, given);
	struct buf unit = buf_new(in->diag);
	struct line line = {.number = input_lines_read(in)};
	struct decoder decoder = {in->diag, sink, ev_stack_new(in->diag), buf_new(in->diag),
	    text_of(&unit, str_from(options->unit)), .has_two_counts = has_two_counts(in)};

	decoder.places = ev_take_unit(&decoder.unit);
	input_nowhere(in);
	if (decoder.has_two_counts)
		diag_note(in->diag, "fold.two_counts",
		    "each line has two counts; took the second, and kept the first as \"before\"");
	while (input_next_line(in, &line)) {
		if (!line.has_end && is_cut(&decoder, in, line.text))
			input_skip_cut_line(in, "fold.cut_input");
		else
			take_line(&decoder, line.text);
	}
	ev_stack_free(&decoder.stack);
	BUFS_FREE(&decoder.frames, &unit);
}
