#include "kernel/task_output.h"

#include "ev/fields.h"

/* For all of a scheduling slice's fields but the reader's own, and its track. */
#define FIELDS_SIZE 320

#define SYSTEM_PLACE "System"

static inline struct text
process_id(const struct task *process)
{
	return process ? task_id(process) : TEXT(EV_UNKNOWN_PROCESS);
}

ALWAYS_INLINE char *
put_priority(char *to, const struct scheduling_slice *slice)
{
	return slice->priority == NO_PRIORITY ? to
					      : put_int(PUT(to, "\tpriority="), slice->priority);
}

/* `more` is the reader's own fields. */
ALWAYS_INLINE char *
put_cpu_fields(
    char *to, const struct task *task, const struct scheduling_slice *slice, struct text more)
{
	const struct task *process = task_process(task);

	to = PUT(to, "\t@cat=" EV_CPU_CATEGORY);
	if (process)
		to = put_uint(PUT(to, "\tpid="), process->tid);
	to = put_text(put_priority(put_uint(PUT(to, "\ttid="), task->tid), slice), more);
	return slice->state ? put_text(PUT(to, "\tend_state="), slice->state->letters) : to;
}

ALWAYS_INLINE char *
put_state_fields(char *to, const struct scheduling_slice *slice, struct text more)
{
	to = put_text(PUT(to, "\t@cat=" EV_STATE_CATEGORY "\tstate="), slice->state->letters);
	if (slice->cpu != NO_CPU)
		to = put_uint(PUT(to, "\tcpu="), slice->cpu);
	to = put_priority(to, slice);
	if (slice->waker != NO_WAKER)
		to = put_uint(PUT(to, "\twaker="), slice->waker);
	return put_text(to, more);
}

/* A held task_event, which its track, name and fields follow. No ev_kind is a scheduling_kind. */
struct held_event {
	char kind, place;
	uint32_t task, track_len, name_len;
	int64_t time;
	uint64_t duration;
} __attribute__((packed, may_alias));

#define NO_TASK UINT32_MAX

static inline bool
is_scheduling_record(struct text record)
{
	return *record.ptr == SCHEDULING_ON_CPU || *record.ptr == SCHEDULING_STATE;
}

_Static_assert(offsetof(struct held_event, time) == offsetof(struct scheduling_slice, time),
    "both kinds of record have their time in one place");

static inline int64_t
time_of_record(struct text record)
{
	return ((const struct held_event *)record.ptr)->time;
}

void
task_output_init(struct task_output *out, struct tasks *tasks, bool holds, struct diag *diag)
{
	out->tasks = tasks;
	out->holds = holds;
	out->names_only_states = false;
	out->held = begin_order_new(diag);
	out->bulk = bulk_new(NULL, false, diag);
	out->name = out->fields = buf_new(diag);
	out->next = (struct text){0};
}

void
task_output_free(struct task_output *out)
{
	begin_order_free(&out->held);
	bulk_free(&out->bulk);
	BUFS_FREE(&out->name, &out->fields);
}

static struct text
name_of(struct task_output *out, const struct task *task)
{
	if (task->name.len)
		return text_in(&task->name);
	text_keep(&out->name, TEXT("thread "));
	text_add_uint(&out->name, task->tid);
	return text_in(&out->name);
}

static void
give_name(struct task_output *out, struct ev ev)
{
	if (ev.name.len)
		ev_put(out->tasks->sink, &ev);
}

static void
name_states(struct task_output *out, const struct task *task, const struct task *process)
{
	struct ev ev = ev_new(EV_TRACK_NAME, process_id(process), task_state_track(task), TEXT(""));

	if (name_of(out, task).ptr != out->name.data)
		text_keep(&out->name, text_in(&task->name));
	text_add(&out->name, TEXT(" state"));
	ev.name = text_in(&out->name);
	out->fields.len = 0;
	if (process || !out->names_only_states)
		ev_add_attr(&out->fields, TEXT("parent"), task_id(task));
	ev.fields = text_in(&out->fields);
	give_name(out, ev);
}

/* Gives the P and T lines that a task's events need, unless the sink has them as they are now. */
static void
name_task(struct task_output *out, struct task *task)
{
	struct task *process = task_process(task);

	if (task->named_in != process)
		task->named &= TASK_AS_PROCESS;
	task->named_in = process;
	if (!out->names_only_states && process && !(process->named & TASK_AS_PROCESS)) {
		process->named |= TASK_AS_PROCESS;
		give_name(out,
		    ev_new(EV_PROCESS_NAME, task_id(process), TEXT(""),
			text_in(
			    process->process_name.len ? &process->process_name : &process->name)));
	}
	if (!out->names_only_states && task->used & ~TASK_AS_PROCESS &&
	    !(task->named & TASK_OWN_TRACK)) {
		task->named |= TASK_OWN_TRACK;
		give_name(out,
		    ev_new(
			EV_TRACK_NAME, process_id(process), task_id(task), text_in(&task->name)));
	}
	if (task->used & TASK_STATES && !(task->named & TASK_STATES)) {
		task->named |= TASK_STATES;
		name_states(out, task, process);
	}
}

void
task_output_give_names(struct task_output *out)
{
	TABLE_EACH (struct task, task, &out->tasks->all) {
		if (task->used)
			name_task(out, task);
	}
}

static void
spell_event(const struct task_event *event, struct ev *ev)
{
	const struct place *place = &event->place;

	*ev = (struct ev){event->time * EV_NS, event->duration * EV_NS, TEXT(EV_CPU_PROCESS),
	    place->track, event->name, event->fields, event->kind};
	if (place->kind == PLACE_SYSTEM) {
		ev->process = TEXT(SYSTEM_PLACE);
	} else if (place->kind != PLACE_CPUS) {
		const struct task *process = task_process(place->task);

		ev->process = process_id(process);
		if (place->kind == PLACE_THREAD || !process)
			ev->track = task_id(place->task);
	}
}

/* `more` is the reader's own fields. False without memory. */
static bool
spell_scheduling(
    struct task_output *out, const struct scheduling_slice *slice, struct text more, struct ev *ev)
{
	const struct task *task = table_at(&out->tasks->all, slice->task);
	const struct task *process = task_process(task);

	out->fields.len = 0;

	char *start = buf_room(&out->fields, FIELDS_SIZE + more.len);
	char *to = start;
	if (!to)
		return false;
	if (slice->kind == SCHEDULING_ON_CPU) {
		to = put_uint(PUT(to, EV_CPU_TRACK), slice->cpu);
		ev->process = TEXT(EV_CPU_PROCESS);
		ev->track = text_trusted(str_between(start, to));
		ev->name = name_of(out, task);
		start = to;
		to = put_cpu_fields(to, task, slice, more);
	} else {
		ev->process = process_id(process);
		ev->track = task_state_track(task);
		ev->name = slice->state->name;
		to = put_state_fields(to, slice, more);
	}
	if (slice->is_open)
		to = PUT(to, "\t@open=end");
	ev->kind = EV_SLICE;
	ev->time = slice->time * EV_NS;
	ev->duration = slice->duration * EV_NS;
	ev->fields = text_trusted(str_between(start, to));
	return true;
}

void
task_output_put(struct task_output *out, uint64_t ticket, const struct task_event *event)
{
	const struct place *place = &event->place;
	struct ev ev;

	place_use(place);
	if (!out->holds) {
		if (place->task)
			name_task(out, place->task);
		spell_event(event, &ev);
		ev_put(out->tasks->sink, &ev);
		return;
	}

	if (event->duration)
		bulk_note_work(&out->bulk, event->name);

	struct held_event head = {(char)event->kind, (char)place->kind,
	    place->task ? place->task->index : NO_TASK, (uint32_t)place->track.len,
	    (uint32_t)event->name.len, event->time, event->duration};
	char *to = begin_order_put(&out->held, ticket,
	    sizeof head + place->track.len + event->name.len + event->fields.len);
	if (to)
		put_text(put_text(put_text(put_bytes(to, &head, sizeof head), place->track),
			     event->name),
		    event->fields);
}

void
task_output_put_alone(struct task_output *out, uint64_t ticket,
    const struct scheduling_slice *slice, struct text fields)
{
	struct task *task = table_at(&out->tasks->all, slice->task);
	struct ev ev;
	char *to;

	if (slice->kind == SCHEDULING_STATE)
		task->used |= TASK_STATES;
	if (out->holds) {
		if (ticket == NO_TICKET)
			ticket = task_output_ticket(out);
		if ((to = begin_order_put(&out->held, ticket, sizeof *slice + fields.len)))
			put_text(put_bytes(to, slice, sizeof *slice), fields);
		return;
	}
	name_task(out, task);
	if (spell_scheduling(out, slice, fields, &ev))
		ev_put(out->tasks->sink, &ev);
}

/* False without memory. */
FLATTEN static bool
spell_record(struct task_output *out, struct text record, struct ev *ev)
{
	if (is_scheduling_record(record))
		return spell_scheduling(out, (const struct scheduling_slice *)record.ptr,
		    text_after(record, sizeof(struct scheduling_slice)), ev);

	const struct held_event *head = (const struct held_event *)record.ptr;
	record = text_after(record, sizeof *head);

	struct place place = {(enum place_kind)head->place,
	    head->task == NO_TASK ? NULL : table_at(&out->tasks->all, head->task),
	    {record.ptr, head->track_len}};
	record = text_after(record, head->track_len);
	spell_event(&(struct task_event){(enum ev_kind)head->kind, head->time, head->duration,
			place, {record.ptr, head->name_len}, text_after(record, head->name_len)},
	    ev);
	return true;
}

static void
give_count(struct bulk *bulk, enum bulk_kind kind, enum ev_kind like, struct ev_sink *sink)
{
	struct ev_bulk events = {
	    ev_new(like, TEXT(EV_CPU_PROCESS), TEXT(""), TEXT("")), (size_t)bulk->counts[kind]};

	events.like.time = bulk->latest * EV_NS;
	if (events.count)
		sink->put_bulk(sink, &events);
	bulk->counts[kind] = 0;
}

static void
give_bulk(struct task_output *out, struct ev_sink *sink)
{
	for (const struct bulk_group *group; (group = bulk_next(&out->bulk));) {
		struct scheduling_slice like = {group->state ? SCHEDULING_STATE : SCHEDULING_ON_CPU,
		    .task = group->task, .time = out->bulk.latest, .state = group->state};
		struct ev_bulk slices = {.count = group->count, .lengths = group->lengths};

		if (spell_scheduling(out, &like, TEXT(""), &slices.like))
			sink->put_bulk(sink, &slices);
	}
	nested_bulk_give(&out->bulk.work, out->bulk.latest, sink);
	give_count(&out->bulk, BULK_COUNTERS, EV_COUNTER, sink);
	give_count(&out->bulk, BULK_FLOWS, EV_FLOW_START, sink);
}

void
task_output_give_until(struct task_output *out, ev_time until, struct ev_sink *sink)
{
	struct text record = out->next.len ? out->next : text_trusted(begin_order_next(&out->held));
	struct ev ev;

	for (; record.len && time_of_record(record) * EV_NS <= until;
	     record = text_trusted(begin_order_next(&out->held))) {
		if (spell_record(out, record, &ev))
			ev_put(sink, &ev);
	}
	out->next = record;
	if (until == EV_TIME_MAX)
		give_bulk(out, sink);
}
