#include "run/pool.h"

#include "base/limits.h"

#define STACK_SIZE MIB

static _Thread_local bool is_in_job;

bool
pool_is_in_job(void)
{
	return is_in_job;
}

static bool
can_follow(const struct queue *queue)
{
	return !queue->is_following && queue->done < queue->begun &&
	    queue_job_at(queue, queue->done)->is_worked;
}

/* The job whose next step can begin, or NULL. */
static struct queue_job *
ready_job(const struct queue *queue)
{
	if (can_follow(queue))
		return queue_job_at(queue, queue->done);
	return queue->begun < queue->started ? queue_job_at(queue, queue->begun) : NULL;
}

/*
 * The queue with the oldest ready job. A job that waits helps only the queue that it waits for,
 * since any other job could need the one that lies under it on the stack.
 */
static struct queue *
choose(const struct pool *pool, const struct queue *awaited)
{
	struct queue *chosen = NULL;
	uint64_t oldest = UINT64_MAX;

	for (struct queue *queue = pool->queues; queue; queue = queue->next) {
		const struct queue_job *job = ready_job(queue);
		bool is_barred =
		    awaited && queue != awaited && (is_in_job || queue->steps->is_long);

		if (job && !is_barred && job->ticket < oldest) {
			chosen = queue;
			oldest = job->ticket;
		}
	}
	return chosen;
}

static void *work(void *pool);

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

/* Lets go of the lock, and has another thread look at any job that is ready. */
static void
unlock_and_wake(struct pool *pool)
{
	bool has_work = choose(pool, NULL) != NULL;
	bool is_idle = pool->idle_workers;
	bool is_waiting = pool->waiters;
	pthread_t thread;

	if (has_work && !is_idle && pool->workers + 1 < pool->size &&
	    start_thread(&thread, STACK_SIZE, work, pool)) {
		pool->place(thread);
		pthread_detach(thread);
		pool->workers++;
	}
	pthread_mutex_unlock(&pool->lock);
	if (has_work && is_idle)
		pthread_cond_signal(&pool->has_work);
	else if (has_work && is_waiting)
		pthread_cond_broadcast(&pool->has_news);
}

static void
run_unlocked(struct pool *pool, void (*step)(struct queue_job *job), struct queue_job *job)
{
	bool was_in_job = is_in_job;

	if (!step)
		return;
	unlock_and_wake(pool);
	is_in_job = true;
	step(job);
	is_in_job = was_in_job;
	pthread_mutex_lock(&pool->lock);
}

/* Counting the job is the last use of the queue, which its owner may then close. */
static void
finish(struct pool *pool, struct queue *queue)
{
	struct queue **link = &pool->queues;

	if (queue->done + 1 == queue->started) {
		while (*link != queue)
			link = &(*link)->next;
		*link = queue->next;
	}
	queue->done++;
	if (pool->waiters)
		pthread_cond_broadcast(&pool->has_news);
}

/* The thread that has worked on a job goes on to follow it if it can, as it has it in its cache. */
static void
run_ready_job(struct pool *pool, struct queue *queue)
{
	if (!can_follow(queue)) {
		struct queue_job *job = queue_job_at(queue, queue->begun++);

		run_unlocked(pool, queue->steps->work, job);
		job->is_worked = true;
	}
	if (can_follow(queue)) {
		queue->is_following = true;
		run_unlocked(pool, queue->steps->follow, queue_job_at(queue, queue->done));
		queue->is_following = false;
		finish(pool, queue);
	}
}

/* Does one job, or else sleeps until something changes. The lock is held before and after. */
static void
run_or_sleep(struct pool *pool, const struct queue *awaited)
{
	struct queue *queue = choose(pool, awaited);
	unsigned *sleepers = awaited ? &pool->waiters : &pool->idle_workers;

	if (queue) {
		run_ready_job(pool, queue);
		return;
	}
	++*sleepers;
	pthread_cond_wait(awaited ? &pool->has_news : &pool->has_work, &pool->lock);
	--*sleepers;
}

static void *
work(void *pool)
{
	pthread_mutex_lock(&((struct pool *)pool)->lock);
	for (;;)
		run_or_sleep(pool, NULL);
	return NULL;
}

void
pool_start(struct pool *pool, struct queue *queue)
{
	struct queue_job *job = queue_job_at(queue, queue->started);

	pthread_mutex_lock(&pool->lock);
	if (queue->done == queue->started++) {
		queue->next = pool->queues;
		pool->queues = queue;
	}
	job->ticket = pool->tickets++;
	job->is_worked = !queue->steps->work;
	queue->begun += job->is_worked;
	unlock_and_wake(pool);
}

void
pool_await(struct pool *pool, struct queue *queue)
{
	pthread_mutex_lock(&pool->lock);
	while (queue->done == queue->taken)
		run_or_sleep(pool, queue);
	unlock_and_wake(pool);
}

bool
pool_is_busy(struct pool *pool)
{
	bool is_busy = false;

	pthread_mutex_lock(&pool->lock);
	for (const struct queue *queue = pool->queues; queue; queue = queue->next)
		is_busy |= queue->steps->work && queue->depth > 1 && !pool->idle_workers;
	pthread_mutex_unlock(&pool->lock);
	return is_busy;
}

bool
pool_call_on_stack(size_t size, void *(*function)(void *context), void *context)
{
	pthread_t thread;

	if (!start_thread(&thread, size, function, context))
		return false;
	pthread_join(thread, NULL);
	return true;
}
