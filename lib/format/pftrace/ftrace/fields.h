/* The fields of a bundle, and of an event in it. */
#ifndef FORMAT_PFTRACE_FTRACE_FIELDS_H
#define FORMAT_PFTRACE_FTRACE_FIELDS_H

#include "base/interner.h"
#include "proto/wire.h"

enum {
	BUNDLE_CPU = 1,
	BUNDLE_EVENT,
	BUNDLE_LOST,
	BUNDLE_COMPACT,
	BUNDLE_CLOCK,
	BUNDLE_FTRACE_TIME,
	BUNDLE_BOOT_TIME,
	BUNDLE_ERROR,
	BUNDLE_DESCRIPTOR = 11,
};
enum { FTRACE_TIME = 1, FTRACE_TID };
enum { COMPACT_NAME = 5, COMPACT_FIELDS = 13 };

/* Of compact events. Times are given as the step from the one before. */
struct columns {
	struct str times, tids, priorities, details, names;
};

struct compact_events {
	struct columns switches, wakings;
};

/* With `names`, appends the number of each name in that. False if the bytes are damaged. */
bool pf_split_compact(
    struct str bytes, struct compact_events *events, struct interner *names, struct buf *numbers);

/* The value of a varint, from its bytes less their high bits. */
static inline uint64_t
wire_join(uint64_t word)
{
	word -= (word & 0x7f007f007f007f00) >> 1;
	word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
	return (uint32_t)word | word >> 32 << 28;
}

struct event_fields {
	uint64_t time; /* UINT64_MAX if it has none */
	uint32_t tid;
	uint32_t number; /* of its message, which tells its type; 0 if either is damaged */
	struct str message;
	uint32_t starts; /* a bit for each byte that starts a field of the message; 0 if unknown */
};

void pf_split_event(struct str bytes, struct event_fields *event);

#endif
