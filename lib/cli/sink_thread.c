#include "cli/sink_thread.h"

#include <stdlib.h>

#include "cli/thread_pool.h"
#include "ev/store.h"
#include "format/format.h"

#define BATCH_SIZE (128 * KIB)
#define BATCH_COUNT 6

/* Keeps what the two threads write out of each other's cache lines. */
#define CACHE_LINE 64
#define PREFETCH_AHEAD KIB

/* Before each packed event of a batch. */
struct head {
	ev_time time, duration;
	const char *unit;
	uint64_t at;
	uint32_t size;
} __attribute__((packed, may_alias));

struct sink_thread {
	struct ev_sink sink;
	struct diag_turns turns;
	struct ev_sink *next;
	const struct input *in;
	struct buf filling;
	enum { UNSTARTED, RUNNING, UNAVAILABLE } state;
	pthread_t thread;

	char apart[CACHE_LINE];
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct buf batches[BATCH_COUNT]; /* a ring */
	uint64_t given, done;
	bool is_ending;
};

/* Where the event in hand came from, on a thread that is running the sink. */
static _Thread_local const struct position *sink_position;

static void
deliver(struct ev_sink *next, struct str batch, const char *name)
{
	struct position position = {name};
	struct ev ev;

	sink_position = &position;
	while (batch.len) {
		const struct head *head = (const struct head *)batch.ptr;

		/* The batch lies in the cache of another core. */
		for (size_t at = PREFETCH_AHEAD;
		     at < MIN(PREFETCH_AHEAD + 3 * CACHE_LINE, batch.len); at += CACHE_LINE)
			__builtin_prefetch(batch.ptr + at);
		ev_unpack((struct str){batch.ptr + sizeof *head, head->size}, &ev);
		ev.time = head->time;
		ev.duration = head->duration;
		position.unit = head->unit;
		position.at = head->at;
		ev_put(next, &ev);
		batch = str_after(batch, sizeof *head + head->size);
	}
	sink_position = NULL;
}

static void *
work(void *argument)
{
	struct sink_thread *self = argument;

	pthread_mutex_lock(&self->lock);
	while (self->done < self->given || !self->is_ending) {
		if (self->done == self->given) {
			pthread_cond_wait(&self->changed, &self->lock);
			continue;
		}
		pthread_mutex_unlock(&self->lock);
		deliver(self->next, buf_str(&self->batches[self->done % BATCH_COUNT]),
		    self->in->position.name);
		pthread_mutex_lock(&self->lock);
		self->done++;
		/* A full ring is left to empty by half, so that the two wake each other less. */
		if (self->given - self->done <= BATCH_COUNT / 2)
			pthread_cond_signal(&self->changed);
	}
	pthread_mutex_unlock(&self->lock);
	return NULL;
}

/* Leaves the sink with all the events so far. The last few are not worth waking the thread for. */
static void
catch_up(struct sink_thread *self)
{
	pthread_mutex_lock(&self->lock);
	while (self->done < self->given)
		pthread_cond_wait(&self->changed, &self->lock);
	pthread_mutex_unlock(&self->lock);
	deliver(self->next, buf_str(&self->filling), self->in->position.name);
	self->filling.len = 0;
}

static NOINLINE void
hand_over(struct sink_thread *self)
{
	if (self->state == UNSTARTED)
		self->state = thread_start(&self->thread, work, self) ? RUNNING : UNAVAILABLE;
	if (self->state != RUNNING) {
		catch_up(self);
		return;
	}
	pthread_mutex_lock(&self->lock);
	while (self->given - self->done == BATCH_COUNT)
		pthread_cond_wait(&self->changed, &self->lock);

	struct buf *slot = &self->batches[self->given++ % BATCH_COUNT];
	struct buf emptied = *slot;
	*slot = self->filling;
	self->filling = emptied;
	self->filling.len = 0;
	pthread_mutex_unlock(&self->lock);
	pthread_cond_signal(&self->changed);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct sink_thread *self = (struct sink_thread *)sink;
	size_t size = ev_packed_size(ev);

	/* A huge event is not copied. */
	if (size > BATCH_SIZE) {
		catch_up(self);
		ev_put(self->next, ev);
		return;
	}

	struct head *head = (struct head *)buf_room(&self->filling, sizeof *head + size);
	if (!head)
		return;
	head->time = ev->time;
	head->duration = ev->duration;
	head->unit = self->in->position.unit;
	head->at = self->in->position.at;
	head->size = (uint32_t)size;
	buf_commit(&self->filling, put_packed_ev((char *)(head + 1), ev));
	if (self->filling.len >= BATCH_SIZE - KIB)
		hand_over(self);
}

static const struct position *
take_turn(struct diag_turns *turns)
{
	struct sink_thread *self = OWNER_OF(turns, struct sink_thread, turns);

	if (sink_position)
		return sink_position;
	catch_up(self);
	return &self->in->position;
}

static void
end(struct ev_sink *sink)
{
	struct sink_thread *self = (struct sink_thread *)sink;
	struct ev_sink *next = self->next;

	catch_up(self);
	if (self->state == RUNNING) {
		pthread_mutex_lock(&self->lock);
		self->is_ending = true;
		pthread_mutex_unlock(&self->lock);
		pthread_cond_signal(&self->changed);
		pthread_join(self->thread, NULL);
	}
	self->in->diag->turns = NULL;
	pthread_cond_destroy(&self->changed);
	pthread_mutex_destroy(&self->lock);
	for (size_t i = 0; i < BATCH_COUNT; i++)
		buf_free(&self->batches[i]);
	buf_free(&self->filling);
	free(self);
	next->end(next);
}

struct ev_sink *
sink_thread_open(struct ev_sink *next, const struct input *in, ev_decoder *decode)
{
	if (job_threads(in->diag) == 1 || format_parses_in_jobs(decode))
		return next;

	struct sink_thread *self = ev_filter_allocate(sizeof *self, next, in->diag);
	if (!self)
		return NULL;
	*self = (struct sink_thread){{put, end, next->ignores_slice_arguments}, {take_turn}, next,
	    in, buf_new(in->diag), .lock = PTHREAD_MUTEX_INITIALIZER,
	    .changed = PTHREAD_COND_INITIALIZER};
	for (size_t i = 0; i < BATCH_COUNT; i++)
		self->batches[i] = buf_new(in->diag);
	in->diag->turns = &self->turns;
	return &self->sink;
}
