/*
 * Building an event's fields in a buf; text_in() of that buf is then `ev.fields`.
 * Fields that many events share can be built once, and appended to others with text_add().
 */
#ifndef EV_FIELDS_H
#define EV_FIELDS_H

#include "ev/ev.h"

static inline scan_block
find_equals_or_at(scan_block block)
{
	return (block == '=') | (block == '@');
}

static inline bool
ev_key_is_plain(struct text key)
{
	return scan(key.ptr, key.len, find_equals_or_at) == key.len;
}

char *put_escaped_key(char *to, struct text key);

/* Starts an argument, with room for `value_size` bytes at the result. buf_commit() ends it. */
MUST_USE ALWAYS_INLINE char *
ev_start_arg(struct buf *fields, struct text key, size_t value_size)
{
	char *to = buf_room(fields, 4 * key.len + value_size + 2);

	if (!to)
		return NULL;
	*to++ = '\t';
	if (ev_key_is_plain(key))
		to = put_text(to, key);
	else
		to = put_escaped_key(to, key);
	*to++ = '=';
	return to;
}

static inline void
ev_add_uint(struct buf *fields, struct text key, uint64_t value)
{
	char *to = ev_start_arg(fields, key, NUMBER_SIZE);

	if (to)
		buf_commit(fields, put_uint(to, value));
}

static inline void
ev_add_int(struct buf *fields, struct text key, int64_t value)
{
	char *to = ev_start_arg(fields, key, NUMBER_SIZE);

	if (to)
		buf_commit(fields, put_int(to, value));
}

static inline void
ev_add_address(struct buf *fields, struct text key, uint64_t value)
{
	char *to = ev_start_arg(fields, key, NUMBER_SIZE);

	if (to)
		buf_commit(fields, put_hex(to, value));
}

/* A value that has the type it looks like: a number's digits, `null`, a JSON object. */
static inline void
ev_add_literal(struct buf *fields, struct text key, struct text value)
{
	char *to = ev_start_arg(fields, key, value.len);

	if (to)
		buf_commit(fields, put_text(to, value));
}

static inline void
ev_add_bool(struct buf *fields, struct text key, bool value)
{
	ev_add_literal(fields, key, value ? TEXT("true") : TEXT("false"));
}

void ev_add_double(struct buf *fields, struct text key, double value);

/* These three stay text, whatever they look like. */
void ev_add_text(struct buf *fields, struct text key, struct text value);
void ev_add_string(struct buf *fields, struct text key, struct str bytes);
void ev_add_hex_dump(struct buf *fields, struct text key, struct str bytes);

/* An attribute, named without its "@". An empty value means none, and adds nothing. */
static inline void
ev_add_attr(struct buf *fields, struct text name, struct text value)
{
	char *to = value.len ? buf_room(fields, name.len + value.len + 3) : NULL;

	if (to)
		buf_commit(fields, put_text(PUT(put_text(PUT(to, "\t@"), name), "="), value));
}

static inline void
ev_add_attr_uint(struct buf *fields, struct text name, uint64_t value)
{
	struct ev_digits digits;

	ev_add_attr(fields, name, ev_id(&digits, value));
}

static inline void
ev_add_attr_int(struct buf *fields, struct text name, int64_t value)
{
	struct ev_digits digits;

	ev_add_attr(fields, name, ev_signed_id(&digits, value));
}

#endif
