#include "run/queue.h"

#include <stdlib.h>

#include "run/pool.h"

unsigned
queue_threads(const struct diag *diag)
{
	return diag->host->pool ? diag->host->pool->size : 1;
}

void
queue_open(struct queue *queue, const struct queue_steps *steps, void *owner, size_t depth,
    struct diag *diag)
{
	*queue = (struct queue){steps, owner, diag, MIN(depth, QUEUE_MOST_JOBS)};
}

static struct queue_job *
await_oldest(struct queue *queue)
{
	if (queue->done == queue->taken)
		pool_await(queue->diag->host->pool, queue);
	return queue_job_at(queue, queue->taken++);
}

void
queue_close(struct queue *queue)
{
	while (queue_out(queue))
		await_oldest(queue);
	for (size_t i = 0; i < queue->depth && queue->jobs[i]; i++) {
		if (queue->steps->close)
			queue->steps->close(queue->jobs[i]);
		free(queue->jobs[i]);
		queue->jobs[i] = NULL;
	}
}

/* Most of the diag is never touched, and so takes no memory unless it is zeroed. */
static struct queue_job *
open_job(const struct queue *queue)
{
	struct queue_job *job = malloc(queue->steps->job_size);

	if (!job) {
		diag_fail_memory(queue->diag);
		return NULL;
	}
	job->owner = queue->owner;
	diag_mute(queue->diag, &job->diag);
	memset(job + 1, 0, queue->steps->job_size - sizeof *job);
	if (queue->steps->open)
		queue->steps->open(job);
	diag_take_failure(queue->diag, &job->diag);
	return job;
}

void *
queue_next(struct queue *queue)
{
	struct queue_job **job = &queue->jobs[queue->started % queue->depth];

	if (queue_out(queue) == queue->depth)
		queue_take(queue);
	else if (!*job)
		*job = open_job(queue);
	return *job && !(*job)->diag.stopped ? *job : NULL;
}

static void
run_here(struct queue *queue)
{
	struct queue_job *job = queue_job_at(queue, queue->started++);

	if (queue->steps->work)
		queue->steps->work(job);
	if (queue->steps->follow)
		queue->steps->follow(job);
	queue->done = queue->begun = queue->started;
}

void
queue_start(struct queue *queue)
{
	if (queue_threads(queue->diag) > 1)
		pool_start(queue->diag->host->pool, queue);
	else
		run_here(queue);
}

void
queue_run(struct queue *queue)
{
	queue_drain(queue);
	run_here(queue);
	queue_take(queue);
}

bool
queue_is_worth_it(const struct queue *queue)
{
	return queue->done < queue->started ||
	    (queue_threads(queue->diag) > 1 && !pool_is_busy(queue->diag->host->pool));
}

void *
queue_take(struct queue *queue)
{
	if (!queue_out(queue))
		return NULL;

	struct queue_job *job = await_oldest(queue);
	diag_take_failure(queue->diag, &job->diag);
	return job;
}

void
queue_drain(struct queue *queue)
{
	while (queue_take(queue))
		continue;
}
