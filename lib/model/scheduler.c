#include "model/scheduler.h"

#include <inttypes.h>

#include "ev/args.h"
#include "ev/fields.h"

/* A negative weight is -(capacity * DEADLINE_BASE + deadline), both in DEADLINE_UNIT_NS. */
#define DEADLINE_BASE 10000
#define DEADLINE_UNIT_NS 10000

struct state {
	struct text name;
	struct text letter; /* as Perfetto and ps spell it */
};

static const struct state running = {TEXT_INIT("Running"), TEXT_INIT("Running")};
static const struct state waking = {TEXT_INIT("Waking"), TEXT_INIT("W")};
static const struct state unknown = {TEXT_INIT("Unknown"), TEXT_INIT("?")};
static const struct state out_states[] = {
    {TEXT_INIT("Runnable"), TEXT_INIT("R")}, /* new, or preempted */
    {TEXT_INIT("Runnable"), TEXT_INIT("R")},
    {TEXT_INIT("Suspended"), TEXT_INIT("T")},
    {TEXT_INIT("Blocked"), TEXT_INIT("S")},
    {TEXT_INIT("Dying"), TEXT_INIT("Z")},
    {TEXT_INIT("Dead"), TEXT_INIT("X")},
};

struct thread {
	uint64_t tid, pid;
	bool has_pid, has_state_track;
	struct buf name;

	const struct state *state; /* NULL before the first record */
	ev_time state_start;
	struct buf state_fields;

	bool on_cpu;
	struct fxt_change switched_in;
};

struct fxt_scheduler
fxt_scheduler_new(struct ev_sink *sink, struct diag *diag)
{
	return (struct fxt_scheduler){.sink = sink,
	    .threads = table_new(sizeof(struct thread), diag),
	    .track = buf_new(diag),
	    .name = buf_new(diag),
	    .fields = buf_new(diag)};
}

static struct thread *
find_thread(struct fxt_scheduler *scheduler, uint64_t tid)
{
	struct thread *thread = table_add(&scheduler->threads, STR_OF(tid), NULL);

	if (thread) {
		thread->tid = tid;
		thread->name.diag = thread->state_fields.diag = scheduler->name.diag;
	}
	return thread;
}

void
fxt_scheduler_place(struct fxt_scheduler *scheduler, uint64_t pid, uint64_t tid)
{
	struct thread *thread = find_thread(scheduler, tid);

	if (!thread || (thread->has_pid && thread->pid == pid))
		return;
	thread->pid = pid;
	thread->has_pid = true;
	thread->has_state_track = false;
}

void
fxt_scheduler_name(struct fxt_scheduler *scheduler, uint64_t tid, struct text name)
{
	struct thread *thread = find_thread(scheduler, tid);

	if (thread) {
		text_keep(&thread->name, name);
		thread->has_state_track = false;
	}
}

static struct text
name_of(struct fxt_scheduler *scheduler, const struct thread *thread)
{
	if (thread->name.len)
		return text_keep(&scheduler->name, text_in(&thread->name));
	text_keep(&scheduler->name, TEXT("thread "));
	text_add_uint(&scheduler->name, thread->tid);
	return text_in(&scheduler->name);
}

static void
add_weight(struct buf *fields, int64_t weight)
{
	ev_add_int(fields, TEXT("weight"), weight);
	if (weight < 0) {
		ev_add_int(fields, TEXT("capacity_ns"), -weight / DEADLINE_BASE * DEADLINE_UNIT_NS);
		ev_add_int(fields, TEXT("deadline_ns"), -weight % DEADLINE_BASE * DEADLINE_UNIT_NS);
	}
}

/* A slice whose end was not seen, or lies before its start, is open. */
static void
emit_slice(
    struct fxt_scheduler *scheduler, struct ev *ev, struct buf *fields, ev_time end, bool seen)
{
	if (!seen || end < ev->time)
		ev_add_open(fields, EV_OPEN_END);
	ev->kind = EV_SLICE;
	ev->duration = MAX(end - ev->time, 0);
	ev->fields = text_in(fields);
	ev_put(scheduler->sink, ev);
}

/* `next` is the state that the thread leaves the CPU in, or NULL if that was not seen. */
static void
end_cpu_slice(
    struct fxt_scheduler *scheduler, struct thread *thread, ev_time end, const struct state *next)
{
	struct buf *fields = &scheduler->fields;

	if (!thread->on_cpu)
		return;
	thread->on_cpu = false;
	text_keep(&scheduler->track, TEXT("CPU "));
	text_add_uint(&scheduler->track, thread->switched_in.cpu);
	fields->len = 0;
	ev_add_attr(fields, TEXT("cat"), TEXT("sched"));
	if (thread->has_pid)
		ev_add_uint(fields, TEXT("pid"), thread->pid);
	ev_add_uint(fields, TEXT("tid"), thread->tid);
	add_weight(fields, thread->switched_in.weight);
	if (next)
		ev_add_text(fields, TEXT("end_state"), next->letter);

	struct ev ev = {.time = thread->switched_in.time,
	    .process = TEXT("CPUs"),
	    .track = text_in(&scheduler->track),
	    .name = name_of(scheduler, thread)};
	emit_slice(scheduler, &ev, fields, end, next != NULL);
}

static void
name_state_track(struct fxt_scheduler *scheduler, struct thread *thread, struct ev ev)
{
	name_of(scheduler, thread);
	text_add(&scheduler->name, TEXT(" state"));
	scheduler->fields.len = 0;
	if (thread->has_pid)
		ev_add_attr_uint(&scheduler->fields, TEXT("parent"), thread->tid);
	ev.kind = EV_TRACK_NAME;
	ev.name = text_in(&scheduler->name);
	ev.fields = text_in(&scheduler->fields);
	ev_put(scheduler->sink, &ev);
	thread->has_state_track = true;
}

static void
end_state(struct fxt_scheduler *scheduler, struct thread *thread, ev_time end, bool seen)
{
	struct ev_digits digits;

	if (!thread->state)
		return;
	text_keep(&scheduler->track, TEXT("state "));
	text_add_uint(&scheduler->track, thread->tid);

	struct ev ev = {.process = thread->has_pid ? ev_id(&digits, thread->pid) : TEXT("Threads"),
	    .track = text_in(&scheduler->track)};
	if (!thread->has_state_track)
		name_state_track(scheduler, thread, ev);
	ev.time = thread->state_start;
	ev.name = thread->state->name;
	emit_slice(scheduler, &ev, &thread->state_fields, end, seen);
}

/* NULL for the idle thread. */
static struct thread *
change_state(
    struct fxt_scheduler *scheduler, const struct fxt_change *change, const struct state *state)
{
	scheduler->latest = MAX(scheduler->latest, change->time);

	struct thread *thread =
	    change->weight == FXT_IDLE_WEIGHT ? NULL : find_thread(scheduler, change->tid);
	if (!thread)
		return NULL;
	if (change->time < thread->state_start)
		diag_warn(scheduler->name.diag, "fxt.backward_scheduling",
		    "the scheduling of thread %" PRIu64 " goes back in time; left its state open",
		    thread->tid);
	end_state(scheduler, thread, change->time, true);

	struct buf *fields = &thread->state_fields;
	thread->state = state;
	thread->state_start = change->time;
	fields->len = 0;
	ev_add_attr(fields, TEXT("cat"), TEXT("thread_state"));
	ev_add_text(fields, TEXT("state"), state->letter);
	ev_add_uint(fields, TEXT("cpu"), change->cpu);
	add_weight(fields, change->weight);
	text_add(fields, change->fields);
	return thread;
}

void
fxt_switch_out(struct fxt_scheduler *scheduler, const struct fxt_change *change, uint64_t state)
{
	const struct state *next = state < COUNT_OF(out_states) ? &out_states[state] : &unknown;
	struct thread *thread = change_state(scheduler, change, next);

	if (thread)
		end_cpu_slice(scheduler, thread, change->time, next);
}

void
fxt_switch_in(struct fxt_scheduler *scheduler, const struct fxt_change *change)
{
	struct thread *thread = change_state(scheduler, change, &running);

	if (!thread)
		return;
	end_cpu_slice(scheduler, thread, thread->switched_in.time, NULL);
	thread->on_cpu = true;
	thread->switched_in = *change;
}

void
fxt_wake(struct fxt_scheduler *scheduler, const struct fxt_change *change)
{
	change_state(scheduler, change, &waking);
}

void
fxt_scheduler_finish(struct fxt_scheduler *scheduler)
{
	for (size_t i = 0; i < table_count(&scheduler->threads); i++) {
		struct thread *thread = table_at(&scheduler->threads, i);

		end_state(scheduler, thread, scheduler->latest, false);
		end_cpu_slice(scheduler, thread, scheduler->latest, NULL);
		buf_free(&thread->name);
		buf_free(&thread->state_fields);
	}
	table_free(&scheduler->threads);
	buf_free(&scheduler->track);
	buf_free(&scheduler->name);
	buf_free(&scheduler->fields);
}
