/*
 * The one way to hand work to another thread: a ring of jobs, which its owner fills and starts, and
 * takes back in the same order. With one thread a job is done as it is started, by the same steps.
 *
 * A job must leave its owner's diag alone. It has one of its own, which says nothing, and whose
 * failure becomes the owner's when the job is taken. A job may own queues in turn.
 */
#ifndef RUN_QUEUE_H
#define RUN_QUEUE_H

#include "base/diag.h"

/* The first member of a job's struct. The rest starts as zero, and is kept from use to use. */
struct queue_job {
	void *owner;
	struct diag diag;

	uint64_t ticket; /* this and the next are the pool's */
	bool is_worked;
};

/* Any step may be NULL. `work` and `follow` run on any thread, and the others on the owner's. */
struct queue_steps {
	size_t job_size;
	void (*open)(struct queue_job *job); /* before its first use */
	void (*work)(struct queue_job *job); /* beside that of other jobs */
	void (*follow)(struct queue_job *job); /* after its work, and after the job before it */
	void (*close)(struct queue_job *job);
	bool is_long; /* so a thread that waits for another queue does not work on this one */
};

#define QUEUE_MOST_JOBS 32

/* A member of its owner's struct, which must not move while jobs are out. */
struct queue {
	const struct queue_steps *steps;
	void *owner;
	struct diag *diag; /* the owner's */
	size_t depth;

	/* Each counts jobs, and is at most the one before. */
	uint64_t started, begun;
	_Atomic uint64_t done;
	uint64_t taken;

	bool is_following;
	struct queue *next; /* among those that the pool has work for */
	struct queue_job *jobs[QUEUE_MOST_JOBS];
};

/* Up to `depth` jobs may be out at once. It allocates nothing yet. */
void queue_open(struct queue *queue, const struct queue_steps *steps, void *owner, size_t depth,
    struct diag *diag);

/* Waits for the jobs that are out, and ignores their failures. Safe on a queue that is all zero. */
void queue_close(struct queue *queue);

/*
 * The job to fill next, or NULL with the run failed. If all are out, this takes the oldest, and
 * returns it with its results. It returns the same job until that is started.
 */
MUST_USE void *queue_next(struct queue *queue);

/* Starts the job from queue_next(). The owner must not touch it again until it is taken. */
void queue_start(struct queue *queue);

/* In place of that, takes all that are out, and does this one at once, on the caller's thread. */
void queue_run(struct queue *queue);

/* Whether to start a job now: an earlier one is not done, or another thread would soon take it. */
bool queue_is_worth_it(const struct queue *queue);

/* Waits for the oldest job that is out, and returns it; NULL for none. A wait is spent on jobs. */
void *queue_take(struct queue *queue);

/* Takes all that are out. */
void queue_drain(struct queue *queue);

static inline size_t
queue_out(const struct queue *queue)
{
	return (size_t)(queue->started - queue->taken);
}

/* How many jobs can run at once, on the caller's thread and others. */
unsigned queue_threads(const struct diag *diag);

#endif
