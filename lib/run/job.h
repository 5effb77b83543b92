/*
 * Work that another thread may do. A host with one thread does each job as it is started.
 *
 * A job leaves the run's diag alone, so that messages do not depend on threads. If it needs a
 * diag, as any buffer does, it has its own from diag_mute().
 */
#ifndef RUN_JOB_H
#define RUN_JOB_H

#include "base/diag.h"

/* Jobs of one series run one at a time, in order. */
struct job_series {
	bool never_waits; /* for another job. Only then may a job wait for one of the series */
	bool is_running;
};

/* A member of its owner's struct. All after `is_long` starts as zero, and is the pool's. */
struct job {
	void (*run)(struct job *job);
	struct job_series *series; /* or NULL */
	bool is_long; /* so a thread that waits for another job does not take this one meanwhile */
	struct job *next;
	_Atomic bool is_pending;
};

struct job_pool {
	unsigned (*threads)(void);
	void (*start)(struct job *job);
	void (*wait)(struct job *job);
};

/* How many jobs can run at once, on the caller's thread and others. */
static inline unsigned
job_threads(const struct diag *diag)
{
	return diag->host->pool ? diag->host->pool->threads() : 1;
}

/* The oldest job that can begin does so first. The job must not be pending already. */
static inline void
job_start(const struct diag *diag, struct job *job)
{
	if (job_threads(diag) > 1)
		diag->host->pool->start(job);
	else
		job->run(job);
}

/* Returns once the job is not pending. Until then the caller does jobs itself, oldest first. */
static inline void
job_wait(const struct diag *diag, struct job *job)
{
	if (job->is_pending)
		diag->host->pool->wait(job);
}

#endif
