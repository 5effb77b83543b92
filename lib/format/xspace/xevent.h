/* XEvent and XStat, which are nearly all of an XSpace, straight from the wire. */
#ifndef FORMAT_XSPACE_XEVENT_H
#define FORMAT_XSPACE_XEVENT_H

#include "proto/wire.h"

/* By field number. */
enum xstat_type {
	XSTAT_NONE,
	XSTAT_DOUBLE = 2,
	XSTAT_UINT,
	XSTAT_INT,
	XSTAT_STRING,
	XSTAT_OPAQUE,
	XSTAT_REF,
	XSTAT_GZIPPED,
};

struct xstat {
	uint64_t metadata_id;
	enum xstat_type type;
	bool is_usual; /* an id and then an integer or a reference, which is all of `bytes` */
	uint64_t number;
	struct str bytes; /* inside the message */
};

static inline bool
xstat_is_integer(enum xstat_type type)
{
	return type == XSTAT_UINT || type == XSTAT_INT;
}

struct xevent {
	uint64_t metadata_id;
	bool is_aggregate; /* it has occurrences instead of an offset */
	int64_t offset_ps, occurrences, duration_ps;
};

/* Writers put the fields in the order of their numbers, so each is looked for where it is due. */
ALWAYS_INLINE bool
xevent_take_number(struct str *message, unsigned number, uint64_t *value)
{
	if (!message->len || (unsigned char)*message->ptr != WIRE_TAG(number, WIRE_VARINT))
		return false;

	struct str rest = str_after(*message, 1);
	if (!wire_varint(&rest, value))
		return false;
	*message = rest;
	return true;
}

/* Starts an event from the fields that usually come before its stats, and consumes those. */
ALWAYS_INLINE struct xevent
xevent_take_head(struct str *message)
{
	uint64_t id = 0, offset = 0, duration = 0;

	xevent_take_number(message, 1, &id);
	xevent_take_number(message, 2, &offset);
	xevent_take_number(message, 3, &duration);
	return (struct xevent){id, false, (int64_t)offset, 0, (int64_t)duration};
}

/* Both append each xstat to `stats`, and are false if the message is damaged. */
MUST_USE bool xstat_parse(struct str message, struct buf *stats);
MUST_USE bool xevent_parse_rest(struct str message, struct xevent *event, struct buf *stats);

#endif
