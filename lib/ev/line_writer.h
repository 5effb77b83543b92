/* Writes an event's line in two steps, so that a filter can add fields in between, in place. */
#ifndef EV_LINE_WRITER_H
#define EV_LINE_WRITER_H

#include "ev/block.h"

/* All but `to` starts as zero. */
struct line_writer {
	struct buf *to;
	size_t line_start;

	/* The latest millisecond. A time since 1970 is over 64 bits here, and slow to divide. */
	ev_time millisecond, span;
	size_t digit_count;
	char digits[NUMBER_SIZE];
};

ALWAYS_INLINE char *
line_writer_put_time(struct line_writer *writer, char *to, ev_time time)
{
	if ((uint128)(time - writer->millisecond) >= (uint128)writer->span) {
		if (time < EV_MS)
			return put_nanoseconds(to, time);

		uint64_t count = ev_span_of(time).ns / 1000000;
		writer->millisecond = count * EV_MS;
		writer->span = EV_MS;
		writer->digit_count = (size_t)(put_uint(writer->digits, count) - writer->digits);
	}

	uint32_t ps = (uint32_t)(time - writer->millisecond);
	memcpy(to, writer->digits, SCAN_WIDTH);
	to = put_triple(put_triple(to + writer->digit_count, ps / 1000000), ps / 1000 % 1000);
	return put_fraction(to, ps % 1000, 0);
}

/* If it is true, append any further fields to the buf, and then end the line. */
MUST_USE ALWAYS_INLINE bool
line_writer_start(struct line_writer *writer, const struct ev *ev)
{
	struct buf *buf = writer->to;
	char *to = buf_room(buf, ev_text_size(ev) + 3 * (size_t)NUMBER_SIZE);

	if (!to || !ev_check_time(ev, buf->diag))
		return false;
	writer->line_start = buf->len;
	*to++ = (char)ev->kind;
	*to++ = '\t';
	to = ev_is_timed(ev->kind) ? line_writer_put_time(writer, to, ev->time) : PUT(to, "-");
	*to++ = '\t';
	to = ev->kind == EV_SLICE ? put_nanoseconds(to, ev->duration) : PUT(to, "-");
	buf_commit(buf, put_ev_texts(PUT(to, "\t"), ev));
	return true;
}

ALWAYS_INLINE void
line_writer_end(struct line_writer *writer)
{
	struct buf *buf = writer->to;

	if (buf->len - writer->line_start <= LIMIT_LINE) {
		buf_add_byte(buf, '\n');
		return;
	}
	buf->len = writer->line_start;
	diag_fail_limit(buf->diag, "an event's line", LIMIT_LINE);
}

#endif
