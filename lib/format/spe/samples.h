/* SPE records, and the places where they are missing, as events. */
#ifndef FORMAT_SPE_SAMPLES_H
#define FORMAT_SPE_SAMPLES_H

#include "ev/feed.h"
#include "format/spe/packet.h"
#include "symbols/maps.h"
#include "timeline/tasks.h"

#define SPE_DESCRIPTION_BITS 12

/* What a record's stream knows of it. */
struct spe_origin {
	uint64_t time;
	uint32_t cpu, tid; /* either may be NO_ID */
	const struct text *source_names;
};

/* An operation and its events, in words. A program has few such pairs. */
struct spe_description {
	uint64_t operation, events;
	uint32_t present;
	bool is_load;
	struct text name;
	struct buf fields;
};

/* What the recorder has told of the sampled machine. It may go on telling. */
struct spe_system {
	struct tasks *tasks; /* whose sink gets the samples */
	struct maps *maps;
	const struct recorded_machine *machine; /* may be NULL if nothing is mapped */
	const char *symbol_folder; /* or NULL */
};

/* What the samples of a thread on a CPU share, for some time. */
struct spe_next_sample {
	uint64_t tid; /* UINT64_MAX once the CPU or the system may have changed */
	uint32_t pid;
	struct range times;
	struct ev ev;
	struct buf cpu_track, fields; /* those that come first */
	struct buf place; /* its process and track, as a block has them */
};

struct spe_samples {
	struct ev_sink *sink;
	struct feed *feed; /* the sink's, if it takes events in place; or NULL */
	struct diag *diag;
	struct spe_system system;
	struct symbols symbols;
	struct buf files; /* by the number of their mapped_object */
	struct buf fields;
	struct spe_next_sample next;
	struct spe_description descriptions[1 << SPE_DESCRIPTION_BITS];
};

/* NULL with the run failed. */
MUST_USE struct spe_samples *spe_samples_open(struct spe_system system, struct diag *diag);
void spe_samples_close(struct spe_samples *samples);

struct spe_loss {
	struct text why;
	uint64_t bytes, records; /* 0 if not known */
	struct spe_record partial; /* or zero */
};

void spe_put_loss(
    struct spe_samples *samples, const struct spe_loss *loss, const struct spe_origin *origin);

/* The M event that says what the times mean. */
void spe_put_clock(struct spe_samples *samples, struct text kind);

#endif
