#include "ev/reader.h"

#include "base/utf8.h"
#include "ev/args.h"
#include "ev/line.h"
#include "ev/no_event.h"
#include "ev/quick_lines.h"
#include "ev/writer.h"
#include "io/lines.h"

struct reader {
	struct input *in;
	struct diag *diag;
	struct ev_sink *sink;
	struct buf respelled, scratch;
	uint64_t headers, trailers;
	enum status upstream;
	bool saw_event;
};

static bool
parse_status(struct text word, enum status *status)
{
	for (*status = STATUS_OK; *status <= STATUS_ERROR; ++*status) {
		if (str_equal(text_str(word), ev_status_word(*status)))
			return true;
	}
	return false;
}

static const char *
take_trailer(struct reader *reader, struct str line)
{
	const char *error = ev_respell_line(line, &reader->respelled, &reader->scratch);
	enum status status;
	uint64_t count;
	struct ev as_event;

	if (error)
		return error;

	/* With "C" for "#end" it has the columns of a counter, whose time is the version. */
	reader->respelled.data[3] = EV_COUNTER;
	error = ev_parse_line(text_trusted(str_after(buf_str(&reader->respelled), 3)), &as_event);
	if (error)
		return error;
	if (!parse_status(ev_find_field(as_event.fields, TEXT("status")), &status))
		return "the trailer has no known status, or has blanks after it";
	for (struct ev_field field; ev_next_field(&as_event.fields, &field);) {
		if (parse_uint(text_str(field.value), &count))
			diag_inherit(reader->diag, text_bytes(field.key, &reader->scratch), count);
	}
	reader->upstream = MAX(reader->upstream, status);
	reader->trailers++;
	return NULL;
}

static const char *
check_version(struct reader *reader, struct str rest)
{
	const char *tab = memchr(rest.ptr, '\t', rest.len);
	struct str column = tab ? str_between(rest.ptr, tab) : rest;
	uint64_t version;

	if (!parse_uint(column, &version) || version == 0)
		return "the version is not a number from 1";
	if (version > EV_VERSION)
		diag_fail(reader->diag,
		    "this is ev version %.*s, and this release reads up to version %d; upgrade "
		    "evtools",
		    STR_ARG(column), EV_VERSION);
	return NULL;
}

static const char *
take_comment(struct reader *reader, struct str line)
{
	const char *error;

	if (memchr(line.ptr, '\r', line.len))
		return EV_LONE_RETURN;
	if (str_starts(line, STR("#ev\t"))) {
		if (reader->headers++)
			ev_mark_next_trace(reader->sink);
		return check_version(reader, str_after(line, strlen("#ev\t")));
	}
	if (!str_starts(line, STR("#end\t")))
		return NULL;
	error = check_version(reader, str_after(line, strlen("#end\t")));
	return error ? error : take_trailer(reader, line);
}

static bool
is_blank(struct str line)
{
	while (str_starts(line, STR(" ")) || str_starts(line, STR("\t")))
		line = str_after(line, 1);
	return !line.len;
}

static const char *
take_any_line(struct reader *reader, struct str line)
{
	const char *error;
	struct ev ev;

	if (is_blank(line))
		return NULL;
	if (*line.ptr == '#')
		return take_comment(reader, line);
	if ((error = ev_respell_line(line, &reader->respelled, &reader->scratch)) ||
	    (error = ev_parse_line(text_in(&reader->respelled), &ev)))
		return error;
	reader->saw_event = true;
	ev_put(reader->sink, &ev);
	return NULL;
}

/* Where a program wrote the stream, a last line with no newline may have lost its end. */
static bool
is_cut_line(const struct reader *reader, struct str line)
{
	return reader->headers > reader->trailers || (line.len && str_starts(STR("#ev\t"), line));
}

static void
read_any_line(struct reader *reader)
{
	struct input *in = reader->in;
	uint64_t number = in->position.at;
	size_t len = input_await_newline(in);
	struct str line = {in->at, len};
	bool terminated = len < input_left(in);

	input_at_line(in, number);
	in->at += len + terminated;
	if (len > LIMIT_LINE) {
		diag_fail_limit(reader->diag, "the line", LIMIT_LINE);
		return;
	}
	if (str_starts(line, STR(UTF8_BOM)))
		line = str_after(line, strlen(UTF8_BOM));
	line = str_without(line, STR("\r"));
	if (!terminated && is_cut_line(reader, line)) {
		diag_damage(reader->diag, "ev.cut_streams",
		    "the stream is cut, or its last newline is missing; skipped this line");
		if (reader->headers > reader->trailers)
			reader->trailers++; /* so that the cut is not reported twice */
		return;
	}

	const char *error = take_any_line(reader, line);
	if (error)
		diag_damage(reader->diag, "ev.bad_lines", "%s; skipped the line", error);
}

static scan_block
find_unusual(scan_block block)
{
	return find_unplain(block) & ~find_tab(block);
}

/*
 * A whole event in the one spelling is parsed where it lies. The search stops at the zeros after
 * the window, if not before.
 */
static bool
read_usual_line(struct reader *reader)
{
	struct input *in = reader->in;
	struct text line = {in->at, scan_onward(in->at, find_unusual)};
	struct ev ev;

	for (size_t len; (len = ev_well_spelled_length(str_after(input_window(in), line.len)));)
		line.len += len + scan_onward(in->at + line.len + len, find_unusual);
	if (in->at[line.len] != '\n' || line.len > LIMIT_LINE || ev_parse_line(line, &ev))
		return false;
	in->at += line.len + 1;
	reader->saw_event = true;
	ev_put(reader->sink, &ev);
	return true;
}

static void
finish(struct reader *reader)
{
	/* A stream that a program wrote may well be empty. */
	if (!reader->saw_event && !reader->headers && !reader->trailers) {
		ev_fail_for_no_event(reader->in);
		return;
	}
	for (; reader->trailers < reader->headers; reader->trailers++)
		diag_damage(
		    reader->diag, "ev.cut_streams", "the stream is cut: it has no #end line");
	input_nowhere(reader->in);
	if (reader->upstream == STATUS_ERROR)
		diag_raise(reader->diag, STATUS_ERROR, "the program that wrote this stream failed");
	else if (reader->upstream == STATUS_PARTIAL)
		diag_raise(reader->diag, STATUS_PARTIAL,
		    "the stream is partial: its source was cut or damaged");
}

void
ev_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct reader reader = {.in = in,
	    .diag = in->diag,
	    .sink = sink,
	    .respelled = buf_new(in->diag),
	    .scratch = buf_new(in->diag)};
	enum vector_path path = vector_path(in->diag);

	(void)options;
	for (uint64_t number = input_lines_read(in) + 1; !in->diag->stopped && input_need(in, 1);
	     number++) {
		input_at_line(in, number);
		if (!read_usual_line(&reader))
			read_any_line(&reader);
		if (reader.saw_event) {
			input_at_line(in, number);
			ev_read_quick_lines(in, sink, path);
			number = in->position.at;
		}
	}
	finish(&reader);
	buf_free(&reader.respelled);
	buf_free(&reader.scratch);
}
