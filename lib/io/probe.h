/* Looking at the start of an input, to tell its format. */
#ifndef IO_PROBE_H
#define IO_PROBE_H

#include "base/limits.h"
#include "io/input.h"

#define PROBE_LOOKAHEAD (64 * KIB)

enum evidence {
	EVIDENCE_NONE,
	EVIDENCE_WEAK, /* nothing rules the format out, so a reader that was named for it tries */
	EVIDENCE_FAIR, /* it has the format's shape, and is taken for it unless another is strong */
	EVIDENCE_STRONG, /* it has what no other format has */
};

/*
 * Consumes nothing. It waits only for the bytes that it needs, so that a live pipe flows. A probe
 * for text judges the line at index 0: format/stray_lines.h moves that from line to line.
 */
typedef enum evidence format_probe(struct input *in);

/* -1 past the end, or past the lookahead. */
static inline int
probe_byte(struct input *in, size_t index)
{
	size_t at = in->probe_start + index;

	return index < PROBE_LOOKAHEAD && input_need(in, at + 1) ? (unsigned char)in->at[at] : -1;
}

bool probe_has(struct input *in, size_t index, struct str bytes);

/* The evidence of a magic number at the start. */
static inline enum evidence
probe_magic(struct input *in, struct str magic)
{
	return probe_has(in, 0, magic) ? EVIDENCE_STRONG : EVIDENCE_NONE;
}

static inline bool
is_one_of(int byte, const char *set)
{
	return byte > 0 && strchr(set, byte);
}

/* Whether a byte is a control character that text does not have. */
static inline bool
is_binary(int byte)
{
	return byte >= 0 && byte < ' ' && !is_one_of(byte, "\t\r\n\033");
}

/* The index of the first byte from `index` on that is no space, tab or line end. */
size_t probe_skip_blanks(struct input *in, size_t index);

/* The same from the start, past any byte order mark. */
size_t probe_text_start(struct input *in);

/*
 * Gives the line at *index, without its end, and moves *index to the next. The line lasts until
 * more input is taken. False at the end of the lookahead, and for a line that is not text.
 */
MUST_USE bool probe_line(struct input *in, size_t *index, struct str *line);

/* The same for the next line that is neither blank nor a comment, which starts with "#". */
MUST_USE bool probe_data_line(struct input *in, size_t *index, struct str *line);

#endif
