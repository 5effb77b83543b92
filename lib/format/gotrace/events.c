#include "format/gotrace/events.h"

#include "format/gotrace/goroutines.h"
#include "format/gotrace/work.h"

static inline bool
goroutine_is_due(const struct go_runtime *runtime, const struct goroutine *goroutine,
    const struct go_event *event)
{
	return goroutine && goroutine->generation == runtime->generation &&
	    goroutine->turn + 1 == event->arguments[1] &&
	    goroutine->status == (event->type == GO_START ? GO_RUNNABLE : GO_WAITING);
}

bool
go_event_is_due(struct go_runtime *runtime, const struct go_event *event)
{
	const struct go_proc *proc;

	switch (event->type) {
	case GO_START:
	case GO_UNBLOCK:
	case GO_SWITCH:
	case GO_SWITCH_AND_EXIT:
		return goroutine_is_due(
		    runtime, goroutine_find(runtime, event->arguments[0]), event);
	case GO_PROC_START:
	case GO_PROC_STEAL:
		proc = go_proc(runtime, event->arguments[0]);
		return proc && proc->generation == runtime->generation &&
		    proc->turn + 1 == event->arguments[1] &&
		    (event->type == GO_PROC_START ? proc->status == PROC_IDLE
						  : proc->status >= PROC_IN_SYSCALL);
	default:
		return true;
	}
}

static COLD void
report_stray(struct go_runtime *runtime, const struct go_event *event)
{
	diag_damage(runtime->diag, "gotrace.bad_records",
	    "an event of type %d has no goroutine or proc, or no valid status; skipped it",
	    event->type);
}

/* False if the event is of no proc. */
static bool
play_of_proc(struct go_runtime *runtime, struct go_thread *thread, const struct go_event *event)
{
	uint64_t id = event->type == GO_PROC_STOP ? thread->proc : event->arguments[0];
	struct go_proc *proc = go_proc(runtime, id);

	if (!proc || (event->type == GO_PROC_STATUS && event->arguments[1] > PROC_ABANDONED))
		return false;
	proc->generation = runtime->generation;
	if (event->type == GO_PROC_STATUS) {
		proc->status = (enum go_proc_status)event->arguments[1];
		proc->turn = 0;
	} else {
		proc->status = event->type == GO_PROC_START ? PROC_RUNNING : PROC_IDLE;
		proc->turn = event->type == GO_PROC_STOP ? proc->turn : event->arguments[1];
	}
	if (proc->status == PROC_RUNNING || proc->status == PROC_IN_SYSCALL)
		thread->proc = (uint16_t)id;
	return true;
}

static bool
take_status(struct go_runtime *runtime, struct go_thread *thread, const struct go_event *event)
{
	const uint64_t *arguments = event->arguments;
	struct goroutine *goroutine = goroutine_find(runtime, arguments[0]);
	struct go_change found = {(enum go_status)MIN(arguments[2], GO_WAITING), 0,
	    event->type == GO_STATUS_WITH_STACK ? arguments[3] : 0};
	bool is_new = !goroutine;

	if (!found.status || found.status != arguments[2] ||
	    (is_new && !(goroutine = goroutine_add(runtime, arguments[0], 0))))
		return false;
	if (found.status == GO_RUNNING ||
	    (found.status == GO_IN_SYSCALL && arguments[1] == thread->id))
		thread->goroutine = goroutine->id;
	goroutine->generation = runtime->generation;
	goroutine->turn = 0;
	goroutine_name(runtime, goroutine, found.stack);
	if (goroutine->status == found.status)
		return true;
	if (!is_new && !runtime->has_gaps)
		go_report_gap(runtime);
	goroutine_lose(runtime, goroutine);
	goroutine->proc = found.status == GO_RUNNING ? thread->proc : NO_CPU;
	if (is_new)
		goroutine_discover(runtime, goroutine, &found);
	else
		goroutine_change(runtime, goroutine, &found);
	return true;
}

static bool
create(struct go_runtime *runtime, struct go_thread *thread, const struct go_event *event)
{
	bool is_callback = event->type == GO_CREATE_IN_SYSCALL;
	struct goroutine *new =
	    goroutine_add(runtime, event->arguments[0], is_callback ? 0 : event->arguments[1]);
	struct goroutine *creator = goroutine_find(runtime, thread->goroutine);
	struct go_change change = {is_callback ? GO_IN_SYSCALL : GO_WAITING};

	if (!new)
		return false;
	if (is_callback)
		thread->goroutine = new->id;
	else if (creator)
		goroutine_name(runtime, creator, event->arguments[2]);
	if (event->type == GO_CREATE)
		change = (struct go_change){GO_RUNNABLE, 0, 0, true, creator};
	goroutine_change(runtime, new, &change);
	return true;
}

/* The goroutine that an event starts or wakes. NULL for the id 0, and without memory. */
static inline struct goroutine *
take_turn(struct go_runtime *runtime, const struct go_event *event)
{
	struct goroutine *goroutine = goroutine_find(runtime, event->arguments[0]);

	if (!goroutine && !(goroutine = goroutine_add(runtime, event->arguments[0], 0)))
		return NULL;
	if (!goroutine_is_due(runtime, goroutine, event))
		goroutine_lose(runtime, goroutine);
	goroutine->generation = runtime->generation;
	goroutine->turn = event->arguments[1];
	return goroutine;
}

static inline void
run(struct go_runtime *runtime, struct go_thread *thread, struct goroutine *goroutine)
{
	thread->goroutine = goroutine->id;
	goroutine->proc = thread->proc;
	goroutine_change(runtime, goroutine, &(struct go_change){GO_RUNNING});
}

/* The thread's goroutine leaves it, for another state or for good. */
static inline void
leave(struct go_runtime *runtime, struct go_thread *thread, struct goroutine *own,
    const struct go_change *change)
{
	thread->goroutine = 0;
	if (change) {
		goroutine_name(runtime, own, change->stack);
		goroutine_change(runtime, own, change);
	} else {
		goroutine_exit(runtime, own);
	}
}

static bool
wake(struct go_runtime *runtime, struct go_thread *thread, const struct go_event *event)
{
	struct goroutine *woken = take_turn(runtime, event);
	struct goroutine *own = goroutine_find(runtime, thread->goroutine);

	if (!woken || woken == own)
		return false;
	goroutine_change(runtime, woken, &(struct go_change){GO_RUNNABLE, 0, 0, true, own});
	if (event->type == GO_UNBLOCK) {
		if (own)
			goroutine_name(runtime, own, event->arguments[2]);
		return true;
	}

	/* A coroutine of iter.Pull takes the place of the one that woke it. */
	if (own)
		leave(runtime, thread, own,
		    event->type == GO_SWITCH ? &(struct go_change){GO_WAITING} : NULL);
	run(runtime, thread, woken);
	return true;
}

static void
set_proc(struct go_runtime *runtime, const struct go_thread *thread, const struct go_event *event)
{
	struct go_proc *proc = go_proc(runtime, thread->proc);

	if (proc && event->type == GO_SYSCALL_BEGIN)
		proc->turn = event->arguments[0];
	if (proc)
		proc->status = event->type == GO_SYSCALL_BEGIN ? PROC_IN_SYSCALL : PROC_RUNNING;
}

/* For the events by which the thread's goroutine changes its own state. */
static bool
play_of_own(struct go_runtime *runtime, struct go_thread *thread, const struct go_event *event)
{
	const uint64_t *arguments = event->arguments;
	struct goroutine *own = goroutine_find(runtime, thread->goroutine);

	if (!own)
		return false;
	switch (event->type) {
	case GO_YIELD:
	case GO_BLOCK:
		leave(runtime, thread, own,
		    &(struct go_change){event->type == GO_YIELD ? GO_RUNNABLE : GO_WAITING,
			arguments[0], arguments[1]});
		break;
	case GO_SYSCALL_BEGIN:
		set_proc(runtime, thread, event);
		goroutine_name(runtime, own, arguments[1]);
		goroutine_change(runtime, own, &(struct go_change){GO_IN_SYSCALL, 0, arguments[1]});
		break;
	case GO_SYSCALL_END:
		set_proc(runtime, thread, event);
		run(runtime, thread, own);
		break;
	case GO_SYSCALL_END_BLOCKED:
		leave(runtime, thread, own, &(struct go_change){GO_RUNNABLE, 0, 0, true});
		break;
	default:
		leave(runtime, thread, own, NULL);
	}
	return true;
}

/* False if the event makes no sense. */
static inline bool
play(struct go_runtime *runtime, struct go_thread *thread, const struct go_event *event)
{
	struct goroutine *started;

	switch (event->type) {
	case GO_PROC_START:
	case GO_PROC_STOP:
	case GO_PROC_STEAL:
	case GO_PROC_STATUS:
		return play_of_proc(runtime, thread, event);
	case GO_STATUS:
	case GO_STATUS_WITH_STACK:
		return take_status(runtime, thread, event);
	case GO_CREATE:
	case GO_CREATE_BLOCKED:
	case GO_CREATE_IN_SYSCALL:
		return create(runtime, thread, event);
	case GO_START:
		if ((started = take_turn(runtime, event)))
			run(runtime, thread, started);
		return started != NULL;
	case GO_UNBLOCK:
	case GO_SWITCH:
	case GO_SWITCH_AND_EXIT:
		return wake(runtime, thread, event);
	case GO_YIELD:
	case GO_BLOCK:
	case GO_SYSCALL_BEGIN:
	case GO_SYSCALL_END:
	case GO_SYSCALL_END_BLOCKED:
	case GO_EXIT:
	case GO_EXIT_IN_SYSCALL:
		return play_of_own(runtime, thread, event);
	default:
		return go_work_play(runtime, thread, event);
	}
}

void
go_event_play(struct go_runtime *runtime, struct go_thread *thread, const struct go_event *event)
{
	runtime->now = MAX(runtime->now, event->time);
	if (!play(runtime, thread, event))
		report_stray(runtime, event);
}
