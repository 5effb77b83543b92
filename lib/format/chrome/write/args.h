/* Texts and values as JSON that every viewer reads exactly. */
#ifndef FORMAT_CHROME_WRITE_ARGS_H
#define FORMAT_CHROME_WRITE_ARGS_H

#include "ev/args.h"
#include "json/json.h"

/* Fields take at most this many times their size as JSON, and so does a text, with its quotes. */
#define CHROME_MOST_GROWTH 3

/* All but the bufs starts as zero. */
struct args_writer {
	struct buf bytes, inner, container;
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

/*
 * The same for fields that are all arguments, in one pass. NULL if a key may come twice: the caller
 * must then pick the fields to write.
 */
MUST_USE char *chrome_put_args(struct args_writer *writer, char *to, struct text fields);

#endif
