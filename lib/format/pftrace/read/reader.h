/* The first pass: packets in file order, to records that no longer depend on their sequence. */
#ifndef FORMAT_PFTRACE_READ_READER_H
#define FORMAT_PFTRACE_READ_READER_H

#include "format/pftrace/ftrace/ftrace.h"
#include "format/pftrace/profile/stacks.h"
#include "format/pftrace/read/arguments.h"
#include "format/pftrace/read/packet.h"
#include "format/pftrace/read/played.h"
#include "format/pftrace/read/skipped.h"
#include "format/pftrace/read/tracks.h"

/* Estimates of how far a machine's boot clock is ahead of that of the one that recorded. */
struct pf_clock_sync {
	int128 sum;
	uint64_t count;
};

struct pf_reader {
	struct diag *diag;
	struct arena arena;
	struct pf_records records;
	struct pf_tracks tracks;
	struct pf_arguments args;
	struct pf_stacks stacks;
	struct table skipped, sequences;
	struct table names; /* bufs, for pf_kept_name() */
	struct pf_ftrace *ftrace;
	struct pf_played played;
	struct sorter *events; /* the rest of the output, which facts go straight to */
	struct pf_usual *usual; /* NULL until the first track event */
	struct pf_own_system *own_system; /* until its sequence ends; else NULL */
	uint32_t machine;
	bool saw_own; /* ev2pftrace wrote a sequence */
	bool saw_text_copy, needs_text_copy;
	bool saw_damage; /* so the packet that began a sequence may be gone */
	bool saw_config;
	const struct ev_needs *needs;
	uint64_t skimmed;
	struct pf_clock_sync sync;

	/* Of the packet in hand. */
	const char *start;
	struct pf_origin origin; /* of `start` */
	struct pf_sequence *sequence;
	struct pf_reading time;
	int32_t trusted_pid;
	struct buf name, categories, fields, flows, message, scratch;
};

/* Check `diag->stopped` afterwards. */
void pf_reader_start(struct pf_reader *reader, bool keeps_all, struct diag *diag);
void pf_reader_free(struct pf_reader *reader);

/* Takes in all but the payloads. False if those cannot be read. */
MUST_USE bool pf_begin_packet(struct pf_reader *reader, const struct pf_packet *packet);

/* Any but a compressed one. */
void pf_read_payload(struct pf_reader *reader, const struct pf_packet *packet);

/* Reads what still waits for a later packet, and reports what was skipped. */
void pf_end_packets(struct pf_reader *reader);

/* The rest is for the readers of payloads. */

void pf_count_damage(struct pf_reader *reader);

/* The message, which lasts until the next call, or NULL. Damage and unread fields are counted. */
MUST_USE const void *pf_unpack(
    struct pf_reader *reader, const ProtobufCMessageDescriptor *type, struct str bytes);

/* On the trace's clock. For a packet with no such time, it is the latest so far. */
int64_t pf_packet_time(struct pf_reader *reader);

/* Sets the reader's time, for an event that has its own. */
void pf_set_time(struct pf_reader *reader, uint32_t clock, uint64_t count, uint64_t unit_ns);

/* The process and the track are as ev spells them. */
struct pf_head pf_at_place(struct pf_reader *reader, struct text process, struct text track);
struct pf_head pf_at_cpu(struct pf_reader *reader, uint64_t cpu);

static inline struct pf_head
pf_at_system(struct pf_reader *reader)
{
	return pf_at_place(reader, TEXT(SYSTEM_PROCESS), TEXT(""));
}

static inline struct pf_head
pf_on_own_thread(const struct pf_sequence *sequence)
{
	return sequence->thread ? pf_on_track(sequence->thread)
				: pf_on_thread(sequence->pid, sequence->tid);
}

/* These take the reader's fields, and the first its time. A fact with no field is left out. */
void pf_put_event(
    struct pf_reader *reader, struct pf_head head, enum ev_kind kind, struct text name);
void pf_put_fact(struct pf_reader *reader, struct text name);

/* Names that one packet gives, and later ones refer to by number. One never given is empty. */
enum pf_name_set { CHROME_TEXTS, QUEUES, QUEUE_DESCRIPTIONS, STAGES, STAGE_DESCRIPTIONS, GPU_PIDS };
void pf_keep_name(struct pf_reader *reader, enum pf_name_set set, uint64_t id, struct str bytes);
struct str pf_kept_name(const struct pf_reader *reader, enum pf_name_set set, uint64_t id);

/* For each slice that has arguments. */
static inline bool
pf_omits_arguments(struct pf_reader *reader)
{
	return reader->sequence->tells_of_work
	    ? reader->needs->ignores_slice_arguments
	    : ev_may_omit_arguments(reader->needs, &reader->skimmed);
}

#endif
