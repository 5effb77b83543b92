/*
 * Sorts the lines of a log. On standard error strace shares them with the program, whose output can
 * come before a call, between two, or in the middle of one.
 */
#include <stdlib.h>

#include "ev/fields.h"
#include "format/strace/calls.h"
#include "format/strace/strace.h"
#include "io/lines.h"
#include "io/unpacked_name.h"

#define DAY (24 * 3600 * EV_SECOND)
#define LONGEST_PROMPT 256 /* of output with no newline, after which a line is still found */
#define HOW_TO_RECORD "record with strace -f -ttt -T -o FILE"

struct decoder {
	struct diag *diag;
	struct calls calls;

	/* As the first line has them. */
	enum strace_clock clock;
	unsigned places;
	bool has_column;

	ev_time midnight;
	struct buf broken; /* the start of a line that has yet to end */
	struct strace_message message; /* that broke it */
	bool is_in_summary;
};

/* The files of -ff end in the id of their thread, and their lines have none. */
static uint32_t
tid_in_name(const char *path)
{
	struct str name = unpacked_name(str_from(path));
	struct str stem = str_without_digits(name);

	/* One digit is more likely to number a run. */
	return str_ends(stem, STR(".")) && name.len - stem.len > 1
	    ? strace_tid_in(str_after(name, stem.len))
	    : 0;
}

static void
start_clock(struct decoder *decoder, const struct strace_line *line)
{
	struct ev_sink *sink = decoder->calls.threads.sink;
	struct ev ev = ev_new(EV_FACT, TEXT(""), TEXT(""), TEXT("clock"));

	decoder->clock = line->clock;
	decoder->places = line->places;
	decoder->has_column = line->is_in_column;
	decoder->calls.is_coarse = !line->places;
	ev.fields = TEXT("\tkind=realtime\tepoch=0");
	if (line->clock == CLOCK_UNIX)
		ev_put(sink, &ev);
}

ALWAYS_INLINE void
set_time(struct decoder *decoder, const struct strace_line *line)
{
	ev_time *now = &decoder->calls.now;
	ev_time time = line->time * EV_NS;

	if (line->clock == CLOCK_OF_DAY) {
		/* With -z a call is printed when it ends, so times can go back a little. */
		if (decoder->midnight + time < *now - DAY / 2)
			decoder->midnight += DAY;
		else if (decoder->midnight && decoder->midnight + time > *now + DAY - DAY / 24)
			time -= DAY;
		time += decoder->midnight;
	}
	*now = line->clock == CLOCK_SINCE_LAST ? *now + time : time;
}

ALWAYS_INLINE bool
is_of_call(const struct strace_line *line)
{
	return line->kind == LINE_CALL || line->kind == LINE_RESUMED;
}

/* Output can look like a result, but not like a length too. */
ALWAYS_INLINE bool
is_whole(
    const struct decoder *decoder, const struct strace_line *line, struct strace_ending *ending)
{
	return !is_of_call(line) ||
	    (strace_parse_ending(line->rest, ending) &&
		(ending->length != NO_LENGTH || ending->kind == CALL_UNFINISHED ||
		    !decoder->calls.has_lengths || decoder->has_column ||
		    *ending->result.ptr == '?'));
}

ALWAYS_INLINE bool
is_like_first(const struct decoder *decoder, const struct strace_line *line)
{
	return line->clock &&
	    (!decoder->clock || (line->clock == decoder->clock && line->places == decoder->places));
}

ALWAYS_INLINE void
take_whole(
    struct decoder *decoder, const struct strace_line *line, const struct strace_ending *ending)
{
	if (!decoder->clock)
		start_clock(decoder, line);
	set_time(decoder, line);
	calls_take(&decoder->calls, line, ending);
}

/* A child is attached in the middle of its parent's clone(), which must be taken first. */
static void
take_message(struct decoder *decoder, struct strace_message message)
{
	if (decoder->message.attached && (message.attached || !decoder->broken.len)) {
		threads_attach(&decoder->calls.threads, decoder->message);
		decoder->message.attached = 0;
	}
	if (message.attached && decoder->broken.len)
		decoder->message = message;
	else if (message.attached)
		threads_attach(&decoder->calls.threads, message);
}

static void
drop_broken(struct decoder *decoder)
{
	decoder->broken.len = 0;
	take_message(decoder, (struct strace_message){NULL});
}

/* Adds some text to the broken line, and takes that if it is then whole. */
static bool
mend(struct decoder *decoder, struct str more)
{
	struct buf *broken = &decoder->broken;
	size_t len = broken->len;
	struct strace_line line;
	struct strace_ending ending;

	/* This spares a long line from being searched again for each line of output. */
	if (!str_ends(more, STR(">")) && !str_find(more, STR(" = ")).len)
		return false;
	buf_add(broken, more);
	if (!buf_c_string(broken) || !strace_parse_line(buf_str(broken), &line))
		return false;

	struct str start = line.rest;
	line.rest = str_after(buf_str(broken), len);
	if (!is_whole(decoder, &line, &ending)) {
		broken->len = len;
		return false;
	}
	ending.arguments = str_between(start.ptr, ending.arguments.ptr + ending.arguments.len);
	take_whole(decoder, &line, &ending);
	drop_broken(decoder);
	return true;
}

/* Takes it as a call that is unfinished. */
static void
give_up_broken(struct decoder *decoder)
{
	struct strace_line line;

	if (buf_c_string(&decoder->broken) && strace_parse_line(buf_str(&decoder->broken), &line))
		take_whole(decoder, &line,
		    &(struct strace_ending){CALL_UNFINISHED, line.rest, STR(""), NO_LENGTH});
	drop_broken(decoder);
}

static NOINLINE void
end_broken(struct decoder *decoder)
{
	diag_damage(decoder->diag, "strace.broken_calls",
	    "the line of a call before this one has no end; kept the call as unfinished");
	give_up_broken(decoder);
}

/* False if the text is not a line of the log. */
ALWAYS_INLINE bool
take_own(struct decoder *decoder, struct str text)
{
	struct strace_line line;
	struct strace_ending ending;

	if (!strace_parse_line(text, &line) || !is_like_first(decoder, &line))
		return false;
	if (decoder->broken.len)
		end_broken(decoder);
	if (is_whole(decoder, &line, &ending)) {
		take_whole(decoder, &line, &ending);
		return true;
	}

	struct strace_message message = strace_find_message(text);
	if (!decoder->clock)
		start_clock(decoder, &line);
	buf_add(&decoder->broken, message.start ? str_between(text.ptr, message.start) : text);
	take_message(decoder, message);
	return true;
}

/* For a line that follows output with no newline. A time since the last could start anywhere. */
static bool
take_after_output(struct decoder *decoder, struct str text)
{
	for (size_t i = 1; i < MIN(text.len, LONGEST_PROMPT) && decoder->clock; i++) {
		struct str rest = str_after(text, i);
		size_t digits = str_digits(rest).len;

		if ((str_starts(rest, STR("[pid ")) ||
			(decoder->clock == CLOCK_OF_DAY && digits == 2 && rest.ptr[2] == ':') ||
			(decoder->clock == CLOCK_UNIX && digits == 10) ||
			(decoder->clock == CLOCK_SINCE_LAST && str_starts(rest, STR("  ")))) &&
		    take_own(decoder, rest))
			return true;
	}
	return false;
}

/* Those that -k, -C, -e read and -e write add. */
static bool
take_extra(struct decoder *decoder, struct str text)
{
	decoder->is_in_summary |= str_starts(text, STR(STRACE_SUMMARY));
	if (str_starts(text, STR(" > ")) && frames_add(&decoder->calls.frames, str_after(text, 3)))
		return true;
	if (decoder->is_in_summary && !decoder->clock)
		diag_fail(decoder->diag, "this is only strace's summary; " HOW_TO_RECORD);
	else if (decoder->is_in_summary && !str_find(text, STR(" = ")).len)
		diag_count_note(decoder->diag, "strace.summary_lines", 1);
	else if (str_starts(text, STR(" > ")) || str_starts(text, STR(" | ")) ||
	    str_starts(text, STR(" * ")))
		diag_count(decoder->diag, "strace.detail_lines", 1);
	else
		return false;
	return true;
}

/* With -z or -Z, the end of an unfinished call has the next line, with no time and no name. */
static bool
take_bare_ending(struct decoder *decoder, struct str text)
{
	struct strace_line line;
	struct strace_ending ending;

	return !strace_parse_line(text, &line) && !line.clock &&
	    strace_parse_ending(text, &ending) &&
	    (decoder->has_column || ending.length != NO_LENGTH) &&
	    calls_take_ending(&decoder->calls, ending);
}

static void
count_stranger(struct decoder *decoder, struct str text)
{
	struct strace_line line;
	struct strace_ending ending;
	bool is_of_strace = strace_parse_line(text, &line) && is_whole(decoder, &line, &ending);

	if (is_of_strace && !decoder->clock)
		diag_fail(decoder->diag, "this log of strace has no times; " HOW_TO_RECORD);
	else if (is_of_strace && (line.clock || line.tid))
		diag_damage(decoder->diag, "strace.bad_lines",
		    "the line's time is not in the form of the first line's; skipped it");
	else if (decoder->has_column || str_starts(text, STR("[pid ")))
		diag_damage(
		    decoder->diag, "strace.bad_lines", "this is not a line of strace; skipped it");
	else
		diag_warn(decoder->diag, "strace.output_lines",
		    "skipped a line of the program's own output; strace -o FILE keeps that apart");
}

static NOINLINE void
take_other(struct decoder *decoder, struct str text)
{
	struct strace_message message = strace_find_message(text);

	if (decoder->broken.len && !decoder->has_column && mend(decoder, text))
		return;
	if (!str_trim(text).len || (!decoder->has_column && take_after_output(decoder, text)))
		return;
	take_message(decoder, message);
	if (!message.start && !take_extra(decoder, text) && !take_bare_ending(decoder, text))
		count_stranger(decoder, text);
}

/* strace stops in the middle of a line while a call blocks, so that may be the one that hung. */
static void
take_cut(struct decoder *decoder, struct input *in, struct str text)
{
	struct strace_line line;

	if (decoder->broken.len || !strace_parse_line(text, &line) || !is_of_call(&line) ||
	    !is_like_first(decoder, &line)) {
		input_skip_cut_line(in, "strace.cut_input");
		return;
	}
	diag_damage(decoder->diag, "strace.cut_input",
	    "the log stops inside a call; kept that as unfinished");
	buf_add(&decoder->broken, text);
	give_up_broken(decoder);
}

/* Without its newline, a line is whole only if it ends in a mark. */
static bool
is_cut(struct line line)
{
	struct strace_ending ending;

	return !line.has_end && !str_ends(line.text, STR(" +++")) &&
	    !(strace_parse_ending(line.text, &ending) && ending.length != NO_LENGTH);
}

void
strace_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct decoder *decoder = allocate(in->diag, sizeof *decoder);
	struct line line = {.number = input_lines_read(in)};

	(void)options;
	if (!decoder)
		return;
	decoder->diag = in->diag;
	decoder->broken = buf_new(in->diag);
	calls_init(&decoder->calls, tid_in_name(in->position.name), sink, in->diag);
	while (input_next_line(in, &line)) {
		line.text = str_trim_end(line.text);
		if (is_cut(line))
			take_cut(decoder, in, line.text);
		else if (!take_own(decoder, line.text))
			take_other(decoder, line.text);
	}
	if (decoder->broken.len)
		end_broken(decoder);
	input_nowhere(in);
	calls_close(&decoder->calls);
	buf_free(&decoder->broken);
	free(decoder);
}
