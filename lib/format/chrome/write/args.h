/* Texts and values as JSON that every viewer reads exactly. */
#ifndef FORMAT_CHROME_WRITE_ARGS_H
#define FORMAT_CHROME_WRITE_ARGS_H

#include "ev/args.h"
#include "json/json.h"

#define CHROME_EXACT_DIGITS 15

static inline scan_block
find_exponent(scan_block block)
{
	return (block | 0x20) == 'e';
}

/* Whether a number is one that viewers surely read as it is. */
static inline bool
chrome_is_short_number(struct text number)
{
	return number.len <= CHROME_EXACT_DIGITS &&
	    scan(number.ptr, number.len, find_exponent) == number.len;
}

struct args_writer {
	struct buf *to;
	struct buf bytes, inner;
};

struct args_writer args_writer_new(struct buf *to);
void args_writer_free(struct args_writer *writer);

void chrome_add_escaped(
    struct args_writer *writer, struct str before, struct text text, struct str after);

/* Appends a string in quotes, between two literals. */
ALWAYS_INLINE void
chrome_add_string(struct args_writer *writer, struct str before, struct text text, struct str after)
{
	char *to = buf_room(writer->to, before.len + text.len + after.len + 2);

	if (to)
		to = put_unless(PUT(put_bytes(to, before.ptr, before.len), "\""), text.ptr,
		    text.len, find_quote_or_backslash);
	if (to)
		buf_commit(writer->to, put_bytes(PUT(to, "\""), after.ptr, after.len));
	else
		chrome_add_escaped(writer, before, text, after);
}

/* Appends the member "args" with a comma before it, unless the list of ev_field is empty. */
void chrome_add_args(struct args_writer *writer, const struct buf *list);

#endif
