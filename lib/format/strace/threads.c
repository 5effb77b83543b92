#include "format/strace/threads.h"

#define MOST_WAITING (256 * KIB) /* of events, in all threads */
#define MOST_WITHOUT_ID 200 /* events. A program has usually told its id by then */
#define MOST_TRIES 1000

static void
start_thread(struct thread *thread, uint32_t tid, struct diag *diag)
{
	struct buf empty = buf_new(diag);

	*thread = (struct thread){tid, NULL, ev_block_new(diag), empty, empty, .end = EV_TIME_MIN,
	    .call = {.name = empty, .arguments = empty, .result = empty}};
}

static void
free_thread(struct thread *thread)
{
	ev_block_free(&thread->waiting);
	BUFS_FREE(&thread->name, &thread->comm, &thread->call.name, &thread->call.arguments,
	    &thread->call.result);
}

void
thread_rename(struct thread *thread, struct str name)
{
	text_of(&thread->name, name);
	thread->is_named = false;
}

static NOINLINE void
put_names(struct threads *threads, struct thread *thread)
{
	struct text process = task_id(thread->task->process);
	struct text name = text_in(&thread->name);

	thread->is_named = true;
	if (name.len && thread->task->process == thread->task) {
		struct ev ev = ev_new(EV_PROCESS_NAME, process, TEXT(""), name);

		ev_put(threads->sink, &ev);
	}
	if (name.len) {
		struct ev ev = ev_new(EV_TRACK_NAME, process, task_id(thread->task), name);

		ev_put(threads->sink, &ev);
	}
}

static void
put_placed(struct threads *threads, struct thread *thread, struct ev *ev)
{
	if (!thread->is_named)
		put_names(threads, thread);
	ev->process = task_id(thread->task->process);
	ev->track = task_id(thread->task);
	ev_put(threads->sink, ev);
}

/* With no process, it starts one. */
static void
place(struct threads *threads, struct thread *thread, struct task *process)
{
	struct task *task = thread->task ? NULL : tasks_find(&threads->tasks, thread->tid);

	if (task && task->process)
		task = tasks_reuse_id(&threads->tasks, task, 0);
	if (!task)
		return;
	task_place(task, process ? process : task);
	thread->task = task;
	for (size_t i = 0; i < ev_block_count(&thread->waiting) && !threads->diag->stopped; i++) {
		struct ev ev = ev_block_at(&thread->waiting, i);

		put_placed(threads, thread, &ev);
	}
	threads->waiting_size -= thread->waiting.events.len + thread->waiting.text.len;
	ev_block_free(&thread->waiting);
}

static void
forget(struct threads *threads, struct thread *thread)
{
	if (threads->last == thread)
		threads->last = NULL;
	if (thread != &threads->first) {
		threads->recent[thread->tid % COUNT_OF(threads->recent)] = NULL;
		free_thread(thread);
		table_remove(&threads->living, thread);
	}
}

/* The likeliest for a thread that no clone has claimed. */
static struct task *
usual_process(const struct threads *threads)
{
	return threads->clones && threads->cloning ? threads->cloning : threads->attached;
}

static void
place_early(struct threads *threads)
{
	BUF_EACH (struct thread *, thread, &threads->early) {
		place(threads, *thread, usual_process(threads));
		(*thread)->is_early = false;
		if ((*thread)->has_ended)
			forget(threads, *thread);
	}
	threads->early.len = 0;
}

void
threads_settle(struct threads *threads)
{
	if (!threads->clones || threads->waiting_size > MOST_WAITING)
		place_early(threads);
}

void
threads_put(struct threads *threads, struct thread *thread, struct ev *ev)
{
	struct ev_block *waiting = &thread->waiting;

	if (threads->diag->stopped)
		return;
	if (thread->task) {
		put_placed(threads, thread, ev);
		return;
	}
	threads->waiting_size -= waiting->events.len + waiting->text.len;
	ev_block_add(waiting, ev, 0, 0);
	threads->waiting_size += waiting->events.len + waiting->text.len;
	if (!thread->tid && ev_block_count(waiting) >= MOST_WITHOUT_ID)
		place(threads, thread, NULL);
}

/* One that is early stays until its parent has had the chance to claim it. */
void
threads_end(struct threads *threads, struct thread *thread)
{
	thread->has_ended = true;
	if (thread->is_early)
		return;
	place(threads, thread, NULL);
	forget(threads, thread);
}

struct thread *
threads_find(struct threads *threads, uint32_t tid)
{
	struct thread **recent = &threads->recent[tid % COUNT_OF(threads->recent)];

	if (tid && tid == threads->first.tid && !threads->first.has_ended)
		return &threads->first;
	if (!*recent || (*recent)->tid != tid)
		*recent = table_find(&threads->living, STR_OF(tid));
	return *recent;
}

static struct thread *
add_thread(struct threads *threads, uint32_t tid)
{
	struct thread *thread = table_add(&threads->living, STR_OF(tid), NULL);

	if (thread)
		start_thread(thread, tid, threads->diag);
	return thread;
}

/* For a thread that no clone has returned. */
static struct thread *
add_stranger(struct threads *threads, uint32_t tid)
{
	struct thread *thread = add_thread(threads, tid);

	if (thread && threads->clones) {
		thread->is_early = true;
		BUF_PUSH(&threads->early, (const void *){thread});
	} else if (thread) {
		place(threads, thread, usual_process(threads));
	}
	return thread;
}

void
threads_identify(struct threads *threads, struct thread *thread, uint32_t tid)
{
	if (thread->tid || !tid)
		return;
	thread->tid = tid;
	place(threads, thread, NULL);
}

void
threads_attach(struct threads *threads, struct strace_message message)
{
	struct thread *thread = threads_find(threads, message.attached);

	if (!threads->first.tid && !threads->count)
		threads_identify(threads, thread = &threads->first, message.attached);
	else if (!thread)
		thread = add_stranger(threads, message.attached);
	threads->follows |= thread != &threads->first || message.has_threads;
	if (thread && thread->task && message.has_threads)
		threads->attached = thread->task->process;
}

void
threads_add_child(struct threads *threads, struct thread *parent, uint32_t tid, bool shares_process)
{
	struct thread *child = threads_find(threads, tid);

	threads->has_child = true;
	if (!child && !(child = add_thread(threads, tid)))
		return;
	if (!child->name.len && child != parent) {
		text_add(&child->name, text_in(&parent->name));
		child->is_named = false;
	}
	if (shares_process)
		place(threads, parent, usual_process(threads));
	place(threads, child, shares_process && parent->task ? parent->task->process : NULL);
}

/* Whether an id that is new is that of the first thread, which has had none so far. */
static bool
is_of_first(const struct threads *threads, const struct strace_line *line)
{
	const struct thread *first = &threads->first;

	if (first->tid || !first->has_line || first->has_ended)
		return false;
	return first->call.state == HELD_UNFINISHED ? line->kind == LINE_RESUMED : !threads->clones;
}

/* On standard error a line has no id while only one thread is traced. */
static struct thread *
only_thread(struct threads *threads)
{
	struct thread *first = &threads->first;

	if (first->has_line && !first->has_ended && !first->is_leaving)
		return first;
	for (size_t i = table_count(&threads->living), tries = 0; i-- && tries++ < MOST_TRIES;) {
		struct thread *thread = table_at(&threads->living, i);

		if (threads->follows && !thread->has_ended && !thread->is_leaving)
			return thread;
	}
	if (first->has_ended) { /* another log follows */
		free_thread(first);
		start_thread(first, 0, threads->diag);
	}
	return first;
}

NOINLINE struct thread *
threads_switch(struct threads *threads, const struct strace_line *line)
{
	struct thread *thread = line->tid ? threads_find(threads, line->tid) : only_thread(threads);

	if (!thread && is_of_first(threads, line)) {
		thread = &threads->first;
		threads_identify(threads, thread, line->tid);
	} else if (!thread && !(thread = add_stranger(threads, line->tid))) {
		return NULL;
	}
	threads->follows |= line->tid != 0;
	threads->count += !thread->has_line;
	thread->has_line = true;
	threads->last_had_id = line->tid;
	return threads->last = thread;
}

void
threads_init(struct threads *threads, uint32_t tid, struct ev_sink *sink, struct diag *diag)
{
	threads->sink = sink;
	threads->diag = diag;
	threads->living = table_new(sizeof(struct thread), diag);
	threads->early = buf_new(diag);
	threads->follows = tid;
	tasks_init(&threads->tasks, sink, diag);
	start_thread(&threads->first, 0, diag);
	threads_identify(threads, &threads->first, tid);
}

void
threads_close(struct threads *threads)
{
	place(threads, &threads->first, NULL);
	place_early(threads);
	free_thread(&threads->first);
	TABLE_EACH (struct thread, thread, &threads->living)
		free_thread(thread);
	table_free(&threads->living);
	buf_free(&threads->early);
	tasks_free(&threads->tasks);
}
