/* Compressed packets, which other threads unpack while the ones before them are read. */
#ifndef FORMAT_PFTRACE_READ_INFLATER_H
#define FORMAT_PFTRACE_READ_INFLATER_H

#include "format/pftrace/read/packet.h"
#include "io/codec.h"
#include "run/queue.h"

/* It must not move. */
struct pf_inflater {
	struct queue queue;
	struct buf bytes; /* that the caller's thread unpacked */
};

/* The bytes last until the next call of any function here. */
struct pf_inflated {
	struct str bytes;
	enum unpacked result;
	uint64_t offset; /* that the packet was started with */
};

void pf_inflater_open(struct pf_inflater *inflater, struct diag *diag);
void pf_inflater_close(struct pf_inflater *inflater);

/* Unpacks a payload at once. */
struct pf_inflated pf_inflate(struct pf_inflater *inflater, const struct pf_packet *packet);

/* Starts on a copy of a payload. False if it is better unpacked at once. */
MUST_USE bool pf_inflater_start(
    struct pf_inflater *inflater, const struct pf_packet *packet, uint64_t offset);

/* Whether one must be taken before the next is started. */
static inline bool
pf_inflater_is_full(const struct pf_inflater *inflater)
{
	return queue_out(&inflater->queue) == inflater->queue.depth;
}

/* Takes the oldest, of which there must be one. */
struct pf_inflated pf_inflater_take(struct pf_inflater *inflater);

#endif
