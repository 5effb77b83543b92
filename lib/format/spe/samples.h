/* SPE records, and the places where they are missing, as events. */
#ifndef FORMAT_SPE_SAMPLES_H
#define FORMAT_SPE_SAMPLES_H

#include "format/spe/spelling.h"
#include "symbols/maps.h"
#include "timeline/tasks.h"

#define SPE_DESCRIPTION_BITS 12
#define SPE_CODE_BITS 9

/* What a record's stream knows of it. */
struct spe_origin {
	uint64_t time;
	uint32_t cpu, tid; /* either may be NO_ID */
	const struct text *source_names;
};

/* What the recorder has told of the sampled machine. It may go on telling. */
struct spe_system {
	struct tasks *tasks; /* whose sink gets the samples */
	struct maps *maps;
	const struct recorded_machine *machine; /* may be NULL if nothing is mapped */
	const char *symbol_folder; /* or NULL */
};

/* A mapped file. It is looked for only once a sample falls in it. */
struct spe_file {
	struct spe_kept field; /* NULL until then */
	struct symbol_file *symbols; /* or NULL */
};

/* What is mapped at some addresses, while samples->next has this version. */
struct spe_code {
	uint64_t version;
	struct range addresses;
	uint64_t bias; /* an address, less its offset in the file */
	struct spe_file file; /* or zero */
};

/* What the samples of a thread on a CPU share, for some time. */
struct spe_next_sample {
	uint64_t tid; /* UINT64_MAX once the CPU or the system may have changed */
	uint32_t pid;
	struct range times; /* for which the thread holds, and the codes of this version */
	uint64_t version;
	struct ev ev;
	struct buf cpu_track;
	struct spe_place place;
	bool is_new; /* the place, to the notes */
};

struct spe_samples {
	struct ev_sink *sink;
	feed_speller *spell;
	struct diag *diag;
	struct spe_system system;
	struct symbols symbols;
	struct buf files; /* by the number of their mapped_object */
	struct buf fields, notes;
	struct ev_block block; /* for those notes */
	struct spe_next_sample next;
	struct spe_code codes[1 << SPE_CODE_BITS]; /* by page */

	/* Notes point to these, so they go only all at once. */
	size_t description_count;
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
