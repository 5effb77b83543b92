#include "cli/sink_jobs.h"

#include <stdlib.h>

#include "ev/store.h"
#include "format/format.h"
#include "run/job.h"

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

struct batch_job {
	struct job job;
	const struct sink_jobs *owner;
	struct buf events;
};

struct sink_jobs {
	struct ev_sink sink;
	struct diag_turns turns;
	struct ev_sink *next;
	const struct input *in;
	struct buf filling;
	size_t given;

	char apart[CACHE_LINE];
	struct job_series series;
	struct batch_job batches[BATCH_COUNT]; /* a ring */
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

static void
deliver_batch(struct job *job)
{
	const struct batch_job *batch = (const struct batch_job *)job;

	deliver(batch->owner->next, buf_str(&batch->events), batch->owner->in->position.name);
}

/* Leaves the sink with all the events so far. The last few are not worth a job. */
static void
catch_up(struct sink_jobs *self)
{
	if (self->given)
		job_wait(self->in->diag, &self->batches[(self->given - 1) % BATCH_COUNT].job);
	deliver(self->next, buf_str(&self->filling), self->in->position.name);
	self->filling.len = 0;
}

static NOINLINE void
hand_over(struct sink_jobs *self)
{
	struct batch_job *batch = &self->batches[self->given % BATCH_COUNT];

	job_wait(self->in->diag, &batch->job);
	buf_swap(&batch->events, &self->filling);
	self->filling.len = 0;
	self->given++;
	job_start(self->in->diag, &batch->job);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct sink_jobs *self = (struct sink_jobs *)sink;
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
	struct sink_jobs *self = OWNER_OF(turns, struct sink_jobs, turns);

	if (sink_position)
		return sink_position;
	catch_up(self);
	return &self->in->position;
}

static void
end(struct ev_sink *sink)
{
	struct sink_jobs *self = (struct sink_jobs *)sink;
	struct ev_sink *next = self->next;

	catch_up(self);
	self->in->diag->turns = NULL;
	for (size_t i = 0; i < BATCH_COUNT; i++)
		buf_free(&self->batches[i].events);
	buf_free(&self->filling);
	free(self);
	next->end(next);
}

struct ev_sink *
sink_jobs_open(struct ev_sink *next, const struct input *in, ev_decoder *decode)
{
	if (job_threads(in->diag) == 1 || format_parses_in_jobs(decode))
		return next;

	struct sink_jobs *self = ev_filter_allocate(sizeof *self, next, in->diag);
	if (!self)
		return NULL;
	*self =
	    (struct sink_jobs){{put, end, next->needs}, {take_turn}, next, in, buf_new(in->diag)};
	for (size_t i = 0; i < BATCH_COUNT; i++)
		self->batches[i] =
		    (struct batch_job){{deliver_batch, &self->series}, self, buf_new(in->diag)};
	in->diag->turns = &self->turns;
	return &self->sink;
}
