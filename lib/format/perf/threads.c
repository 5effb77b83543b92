#include "format/perf/threads.h"

struct shown {
	const void *name;
	uint64_t time;
};

void
perf_threads_init(struct perf_threads *threads, struct ev_sink *sink, struct diag *diag)
{
	*threads = (struct perf_threads){.sink = sink,
	    .histories = perf_histories_new(diag),
	    .names = table_new(1, diag),
	    .shown = table_new(sizeof(struct shown), diag),
	    .scratch = buf_new(diag),
	    .version = 1};
}

void
perf_threads_free(struct perf_threads *threads)
{
	table_free_bufs(&threads->histories);
	table_free(&threads->names);
	table_free(&threads->shown);
	buf_free(&threads->scratch);
}

static void
change_thread(struct perf_threads *threads, uint32_t tid, struct perf_change change)
{
	perf_history_add(&threads->histories, STR_OF(tid), change);
	threads->version++;
}

void
perf_threads_name(
    struct perf_threads *threads, uint64_t time, uint32_t pid, uint32_t tid, struct str name)
{
	void *kept = table_add(&threads->names, text_str(text_of(&threads->scratch, name)), NULL);

	change_thread(threads, tid, (struct perf_change){time, pid, PERF_NONE, kept});
}

void
perf_threads_fork(
    struct perf_threads *threads, uint64_t time, uint32_t pid, uint32_t tid, uint32_t parent_tid)
{
	change_thread(threads, tid, (struct perf_change){time, pid, parent_tid});
}

void
perf_threads_notice(struct perf_threads *threads, uint32_t pid, uint32_t tid)
{
	if (pid != PERF_NONE && !table_find(&threads->histories, STR_OF(tid)))
		change_thread(threads, tid, (struct perf_change){0, pid, PERF_NONE});
}

static const struct perf_change *
state_at(const struct perf_threads *threads, uint32_t tid, uint64_t time, struct perf_range *valid)
{
	const struct buf *history = table_find(&threads->histories, STR_OF(tid));
	const struct perf_change *state = perf_history_at(history, time, valid);

	/* Before its first change, that change is the best that is known of a thread. */
	return state || !history ? state : BUF_ITEMS(history, struct perf_change);
}

/* A thread with no name of its own has the one that its parent had at the fork. */
static const void *
name_of(const struct perf_threads *threads, const struct perf_change *state)
{
	struct perf_range unused = PERF_ALWAYS;

	for (int i = 0; state && i < PERF_ANCESTOR_LIMIT; i++) {
		if (state->parent == PERF_NONE)
			return state->subject;
		state = state_at(threads, state->parent, state->time, &unused);
	}
	return NULL;
}

/* The last name in a stream wins, so an older one is not shown after a newer. */
static void
show_name(struct perf_threads *threads, const struct perf_thread *thread, enum ev_kind kind,
    const struct perf_change *state)
{
	const uint32_t key[] = {thread->pid, kind == EV_TRACK_NAME ? thread->tid : PERF_NONE};
	const void *name = name_of(threads, state);
	struct shown *shown = name ? table_add(&threads->shown, STR_OF(key), NULL) : NULL;

	if (!shown || state->time < shown->time)
		return;
	shown->time = state->time;
	if (shown->name == name)
		return;
	shown->name = name;
	ev_put(threads->sink,
	    &(struct ev){.kind = kind,
		.process = thread->process,
		.track = kind == EV_TRACK_NAME ? thread->track : (struct text){0},
		.name = text_trusted(table_key(&threads->names, name))});
}

void
perf_threads_look_up(
    struct perf_threads *threads, uint32_t tid, uint64_t time, struct perf_thread *thread)
{
	*thread =
	    (struct perf_thread){.tid = tid, .version = threads->version, .times = PERF_ALWAYS};
	thread->track = ev_id(&thread->tid_digits, tid);

	const struct perf_change *state = state_at(threads, tid, time, &thread->times);
	thread->pid = state ? state->pid : PERF_NONE;
	if (thread->pid == PERF_NONE)
		return;
	thread->process = ev_id(&thread->pid_digits, thread->pid);
	show_name(
	    threads, thread, EV_PROCESS_NAME, state_at(threads, thread->pid, time, &thread->times));
	show_name(threads, thread, EV_TRACK_NAME, state);

	const void *name = name_of(threads, state);
	if (name)
		thread->name = text_trusted(table_key(&threads->names, name));
}
