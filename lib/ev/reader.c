#include "ev/reader.h"

#include "base/utf8.h"
#include "ev/args.h"
#include "ev/line.h"
#include "ev/quick_lines.h"
#include "ev/writer.h"

struct reader {
	struct line_parser parser;
	enum vector_path path;
	struct diag *diag;
	struct ev_sink *sink;
	struct buf respelled, scratch;
	uint64_t headers, trailers;
	enum status upstream;
	bool has_event;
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

/* Leaves the line in reader->respelled. */
static const char *
respell(struct reader *reader, struct str line)
{
	bool is_utf8 = true;
	const char *error = ev_respell_line(line, &reader->respelled, &reader->scratch, &is_utf8);

	if (!is_utf8)
		diag_warn(reader->diag, "ev.not_utf8", "the line is not UTF-8; kept its bytes");
	return error;
}

static const char *
take_trailer(struct reader *reader, struct str line)
{
	const char *error = respell(reader, line);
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

/* Only a header or a trailer says anything, and each starts with the version. */
static const char *
take_comment(struct reader *reader, struct str line)
{
	bool is_header = str_starts(line, STR("#ev\t"));
	uint64_t version;

	if (memchr(line.ptr, '\r', line.len))
		return EV_LONE_RETURN;
	if (!is_header && !str_starts(line, STR("#end\t")))
		return NULL;
	if (is_header && reader->headers++)
		ev_mark_next_trace(reader->sink);

	struct str column = str_after(str_find(line, STR("\t")), 1);
	column.len -= str_find(column, STR("\t")).len;
	if (!parse_uint(column, &version) || version == 0)
		return "the version is not a number from 1";
	if (version > EV_VERSION)
		diag_fail(reader->diag,
		    "this is ev version %.*s, and this release reads up to version %d; upgrade "
		    "evtools",
		    STR_ARG(column), EV_VERSION);
	return is_header ? NULL : take_trailer(reader, line);
}

/* Less any byte order mark and carriage return. */
static struct str
bare_line(struct str line)
{
	if (str_starts(line, STR(UTF8_BOM)))
		line = str_after(line, strlen(UTF8_BOM));
	return str_without(line, STR("\r"));
}

/* Adds an event in any spelling. False for a line that needs a message or the reader. */
static bool
parse_any_line(struct str line, struct feed_lines *lines, struct ev_block *block)
{
	bool is_utf8 = true;
	struct ev ev;

	if (!str_trim(line).len)
		return true;
	if (*line.ptr == '#' ||
	    ev_respell_line(line, &lines->scratch[0], &lines->scratch[1], &is_utf8) || !is_utf8 ||
	    ev_parse_line(text_in(&lines->scratch[0]), &ev))
		return false;
	ev_block_add(block, &ev, '+', lines->count);
	return true;
}

static void
parse_lines(const struct line_parser *parser, struct feed_lines *lines, struct ev_block *block)
{
	for (;; lines->count++) {
		ev_read_quick_lines(lines, block, ((const struct reader *)parser)->path);

		const char *start = block->text.data + lines->at;
		const char *newline =
		    memchr(start, '\n', MIN(lines->end - lines->at, LIMIT_LINE + 1));
		struct str line = {start, newline ? (size_t)(newline - start) : 0};

		if (!newline || !parse_any_line(bare_line(line), lines, block))
			return;
		lines->at += line.len + 1;
	}
}

/* Where a program wrote the stream, a last line with no newline may have lost its end. */
static bool
is_cut_line(const struct reader *reader, struct str line)
{
	return reader->headers > reader->trailers || (line.len && str_starts(STR("#ev\t"), line));
}

/* A comment, a line that is wrong, or a last line with no newline. */
static void
take_other(struct line_parser *parser, struct str line, bool has_end)
{
	struct reader *reader = (struct reader *)parser;
	const char *error = NULL;
	struct ev ev;

	if (line.len > LIMIT_LINE) {
		diag_fail_limit(reader->diag, "the line", LIMIT_LINE);
		return;
	}
	line = bare_line(line);
	if (!has_end && is_cut_line(reader, line)) {
		diag_damage(reader->diag, "ev.cut_streams",
		    "the stream is cut, or its last newline is missing; skipped this line");
		if (reader->headers > reader->trailers)
			reader->trailers++; /* so that the cut is not reported twice */
	} else if (str_starts(line, STR("#"))) {
		error = take_comment(reader, line);
	} else if (str_trim(line).len && !(error = respell(reader, line)) &&
	    !(error = ev_parse_line(text_in(&reader->respelled), &ev))) {
		reader->has_event = true;
		ev_put(reader->sink, &ev);
	}
	if (error)
		diag_damage(reader->diag, "ev.bad_lines", "%s; skipped the line", error);
}

static void
finish(struct reader *reader, struct input *in)
{
	/* A stream that a program wrote may well be empty. */
	if (!reader->has_event && !reader->headers && !reader->trailers) {
		feed_fail_for_no_event(in);
		return;
	}
	for (; reader->trailers < reader->headers; reader->trailers++)
		diag_damage(
		    reader->diag, "ev.cut_streams", "the stream is cut: it has no #end line");
	input_nowhere(in);
	if (reader->upstream == STATUS_ERROR)
		diag_raise(reader->diag, STATUS_ERROR, "the program that wrote this stream failed");
	else if (reader->upstream == STATUS_PARTIAL)
		diag_raise(reader->diag, STATUS_PARTIAL,
		    "the stream is partial: its source was cut or damaged");
}

void
ev_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct reader reader = {{parse_lines, take_other}, vector_path(in->diag), in->diag, sink,
	    buf_new(in->diag), buf_new(in->diag)};
	struct feed *feed = feed_open(in, sink);

	(void)options;
	if (!feed)
		return;
	feed_read_lines(feed, &reader.parser);
	if (feed_close(feed))
		reader.has_event = true;
	finish(&reader, in);
	BUFS_FREE(&reader.respelled, &reader.scratch);
}
