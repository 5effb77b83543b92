/*
 * The parts of a line of ev text, for a reader whose sink is the writer of that text. Spelling its
 * most common events straight into the output spares it building each one and the writer copying
 * it.
 */
#ifndef EV_WHOLE_LINE_H
#define EV_WHOLE_LINE_H

#include "base/limits.h"
#include "ev/writer.h"

/* A longer line is left to the writer, which knows the limit. */
#define EV_SHORT_LINE (64 * KIB)

/* The digits of the latest millisecond, which the next time usually shares. It starts as zero. */
struct recent_time {
	uint64_t start, span; /* in nanoseconds */
	size_t len;
	char digits[NUMBER_SIZE];
};

/* A line's kind and time, with a tab after each. It needs NUMBER_SIZE of room. */
ALWAYS_INLINE char *
put_line_start(char *to, enum ev_kind kind, uint64_t ns, struct recent_time *recent)
{
	const uint32_t millisecond = 1000000;

	*to++ = (char)kind;
	*to++ = '\t';
	if (ns - recent->start >= recent->span) {
		if (ns < millisecond)
			return PUT(put_uint(to, ns), "\t");
		recent->start = ns - ns % millisecond;
		recent->span = millisecond;
		recent->len = (size_t)(put_uint(recent->digits, ns / millisecond) - recent->digits);
	}

	uint32_t rest = (uint32_t)(ns - recent->start);
	memcpy(to, recent->digits, SCAN_WIDTH);
	return PUT(put_triple(put_triple(to + recent->len, rest / 1000), rest % 1000), "\t");
}

/* A process or a track, with a tab before it. */
ALWAYS_INLINE char *
put_line_place(char *to, struct text place)
{
	*to++ = '\t';
	return place.len ? put_text(to, place) : PUT(to, "-");
}

ALWAYS_INLINE void
end_line(struct output *out, char *to)
{
	buf_commit(&out->buf, PUT(to, "\n"));
	output_tick(out);
}

#endif
