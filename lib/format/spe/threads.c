#include "format/spe/threads.h"

struct shown {
	const void *name;
	uint64_t time;
};

void
spe_threads_init(struct spe_threads *threads, struct ev_sink *sink, struct diag *diag)
{
	*threads = (struct spe_threads){.sink = sink,
	    .histories = spe_histories_new(diag),
	    .names = table_new(1, diag),
	    .shown = table_new(sizeof(struct shown), diag),
	    .scratch = buf_new(diag),
	    .thread.tid = SPE_NONE};
}

void
spe_threads_free(struct spe_threads *threads)
{
	table_free_bufs(&threads->histories);
	table_free(&threads->names);
	table_free(&threads->shown);
	buf_free(&threads->scratch);
}

static void
change_thread(struct spe_threads *threads, uint32_t tid, struct spe_change change)
{
	spe_history_add(&threads->histories, STR_OF(tid), change);
	threads->thread.tid = SPE_NONE;
}

void
spe_threads_name(
    struct spe_threads *threads, uint64_t time, uint32_t pid, uint32_t tid, struct str name)
{
	void *kept = table_add(&threads->names, text_str(text_of(&threads->scratch, name)), NULL);

	change_thread(threads, tid, (struct spe_change){time, pid, SPE_NONE, kept});
}

void
spe_threads_fork(
    struct spe_threads *threads, uint64_t time, uint32_t pid, uint32_t tid, uint32_t parent_tid)
{
	change_thread(threads, tid, (struct spe_change){time, pid, parent_tid});
}

void
spe_threads_notice(struct spe_threads *threads, uint32_t pid, uint32_t tid)
{
	if (pid != SPE_NONE && !table_find(&threads->histories, STR_OF(tid)))
		change_thread(threads, tid, (struct spe_change){0, pid, SPE_NONE});
}

static const struct spe_change *
state_at(const struct spe_threads *threads, uint32_t tid, uint64_t time, struct spe_range *valid)
{
	const struct buf *history = table_find(&threads->histories, STR_OF(tid));
	const struct spe_change *state = spe_history_at(history, time, valid);

	/* Before its first change, that change is the best that is known of a thread. */
	return state || !history ? state : BUF_ITEMS(history, struct spe_change);
}

/* A thread with no name of its own has the one that its parent had at the fork. */
static const void *
name_of(const struct spe_threads *threads, const struct spe_change *state)
{
	struct spe_range unused = SPE_ALWAYS;

	for (int i = 0; state && i < SPE_ANCESTOR_LIMIT; i++) {
		if (state->parent == SPE_NONE)
			return state->subject;
		state = state_at(threads, state->parent, state->time, &unused);
	}
	return NULL;
}

/* The last name in a stream wins, so an older one is not shown after a newer. */
static void
show_name(struct spe_threads *threads, enum ev_kind kind, const struct spe_change *state)
{
	const struct spe_thread *thread = &threads->thread;
	const uint32_t key[] = {thread->pid, kind == EV_TRACK_NAME ? thread->tid : SPE_NONE};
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
spe_threads_look_up(struct spe_threads *threads, uint32_t tid, uint64_t time)
{
	struct spe_thread *thread = &threads->thread;

	threads->valid = SPE_ALWAYS;

	const struct spe_change *state = state_at(threads, tid, time, &threads->valid);
	*thread = (struct spe_thread){.pid = state ? state->pid : SPE_NONE,
	    .tid = tid,
	    .track = ev_id(&threads->tid_digits, tid)};
	if (thread->pid == SPE_NONE)
		return;
	thread->process = ev_id(&threads->pid_digits, thread->pid);
	show_name(threads, EV_PROCESS_NAME, state_at(threads, thread->pid, time, &threads->valid));
	show_name(threads, EV_TRACK_NAME, state);
}
