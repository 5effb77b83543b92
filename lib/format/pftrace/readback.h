/*
 * Reading the system packets that ev2pftrace wrote, and pairing each of their events with a record.
 * The writer's records are the events that it was given, and the reader's are the corrections that
 * the writer made of those: see corrections.proto.
 */
#ifndef FORMAT_PFTRACE_READBACK_H
#define FORMAT_PFTRACE_READBACK_H

#include "format/pftrace/read/machines.h"

/* For a record that goes with the first event of its time and row that has none yet. */
#define PF_ANY_PLACE UINT32_MAX

/* Which event is meant. Its row is a kind and a track; that of no event has the kind 0. */
struct pf_address {
	int64_t time;
	char kind;
	struct text track;
	uint32_t place;
};

struct pf_readback;

/* A row at one time. A link is 1 more than an offset among the present records, or 0 for none. */
struct pf_row {
	int64_t time;
	size_t first, last; /* links */
	uint32_t read_count;
};

/* Most times have only a few rows, which are found sooner in a list than in the table of all. */
struct pf_listed_row {
	char kind;
	uint8_t track_len;
	char track[SCAN_WIDTH];
	struct pf_row row;
};

/* Called in time order. `read` is NULL for a record left over; `record` may be empty. */
typedef void pf_pair_taker(struct pf_readback *readback, const struct pf_address *address,
    const struct ev *read, struct str record);

/* The first member of its user's struct. It must not move. */
struct pf_readback {
	struct ev_sink sink;
	pf_pair_taker *take;
	struct diag *diag;
	struct pf_machines machines;
	uint64_t time_shift, event_count;

	struct sorter *records;
	struct sort_key next_key;
	struct str next; /* the first record that is later than `now`; empty if there is none */
	int64_t now;
	struct buf present; /* the records of `now` */
	struct pf_listed_row listed[8]; /* the first rows of `now` whose tracks fit */
	size_t listed_count;
	struct table rows; /* the others: by track, one for each kind */

	struct diag silent; /* what a reader says of gaps in a recording does not apply here */
};

/* Zeroed memory for free(), of `size` bytes with a readback first. NULL with the run failed. */
MUST_USE void *pf_readback_open(size_t size, pf_pair_taker *take, struct diag *diag);

/* False if the packet is damaged. */
bool pf_readback_read(struct pf_readback *readback, struct pf_packet *packet);

/* Where to write a record, with slack, or NULL. Those of a time and row must come in order. */
MUST_USE char *pf_readback_add(struct pf_readback *readback, struct pf_address address, size_t len);

/* The same at the address of an event, with PF_ANY_PLACE. */
MUST_USE char *pf_readback_add_for(struct pf_readback *readback, const struct ev *ev, size_t len);

/* Gives all the pairs, with times moved back by a shift, and frees what the readback holds. */
void pf_readback_finish(struct pf_readback *readback, uint64_t time_shift);

#endif
