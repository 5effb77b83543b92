#include "kernel/scheduling.h"

#include <inttypes.h>

const struct task_state task_running = {TEXT_INIT("Running"), TEXT_INIT("Running")};

struct scheduling
scheduling_new(struct task_output *out, struct diag *diag)
{
	struct buf empty = buf_new(diag);

	return (struct scheduling){out, empty, empty, empty, empty, false, INT64_MIN};
}

void
scheduling_keep_fields(
    struct scheduling *scheduling, struct pending_slice *pending, struct text fields)
{
	uint32_t number = pending->fields;

	if (!number && scheduling->spare_fields.len) {
		number = *BUF_LAST(&scheduling->spare_fields, uint32_t);
		BUF_POP(&scheduling->spare_fields, uint32_t);
	} else if (!number) {
		number = (uint32_t)BUF_COUNT(&scheduling->fields, struct buf) + 1;
	}

	struct buf *kept = BUF_SLOT(&scheduling->fields, struct buf, number - 1);
	if (!kept)
		return;
	kept->diag = scheduling->fields.diag;
	text_keep(kept, fields);
	pending->fields = number;
}

void
scheduling_put_with_fields(struct scheduling *scheduling, struct pending_slice *pending)
{
	task_output_put_alone(scheduling->out, pending->ticket, &pending->slice,
	    text_in(&BUF_ITEMS(&scheduling->fields, struct buf)[pending->fields - 1]));
	BUF_PUSH(&scheduling->spare_fields, pending->fields);
	pending->fields = 0;
}

void
scheduling_note_backward(struct scheduling *scheduling, const struct task *task)
{
	diag_note(scheduling->cpus.diag, "sched.backward_times",
	    "the scheduling of thread %" PRIu64 " goes back in time; left its state open",
	    task->tid);
}

void
scheduling_miss_switch(struct scheduling *scheduling, uint16_t cpu)
{
	diag_note(scheduling->cpus.diag, "sched.missing_switches",
	    "a switch on CPU %d is missing; left open the slice that it would have ended", cpu);
	scheduling_lose_cpu(scheduling, cpu, INT64_MIN);
}

static void
put_open(struct scheduling *scheduling, struct pending_slice *pending, int64_t until)
{
	pending_end(pending, until, false);
	pending_put(scheduling, pending, (enum scheduling_kind)pending->slice.kind);
}

bool
scheduling_add_reason(struct scheduling *scheduling, const struct task *task, struct text fields)
{
	struct thread_slices *thread = scheduling_thread(scheduling, task->index);

	if (!thread || !thread->now.slice.kind)
		return false;

	struct pending_slice *blocked =
	    thread->now.slice.state->has_reason ? &thread->now : &thread->before;
	if (!blocked->slice.kind || !blocked->slice.state->has_reason)
		return false;
	if (fields.len)
		scheduling_keep_fields(scheduling, blocked, fields);
	return true;
}

static void
lose_thread(struct scheduling *scheduling, struct thread_slices *thread, int64_t until)
{
	bool is_final = thread->now.slice.kind && thread->now.slice.state->is_final;

	pending_put(scheduling, &thread->before, SCHEDULING_STATE);
	put_open(scheduling, &thread->now, is_final ? INT64_MIN : until);
}

void
scheduling_lose_thread(struct scheduling *scheduling, const struct task *task, int64_t until)
{
	struct thread_slices *thread = scheduling_thread(scheduling, task->index);

	if (thread)
		lose_thread(scheduling, thread, until);
}

void
scheduling_lose_cpu(struct scheduling *scheduling, uint16_t number, int64_t until)
{
	struct pending_slice *cpu = scheduling_cpu(scheduling, number);
	struct thread_slices *thread =
	    cpu && cpu->slice.kind ? scheduling_thread(scheduling, cpu->slice.task) : NULL;

	if (!thread)
		return;
	if (thread->now.slice.state == &task_running && thread->now.slice.cpu == number)
		lose_thread(scheduling, thread, until);
	put_open(scheduling, cpu, until);
}

void
scheduling_finish(struct scheduling *scheduling)
{
	BUF_EACH (struct thread_slices, thread, &scheduling->threads) {
		if (thread->now.slice.kind && thread->now.slice.state == &task_running)
			scheduling_lose_cpu(scheduling, thread->now.slice.cpu, scheduling->latest);
		lose_thread(scheduling, thread, scheduling->latest);
	}
	BUF_EACH (struct pending_slice, cpu, &scheduling->cpus)
		put_open(scheduling, cpu, scheduling->latest);
	buf_free_bufs(&scheduling->fields);
	BUFS_FREE(&scheduling->threads, &scheduling->cpus, &scheduling->spare_fields);
}
