#include "format/pftrace/ftrace/runs.h"

#include "ev/block.h"
#include "format/pftrace/ftrace/reader.h"

/* The merge holds one run of each form and CPU, so they are kept short. A skimmed bundle is. */
#define RUN_SIZE (32 * KIB)

/* Copying this much is quicker than a loop of the right length. */
#define USUAL_MESSAGE 32

static NOINLINE bool
start_run(struct run_maker *maker, enum run_form form, int64_t time)
{
	if (time < 0) {
		maker->report_damage(maker, "an ftrace event has no time, or one out of range");
		return false;
	}
	if (maker->run->len)
		maker->take_run(maker);
	maker->form = form;
	return true;
}

/* An entry with its time and size set, and slack after it; or NULL. */
ALWAYS_INLINE struct entry *
add_entry(struct run_maker *maker, enum run_form form, uint64_t timestamp, size_t size)
{
	int64_t time = (int64_t)timestamp;

	if ((form != maker->form || time < maker->last ||
		(maker->run->len > RUN_SIZE && maker->sequence)) &&
	    !start_run(maker, form, time))
		return NULL;
	maker->last = time;

	struct entry *entry = buf_new_item(maker->run, size);
	if (entry) {
		entry->time = time;
		entry->size = (uint32_t)size;
	}
	return entry;
}

/* The type of an event that is to be played, or else NULL. */
ALWAYS_INLINE const struct pf_event_type *
admit_event(struct run_maker *maker, uint32_t number)
{
	struct pf_event_type *type = pf_known_event_type(maker->ftrace, number);

	if (!type && number && maker->sequence)
		type = pf_event_type(maker->ftrace, number);
	if (!type || !number) {
		maker->report_damage(maker, "an ftrace event is damaged");
		return NULL;
	}
	if (type->is_skipped && maker->sequence)
		type->skipped++;
	return type->is_skipped ? NULL : type;
}

ALWAYS_INLINE void
add_event(struct run_maker *maker, const struct event_fields *event)
{
	const struct pf_event_type *type = admit_event(maker, event->number);

	if (!type)
		return;

	struct str symbol = type->symbol_field && maker->sequence
	    ? pf_event_symbol(type, event->message, maker->sequence)
	    : STR("");
	struct entry *entry = add_entry(
	    maker, RUN_EVENTS, event->time, sizeof *entry + event->message.len + symbol.len);
	if (!entry)
		return;
	entry->tid = event->tid;
	entry->number = event->number;
	entry->starts = symbol.len ? 0 : event->starts;
	entry->message_len = (uint32_t)event->message.len;

	char *to = put_usual_text((char *)(entry + 1), text_trusted(event->message), USUAL_MESSAGE);
	if (symbol.len)
		put_bytes(to, symbol.ptr, symbol.len);
}

static void
read_events(struct run_maker *maker, struct str rest)
{
	struct event_fields events[EVENTS_AT_ONCE];
	struct wire_field field;

	while (rest.len) {
		size_t count = pf_take_events(maker->ftrace->shapes, &rest, events);

		if (!count && !wire_next(&rest, &field))
			return;

		/* Its tag may take more bytes than it needs. */
		if (!count && field.tag == WIRE_TAG(BUNDLE_EVENT, WIRE_BYTES))
			pf_split_event(field.bytes, &events[count++]);
		for (size_t i = 0; i < count; i++)
			add_event(maker, &events[i]);
	}
}

static void
read_columns(struct run_maker *maker, enum run_form form, struct columns rest)
{
	size_t name_count = maker->names.len / sizeof(uint32_t);
	uint64_t time = 0, step, tid, priority, detail, name;
	bool is_whole = true;

	while (wire_varint(&rest.times, &step)) {
		if (!wire_varint(&rest.tids, &tid) || !wire_varint(&rest.priorities, &priority) ||
		    !wire_varint(&rest.details, &detail) || !wire_varint(&rest.names, &name)) {
			is_whole = false;
			break;
		}
		time += step;
		is_whole &= name < name_count;

		struct entry *entry = add_entry(maker, form, time, sizeof *entry);
		if (!entry)
			continue;
		entry->tid = (uint32_t)tid;
		entry->next_tid = 0;
		if ((char *)entry > maker->run->data)
			entry[-1].next_tid = (uint32_t)tid;
		entry->name =
		    name < name_count ? load_u32(maker->names.ptr + name * sizeof(uint32_t)) : 0;
		entry->priority = (int16_t)priority;
		entry->detail = (uint16_t)detail;
	}
	if (!is_whole || rest.times.len || rest.tids.len || rest.priorities.len ||
	    rest.details.len || rest.names.len)
		maker->report_damage(
		    maker, "the columns of compact scheduling events do not agree");
}

void
pf_make_runs(struct run_maker *maker, struct str bundle, const struct compact_events *compact)
{
	read_columns(maker, RUN_SWITCHES, compact->switches);
	read_columns(maker, RUN_WAKINGS, compact->wakings);
	read_events(maker, bundle);
	if (maker->run->len)
		maker->take_run(maker);
}
