#include "format/jfr/events.h"

#include <inttypes.h>

#include "ev/fields.h"

#define WALL TEXT("wall")

/* An event that is being put. */
struct event {
	const struct jfr_type *type;
	struct str bytes;
	struct jfr_value slots[JFR_SLOTS];
	struct ev ev;
};

void
jfr_events_start(
    struct jfr_events *events, struct ev_sink *sink, bool adds_libraries, struct diag *diag)
{
	*events = (struct jfr_events){jfr_metadata_new(diag), jfr_constants_new(diag), .sink = sink,
	    .diag = diag, .names = jfr_names_new(&events->constants, diag),
	    .arguments = jfr_arguments_new(&events->names, &events->clock, diag),
	    .incarnations = table_new(sizeof(uint64_t), diag), .stack = ev_stack_new(diag)};
	events->process = events->track = events->name = events->fields = buf_new(diag);
	events->names.adds_sources = !sink->needs.ignores_slice_arguments;
	events->names.adds_libraries = adds_libraries;
}

void
jfr_events_finish(struct jfr_events *events)
{
	struct diag *diag = events->diag;

	diag_count(diag, "jfr.missing_constants", events->constants.missing);
	diag_count(diag, "jfr.hidden_frames", events->hidden_frames);
	diag_tally(diag, DIAG_NOTE, "jfr.truncated_stacks", events->truncated_stacks,
	    "a stack lacks its outermost frames, so it starts at [truncated]; to keep more, record "
	    "with -XX:FlightRecorderOptions:stackdepth=512");
	jfr_metadata_free(&events->metadata);
	jfr_constants_free(&events->constants);
	jfr_names_free(&events->names);
	jfr_arguments_free(&events->arguments);
	table_free(&events->incarnations);
	ev_stack_free(&events->stack);
	BUFS_FREE(&events->process, &events->track, &events->name, &events->fields);
}

static void
put(struct jfr_events *events, struct ev *ev, struct buf *fields)
{
	ev->fields = text_in(fields);
	if (!events->diag->stopped)
		ev_put(events->sink, ev);
	fields->len = 0;
}

static void
put_fact(struct jfr_events *events, struct text name)
{
	put(events, &(struct ev){.kind = EV_FACT, .name = name}, &events->fields);
}

static void
put_name(struct jfr_events *events, enum ev_kind kind, struct text track, struct text name)
{
	struct ev ev = ev_new(kind, text_in(&events->process), track, name);

	put(events, &ev, &events->fields);
}

void
jfr_put_facts(struct jfr_events *events, int64_t epoch)
{
	ev_add_int(&events->fields, TEXT("epoch"), epoch);
	put_fact(events, TEXT("clock"));
	ev_add_text(&events->fields, TEXT("source"),
	    events->metadata.is_of_async_profiler ? TEXT("async-profiler") : TEXT("the JDK"));
	put_fact(events, TEXT("metadata"));
	ev_add_text(&events->fields, EV_UNIT_SAMPLES, TEXT(JFR_PREFERRED_SAMPLES));
	put_fact(events, EV_PREFER_FACT);
}

static bool
read_slots(struct event *event)
{
	struct jfr_cursor cursor = jfr_cursor_over(event->bytes);

	jfr_read_slots(&cursor, event->type, event->slots);
	return !cursor.is_bad;
}

/* Empty for none. It lasts until the next use of `name`. */
static struct text
name_in(struct jfr_events *events, const struct jfr_value *slot)
{
	events->name.len = 0;
	(void)jfr_add_name(&events->name, &events->names, slot);
	return text_in(&events->name);
}

/* The command starts with the main class, or with the path of a jar. */
void
jfr_take_process(struct jfr_events *events, const struct jfr_type *type, struct str bytes)
{
	struct event event = {type, bytes};

	if (!read_slots(&event) || !event.slots[JFR_MAIN].number ||
	    event.slots[JFR_MAIN].number == events->pid)
		return;
	events->pid = event.slots[JFR_MAIN].number;
	events->process.len = 0;
	text_add_uint(&events->process, events->pid);

	struct str command = text_str(name_in(events, &event.slots[JFR_DETAIL]));
	command.len -= str_find(command, STR(" ")).len;
	put_name(events, EV_PROCESS_NAME, TEXT(""),
	    command.len ? text_trusted(str_file_name(command)) : TEXT("java"));
}

/* From 1. One OS thread is first "main" and then "DestroyJavaVM", and ids are used again. */
static uint64_t
incarnation_of(struct jfr_events *events, const struct jfr_thread *thread)
{
	const uint64_t of_os[] = {events->pid, thread->os_id};
	const uint64_t of_java[] = {events->pid, thread->os_id, thread->java_id};
	uint64_t *count = table_add(&events->incarnations, STR_OF(of_os), NULL);
	uint64_t *number = table_add(&events->incarnations, STR_OF(of_java), NULL);

	/* async-profiler does not know the JVM's own threads as Java's, where the JDK does. */
	if (count && *count && !thread->java_id && events->metadata.is_of_async_profiler)
		return *count;
	if (count && number && !*number)
		*number = ++*count;
	return number ? *number : 1;
}

/* A virtual thread has no OS thread, so its Java id tells it from the others. */
static void
start_track(struct jfr_events *events, struct jfr_thread *thread)
{
	uint64_t number = thread->os_id ? incarnation_of(events, thread) : thread->java_id;

	events->track.len = 0;
	text_add_uint(&events->track, thread->os_id);
	if (number > 1 || !thread->os_id) {
		buf_add_byte(&events->track, '/');
		text_add_uint(&events->track, number);
	}
	jfr_set_track(&events->names, thread, text_in(&events->track));
	put_name(events, EV_TRACK_NAME, thread->track, thread->name);
}

/* A thread whose constant is missing is still kept apart from the others. */
static struct text
track_of(struct jfr_events *events, const struct jfr_value *key)
{
	struct jfr_thread *thread = jfr_thread(&events->names, key);

	if (thread && !thread->track.len)
		start_track(events, thread);
	if (thread || !key->number)
		return thread ? thread->track : TEXT("");
	text_keep(&events->track, TEXT("unknown thread "));
	text_add_uint(&events->track, key->number);
	return text_in(&events->track);
}

static bool
wants_arguments(struct jfr_events *events)
{
	return !ev_may_omit_arguments(&events->sink->needs, &events->with_arguments);
}

/* async-profiler gives a state only to its wall-clock samples, which may be execution samples. */
static bool
is_of_wall_clock(struct jfr_events *events, const struct event *event, struct text *type)
{
	if (event->type->role != JFR_THREAD_SAMPLE || !events->metadata.is_of_async_profiler)
		return false;

	const struct jfr_value *slot = &event->slots[JFR_DETAIL];
	struct text state = name_in(events, slot);
	if (text_equal(state, TEXT("STATE_SLEEPING")))
		*type = TEXT(JFR_WAITING);
	/* Older versions called all others runnable, and had no state with the key 0. */
	else if (text_equal(state, TEXT("STATE_RUNNABLE")) &&
	    name_in(events, &(struct jfr_value){slot->field}).len)
		*type = TEXT(JFR_RUNNING);
	return !text_equal(*type, TEXT(JFR_EXECUTION));
}

/* Both types of wall-clock sample have the value "wall", by which a report takes them together. */
static void
add_wall_value(struct jfr_events *events, ev_weight weight)
{
	ev_add_weight(&events->stack.fields, WALL, weight);
	if (events->has_wall_samples)
		return;
	events->has_wall_samples = true;
	ev_add_text(&events->fields, TEXT(JFR_RUNNING), EV_UNIT_SAMPLES);
	ev_add_text(&events->fields, TEXT(JFR_WAITING), EV_UNIT_SAMPLES);
	ev_add_text(&events->fields, WALL, EV_UNIT_SAMPLES);
	put_fact(events, EV_UNITS_FACT);
}

static bool
is_wait(const struct event *event)
{
	return event->type->role == JFR_LOCK || event->type->role == JFR_PARK;
}

static ev_weight
weight_of(const struct jfr_events *events, const struct event *event)
{
	const struct jfr_value *value = &event->slots[is_wait(event) ? JFR_DURATION : JFR_MAIN];

	if (!value->field)
		return EV_WEIGHT_ONE;
	if (value->field->measure == JFR_SPAN)
		return jfr_span_in(&events->clock, value->field, (int64_t)value->number);
	if (!value->number && event->type->role == JFR_TLAB_SAMPLE)
		value = &event->slots[JFR_DETAIL];
	return (int64_t)value->number * EV_WEIGHT_ONE;
}

static void
put_sample(struct jfr_events *events, struct event *event)
{
	const struct jfr_known *known = event->type->known;
	struct ev_stack *stack = &events->stack;
	ev_weight weight = weight_of(events, event);
	struct text type = known->type;
	bool is_wall = is_of_wall_clock(events, event, &type);
	bool has_arguments = wants_arguments(events);

	if (!ev_weight_fits(weight)) {
		diag_damage(
		    events->diag, "jfr.bad_events", "a sample's weight is too large; skipped it");
		return;
	}

	/* Where a recorder has both sorts, each stands for all bytes, so they are kept apart. */
	if (known->role == JFR_TLAB_SAMPLE && !events->metadata.has_allocation_samples)
		type = TEXT(JFR_ALLOCATION);

	struct jfr_gaps gaps =
	    jfr_spell_stack(&events->names, &event->slots[JFR_AT_STACK], has_arguments, stack);
	events->hidden_frames += gaps.hidden_frames;
	events->truncated_stacks += gaps.is_truncated;
	ev_stack_finish(stack, type, weight, known->unit);
	if (is_wall)
		add_wall_value(events, weight);
	if (has_arguments)
		jfr_add_arguments(
		    &stack->fields, &events->arguments, event->type, event->bytes, true);
	event->ev.name = stack->leaf;
	put(events, &event->ev, &stack->fields);
}

/* The JDK's and async-profiler's own types go without their prefix. */
static struct text
title_of(struct jfr_events *events, const struct event *event)
{
	struct str name = text_str(event->type->name);

	if (event->type->role == JFR_TITLED && name_in(events, &event->slots[JFR_MAIN]).len)
		return text_in(&events->name);
	if (str_starts(name, STR("jdk.")) || str_starts(name, STR("profiler.")))
		name = str_after(str_find(name, STR(".")), 1);
	return text_trusted(name);
}

static bool
count_loss(struct diag *diag, const struct event *event)
{
	enum jfr_role role = event->type->role;
	uint64_t count = MIN(event->slots[JFR_MAIN].number, UINT32_MAX);

	if (role == JFR_LOST_BYTES)
		diag_warn(
		    diag, "jfr.lost_buffers", "the JVM dropped %" PRIu64 " bytes of events", count);
	if (role == JFR_LOST_SAMPLES)
		diag_tally(diag, DIAG_WARNING, "jfr.lost_samples", count,
		    "the JVM lost a sample of CPU time");
	return role == JFR_LOST_BYTES || role == JFR_LOST_SAMPLES;
}

static void
put_other(struct jfr_events *events, struct event *event)
{
	struct ev *ev = &event->ev;
	int64_t ticks = (int64_t)event->slots[JFR_DURATION].number;
	bool is_loss = count_loss(events->diag, event);

	if (ticks < 0)
		diag_warn(events->diag, "jfr.backward_events",
		    "an event ends before it starts; made it an instant");
	ev->name = is_loss ? TEXT(EV_LOSS_NAME) : title_of(events, event);
	ev_add_attr(
	    &events->fields, TEXT("cat"), is_loss ? TEXT(EV_LOSS_CATEGORY) : event->type->name);
	if (event->type->role == JFR_COUNTER) {
		ev->kind = EV_COUNTER;
		ev->track = TEXT("");
	} else if (ticks > 0 && !is_loss) {
		uint64_t end = event->slots[JFR_START].number + (uint64_t)ticks;

		ev->kind = EV_SLICE;
		ev->duration = jfr_time(&events->clock, end) - ev->time;
		if (!ev->track.len)
			ev->track = ev_label(&events->track, ev->name);
	} else if (!ev->track.len) {
		ev_add_attr(&events->fields, TEXT("scope"), TEXT("process"));
	}
	if (ev->kind == EV_COUNTER || wants_arguments(events))
		jfr_add_arguments(
		    &events->fields, &events->arguments, event->type, event->bytes, false);
	put(events, ev, &events->fields);
}

static void
put_heap(struct jfr_events *events, const struct event *event)
{
	struct ev ev = ev_new(EV_COUNTER, event->ev.process, TEXT(""), TEXT("Heap"));

	ev.time = event->ev.time;
	ev_add_attr(&events->fields, TEXT("unit"), EV_UNIT_BYTES);
	ev_add_uint(&events->fields, TEXT("used"), event->slots[JFR_MAIN].number);
	put(events, &ev, &events->fields);
}

void
jfr_put_event(struct jfr_events *events, const struct jfr_type *type, struct str bytes)
{
	struct event event;

	event.type = type;
	event.bytes = bytes;
	if (!read_slots(&event) || !event.slots[JFR_START].field) {
		diag_damage(events->diag, "jfr.bad_events",
		    "an event of type %.*s is damaged; skipped it", STR_ARG(type->name));
		return;
	}
	jfr_names_trim(&events->names);
	event.ev = ev_new(EV_INSTANT, text_in(&events->process),
	    track_of(events, &event.slots[JFR_ON_THREAD]), TEXT(""));
	event.ev.time = jfr_time(&events->clock, event.slots[JFR_START].number);

	/* A wait for a lock is both. Only async-profiler keeps to parks that are such waits. */
	if (type->known->type.len &&
	    (type->role != JFR_PARK || events->metadata.is_of_async_profiler))
		put_sample(events, &event);
	if (!type->known->type.len || is_wait(&event))
		put_other(events, &event);
	if (type->role == JFR_HEAP)
		put_heap(events, &event);
}
