/* Texts and values as JSON that every viewer reads exactly. */
#ifndef FORMAT_CHROME_WRITE_ARGS_H
#define FORMAT_CHROME_WRITE_ARGS_H

#include "base/limits.h"
#include "ev/args.h"
#include "json/json.h"

#define CHROME_ARGS ",\"args\":{"

/* A text takes at most this many times its size as JSON, and two quotes. So do fields. */
#define CHROME_MOST_GROWTH 3

size_t chrome_count_room(struct text fields);

/* Enough room for the JSON of some fields. Huge ones are looked at, so as to waste little. */
static inline size_t
chrome_room_for(struct text fields)
{
	return fields.len < MIB ? CHROME_MOST_GROWTH * fields.len : chrome_count_room(fields);
}

/* All but the bufs starts as zero. */
struct args_writer {
	struct buf bytes, inner;
	size_t bad_texts; /* that were not UTF-8, and are yet to be reported */
	uint32_t pass; /* counts the calls of chrome_put_args() */
	uint32_t last_use[1024]; /* the pass that last met a key with this hash */
};

char *chrome_put_escaped(struct args_writer *writer, char *to, struct text text);

/* A string, with its quotes. */
ALWAYS_INLINE char *
chrome_put_string(struct args_writer *writer, char *to, struct text text)
{
	char *end = put_unless(PUT(to, "\""), text.ptr, text.len, find_quote_or_backslash);

	return end ? PUT(end, "\"") : chrome_put_escaped(writer, to, text);
}

/* A field that lies in the text of an event's fields, as a member with a comma after it. */
char *chrome_put_field(struct args_writer *writer, char *to, const struct ev_field *field);

/* The member "args" for fields that are all arguments, in one pass. NULL if a key may repeat. */
MUST_USE char *chrome_put_args(struct args_writer *writer, char *to, struct text fields);

#endif
