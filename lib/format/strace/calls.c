#include "format/strace/calls.h"

#include "ev/fields.h"
#include "format/strace/fields.h"

/* A call, as far as it is known. */
struct call {
	struct text name;
	unsigned roles;
	const struct strace_ending *ending;
	ev_time start, length;
	struct text open; /* the edges that were not seen */
	ev_time most; /* that its length can be, or 0 */
};

/* Times are rounded, so an event may seem to start before the last of its thread has ended. */
ALWAYS_INLINE void
take_turn(struct calls *calls, struct thread *thread, struct ev *ev)
{
	if (ev->time < thread->end && calls->is_coarse)
		diag_note(calls->diag, "strace.moved_calls",
		    "times are whole seconds, so calls in one second were put end to end; -tt "
		    "gives "
		    "their true starts");
	ev->time = MAX(ev->time, thread->end);
	thread->end = ev_end_time(ev);
}

/* posix_spawn() uses clone() as vfork(), which returns when the child has started its program. */
ALWAYS_INLINE bool
awaits_thread(const struct call *call)
{
	return call->roles & CALL_AWAITS_THREAD ||
	    (call->roles & CALL_CLONES &&
		str_find(call->ending->arguments, STR("CLONE_VFORK")).len);
}

ALWAYS_INLINE void
put_call(struct calls *calls, struct thread *thread, const struct call *call)
{
	struct buf *fields = &calls->fields;
	struct ev ev = ev_new(EV_SLICE, TEXT(""), TEXT(""), call->name);

	ev.time = call->start;
	ev.duration = call->length;
	ev.fields = awaits_thread(call) && threads_are_several(&calls->threads)
	    ? TEXT("\t@cat=" EV_WAIT_CATEGORY)
	    : TEXT("\t@cat=" SYSCALL_CATEGORY);
	take_turn(calls, thread, &ev);
	if (calls->lengths.sink && !call->open.len && call_lengths_add(&calls->lengths, &ev))
		return;
	text_keep(fields, ev.fields);
	ev_add_attr(fields, TEXT("open"), call->open);
	if (!ev_may_omit_arguments(&calls->threads.sink->needs, &calls->count)) {
		strace_add_fields(fields, call->name, call->ending);
		if (call->most > 0)
			ev_add_weight(fields, TEXT("at_most_ns"), call->most);
	}
	ev.fields = text_in(fields);
	threads_put(&calls->threads, thread, &ev);
}

/* The time from then to the line in hand, as far as that is sure. */
static ev_time
seen_since(const struct calls *calls, ev_time start)
{
	return MAX(calls->now - start - (calls->is_coarse ? EV_SECOND : 0), 0);
}

static bool
makes_thread(const struct call *call)
{
	return str_find(call->ending->arguments, STR("CLONE_THREAD")).len;
}

static void
keep_arguments(const struct calls *calls, struct held_call *held, struct str more)
{
	if (held->arguments.len + more.len > LIMIT_LINE)
		diag_fail_limit(calls->diag, "a call", LIMIT_LINE);
	else if (held->roles || !calls->threads.sink->needs.ignores_slice_arguments)
		buf_add(&held->arguments, more);
}

static void
hold(struct calls *calls, struct thread *thread, const struct call *call)
{
	struct held_call *held = &thread->call;
	struct threads *threads = &calls->threads;

	held->state = call->ending->kind == CALL_UNFINISHED ? HELD_UNFINISHED : HELD_UNMEASURED;
	held->start = call->start;
	held->roles = call->roles;
	text_keep(&held->name, call->name);
	held->arguments.len = held->result.len = 0;
	keep_arguments(calls, held, call->ending->arguments);
	buf_add(&held->result, call->ending->result);
	if (held->state != HELD_UNFINISHED || !(call->roles & CALL_CLONES))
		return;
	threads->clones++;
	if (thread->task)
		threads->cloning = makes_thread(call) ? thread->task->process : NULL;
}

/* Its texts last until the thread holds another. */
static struct call
let_go(struct calls *calls, struct thread *thread, struct strace_ending *ending)
{
	struct held_call *held = &thread->call;

	calls->threads.clones -= held->state == HELD_UNFINISHED && held->roles & CALL_CLONES;
	held->state = HELD_NONE;
	ending->arguments = buf_str(&held->arguments);
	return (struct call){text_in(&held->name), held->roles, ending, held->start};
}

/* For a held call that no line resumes. `next` is the thread's next line, or NULL at the end. */
static NOINLINE void
give_up(struct calls *calls, struct thread *thread, const struct strace_line *next)
{
	struct strace_ending ending = {.result = buf_str(&thread->call.result)};
	bool is_unfinished = thread->call.state == HELD_UNFINISHED;
	struct call call = let_go(calls, thread, &ending);

	ending.arguments = str_without(str_trim_end(ending.arguments), STR(","));
	call.open = TEXT("end");
	if (is_unfinished || str_equal(ending.result, STR("?"))) {
		/* It never returned, so it lasted as long as its thread was seen to. */
		if (next ? next->kind == LINE_EXIT : is_unfinished)
			call.length = seen_since(calls, call.start);
		if (next && next->kind == LINE_EXIT && call.roles & CALL_EXITS && !calls->is_coarse)
			call.open = TEXT("");
	} else {
		diag_note(calls->diag, "strace.unmeasured_calls",
		    "a call has no length; record with -T, or see how long each can have taken "
		    "with "
		    "evstat -a at_most_ns");
		if (next && !calls->is_coarse)
			call.most = calls->now - call.start;
	}
	put_call(calls, thread, &call);
}

/* What a call that has returned says of threads. */
static NOINLINE void
learn(struct calls *calls, struct thread *thread, const struct call *call)
{
	struct str arguments = call->ending->arguments;
	struct str string = strace_first_string(arguments);
	bool is_done = str_equal(call->ending->result, STR("0"));
	uint32_t tid = strace_tid_in(call->ending->result);

	if (call->roles & CALL_CLONES && tid)
		threads_add_child(&calls->threads, thread, tid, makes_thread(call));
	if (call->roles & CALL_TELLS_ID)
		threads_identify(&calls->threads, thread, tid);
	if (call->roles & CALL_EXECUTES && is_done && string.len)
		thread_rename(thread, str_file_name(string));
	if (call->roles & CALL_MAY_RENAME && is_done &&
	    str_starts(arguments, STR("PR_SET_NAME, \"")))
		thread_rename(thread, string);
	thread->is_leaving |= call->roles & CALL_EXITS;
}

ALWAYS_INLINE void
note_return(struct calls *calls, struct thread *thread, const struct call *call)
{
	if (call->roles & ~(unsigned)CALL_AWAITS_THREAD)
		learn(calls, thread, call);
	calls->has_lengths |= call->ending->length != NO_LENGTH;
	frames_expect(&calls->frames, thread, call->name, call->start, call->ending->length);
}

ALWAYS_INLINE void
start_call(struct calls *calls, struct thread *thread, const struct strace_line *line,
    const struct strace_ending *ending)
{
	struct call call = {line->name, strace_roles_of(line->name), ending, calls->now,
	    ending->length * EV_NS, {NULL, 0}, 0};

	if (ending->kind == CALL_RETURNED)
		note_return(calls, thread, &call);
	if (ending->length == NO_LENGTH)
		hold(calls, thread, &call);
	else
		put_call(calls, thread, &call);
}

static bool
holds_start(const struct thread *thread, const struct strace_line *line)
{
	return thread && line->kind == LINE_RESUMED && thread->call.state == HELD_UNFINISHED &&
	    text_equal(line->name, text_in(&thread->call.name));
}

/* `starter` holds the call's start, or is NULL if that is not in the log. */
static void
resume_call(struct calls *calls, struct thread *thread, struct thread *starter,
    const struct strace_line *line, struct strace_ending ending)
{
	bool is_measured = ending.length != NO_LENGTH;
	struct call call = {line->name, 0, &ending};

	if (starter) {
		keep_arguments(calls, &starter->call, ending.arguments);
		if (ending.kind == CALL_UNFINISHED)
			return;
		call = let_go(calls, starter, &ending);
	} else {
		call.roles = strace_roles_of(line->name);
		call.start = calls->now - (is_measured ? ending.length * EV_NS : 0);
	}
	call.length = is_measured ? ending.length * EV_NS : seen_since(calls, call.start);
	call.most = is_measured || calls->is_coarse ? 0 : call.length;
	if (!is_measured && !starter)
		call.open = TEXT("start");
	else if (!is_measured &&
	    (calls->is_coarse ||
		(str_equal(ending.result, STR("?")) && !(call.roles & CALL_EXITS))))
		call.open = TEXT("end");
	note_return(calls, thread, &call);
	put_call(calls, starter ? starter : thread, &call);
}

bool
calls_take_ending(struct calls *calls, struct strace_ending ending)
{
	struct thread *thread = calls->threads.last;

	if (!thread || thread->call.state != HELD_UNFINISHED || ending.kind != CALL_RETURNED)
		return false;
	frames_end(&calls->frames, &calls->threads, calls->has_lengths);
	keep_arguments(calls, &thread->call, ending.arguments);

	struct call call = let_go(calls, thread, &ending);
	call.length = ending.length * EV_NS;
	note_return(calls, thread, &call);
	if (ending.length != NO_LENGTH) {
		put_call(calls, thread, &call);
	} else {
		thread->call.state = HELD_UNMEASURED;
		buf_add(&thread->call.result, ending.result);
	}
	return true;
}

/* As "SIGCHLD {si_signo=SIGCHLD, ...}", "stopped by SIGTSTP" or "exited with 0". */
static void
put_instant(struct calls *calls, struct thread *thread, const struct strace_line *line)
{
	struct str info =
	    str_find(line->rest, line->kind == LINE_SIGNAL ? STR(" {") : STR(" in pid "));
	struct ev ev = ev_new(EV_INSTANT, TEXT(""), TEXT(""),
	    text_of(&calls->scratch, (struct str){line->rest.ptr, line->rest.len - info.len}));

	calls->fields.len = 0;
	ev_add_attr(
	    &calls->fields, TEXT("cat"), line->kind == LINE_SIGNAL ? TEXT("signal") : TEXT("exit"));
	if (info.len)
		ev_add_string(&calls->fields, TEXT("detail"), str_after(info, 1));
	ev.time = calls->now;
	ev.fields = text_in(&calls->fields);
	take_turn(calls, thread, &ev);
	threads_put(&calls->threads, thread, &ev);
}

static void
end_thread(struct calls *calls, struct thread *thread)
{
	frames_end(&calls->frames, &calls->threads, calls->has_lengths);
	threads_end(&calls->threads, thread);
}

/* Returns the thread that holds the start of the call that a line resumes, or NULL. */
static struct thread *
starter_of(struct calls *calls, struct thread *thread, const struct strace_line *line)
{
	if (holds_start(thread, line))
		return thread;

	struct thread *other = threads_find(&calls->threads, calls->executing);
	return holds_start(other, line) && other->call.roles & CALL_EXECUTES ? other : NULL;
}

static NOINLINE void
take_other(struct calls *calls, struct thread *thread, const struct strace_line *line,
    const struct strace_ending *ending)
{
	static const char superseded[] = "superseded by execve in pid ";

	if (line->kind == LINE_RESUMED) {
		struct thread *starter = starter_of(calls, thread, line);

		resume_call(calls, thread, starter, line, *ending);
		if (starter && starter != thread && starter->call.state == HELD_NONE)
			end_thread(calls, starter);
		return;
	}
	put_instant(calls, thread, line);
	if (str_starts(line->rest, str_from(superseded)))
		calls->executing = strace_tid_in(str_after(line->rest, strlen(superseded)));
	else if (line->kind == LINE_EXIT)
		end_thread(calls, thread);
}

/* The name from -Y can be out of date, so only a change in it counts. */
static void
take_comm(struct thread *thread, struct str comm)
{
	if (str_equal(comm, buf_str(&thread->comm)))
		return;
	thread->comm.len = 0;
	buf_add(&thread->comm, comm);
	if (!str_starts(buf_str(&thread->name), comm))
		thread_rename(thread, comm);
}

void
calls_take(struct calls *calls, const struct strace_line *line, const struct strace_ending *ending)
{
	frames_end(&calls->frames, &calls->threads, calls->has_lengths);
	if (calls->threads.early.len)
		threads_settle(&calls->threads);

	struct thread *thread = threads_of_line(&calls->threads, line);
	if (!thread || line->kind == LINE_NOTICE)
		return;
	if (line->comm.len)
		take_comm(thread, line->comm);
	if (thread->call.state != HELD_NONE && !holds_start(thread, line))
		give_up(calls, thread, line);
	if (line->kind == LINE_CALL)
		start_call(calls, thread, line, ending);
	else
		take_other(calls, thread, line, ending);
}

void
calls_init(struct calls *calls, uint32_t tid, struct ev_sink *sink, struct diag *diag)
{
	threads_init(&calls->threads, tid, sink, diag);
	call_lengths_init(&calls->lengths, sink, diag);
	calls->diag = diag;
	calls->fields = calls->scratch = buf_new(diag);
	calls->frames = frames_new(diag);
}

void
calls_close(struct calls *calls)
{
	struct threads *threads = &calls->threads;

	frames_end(&calls->frames, threads, calls->has_lengths);
	if (threads->first.call.state != HELD_NONE)
		give_up(calls, &threads->first, NULL);
	TABLE_EACH (struct thread, thread, &threads->living) {
		if (thread->call.state != HELD_NONE)
			give_up(calls, thread, NULL);
	}
	threads_close(threads);
	call_lengths_close(&calls->lengths);
	frames_free(&calls->frames);
	BUFS_FREE(&calls->fields, &calls->scratch);
}
