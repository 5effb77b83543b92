#include "format/pftrace/ftrace/fields.h"

#include "proto/message.h"

bool
pf_split_compact(
    struct str bytes, struct compact_events *events, struct interner *names, struct buf *numbers)
{
	struct str fields[COMPACT_FIELDS] = {{0}};
	bool is_sound = true;

	for (struct wire_field field; wire_next(&bytes, &field);) {
		uint32_t number = wire_number(&field);

		if (number == COMPACT_NAME && names) {
			uint32_t name = interner_add(names, field.bytes);

			BUF_PUSH(numbers, name);
		} else if (number != COMPACT_NAME && number < COMPACT_FIELDS) {
			is_sound &= wire_type(&field) == WIRE_BYTES && !fields[number].len;
			fields[number] = field.bytes;
		}
	}
	events->switches = (struct columns){fields[1], fields[3], fields[4], fields[2], fields[6]};
	events->wakings = (struct columns){fields[7], fields[8], fields[10], fields[9], fields[11]};
	return is_sound && !bytes.len;
}

void
pf_split_event(struct str bytes, struct event_fields *event)
{
	*event = (struct event_fields){.time = UINT64_MAX};
	for (struct wire_field field; wire_next(&bytes, &field);) {
		if (wire_type(&field) == WIRE_BYTES) {
			event->number = wire_number(&field);
			event->message = field.bytes;
		} else if (wire_number(&field) == FTRACE_TIME) {
			event->time = field.value;
		} else if (wire_number(&field) == FTRACE_TID) {
			event->tid = (uint32_t)field.value;
		}
	}
	if (bytes.len || !pb_is_message(event->message))
		event->number = 0;
}
