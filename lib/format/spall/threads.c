#include "format/spall/threads.h"

#include "ev/fields.h"
#include "ev/store.h"
#include "format/spall/layout.h"

/*
 * Of two slices with the same edges, ev takes the first for the parent. So a slice that began with
 * its parent is held back until it is known whether they also end together.
 */
struct spall_thread {
	uint32_t pid, tid;
	struct ev_digits pid_digits, tid_digits;
	struct text process, track;
	struct buf open, held; /* stacks of events */
	ev_time latest;
};

struct spall_threads
spall_threads_new(struct ev_sink *sink, struct diag *diag)
{
	return (struct spall_threads){.sink = sink,
	    .table = table_new(sizeof(struct spall_thread), diag),
	    .name = buf_new(diag),
	    .fields = buf_new(diag)};
}

bool
spall_select(struct spall_threads *threads, uint32_t pid, uint32_t tid)
{
	struct spall_thread *thread = threads->current;
	uint32_t key[] = {pid, tid};
	bool added;

	if (thread && thread->pid == pid && thread->tid == tid)
		return true;
	thread = threads->current = table_add(&threads->table, STR_OF(key), &added);
	if (thread && added) {
		*thread = (struct spall_thread){.pid = pid, .tid = tid, .latest = EV_TIME_MIN};
		thread->process = ev_id(&thread->pid_digits, pid);
		thread->track = ev_id(&thread->tid_digits, tid);
		thread->open = thread->held = buf_new(threads->name.diag);
	}
	return thread != NULL;
}

static void
give(struct spall_threads *threads, struct ev *slice)
{
	slice->process = threads->current->process;
	slice->track = threads->current->track;
	ev_put(threads->sink, slice);
}

/* Gives out the held slices that began at `start` or later, the outermost first. */
static void
release(struct spall_threads *threads, ev_time start)
{
	struct buf *held = &threads->current->held;
	struct ev slice;

	while (ev_stack_top(held, &slice, NULL) && slice.time >= start &&
	    ev_stack_pop(held, &slice, NULL))
		give(threads, &slice);
}

static void
advance(struct spall_threads *threads, ev_time time)
{
	if (time > threads->current->latest && time != SPALL_BAD_TIME) {
		release(threads, EV_TIME_MIN);
		threads->current->latest = time;
	}
}

/* ev2spall starts the text with the category, which tells reports what kind of slice this is. */
static struct str
take_category(struct spall_threads *threads, struct str args)
{
	if (!str_starts(args, STR("@cat=")))
		return args;

	struct str rest = str_find(args, STR(", "));
	struct str category =
	    str_after((struct str){args.ptr, args.len - rest.len}, strlen("@cat="));
	ev_add_attr(&threads->fields, TEXT("cat"), text_of(&threads->name, category));
	return str_after(rest, MIN(rest.len, strlen(", ")));
}

void
spall_begin(struct spall_threads *threads, ev_time time, struct str name, struct str args)
{
	struct ev slice = {.kind = EV_SLICE, .time = time};

	advance(threads, time);
	threads->fields.len = 0;
	args = take_category(threads, args);
	if (args.len && !ev_may_omit_arguments(&threads->sink->needs, &threads->with_arguments))
		ev_add_string(&threads->fields, TEXT(SPALL_ARGS_KEY), args);
	slice.name = text_of(&threads->name, name);
	slice.fields = text_in(&threads->fields);
	ev_stack_push(&threads->current->open, &slice, 0);
}

static void
close_slice(struct spall_threads *threads, struct ev *slice, ev_time end)
{
	struct diag *diag = threads->name.diag;
	struct ev parent;

	if (slice->time == SPALL_BAD_TIME || end == SPALL_BAD_TIME) {
		diag_damage(diag, "spall.bad_times",
		    "a time of \"%.*s\" is out of range; skipped it", STR_ARG(slice->name));
		return;
	}
	if (end < slice->time)
		diag_warn(diag, "spall.backward_slices",
		    "\"%.*s\" ends before it begins; gave it no length", STR_ARG(slice->name));
	slice->duration = MAX(end - slice->time, 0);
	if (slice->duration && ev_stack_top(&threads->current->open, &parent, NULL) &&
	    parent.time == slice->time) {
		ev_stack_push(&threads->current->held, slice, 0);
		return;
	}
	give(threads, slice);
	release(threads, slice->time);
}

void
spall_end(struct spall_threads *threads, ev_time time)
{
	struct ev slice;

	advance(threads, time);
	if (ev_stack_pop(&threads->current->open, &slice, NULL))
		close_slice(threads, &slice, time);
	else
		ev_count_lone_end(threads->name.diag, TEXT(""));
}

void
spall_name(struct spall_threads *threads, enum ev_kind kind, struct str name)
{
	ev_put(threads->sink,
	    &(struct ev){.kind = kind,
		.process = threads->current->process,
		.track = kind == EV_TRACK_NAME ? threads->current->track : (struct text){0},
		.name = text_of(&threads->name, name)});
}

void
spall_threads_finish(struct spall_threads *threads)
{
	for (size_t i = 0; i < table_count(&threads->table); i++) {
		struct spall_thread *thread = threads->current = table_at(&threads->table, i);

		for (struct ev slice; ev_stack_pop(&thread->open, &slice, NULL);) {
			text_keep(&threads->fields, slice.fields);
			ev_add_open(&threads->fields, EV_OPEN_END);
			slice.fields = text_in(&threads->fields);
			close_slice(threads, &slice, thread->latest);
		}
		release(threads, EV_TIME_MIN);
		BUFS_FREE(&thread->open, &thread->held);
	}
	table_free(&threads->table);
	BUFS_FREE(&threads->name, &threads->fields);
}
