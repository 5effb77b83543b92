/* Texts and values as JSON that every viewer reads exactly. */
#ifndef CHROME_ENCODE_ARGS_H
#define CHROME_ENCODE_ARGS_H

#include "base/json.h"
#include "ev/args.h"

struct args_writer {
	struct buf *to;
	struct buf bytes, inner;
	struct json json;
};

struct args_writer args_writer_new(struct buf *to);
void args_writer_free(struct args_writer *writer);

void chrome_add_escaped(struct args_writer *writer, struct text text);

/* Appends a string in quotes. */
static inline void
chrome_add_string(struct args_writer *writer, struct text text)
{
	char *to;

	if (scan(text.ptr, text.len, find_quote_or_backslash) < text.len)
		chrome_add_escaped(writer, text);
	else if ((to = buf_room(writer->to, text.len + 2)))
		buf_commit(writer->to, PUT(put_text(PUT(to, "\""), text), "\""));
}

/* Appends the member "args" with a comma before it, unless the list of ev_field is empty. */
void chrome_add_args(struct args_writer *writer, const struct buf *list);

#endif
