/*
 * The sorter's key is a track and a time, and a record is one sample or a run of changes. Changes
 * are in order already, so only their runs need sorting.
 */
#include "stacks/call_steps.h"

#include <stdlib.h>

#include "store/sorter.h"

#define OPEN_RUNS 256
#define MOST_CHANGES 128

struct change {
	uint32_t delay; /* since the one before */
	uint32_t node;
} __attribute__((packed, may_alias));

/* Its size is no multiple of a change's, which tells the two apart. */
struct sample {
	ev_weight weight;
	uint32_t node;
} __attribute__((packed, may_alias));

struct run {
	ev_time start, end;
	uint32_t track, count;
	struct change changes[MOST_CHANGES];
};

struct call_steps {
	struct sorter *sorter;
	struct diag *diag;
	ev_time first_time;
	struct buf runs; /* by track, modulo OPEN_RUNS */

	/* Of the record that is being read. */
	struct str unread;
	ev_time time;
	uint32_t track;
};

struct call_steps *
call_steps_open(struct diag *diag)
{
	struct call_steps *steps = allocate(diag, sizeof *steps);

	if (!steps)
		return NULL;
	*steps =
	    (struct call_steps){sorter_open(SHARE_MEDIUM, diag), diag, EV_TIME_MAX, buf_new(diag)};
	if (steps->sorter)
		return steps;
	free(steps);
	return NULL;
}

void
call_steps_close(struct call_steps *steps)
{
	if (!steps)
		return;
	sorter_close(steps->sorter);
	buf_free(&steps->runs);
	free(steps);
}

static void
add_record(struct call_steps *steps, uint32_t track, ev_time time, struct str record)
{
	struct ev_span since = ev_span_of(time - EV_TIME_MIN);

	steps->first_time = MIN(steps->first_time, time);
	sorter_add_bytes(steps->sorter, (struct sort_key){track, {since.ns, since.ps}}, record);
}

static void
close_run(struct call_steps *steps, struct run *run)
{
	if (run->count)
		add_record(steps, run->track, run->start,
		    (struct str){(const char *)run->changes, run->count * sizeof *run->changes});
	run->count = 0;
}

void
call_steps_add_change(struct call_steps *steps, uint32_t track, ev_time time, uint32_t node)
{
	struct run *run = BUF_SLOT(&steps->runs, struct run, track % OPEN_RUNS);

	if (!run)
		return;
	if (run->count % MOST_CHANGES == 0 || run->track != track ||
	    (uint128)(time - run->end) > UINT32_MAX) {
		close_run(steps, run);
		run->track = track;
		run->start = run->end = time;
	}
	run->changes[run->count++] = (struct change){(uint32_t)(time - run->end), node};
	run->end = time;
}

void
call_steps_add_sample(
    struct call_steps *steps, uint32_t track, ev_time time, uint32_t node, ev_weight weight)
{
	struct sample sample = {weight, node};

	add_record(steps, track, time, STR_OF(sample));
}

static bool
read_record(struct call_steps *steps)
{
	struct sort_key key;

	BUF_EACH (struct run, run, &steps->runs)
		close_run(steps, run);
	steps->runs.len = 0;
	if (!sorter_next(steps->sorter, &key, &steps->unread))
		return false;
	steps->track = (uint32_t)key.major;
	steps->time = EV_TIME_MIN + key.minor[0] * EV_NS + key.minor[1] - steps->first_time;
	return true;
}

bool
call_steps_next(struct call_steps *steps, struct call_step *step)
{
	if (steps->diag->stopped || (!steps->unread.len && !read_record(steps)))
		return false;
	if (steps->unread.len == sizeof(struct sample)) {
		const struct sample *sample = (const struct sample *)steps->unread.ptr;

		step->node = sample->node;
		step->weight = sample->weight;
		steps->unread.len = 0;
	} else {
		const struct change *change = (const struct change *)steps->unread.ptr;

		step->node = change->node;
		step->weight = 0;
		steps->time += change->delay;
		steps->unread = str_after(steps->unread, sizeof *change);
	}
	step->time = steps->time;
	step->track = steps->track;
	return true;
}
