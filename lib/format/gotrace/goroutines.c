#include "format/gotrace/goroutines.h"

#include "ev/fields.h"
#include "format/gotrace/spans.h"

/*
 * Past so many, a new goroutine takes the tracks of one that ran the same function and has exited.
 * A server makes millions, and every later program would need memory for each.
 */
#define MOST_OWN_TRACKS 10000

/* A deeper stack may have lost its root. */
#define DEEPEST_WHOLE_STACK (GO_MOST_FRAMES - 8)

static const struct task_state runnable = {TEXT_INIT("Runnable"), TEXT_INIT("R"), .number = 1};
static const struct task_state preempted = {TEXT_INIT("Preempted"), TEXT_INIT("R+"), .number = 2};
static const struct task_state sleeping = {TEXT_INIT("Sleeping"), TEXT_INIT("S"), .number = 3};
static const struct task_state in_syscall = {TEXT_INIT("Syscall"), TEXT_INIT("D"), .number = 4};
static const struct task_state idle = {TEXT_INIT("Idle"), TEXT_INIT("I"), .number = 5};
static const struct task_state dead = {TEXT_INIT("Dead"), TEXT_INIT("X"), .number = 6};

static const struct task_state *const states[] = {[GO_RUNNABLE] = &runnable,
    [GO_RUNNING] = &task_running,
    [GO_IN_SYSCALL] = &in_syscall,
    [GO_WAITING] = &sleeping};

static inline bool
is_wait(enum go_status status)
{
	return status == GO_WAITING || status == GO_IN_SYSCALL;
}

/* Empty if it is not known. */
static struct text
root_of(struct go_runtime *runtime, uint64_t id)
{
	const struct go_stack *stack = go_stack(runtime->tables, id);

	return stack && stack->depth <= DEEPEST_WHOLE_STACK
	    ? go_string(
		  runtime->tables, go_frame(runtime->tables, stack, stack->depth - 1U)->function)
	    : TEXT("");
}

static struct task *
take_task(struct go_runtime *runtime, uint64_t id, struct buf *spares, struct text function)
{
	struct task *task;

	if (spares && spares->len && table_count(&runtime->tasks.all) >= MOST_OWN_TRACKS) {
		task = table_at(&runtime->tasks.all, *BUF_LAST(spares, uint32_t));
		BUF_POP(spares, uint32_t);
		runtime->borrowers++;
	} else if ((task = tasks_find(&runtime->tasks, id))) {
		task_place(task, runtime->process);
		task_rename(task, function.len || task->name.len ? function : EV_UNKNOWN_FRAME);
	}
	return task;
}

struct goroutine *
goroutine_add(struct go_runtime *runtime, uint64_t id, uint64_t stack)
{
	struct goroutine *goroutine = goroutine_find(runtime, id);
	struct text function = id == MAIN_GOROUTINE ? TEXT("main.main") : root_of(runtime, stack);
	struct buf *spares =
	    stack ? table_add(&runtime->spare_tasks, text_str(function), NULL) : NULL;
	struct task *task = id ? take_task(runtime, id, spares, function) : NULL;

	if (goroutine)
		goroutine_forget(runtime, goroutine);
	if (spares)
		spares->diag = runtime->diag;
	if (!task || !(goroutine = table_add(&runtime->goroutines, STR_OF(id), NULL)))
		return NULL;
	goroutine->id = id;
	goroutine->generation = runtime->generation;
	goroutine->proc = NO_CPU;
	goroutine->is_named = stack || function.len;
	goroutine->task = task;
	goroutine->spare_tasks = spares;
	goroutine->regions = goroutine->first_fields = buf_new(runtime->diag);
	return runtime->recent[id % COUNT_OF(runtime->recent)] = goroutine;
}

void
goroutine_name(struct go_runtime *runtime, struct goroutine *goroutine, uint64_t stack)
{
	if (!goroutine->is_named) {
		struct text function = root_of(runtime, stack);

		task_rename(goroutine->task, function);
		goroutine->is_named = function.len;
	}
}

static void
add_whereabouts(struct go_runtime *runtime, const struct go_stack *stack)
{
	struct go_tables *tables = runtime->tables;
	const struct go_frame *caller = go_frame(tables, stack, stack->caller);
	struct buf *list = &runtime->text;

	ev_add_text(
	    &runtime->fields, TEXT("blocked_function"), go_string(tables, caller->function));
	ev_add_text(&runtime->fields, TEXT("file"), go_string(tables, caller->file));
	ev_add_uint(&runtime->fields, TEXT("line"), caller->line);
	if (!runtime->gives_stacks)
		return;
	list->len = 0;
	for (size_t i = stack->depth; i-- > 0;) {
		ev_add_frame(list, go_string(tables, go_frame(tables, stack, i)->function));
		buf_add(list, i ? STR(";") : STR(""));
	}
	ev_add_text(&runtime->fields, TEXT("stack"), text_in(list));
}

/* Spells the arguments that scheduling does not know of, in the runtime's fields. */
static void
spell(struct go_runtime *runtime, const struct goroutine *goroutine, const struct go_change *change)
{
	struct buf *fields = &runtime->fields;
	const struct go_stack *stack =
	    is_wait(change->status) ? go_stack(runtime->tables, change->stack) : NULL;

	if (change->waker && change->waker->task->tid >= NO_WAKER)
		ev_add_uint(fields, TEXT("waker"), change->waker->task->tid);
	if (change->waker && goroutine_own_id(change->waker))
		ev_add_uint(fields, TEXT("waker_goroutine"), change->waker->id);
	if (goroutine_own_id(goroutine))
		ev_add_uint(fields, TEXT("goroutine"), goroutine->id);
	if (change->reason)
		ev_add_text(fields, TEXT("reason"), go_string(runtime->tables, change->reason));
	if (stack)
		add_whereabouts(runtime, stack);
}

/* With the runtime's fields. */
static void
begin_state(struct go_runtime *runtime, struct goroutine *goroutine, const struct go_change *change,
    const struct task_state *state, int64_t time)
{
	uint64_t waker = change->waker ? MIN(change->waker->task->tid, NO_WAKER) : 0;
	struct text fields = text_in(&runtime->fields);
	struct scheduling_change next = {time, goroutine->task, goroutine->proc, NO_PRIORITY,
	    change->is_wakeup ? (uint32_t)waker : NO_WAKER, fields, fields};

	if (state == &task_running)
		scheduling_switch_in(&runtime->scheduling, &next);
	else if (state == &idle && !runtime->keeps_all)
		runtime->idle_waits++;
	else
		scheduling_set_state(&runtime->scheduling, &next, state);
}

/* No state need follow at once: a goroutine that is idle or has exited has none. */
static void
end_state(struct go_runtime *runtime, struct goroutine *goroutine, const struct task_state *next)
{
	struct scheduling *scheduling = &runtime->scheduling;
	struct thread_slices *thread = scheduling_thread(scheduling, goroutine->task->index);
	int64_t end = next ? runtime->now : go_sure_until(runtime);

	if (goroutine->first_status && goroutine->first_end < 0 && next)
		goroutine->first_end = end;
	if (thread && thread->now.slice.kind) {
		pending_end(&thread->now, end, next != NULL);
		pending_put(scheduling, &thread->now, SCHEDULING_STATE);
	}
	if (goroutine->status != GO_RUNNING)
		return;

	struct pending_slice *cpu = scheduling_cpu(scheduling, goroutine->proc);
	if (cpu && cpu->slice.kind && cpu->slice.task == goroutine->task->index) {
		pending_end(cpu, end, next != NULL);
		cpu->slice.state = next;
		pending_put(scheduling, cpu, SCHEDULING_ON_CPU);
	}
	if (goroutine->label.name.ptr && next)
		go_span_end(runtime, &goroutine->label, TEXT(""));
}

/* The runtime waits for signals and samples in system calls of its own. Others of those are work.
 */
static bool
is_idle(struct go_tables *tables, const struct goroutine *goroutine, const struct go_change *wait)
{
	const struct go_stack *stack = go_stack(tables, wait->stack);

	if (wait->status == GO_WAITING)
		return stack ? stack->is_idle : go_is_of_runtime(text_in(&goroutine->task->name));
	return stack && stack->is_idle &&
	    go_is_of_runtime(go_string(tables, go_frame(tables, stack, 0)->function));
}

static const struct task_state *
state_after(
    struct go_tables *tables, const struct goroutine *goroutine, const struct go_change *change)
{
	if (is_wait(change->status) && is_idle(tables, goroutine, change))
		return &idle;
	if (change->status == GO_RUNNABLE && change->reason &&
	    text_equal(go_string(tables, change->reason), TEXT("preempted")))
		return &preempted;
	return states[change->status];
}

FLATTEN void
goroutine_change(
    struct go_runtime *runtime, struct goroutine *goroutine, const struct go_change *change)
{
	const struct task_state *state = state_after(runtime->tables, goroutine, change);

	end_state(runtime, goroutine, state);
	goroutine->status = change->status;
	runtime->fields.len = 0;
	if (go_wants_arguments(runtime))
		spell(runtime, goroutine, change);
	begin_state(runtime, goroutine, change, state, runtime->now);
}

void
goroutine_discover(
    struct go_runtime *runtime, struct goroutine *goroutine, const struct go_change *found)
{
	goroutine->status = found->status;
	goroutine->is_older = true;
	runtime->fields.len = 0;
	if (found->status == GO_RUNNING) {
		ev_add_attr(&runtime->fields, TEXT("open"), TEXT("start"));
		begin_state(runtime, goroutine, found, &task_running, runtime->start);
		return;
	}
	spell(runtime, goroutine, found);
	text_keep(&goroutine->first_fields, text_in(&runtime->fields));
	goroutine->first_status = found->status;
	goroutine->first_end = -1;
}

static void
put_first_state(struct go_runtime *runtime, struct goroutine *goroutine)
{
	bool has_ended = goroutine->first_end >= 0;
	int64_t end = has_ended ? goroutine->first_end : go_sure_until(runtime);
	bool was_idle =
	    is_wait(goroutine->first_status) && go_is_of_runtime(text_in(&goroutine->task->name));
	struct scheduling_slice slice = {SCHEDULING_STATE, false, NO_PRIORITY, NO_CPU,
	    goroutine->task->index, NO_WAKER, runtime->start, (uint64_t)(end - runtime->start),
	    was_idle ? &idle : states[goroutine->first_status]};

	ev_add_attr(
	    &goroutine->first_fields, TEXT("open"), has_ended ? TEXT("start") : TEXT("both"));
	if (was_idle && !runtime->keeps_all)
		runtime->idle_waits++;
	else
		task_output_put_alone(
		    &runtime->out, NO_TICKET, &slice, text_in(&goroutine->first_fields));
	goroutine->first_status = GO_UNKNOWN;
}

void
goroutine_lose(struct go_runtime *runtime, struct goroutine *goroutine)
{
	end_state(runtime, goroutine, NULL);
	if (goroutine->first_status)
		put_first_state(runtime, goroutine);
	BUF_EACH (struct go_span, region, &goroutine->regions)
		go_span_lose(runtime, region);
	go_span_lose(runtime, &goroutine->assist);
	go_span_lose(runtime, &goroutine->label);
	goroutine->regions.len = 0;
	goroutine->status = GO_UNKNOWN;
	goroutine->is_older = false;
}

void
goroutine_forget(struct go_runtime *runtime, struct goroutine *goroutine)
{
	goroutine_lose(runtime, goroutine);
	runtime->recent[goroutine->id % COUNT_OF(runtime->recent)] = NULL;
	BUFS_FREE(&goroutine->regions, &goroutine->first_fields);
	table_remove(&runtime->goroutines, goroutine);
}

void
goroutine_exit(struct go_runtime *runtime, struct goroutine *goroutine)
{
	end_state(runtime, goroutine, &dead);
	if (goroutine->spare_tasks)
		BUF_PUSH(goroutine->spare_tasks, goroutine->task->index);
	goroutine_forget(runtime, goroutine);
}
