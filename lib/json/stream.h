/*
 * Walking JSON of any size on an input. The caller follows the outer punctuation with
 * json_peek() and json_accept(), and takes the values inside one at a time with json_frame().
 */
#ifndef JSON_STREAM_H
#define JSON_STREAM_H

#include "io/input.h"
#include "json/json.h"

/* Consumes blanks, and returns the next byte, or -1 at the end. */
static inline int
json_peek(struct input *in)
{
	for (; input_need(in, 1); in->at++) {
		if (!json_is_blank(*in->at))
			return (unsigned char)*in->at;
	}
	return -1;
}

/* Consumes blanks, and then `mark` if it is next. */
static inline bool
json_accept(struct input *in, char mark)
{
	if (json_peek(in) != mark)
		return false;
	in->at++;
	return true;
}

/*
 * Brings the next value whole into the window, going only by its quotes and brackets, and consumes
 * it. *value includes a string's quotes, may be empty where a value is missing, and lasts until the
 * next call on the input. False, with only blanks consumed, if the input ends first, or if the
 * value is over LIMIT_RECORD, which fails the run. A value stops short at a quote or bracket that
 * is out of place, since its end can no longer be told.
 */
MUST_USE bool json_frame(struct input *in, struct str *value);

/* The same within `most` bytes, and with no failure past them. */
MUST_USE bool json_frame_within(struct input *in, size_t most, struct str *value);

/* Consumes the next value without holding it, so it may have any size. False if it is cut. */
MUST_USE bool json_skip(struct input *in);

/*
 * Consumes some of a string of any size, after its opening quote, and gives the bytes that they
 * stand for. False at the closing quote, which is not consumed, and at the end of the input.
 */
MUST_USE bool json_string_piece(struct input *in, struct buf *scratch, struct str *bytes);

/* Consumes `"key":` and leaves the key, unescaped, in *key. False if something else is next. */
MUST_USE bool json_key(struct input *in, struct buf *key);

#endif
