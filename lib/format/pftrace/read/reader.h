/* The first pass: packets in file order, to records that no longer depend on their sequence. */
#ifndef FORMAT_PFTRACE_READ_READER_H
#define FORMAT_PFTRACE_READ_READER_H

#include "format/pftrace/read/annotations.h"
#include "format/pftrace/read/records.h"
#include "format/pftrace/read/skipped.h"
#include "format/pftrace/read/tracks.h"

struct pf_reader {
	struct diag *diag;
	struct arena arena;
	struct pf_records records;
	struct pf_tracks tracks;
	struct pf_annotations annotations;
	struct pf_skipped skipped;
	struct table sequences;
	struct sorter *events; /* the output, which facts go straight to */
	bool saw_own; /* ev2pftrace wrote a sequence */
	bool saw_damage; /* so the packet that began a sequence may be gone */

	/* Of the packet in hand. */
	struct pf_sequence *sequence;
	struct pf_reading time;
	struct buf name, categories, fields, flows, scratch;
};

/* A packet's own fields. The messages are still packed, and their ptr is NULL if absent. */
struct pf_packet {
	uint64_t timestamp;
	uint32_t clock_id, sequence_id, flags;
	bool has_timestamp, follows_loss, is_remote;
	struct str defaults, interned, payload;
	uint32_t kind; /* the payload's field number */
};

/* Check `diag->stopped` afterwards. */
struct pf_reader pf_reader_new(size_t budget, struct sorter *events, struct diag *diag);
void pf_reader_free(struct pf_reader *reader);

/* False if the bytes are no packet. It takes a bounded time. */
MUST_USE bool pf_packet_split(struct str bytes, struct pf_packet *packet);

/* Any but a compressed one. */
void pf_read_packet(struct pf_reader *reader, const struct pf_packet *packet);

void pf_read_event(struct pf_reader *reader, const Pf__Event *event);

#endif
