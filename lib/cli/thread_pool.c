#include "cli/thread_pool.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/number.h"
#include "cli/os.h"
#include "run/pool.h"

#define STACK_SIZE MIB
#define DEEP_STACK_SIZE (4 * MIB)

/* No stage has use for more, and each costs memory. */
#define MOST_THREADS 16

struct old_pool {
	unsigned threads; /* the main one too */
	pthread_mutex_t lock;
	pthread_cond_t has_work, has_news; /* for the workers; for callers of wait_for() */
	struct job *first;
	unsigned workers, idle_workers, waiters;
};

#define OLD_POOL_OF(threads) \
	{ \
		threads, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, \
		    PTHREAD_COND_INITIALIZER \
	}

static struct old_pool pool = OLD_POOL_OF(1);
struct pool process_threads = POOL_OF(1);
static _Thread_local bool is_in_job;

void
thread_pool_setup(void)
{
	uint64_t count;

	if (!parse_uint(str_from(getenv("EVTOOLS_THREADS")), &count) || !count)
		count = os_core_count();
	process_threads.size = pool.threads = (unsigned)MIN(count, MOST_THREADS);
}

void
thread_pool_share(unsigned processes)
{
	pool = (struct old_pool)OLD_POOL_OF(MAX(pool.threads / processes, 1));
	process_threads = (struct pool)POOL_OF(pool.threads);
}

/* A job that waits does not take one of a series that could wait for it in turn. */
static bool
can_begin(const struct job *job, const struct job *awaited)
{
	if (job->is_long && awaited && job != awaited)
		return false;
	return !job->series ||
	    (!job->series->is_running && (!is_in_job || job->series->never_waits));
}

/* The lock is held before and after. False if no job can begin. An idle worker awaits none. */
static bool
run_oldest(const struct job *awaited)
{
	struct job **link = &pool.first;

	while (*link && !can_begin(*link, awaited))
		link = &(*link)->next;

	struct job *job = *link;
	bool was_in_job = is_in_job;
	if (!job)
		return false;
	*link = job->next;
	if (job->series)
		job->series->is_running = true;
	pthread_mutex_unlock(&pool.lock);
	is_in_job = true;
	job->run(job);
	is_in_job = was_in_job;
	pthread_mutex_lock(&pool.lock);
	if (job->series) {
		job->series->is_running = false;
		if (pool.first && pool.idle_workers)
			pthread_cond_signal(&pool.has_work);
	}
	job->is_pending = false;
	if (pool.waiters)
		pthread_cond_broadcast(&pool.has_news);
	return true;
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
		if (!run_oldest(NULL))
			await(&pool.has_work, &pool.idle_workers);
	}
	return unused;
}

static bool
start_thread(pthread_t *thread, size_t stack_size, void *(*function)(void *), void *context)
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, stack_size);

	bool is_started = !pthread_create(thread, &attributes, function, context);
	pthread_attr_destroy(&attributes);
	return is_started;
}

static void
add_worker(void)
{
	pthread_t thread;

	if (start_thread(&thread, STACK_SIZE, work, NULL)) {
		pthread_detach(thread);
		pool.workers++;
	}
}

void
thread_call_deep(void *(*function)(void *context), void *context)
{
	pthread_t thread;

	if ((is_in_job || pool_is_in_job() || os_stack_size() < DEEP_STACK_SIZE) &&
	    start_thread(&thread, DEEP_STACK_SIZE, function, context))
		pthread_join(thread, NULL);
	else
		function(context);
}

/* If no thread can be had, the job is done by whoever waits for it. */
static void
start(struct job *job)
{
	struct job **link = &pool.first;
	unsigned queued = 1;

	job->next = NULL;
	job->is_pending = true;
	pthread_mutex_lock(&pool.lock);
	for (; *link; link = &(*link)->next)
		queued += !(*link)->series;
	*link = job;
	if (queued > pool.idle_workers && pool.workers + 1 < pool.threads)
		add_worker();

	pthread_cond_t *woken = pool.idle_workers ? &pool.has_work : &pool.has_news;
	pthread_mutex_unlock(&pool.lock);
	pthread_cond_signal(woken);
}

static void
wait_for(struct job *job)
{
	pthread_mutex_lock(&pool.lock);
	while (job->is_pending) {
		if (!run_oldest(job))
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
