/* Taking an FtraceEvent apart. All the bytes here need slack. */
#ifndef FORMAT_PFTRACE_FTRACE_EVENT_H
#define FORMAT_PFTRACE_FTRACE_EVENT_H

#include "base/scan.h"
#include "proto/padded_varint.h"

enum { EVENT_TIME = 1, EVENT_TID };

struct pf_event {
	uint64_t time, tid;
	uint32_t number; /* of the field that holds its message, which tells its type */
	struct str message;
};

/* False if it is damaged, or its message is. */
MUST_USE static inline bool
pf_split_event(struct str rest, struct pf_event *event)
{
	struct wire_field field;

	*event = (struct pf_event){.time = UINT64_MAX};
	while (wire_next(&rest, &field)) {
		if (wire_type(&field) == WIRE_BYTES) {
			event->number = wire_number(&field);
			event->message = field.bytes;
		} else if (wire_number(&field) == EVENT_TIME) {
			event->time = field.value;
		} else if (wire_number(&field) == EVENT_TID) {
			event->tid = field.value;
		}
	}

	struct str inner = event->message;
	while (wire_next(&inner, &field))
		continue;
	return !rest.len && !inner.len && event->number;
}

/* Whether a message is sound, and has only varints and short bytes, under tags of one byte. */
ALWAYS_INLINE bool
pf_is_usual_message(struct str message)
{
	size_t at = 0;
	bool is_odd = false;

	while (at < message.len) {
		unsigned tag = (unsigned char)message.ptr[at];
		unsigned ends = ~scan_bits(scan_load(message.ptr + at + 1) < 0);
		size_t varint_len = 1 + (size_t)__builtin_ctz(ends);
		bool has_bytes = tag & WIRE_BYTES;

		is_odd |=
		    (tag & 0x85) | (tag < 8) | (varint_len > (has_bytes ? 1U : WIRE_VARINT_SIZE));
		at += 1 + varint_len + (has_bytes ? (unsigned char)message.ptr[at + 1] : 0);
	}
	return !is_odd && at == message.len;
}

/*
 * As pf_split_event(), for one that is as Perfetto writes it: its time, its tid and its message.
 * False for any other.
 */
MUST_USE ALWAYS_INLINE bool
pf_split_usual_event(struct str bytes, struct pf_event *event)
{
	const char *at = bytes.ptr, *end = at + bytes.len;
	bool is_long = false;
	uint64_t tag, len;

	if (at == end || *at != WIRE_TAG(EVENT_TIME, WIRE_VARINT))
		return false;
	at = wire_read_short_varint(at + 1, &event->time, &is_long);
	if (at >= end || *at != WIRE_TAG(EVENT_TID, WIRE_VARINT))
		return false;
	at = wire_read_short_varint(at + 1, &event->tid, &is_long);
	if (at >= end)
		return false;
	at = wire_read_short_varint(wire_read_short_varint(at, &tag, &is_long), &len, &is_long);
	if (is_long || at > end || len != (uint64_t)(end - at) || (tag & 7) != WIRE_BYTES ||
	    tag < 8 || tag > UINT32_MAX)
		return false;
	event->number = (uint32_t)tag >> 3;
	event->message = str_between(at, end);
	return pf_is_usual_message(event->message);
}

#endif
