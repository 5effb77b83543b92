/* From pieces of bytes to lines, and through the compression of atrace -z. */
#include <stdlib.h>

#include "format/ftrace/line_jobs.h"
#include "io/codec.h"
#include "io/lines.h"
#include "run/queue.h"

#define ZLIB_FIRST_BYTE 0x78
#define UNPACKED_SIZE (64 * KIB)

enum stage {
	STAGE_PLAIN,
	STAGE_AFTER_MARK, /* of "TRACE:", where the next byte tells */
	STAGE_PACKED,
	STAGE_DAMAGED,
};

struct ftrace_feed {
	struct input *in;
	struct ftrace_reader reader;
	struct buf partial; /* a line whose end has not come */
	uint64_t line_count;

	enum stage stage;
	struct codec *unpacker;
	struct buf packed, unpacked;
	size_t returns_added; /* before each newline, by adb's terminal */
	size_t returns_held; /* that may be such */
};

struct ftrace_feed *
ftrace_feed_open(const struct reader_options *options, struct input *in, struct ev_sink *sink)
{
	struct ftrace_feed *feed = allocate(in->diag, sizeof *feed);

	if (!feed)
		return NULL;
	feed->in = in;
	feed->line_count = input_lines_read(in);
	feed->reader = (struct ftrace_reader){in->diag, sink,
	    ftrace_events_new(options->keeps_all, in->diag), .is_embedded = options->embedded,
	    .is_finished = options->embedded, .losses = buf_new(in->diag)};
	feed->partial = feed->packed = feed->unpacked = buf_new(in->diag);
	return feed;
}

static void
read_line(struct ftrace_feed *feed, struct str line)
{
	size_t returns = 0;

	for (; line.len && line.ptr[line.len - 1] == '\r'; returns++)
		line.len--;
	line = ftrace_trim_end(line);
	if (!feed->reader.is_embedded)
		input_at_line(feed->in, ++feed->line_count);
	ftrace_read_line(&feed->reader, line);
	if (feed->stage == STAGE_PLAIN && !feed->reader.saw_event && !feed->reader.is_page &&
	    str_ends(line, STR("TRACE:"))) {
		feed->stage = STAGE_AFTER_MARK;
		feed->returns_added = returns;
	}
}

/* Consumes text until the stage changes. */
static void
read_lines(struct ftrace_feed *feed, struct str *text)
{
	struct buf *partial = &feed->partial;

	for (enum stage stage = feed->stage; text->len && stage == feed->stage;) {
		const char *end = memchr(text->ptr, '\n', text->len);
		struct str line = end ? str_between(text->ptr, end) : *text;

		*text = str_after(*text, line.len + (end != NULL));
		if (partial->len + line.len > LIMIT_LINE)
			diag_fail_limit(partial->diag, "a line", LIMIT_LINE);
		if (partial->diag->stopped)
			return;
		if (partial->len || !end)
			buf_add(partial, line);
		if (end) {
			read_line(feed, partial->len ? buf_str(partial) : line);
			partial->len = 0;
		}
	}
}

/* The adb of Android before 7.0 adds returns to binary data too. */
static struct str
without_added_returns(struct ftrace_feed *feed, struct str bytes)
{
	if (!feed->returns_added)
		return bytes;
	feed->packed.len = 0;
	for (size_t i = 0; i < bytes.len; i++) {
		if (bytes.ptr[i] == '\r') {
			feed->returns_held++;
			continue;
		}
		if (bytes.ptr[i] == '\n')
			feed->returns_held -= MIN(feed->returns_held, feed->returns_added);
		for (; feed->returns_held; feed->returns_held--)
			buf_add_byte(&feed->packed, '\r');
		buf_add_byte(&feed->packed, bytes.ptr[i]);
	}
	return buf_str(&feed->packed);
}

static void
report_packing(struct ftrace_feed *feed, const char *fault)
{
	diag_damage(feed->in->diag, "ftrace.bad_compression",
	    "the compressed text is damaged (%s); kept all before that", fault);
	feed->stage = STAGE_DAMAGED;
	feed->partial.len = 0;
}

static void
read_packed(struct ftrace_feed *feed, struct str packed)
{
	struct buf *unpacked = &feed->unpacked;
	const char *fault;

	do {
		unpacked->len = 0;
		fault = codec_unpack(feed->unpacker, &packed, unpacked);

		struct str text = buf_str(unpacked);
		read_lines(feed, &text);
	} while (!fault && unpacked->len == unpacked->capacity && !unpacked->diag->stopped);
	if (fault)
		report_packing(feed, fault);
}

void
ftrace_feed_add(struct ftrace_feed *feed, struct str piece)
{
	struct diag *diag = feed->in->diag;

	while (piece.len && feed->stage < STAGE_PACKED && !diag->stopped) {
		if (feed->stage == STAGE_PLAIN)
			read_lines(feed, &piece);
		else if (*piece.ptr != ZLIB_FIRST_BYTE)
			feed->stage = STAGE_PLAIN;
		else if ((feed->unpacker = unpacker_open(CODEC_GZIP, diag)) &&
		    buf_resize(&feed->unpacked, UNPACKED_SIZE))
			feed->stage = STAGE_PACKED;
	}
	if (feed->stage == STAGE_PACKED && !diag->stopped)
		read_packed(feed, without_added_returns(feed, piece));
}

/* It has no newline. Compressed text and a string of JSON have end marks of their own. */
static void
read_last_line(struct ftrace_feed *feed, struct str line)
{
	if (feed->stage == STAGE_PACKED || (feed->reader.is_embedded && input_need(feed->in, 1)) ||
	    str_ends(line, STR("\r")) || ftrace_is_whole_line(&feed->reader, line)) {
		read_line(feed, line);
	} else if (!feed->reader.is_embedded && !feed->reader.is_page) {
		input_at_line(feed->in, ++feed->line_count);
		input_skip_cut_line(feed->in, "ftrace.cut_input");
	}
}

void
ftrace_feed_finish(struct ftrace_feed *feed)
{
	if (!feed)
		return;
	if (feed->stage == STAGE_PACKED && feed->returns_held && !feed->in->diag->stopped)
		read_packed(feed, (struct str){"\r\r\r\r", MIN(feed->returns_held, 4)});
	if (feed->stage == STAGE_PACKED && !unpacker_at_boundary(feed->unpacker))
		report_packing(feed, "it is cut short");
	if (feed->partial.len && !feed->in->diag->stopped)
		read_last_line(feed, buf_str(&feed->partial));
	ftrace_check_end(&feed->reader);
	if (!feed->reader.is_embedded)
		input_nowhere(feed->in);
	ftrace_reader_finish(&feed->reader);
	codec_close(feed->unpacker);
	BUFS_FREE(&feed->partial, &feed->packed, &feed->unpacked);
	free(feed);
}

void
ftrace_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct ftrace_feed *feed =
	    ftrace_feed_open(EV_OPTIONS(struct reader_options, options), in, sink);

	while (feed && input_need(in, 1)) {
		const char *end = feed->partial.len ? memchr(in->at, '\n', input_left(in)) : NULL;
		struct str piece = str_between(in->at, end ? end + 1 : in->end);

		ftrace_feed_add(feed, piece);
		in->at += piece.len;
		if (feed->stage == STAGE_PLAIN && feed->reader.saw_event && !feed->partial.len &&
		    queue_threads(in->diag) > 1)
			ftrace_read_in_jobs(&feed->reader, in, &feed->line_count);
	}
	ftrace_feed_finish(feed);
}
