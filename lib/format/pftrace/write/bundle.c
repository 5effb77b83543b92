#include "format/pftrace/write/bundle.h"

#define MOST_EVENTS 1024

enum { BUNDLE_CPU = 1, BUNDLE_EVENT = 2, BUNDLE_COMPACT = 4 };

/* CompactSched. Times are steps, and names are indexes into COLUMN_NAMES. */
enum {
	COLUMN_SWITCH_TIME = 1,
	COLUMN_SWITCH_STATE,
	COLUMN_SWITCH_TID,
	COLUMN_SWITCH_PRIORITY,
	COLUMN_NAMES,
	COLUMN_SWITCH_NAME,
	COLUMN_WAKING_TIME,
	COLUMN_WAKING_TID,
	COLUMN_WAKING_CPU,
	COLUMN_WAKING_PRIORITY,
	COLUMN_WAKING_NAME,
};

/* FtraceEvent, and the messages in it. A task is three fields in a row: name, tid and priority. */
enum { FTRACE_TIME = 1, FTRACE_TID = 2 };
enum { FTRACE_SWITCH = 4, FTRACE_WAKEUP = 17, FTRACE_BLOCKED_REASON, FTRACE_WAKING = 20 };
enum { FTRACE_FREE = 240 };
enum { FIRST_TASK = 1 };
enum { SWITCH_STATE = 4, SWITCH_NEXT_TASK = 5 };
enum { WAKING_TID = 2, WAKING_SUCCESS = 4, WAKING_TARGET_CPU = 5 };
enum { BLOCKED_TID = 1, BLOCKED_CALLER = 2, BLOCKED_IO_WAIT = 3 };
enum { COUNTER_VALUE = 1, COUNTER_CPU = 2 };

struct pf_bundle
pf_bundle_new(struct pf_writer *writer, uint32_t cpu)
{
	struct buf empty = buf_new(writer->out->diag);
	struct pf_bundle bundle = {writer, cpu, .names = table_new(0, empty.diag), .events = empty};

	for (size_t i = 0; i < COUNT_OF(bundle.columns); i++)
		bundle.columns[i] = empty;
	return bundle;
}

static void
flush(struct pf_bundle *bundle)
{
	struct buf *compact = &bundle->writer->part;

	if (!bundle->count)
		return;
	for (size_t i = 0; i < table_count(&bundle->names); i++)
		pb_add_bytes(
		    compact, COLUMN_NAMES, table_key(&bundle->names, table_at(&bundle->names, i)));
	for (uint32_t number = 1; number <= PF_COLUMNS; number++) {
		if (bundle->columns[number].len)
			pb_add_bytes(compact, number, buf_str(&bundle->columns[number]));
		bundle->columns[number].len = 0;
	}
	if (compact->len)
		pb_move(&bundle->events, BUNDLE_COMPACT, compact);
	pb_add_number(&bundle->events, BUNDLE_CPU, bundle->cpu);
	pf_write_packed(bundle->writer, PACKET_FTRACE, buf_str(&bundle->events));
	table_free(&bundle->names);
	bundle->events.len = bundle->count = bundle->last_switch = bundle->last_waking = 0;
}

void
pf_bundle_finish(struct pf_bundle *bundle)
{
	flush(bundle);
	for (size_t i = 0; i < COUNT_OF(bundle->columns); i++)
		buf_free(&bundle->columns[i]);
	buf_free(&bundle->events);
}

/* Goes on to a new bundle if this one is full, or would put the event before an earlier one. */
static void
start_event(struct pf_bundle *bundle, uint64_t time, enum pf_bundle_part part)
{
	if (bundle->count >= MOST_EVENTS || (time == bundle->last_time && part < bundle->last_part))
		flush(bundle);
	bundle->count++;
	bundle->last_time = time;
	bundle->last_part = part;
}

/* Adds the writer's `part` as a whole event of a task. */
static void
end_event(struct pf_bundle *bundle, uint64_t time, int32_t tid, uint32_t number)
{
	struct str message = buf_str(&bundle->writer->part);
	char *to = buf_room(&bundle->events, 5 * PB_FIELD_SIZE + message.len);

	bundle->writer->part.len = 0;
	if (!to)
		return;

	char *event = start_message(to, BUNDLE_EVENT);
	to = put_number_field(event, FTRACE_TIME, time);
	to = put_length_field(put_number_field(to, FTRACE_TID, (uint32_t)tid), number, message.len);
	buf_commit(&bundle->events, end_message(event, put_bytes(to, message.ptr, message.len)));
}

static void
add_task(struct buf *message, uint32_t first, const struct pf_task *task)
{
	pb_add_bytes(message, first, task->name);
	pb_add_number(message, first + 1, (uint64_t)task->tid);
	pb_add_number(message, first + 2, (uint64_t)task->priority);
}

static void
add_name_cell(struct pf_bundle *bundle, uint32_t column, struct str name)
{
	const void *entry = table_add(&bundle->names, name, NULL);

	pb_add_varint(&bundle->columns[column], entry ? table_index(entry) : 0);
}

/* A compact switch is from the task of the one before, so the first must be whole. */
void
pf_bundle_switch(struct pf_bundle *bundle, uint64_t time, const struct pf_task *from,
    uint32_t state, const struct pf_task *to)
{
	start_event(bundle, time, bundle->has_switched ? PART_SWITCHES : PART_EVENTS);
	if (bundle->has_switched) {
		pb_add_varint(&bundle->columns[COLUMN_SWITCH_TIME], time - bundle->last_switch);
		pb_add_varint(&bundle->columns[COLUMN_SWITCH_STATE], state);
		pb_add_varint(&bundle->columns[COLUMN_SWITCH_TID], (uint64_t)to->tid);
		pb_add_varint(&bundle->columns[COLUMN_SWITCH_PRIORITY], (uint64_t)to->priority);
		add_name_cell(bundle, COLUMN_SWITCH_NAME, to->name);
		bundle->last_switch = time;
	} else {
		add_task(&bundle->writer->part, FIRST_TASK, from);
		pb_add_number(&bundle->writer->part, SWITCH_STATE, state);
		add_task(&bundle->writer->part, SWITCH_NEXT_TASK, to);
		end_event(bundle, time, from->tid, FTRACE_SWITCH);
	}
	bundle->has_switched = true;
	bundle->running = to->tid;
}

/* A compact waking is by the task that is running. */
void
pf_bundle_waking(struct pf_bundle *bundle, uint64_t time, int32_t waker,
    const struct pf_task *woken, uint32_t target_cpu)
{
	bool is_compact = bundle->has_switched && waker == bundle->running;

	start_event(bundle, time, is_compact ? PART_WAKINGS : PART_EVENTS);
	if (is_compact) {
		pb_add_varint(&bundle->columns[COLUMN_WAKING_TIME], time - bundle->last_waking);
		pb_add_varint(&bundle->columns[COLUMN_WAKING_TID], (uint64_t)woken->tid);
		pb_add_varint(&bundle->columns[COLUMN_WAKING_CPU], target_cpu);
		pb_add_varint(&bundle->columns[COLUMN_WAKING_PRIORITY], (uint64_t)woken->priority);
		add_name_cell(bundle, COLUMN_WAKING_NAME, woken->name);
		bundle->last_waking = time;
	} else {
		add_task(&bundle->writer->part, FIRST_TASK, woken);
		pb_add_number(&bundle->writer->part, WAKING_SUCCESS, true);
		pb_add_number(&bundle->writer->part, WAKING_TARGET_CPU, target_cpu);
		end_event(bundle, time, waker, FTRACE_WAKING);
	}
}

void
pf_bundle_wakeup(struct pf_bundle *bundle, uint64_t time, int32_t waker, int32_t tid)
{
	bundle->count++;
	pb_add_number(&bundle->writer->part, WAKING_TID, (uint64_t)tid);
	end_event(bundle, time, waker, FTRACE_WAKEUP);
}

void
pf_bundle_blocked_reason(
    struct pf_bundle *bundle, uint64_t time, int32_t tid, uint32_t symbol, bool waits_for_io)
{
	start_event(bundle, time, PART_EVENTS);
	pb_add_number(&bundle->writer->part, BLOCKED_TID, (uint64_t)tid);
	pb_add_number(&bundle->writer->part, BLOCKED_CALLER, symbol);
	pb_add_number(&bundle->writer->part, BLOCKED_IO_WAIT, waits_for_io);
	end_event(bundle, time, bundle->running, FTRACE_BLOCKED_REASON);
}

void
pf_bundle_free_task(struct pf_bundle *bundle, uint64_t time, const struct pf_task *task)
{
	start_event(bundle, time, PART_EVENTS);
	add_task(&bundle->writer->part, FIRST_TASK, task);
	end_event(bundle, time, bundle->running, FTRACE_FREE);
}

void
pf_bundle_counter(
    struct pf_bundle *bundle, uint64_t time, enum pf_cpu_counter counter, uint32_t value)
{
	start_event(bundle, time, PART_EVENTS);
	pb_add_number(&bundle->writer->part, COUNTER_VALUE, value);
	pb_add_number(&bundle->writer->part, COUNTER_CPU, bundle->cpu);
	end_event(bundle, time, bundle->running, counter);
}
