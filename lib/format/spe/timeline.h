/*
 * What the kernel has recorded about the part of one stream that is not decoded yet: when each run
 * of bytes was written, where the stream was interrupted, and which thread ran. It comes in order.
 */
#ifndef FORMAT_SPE_TIMELINE_H
#define FORMAT_SPE_TIMELINE_H

#include "timeline/history.h"

struct spe_queue {
	struct buf items;
	size_t taken; /* bytes */
};

/* Bytes that one AUX record covers. */
struct spe_run {
	uint64_t start, end, time;
	uint32_t tid; /* NO_ID unless one thread ran all the while */
};

/* No record goes on past this offset. */
struct spe_break {
	uint64_t offset, time;
	bool lost_data; /* else the trace merely started afresh */
};

struct spe_switch {
	uint64_t time;
	uint32_t tid;
};

struct spe_timeline {
	struct spe_queue runs, breaks, switches;
	uint32_t running; /* by the switches taken so far */
	uint64_t announced; /* the end of the last run */
	uint64_t latest; /* time */

	/* Since the last run. */
	uint32_t seen_tid;
	bool shared, restarted;
};

struct spe_timeline spe_timeline_new(struct diag *diag);
void spe_timeline_free(struct spe_timeline *timeline);

void spe_timeline_add_run(struct spe_timeline *timeline, struct spe_run run, bool truncated);

/* Either thread may be NO_ID. */
void spe_timeline_switch(struct spe_timeline *timeline, uint64_t time, uint32_t from, uint32_t to);

void spe_timeline_restart(struct spe_timeline *timeline, uint64_t time, uint32_t tid);

/* The kernel dropped some records, which may have been switches. */
void spe_timeline_lose_track(struct spe_timeline *timeline);

/* In bytes. */
size_t spe_timeline_size(const struct spe_timeline *timeline);

/* Forgets the older half of the runs and switches. */
void spe_timeline_halve(struct spe_timeline *timeline);

/* The first item, or NULL. */
static inline const void *
spe_queue_first(const struct spe_queue *queue)
{
	return queue->taken < queue->items.len ? queue->items.data + queue->taken : NULL;
}

/* The run that holds the byte before `end`, or NULL. Earlier runs are forgotten. */
static inline const struct spe_run *
spe_timeline_run(struct spe_timeline *timeline, uint64_t end)
{
	const struct spe_run *run;

	while ((run = spe_queue_first(&timeline->runs)) != NULL && run->end < end)
		timeline->runs.taken += sizeof *run;
	return run && run->start < end ? run : NULL;
}

/* The thread that ran at a time, or NO_ID. Earlier switches are forgotten. */
static inline uint32_t
spe_timeline_thread(struct spe_timeline *timeline, uint64_t time)
{
	const struct spe_switch *next;

	while ((next = spe_queue_first(&timeline->switches)) != NULL && next->time <= time) {
		timeline->running = next->tid;
		timeline->switches.taken += sizeof *next;
	}
	return timeline->running;
}

#endif
