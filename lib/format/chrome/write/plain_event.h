/*
 * The quick way to write an X, B or E: one with plain fields and a small time, on a track that was
 * written to lately. It gives the same bytes as the general way.
 */
#ifndef FORMAT_CHROME_WRITE_PLAIN_EVENT_H
#define FORMAT_CHROME_WRITE_PLAIN_EVENT_H

#include "format/chrome/write/plain_fields.h"

#define PLAIN_TRACK_BITS 8

struct encoder;
struct ids;

struct plain_track {
	scan_block process, track; /* filled with zeros */
	char opening[63]; /* all that comes before the time */
	uint8_t opening_len; /* 0 for an empty slot */
	uint32_t index;
};

struct plain_writer {
	struct plain_track tracks[1 << PLAIN_TRACK_BITS];

	/* The latest whole millisecond, whose digits the next time usually starts with. */
	uint64_t millisecond_start, millisecond_span;
	size_t digit_count;
	char digits[NUMBER_SIZE];

	struct plain_fields fields;
};

/* Tells it of a track with no lane, after an event was written there the general way. */
void plain_remember(struct plain_writer *plain, const struct ev *ev, const struct ids *ids);

/* False, with nothing done, for any other event. */
MUST_USE bool plain_write(struct encoder *encoder, const struct ev *ev);

#endif
