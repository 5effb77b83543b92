#include "cli/thread_pool.h"

#include <stdlib.h>

#include "base/limits.h"
#include "base/number.h"
#include "cli/os.h"

#define STACK_SIZE MIB

/* No stage has use for more, and each costs memory. */
#define MOST_THREADS 16

struct pool {
	unsigned threads; /* the main one too */
	pthread_mutex_t lock;
	pthread_cond_t has_work, has_news; /* for the workers; for callers of wait_for() */
	struct job *first, *last;
	unsigned workers, idle_workers, waiters;
};

#define POOL_OF(threads) \
	{ \
		threads, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, \
		    PTHREAD_COND_INITIALIZER \
	}

static struct pool pool = POOL_OF(1);

void
thread_pool_setup(void)
{
	uint64_t count;

	if (!parse_uint(str_from(getenv("EVTOOLS_THREADS")), &count) || !count)
		count = os_core_count();
	pool.threads = (unsigned)MIN(count, MOST_THREADS);
}

void
thread_pool_share(unsigned processes)
{
	pool = (struct pool)POOL_OF(MAX(pool.threads / processes, 1));
}

bool
thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);

	int error = pthread_create(thread, &attributes, run, argument);
	pthread_attr_destroy(&attributes);
	return !error;
}

/* The lock is held before and after. */
static void
run_first(void)
{
	struct job *job = pool.first;

	pool.first = job->next;
	pthread_mutex_unlock(&pool.lock);
	job->run(job);
	pthread_mutex_lock(&pool.lock);
	job->is_pending = false;
	if (pool.waiters)
		pthread_cond_broadcast(&pool.has_news);
}

static void
await(pthread_cond_t *condition, unsigned *count)
{
	++*count;
	pthread_cond_wait(condition, &pool.lock);
	--*count;
}

static void *
work(void *unused)
{
	pthread_mutex_lock(&pool.lock);
	for (;;) {
		if (pool.first)
			run_first();
		else
			await(&pool.has_work, &pool.idle_workers);
	}
	return unused;
}

/* If no thread can be had, the job is done by whoever waits for it. */
static void
start(struct job *job)
{
	pthread_t thread;

	job->next = NULL;
	job->is_pending = true;
	pthread_mutex_lock(&pool.lock);

	unsigned queued = 1;
	for (const struct job *other = pool.first; other; other = other->next)
		queued++;
	*(pool.first ? &pool.last->next : &pool.first) = job;
	pool.last = job;
	if (queued > pool.idle_workers && pool.workers + 1 < pool.threads &&
	    thread_start(&thread, work, NULL)) {
		pthread_detach(thread);
		pool.workers++;
	}

	pthread_cond_t *woken = pool.idle_workers ? &pool.has_work : &pool.has_news;
	pthread_mutex_unlock(&pool.lock);
	pthread_cond_signal(woken);
}

static void
wait_for(struct job *job)
{
	pthread_mutex_lock(&pool.lock);
	while (job->is_pending) {
		if (pool.first)
			run_first();
		else
			await(&pool.has_news, &pool.waiters);
	}
	pthread_mutex_unlock(&pool.lock);
}

static unsigned
count_threads(void)
{
	return pool.threads;
}

const struct job_pool thread_pool = {count_threads, start, wait_for};
