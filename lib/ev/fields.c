#include "ev/fields.h"

#include "ev/value.h"

char *
put_escaped_key(char *to, struct text key)
{
	for (size_t i = 0; i < key.len; i++) {
		if (key.ptr[i] == '=' || (key.ptr[i] == '@' && i == 0))
			to = put_hex_byte(PUT(to, "\\x"), key.ptr[i]);
		else
			*to++ = key.ptr[i];
	}
	return to;
}

void
ev_add_double(struct buf *fields, struct text key, double value)
{
	char *to = ev_start_arg(fields, key, NUMBER_SIZE);

	if (to)
		buf_commit(fields, put_double(to, value));
}

/* Starts a text argument whose value begins as `start` does. */
static char *
start_text(struct buf *fields, struct text key, struct str start, size_t size)
{
	char *to = ev_start_arg(fields, key, size + 1);

	if (to && ev_value_needs_quote(start))
		*to++ = '\'';
	return to;
}

void
ev_add_text(struct buf *fields, struct text key, struct text value)
{
	char *to = start_text(fields, key, text_str(value), value.len);

	if (to)
		buf_commit(fields, put_text(to, value));
}

void
ev_add_string(struct buf *fields, struct text key, struct str bytes)
{
	char *to = start_text(fields, key, bytes, 0);

	if (!to)
		return;
	buf_commit(fields, to);
	text_add_bytes(fields, bytes);
}

void
ev_add_hex_dump(struct buf *fields, struct text key, struct str bytes)
{
	char first[2];
	struct str start = str_between(first, bytes.len ? put_hex_byte(first, *bytes.ptr) : first);
	char *to = start_text(fields, key, start, 2 * bytes.len);

	if (to)
		buf_commit(fields, put_hex_dump(to, bytes));
}
