/* A TracePacket, taken apart. */
#ifndef FORMAT_PFTRACE_READ_PACKET_H
#define FORMAT_PFTRACE_READ_PACKET_H

#include "proto/wire.h"

/* The messages are still packed, and their ptr is NULL if absent. */
struct pf_packet {
	uint64_t timestamp;
	uint32_t clock_id, sequence_id, flags;
	uint32_t machine; /* 0 for the one that recorded the trace */
	int32_t trusted_pid; /* the writer's, outside any namespace; 0 if not given */
	bool has_timestamp, follows_loss;
	struct str defaults, interned, payload;
	uint32_t kind; /* the payload's field number */
	struct str more; /* the fields from the second payload on, which few packets have */
	uint32_t unknown; /* the field number of a value that is not read, or 0 */
};

/* False if the bytes are no packet. It takes a bounded time. */
MUST_USE bool pf_packet_split(struct str bytes, struct pf_packet *packet);

/* Moves on to the packet's next payload. False if there is none. */
MUST_USE bool pf_packet_next_payload(struct pf_packet *packet);

#endif
