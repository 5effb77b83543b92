/* A ChromeEventBundle: the metadata is a fact, and each event is read as a legacy track event. */

#include "format/pftrace/chrome/bundle.pb-c.h"
#include "format/pftrace/read/payloads.h"

enum { ARGUMENT_NAME = 1, ARGUMENT_NAME_INDEX = 9 };

/* An event's flags, as Chrome had them while it wrote bundles. */
enum {
	SCOPE_SHIFT = 3, /* of two bits: global, process, thread */
	BINDS_TO_ENCLOSING = 1 << 7,
	FLOW_SHIFT = 8, /* of two bits: in, out */
	HAS_LOCAL_ID = 1 << 12,
};

/* A text is given in place, or by its index in the bundle's table. */
static struct str
text_at(struct pf_reader *reader, struct str given, uint32_t index)
{
	return given.len ? given : pf_kept_name(reader, CHROME_TEXTS, index);
}

static void
add_argument(struct pf_reader *reader, struct buf *to, struct str argument)
{
	struct str name = text_at(reader, pb_bytes(argument, ARGUMENT_NAME),
	    (uint32_t)pb_number(argument, ARGUMENT_NAME_INDEX));

	pf_add_chrome_argument(&reader->args, to, text_of(&reader->name, name), argument);
}

static Pf__Legacy
legacy_of(const Pf__ChromeEvent *given)
{
	Pf__Legacy legacy = PF__LEGACY__INIT;

	legacy.has_phase = legacy.has_pid_override = legacy.has_tid_override = true;
	legacy.phase = given->phase;
	legacy.pid_override = given->process_id;
	legacy.tid_override = given->thread_id;
	legacy.duration_us = given->duration;
	legacy.has_thread_duration_us = given->has_thread_duration;
	legacy.thread_duration_us = given->thread_duration;
	legacy.has_local_id = given->has_id && given->flags & HAS_LOCAL_ID;
	legacy.has_unscoped_id = given->has_id && !legacy.has_local_id;
	legacy.unscoped_id = given->id;
	legacy.id_scope = given->scope;
	legacy.has_bind_id = given->has_bind_id;
	legacy.bind_id = given->bind_id;
	legacy.flow_direction = given->flags >> FLOW_SHIFT & 3;
	legacy.bind_to_enclosing = (given->flags & BINDS_TO_ENCLOSING) != 0;
	legacy.instant_event_scope = given->has_flags ? (given->flags >> SCOPE_SHIFT & 3) + 1 : 0;
	return legacy;
}

static void
read_event(struct pf_reader *reader, const Pf__ChromeEvent *given)
{
	ProtobufCBinaryData category = binary_from_str(text_at(
	    reader, str_from_binary(given->category_group_name), given->category_group_name_index));
	Pf__Legacy legacy = legacy_of(given);
	Pf__Event event = PF__EVENT__INIT;

	reader->message.len = 0;
	for (size_t i = 0; i < given->n_args && pf_is_within_limit(&reader->message); i++)
		add_argument(reader, &reader->message, str_from_binary(given->args[i]));
	event.legacy_event = &legacy;
	event.has_track_uuid = true;
	event.name =
	    binary_from_str(text_at(reader, str_from_binary(given->name), given->name_index));
	event.categories = &category;
	event.n_categories = 1;
	event.has_thread_time_absolute_us = given->has_thread_timestamp;
	event.thread_time_absolute_us = given->thread_timestamp;
	pf_set_time(reader, MONOTONIC_CLOCK, (uint64_t)given->timestamp, 1000);
	pf_put_track_event(reader, &event, text_in(&reader->message));
}

static void
add_fact(struct pf_reader *reader, const Pf__ChromeFact *fact)
{
	struct text key = text_of(&reader->name, str_from_binary(fact->name));

	if (fact->has_bool_value) {
		ev_add_bool(&reader->fields, key, fact->bool_value);
	} else if (fact->has_int_value) {
		ev_add_int(&reader->fields, key, fact->int_value);
	} else if (fact->has_json_value) {
		pf_add_json_text(
		    &reader->args, &reader->fields, key, str_from_binary(fact->json_value));
	} else {
		ev_add_string(&reader->fields, key, str_from_binary(fact->string_value));
	}
}

void
pf_read_chrome_events(struct pf_reader *reader, const void *message)
{
	const Pf__ChromeBundle *bundle = message;

	for (size_t i = 0; i < bundle->n_metadata; i++)
		add_fact(reader, bundle->metadata[i]);
	pf_put_fact(reader, TEXT("chrome"));
	for (size_t i = 0; i < bundle->n_string_table; i++)
		pf_keep_name(reader, CHROME_TEXTS, bundle->string_table[i]->index,
		    str_from_binary(bundle->string_table[i]->value));
	for (size_t i = 0; i < bundle->n_trace_events; i++)
		read_event(reader, bundle->trace_events[i]);
	if (bundle->n_legacy_ftrace_output || bundle->n_legacy_json_trace)
		diag_warn(reader->diag, "pftrace.embedded_texts",
		    "a packet of Chrome's holds another trace, as JSON or as ftrace text; skipped "
		    "that");
}
