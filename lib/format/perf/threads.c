#include "format/perf/threads.h"

void
perf_threads_init(struct perf_threads *threads, struct ev_sink *sink, struct diag *diag)
{
	*threads = (struct perf_threads){.sink = sink,
	    .histories = perf_histories_new(diag),
	    .names = table_new(1, diag),
	    .programs = perf_histories_new(diag),
	    .processes = perf_labels_new(diag),
	    .tracks = perf_labels_new(diag),
	    .scratch = buf_new(diag),
	    .version = 1};
}

void
perf_threads_free(struct perf_threads *threads)
{
	table_free_bufs(&threads->histories);
	table_free(&threads->names);
	table_free_bufs(&threads->programs);
	perf_labels_free(&threads->processes);
	perf_labels_free(&threads->tracks);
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
	if (pid == tid)
		perf_threads_exec(threads, time, pid);
}

void
perf_threads_exec(struct perf_threads *threads, uint64_t time, uint32_t pid)
{
	perf_history_add(&threads->programs, STR_OF(pid), (struct perf_change){time});
	threads->version++;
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

static struct text
text_of_name(const struct perf_threads *threads, const void *name)
{
	return name ? text_trusted(table_key(&threads->names, name)) : (struct text){0};
}

/* The last name in a stream wins, so an older one is not shown after a newer. */
static void
show_name(struct perf_threads *threads, const struct perf_thread *thread, enum ev_kind kind,
    const void *name, uint64_t since)
{
	bool is_track = kind == EV_TRACK_NAME;
	struct perf_label *label = is_track ? thread->track_label : thread->process_label;

	if (!label || !name || since < label->shown_since)
		return;
	label->shown_since = since;
	if (label->shown == name)
		return;
	label->shown = name;

	struct ev ev = ev_new(kind, thread->process, is_track ? thread->track : (struct text){0},
	    text_of_name(threads, name));
	ev_put(threads->sink, &ev);
}

static void
start_answer(struct perf_threads *threads, uint32_t tid, struct perf_thread *thread)
{
	*thread = (struct perf_thread){
	    .pid = PERF_NONE, .tid = tid, .version = threads->version, .times = PERF_ALWAYS};
	thread->track = ev_id(&thread->tid_digits, tid);
}

/* `program` is the name that the process had when it began its program. */
static void
set_process(
    struct perf_threads *threads, struct perf_thread *thread, uint32_t pid, const void *program)
{
	thread->pid = pid;
	thread->process_label = perf_label_for(&threads->processes, pid, NULL, program);
	if (!thread->process_label)
		return;
	thread->process = thread->process_label->text;
	thread->process_label->has_threads |= thread->tid != pid;
}

static void
set_track(
    struct perf_threads *threads, struct perf_thread *thread, const void *name, uint64_t since)
{
	thread->name = text_of_name(threads, name);
	thread->track_label =
	    perf_label_for(&threads->tracks, thread->tid, thread->process_label, name);
	if (thread->track_label)
		thread->track = thread->track_label->text;
	show_name(threads, thread, EV_TRACK_NAME, name, since);
}

static const void *
program_at(
    const struct perf_threads *threads, uint32_t pid, uint64_t time, struct perf_range *valid)
{
	const struct perf_change *start =
	    perf_history_at(table_find(&threads->programs, STR_OF(pid)), time, valid);
	struct perf_range unused = PERF_ALWAYS;

	return name_of(threads, state_at(threads, pid, start ? start->time : 0, &unused));
}

void
perf_threads_look_up(
    struct perf_threads *threads, uint32_t tid, uint64_t time, struct perf_thread *thread)
{
	start_answer(threads, tid, thread);

	const struct perf_change *state = state_at(threads, tid, time, &thread->times);
	if (!state || state->pid == PERF_NONE)
		return;

	const struct perf_change *leader = state_at(threads, state->pid, time, &thread->times);
	set_process(
	    threads, thread, state->pid, program_at(threads, state->pid, time, &thread->times));
	if (leader)
		show_name(threads, thread, EV_PROCESS_NAME, name_of(threads, leader), leader->time);
	set_track(threads, thread, name_of(threads, state), state->time);
}

const struct perf_thread *
perf_threads_find_named(struct perf_threads *threads, uint32_t pid, uint32_t tid, struct text name)
{
	struct perf_thread *thread = &threads->recent[tid % COUNT_OF(threads->recent)];

	if (thread->version == threads->version && thread->tid == tid && thread->pid == pid &&
	    text_equal(thread->name, name))
		return thread;

	const void *kept = name.len ? table_add(&threads->names, text_str(name), NULL) : NULL;
	start_answer(threads, tid, thread);
	if (pid != PERF_NONE) {
		/* Nothing marks an exec here. It is what renames a process of one thread. */
		const struct perf_label *last = perf_last_label(&threads->processes, pid);
		bool names_program = tid == pid && !(last && last->has_threads);

		set_process(threads, thread, pid, names_program ? kept : NULL);
	}
	if (tid == pid)
		show_name(threads, thread, EV_PROCESS_NAME, kept, 0);
	set_track(threads, thread, kept, 0);
	return thread;
}
