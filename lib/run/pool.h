/* The threads that do the jobs of all queues. They start as work comes for them. */
#ifndef RUN_POOL_H
#define RUN_POOL_H

#include <pthread.h>

#include "run/queue.h"

struct pool {
	unsigned size; /* the threads, with the one that the program started on */
	void (*place)(pthread_t thread); /* is given each new one, and may choose its core */
	pthread_mutex_t lock;
	pthread_cond_t has_work, has_news; /* for the workers; for callers of pool_await() */
	unsigned workers, idle_workers, waiters;
	struct queue *queues; /* those with jobs that are not done */
	uint64_t tickets;
};

#define POOL_OF(size, place) \
	{ \
		size, place, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, \
		    PTHREAD_COND_INITIALIZER \
	}

static inline struct queue_job *
queue_job_at(const struct queue *queue, uint64_t count)
{
	return queue->jobs[count % queue->depth];
}

/* Starts a queue's next job. If no thread can be had, whoever waits for the job does it. */
void pool_start(struct pool *pool, struct queue *queue);

/* Returns once the oldest job that a queue has out is done. */
void pool_await(struct pool *pool, struct queue *queue);

/* Whether all workers are taken, and some queue has work that can keep them so. */
bool pool_is_busy(struct pool *pool);

/* Calls a function on a new thread, and waits for it. False if there can be no such thread. */
MUST_USE bool pool_call_on_stack(size_t size, void *(*function)(void *context), void *context);

/* Whether the caller is a step of a job. */
bool pool_is_in_job(void);

#endif
