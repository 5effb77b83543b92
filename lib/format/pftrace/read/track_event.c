/* A TrackEvent, with its texts looked up and its arguments spelled out, as records. */

#include "ev/args.h"
#include "format/pftrace/read/payloads.h"

static const Pf__Legacy no_legacy;

/* The oldest producers put monotonic microseconds in the event itself. */
static void
take_time(struct pf_reader *reader, const Pf__Event *event)
{
	struct pf_sequence *sequence = reader->sequence;
	struct pf_reading *time = &reader->time;
	uint64_t us = (uint64_t)event->timestamp_absolute_us;

	if (event->has_timestamp_delta_us)
		us = sequence->reference_us += (uint64_t)event->timestamp_delta_us;
	if (us || event->has_timestamp_delta_us) {
		pf_set_time(reader, MONOTONIC_CLOCK, us, 1000);
		sequence->latest = *time;
	}
	if (__builtin_sub_overflow(time->ns, sequence->time_shift, &time->ns))
		time->valid = false;
}

static struct pf_head
head_of(struct pf_reader *reader, const Pf__Event *event, const Pf__Legacy *legacy)
{
	const struct pf_sequence *sequence = reader->sequence;
	uint64_t uuid = event->has_track_uuid ? event->track_uuid : sequence->track;
	bool implied = !event->has_track_uuid || !event->has_type || legacy->has_tid_override;
	int32_t pid = legacy->has_pid_override ? legacy->pid_override : sequence->pid;

	if (uuid || !(legacy->has_pid_override || (implied && sequence->has_thread)))
		return pf_on_track(pf_track_of_uuid(&reader->tracks, uuid));
	if (legacy->has_tid_override)
		return pf_on_thread(pid, legacy->tid_override);
	return legacy->has_pid_override ? pf_on_thread(pid, pid) : pf_on_own_thread(sequence);
}

static struct text
name_of(struct pf_reader *reader, const Pf__Event *event, const Pf__Legacy *legacy)
{
	uint64_t iid = event->name_iid ? event->name_iid : legacy->name_iid;

	if (iid)
		return pf_sequence_text(reader->sequence, INTERNED_EVENT_NAME, iid);
	return text_of(&reader->name, str_from_binary(event->name));
}

static struct text
categories_of(struct pf_reader *reader, const Pf__Event *event)
{
	struct buf *list = &reader->categories;

	list->len = 0;
	for (size_t i = 0; i < event->n_category_iids && pf_is_within_limit(list); i++) {
		text_add(list, list->len ? TEXT(",") : TEXT(""));
		text_add(list,
		    pf_sequence_text(reader->sequence, INTERNED_CATEGORY, event->category_iids[i]));
	}
	for (size_t i = 0; i < event->n_categories; i++) {
		text_add(list, list->len ? TEXT(",") : TEXT(""));
		text_add_bytes(list, str_from_binary(event->categories[i]));
	}
	return text_in(list);
}

static void
add_interned_location(struct pf_reader *reader, uint64_t iid)
{
	if (iid)
		text_add(
		    &reader->fields, pf_sequence_text(reader->sequence, INTERNED_LOCATION, iid));
}

static bool
is_own_flow(struct pf_reader *reader, ProtobufCBinaryData annotation)
{
	return reader->sequence->own &&
	    text_equal(
		pf_annotation_name(&reader->args, str_from_binary(annotation)), TEXT(OWN_FLOW));
}

/* An extension's names may come later in the file. Returns the fields that wait for them. */
static struct str
add_typed(struct pf_reader *reader, const ProtobufCMessage *event, bool can_wait)
{
	const struct pf_type_info *type = pf_schema_event(&reader->args.schema);

	reader->message.len = reader->scratch.len = 0;
	for (unsigned i = 0; i < event->n_unknown_fields; i++) {
		const ProtobufCMessageUnknownField *field = &event->unknown_fields[i];
		const struct pf_member *known =
		    pf_schema_member(&reader->args.schema, type, field->tag);
		bool waits =
		    can_wait && field->tag >= FIRST_EXTENSION && !(known && known->from_trace);
		struct buf *to = waits ? &reader->message : &reader->scratch;

		pb_add_varint(to, WIRE_TAG(field->tag, field->wire_type));
		buf_add(to, (struct str){(const char *)field->data, field->len});
	}
	pf_add_typed(&reader->args, &reader->fields, TEXT(""), type, buf_str(&reader->scratch));
	return buf_str(&reader->message);
}

static void
add_log(struct pf_reader *reader, const Pf__Log *log)
{
	add_interned_location(reader, log->source_location_iid);
	ev_add_text(&reader->fields, TEXT("message"),
	    pf_sequence_text(reader->sequence, INTERNED_LOG_BODY, log->body_iid));
	pf_add_log_priority(&reader->fields, log->prio);
	pf_skip_unread(&reader->skipped, &log->base);
}

static void
add_arguments(struct pf_reader *reader, const Pf__Event *event)
{
	for (size_t i = 0; i < event->n_debug_annotations && pf_is_within_limit(&reader->fields);
	     i++) {
		if (!is_own_flow(reader, event->debug_annotations[i]))
			pf_add_annotation(&reader->args, &reader->fields,
			    str_from_binary(event->debug_annotations[i]));
	}
	if (event->has_source_location)
		pf_add_location(&reader->fields, str_from_binary(event->source_location));
	add_interned_location(reader, event->source_location_iid);
	if (event->task_execution) {
		add_interned_location(reader, event->task_execution->posted_from_iid);
		pf_skip_unread(&reader->skipped, &event->task_execution->base);
	}
	if (event->log_message)
		add_log(reader, event->log_message);
	if (event->has_correlation_id_str_iid)
		ev_add_text(&reader->fields, TEXT("correlation_id_str"),
		    pf_sequence_text(
			reader->sequence, INTERNED_CORRELATION, event->correlation_id_str_iid));
	if (event->has_callstack || event->has_callstack_iid)
		pf_add_callstack(reader, str_from_binary(event->callstack), event->callstack_iid);
}

static void
add_flows(struct buf *flows, const uint64_t *ids, size_t count, uint32_t role)
{
	for (size_t i = 0; i < count; i++) {
		struct pf_flow flow = {ids[i], (char)role};

		BUF_PUSH(flows, flow);
	}
}

static struct str
flows_of(struct pf_reader *reader, const Pf__Event *event, const Pf__Legacy *legacy)
{
	struct buf *flows = &reader->flows;

	flows->len = 0;
	if (legacy->flow_direction >= FLOW_IN && legacy->flow_direction <= FLOW_THROUGH)
		add_flows(
		    flows, &legacy->bind_id, legacy->has_bind_id != 0, legacy->flow_direction);
	add_flows(flows, event->flow_ids, event->n_flow_ids, FLOW_LISTED);
	add_flows(
	    flows, event->flow_ids_old, event->n_flow_ids ? 0 : event->n_flow_ids_old, FLOW_LISTED);
	add_flows(
	    flows, event->terminating_flow_ids, event->n_terminating_flow_ids, FLOW_TERMINATING);
	add_flows(flows, event->terminating_flow_ids_old,
	    event->n_terminating_flow_ids ? 0 : event->n_terminating_flow_ids_old,
	    FLOW_TERMINATING);
	return buf_str(flows);
}

/* ev2pftrace says in an annotation all that Perfetto's flows cannot hold. */
static void
read_own_flow(struct pf_reader *reader, struct pf_head head, struct str annotation)
{
	struct pf_record record = pf_record_new(head, EV_FLOW_STEP, TEXT(""), TEXT(""));
	struct pf_reading time = reader->time;
	struct ev_field field;

	reader->scratch.len = reader->fields.len = 0;
	for (struct wire_field entry;
	     wire_next(&annotation, &entry) && pf_is_within_limit(&reader->scratch);) {
		if (entry.tag == WIRE_TAG(ANNOTATION_ENTRY, WIRE_BYTES))
			pf_add_annotation(&reader->args, &reader->scratch, entry.bytes);
	}
	for (struct text rest = text_in(&reader->scratch); ev_next_field(&rest, &field);) {
		if (text_equal(field.key, TEXT(OWN_FLOW_NAME)))
			record.name = field.value;
		else if (text_equal(field.key, TEXT(OWN_FLOW_TIME)))
			time.valid = parse_int(text_str(field.value), &time.ns);
		else if (!text_equal(field.key, TEXT(OWN_FLOW_KIND)))
			ev_add_field(&reader->fields, &field);
		else if (field.value.len == 1 && ev_is_flow((enum ev_kind)field.value.ptr[0]))
			record.head.kind = field.value.ptr[0];
	}
	record.fields = text_in(&reader->fields);
	pf_records_add(&reader->records, &time, &record);
}

/* Chrome's letters, as in its JSON. 0 for one that is not read. */
static char
kind_of(const Pf__Event *event, const Pf__Legacy *legacy)
{
	static const char types[] = {[TYPE_BEGIN] = EV_BEGIN,
	    [TYPE_END] = EV_END,
	    [TYPE_INSTANT] = EV_INSTANT,
	    [TYPE_STATE] = RECORD_STATE};
	static const char phases[128] = {['B'] = EV_BEGIN,
	    ['E'] = EV_END,
	    ['X'] = EV_SLICE,
	    ['i'] = EV_INSTANT,
	    ['I'] = EV_INSTANT,
	    ['R'] = EV_INSTANT,
	    ['C'] = EV_COUNTER,
	    ['M'] = EV_FACT,
	    ['b'] = EV_ASYNC_BEGIN,
	    ['S'] = EV_ASYNC_BEGIN,
	    ['e'] = EV_ASYNC_END,
	    ['F'] = EV_ASYNC_END,
	    ['n'] = EV_ASYNC_INSTANT,
	    ['T'] = EV_ASYNC_INSTANT,
	    ['p'] = EV_ASYNC_INSTANT,
	    ['s'] = EV_FLOW_START,
	    ['t'] = EV_FLOW_STEP,
	    ['f'] = EV_FLOW_FINISH};

	if (legacy->has_phase && (uint32_t)legacy->phase < sizeof phases)
		return phases[legacy->phase];
	if (!legacy->has_phase && event->type < sizeof types)
		return types[event->type];
	return 0;
}

/* See OWN_INSTANT_SCOPE. 0 for the end, which adds nothing. */
static char
own_kind_of(const struct pf_sequence *sequence, char kind, const Pf__Legacy *legacy)
{
	if (!sequence->own || legacy->instant_event_scope != OWN_INSTANT_SCOPE)
		return kind;
	return kind == EV_END ? 0 : EV_INSTANT;
}

static void
add_id_part(struct buf *id, struct text part)
{
	text_add(id, part);
	text_add(id, part.len ? TEXT(":") : TEXT(""));
}

/* The id also holds whatever else Perfetto pairs by. */
static void
add_legacy_id(struct pf_reader *reader, const Pf__Legacy *legacy, const struct pf_record *record)
{
	enum ev_kind kind = (enum ev_kind)record->head.kind;
	struct buf *id = &reader->scratch;
	struct ev_digits digits;

	if (!legacy->has_unscoped_id && !legacy->has_global_id && !legacy->has_local_id)
		return;
	id->len = 0;
	if (ev_is_flow(kind))
		add_id_part(id, text_in(&reader->categories));
	if (ev_is_flow(kind) || legacy->phase != record->head.kind)
		add_id_part(id, record->name);
	text_add_bytes(id, str_from_binary(legacy->id_scope));
	text_add(id, legacy->id_scope.len ? TEXT(":") : TEXT(""));
	buf_add(id,
	    str_between(digits.text,
		put_hex(digits.text, legacy->unscoped_id | legacy->global_id | legacy->local_id)));
	ev_add_attr(&reader->fields, TEXT("id"), text_in(id));
	if (ev_is_async(kind) && !legacy->has_local_id)
		ev_add_attr(&reader->fields, TEXT("scope"), TEXT("global"));
}

static void
add_legacy(struct pf_reader *reader, const Pf__Legacy *legacy, struct pf_record *record)
{
	enum ev_kind kind = (enum ev_kind)record->head.kind;
	uint64_t duration;

	if (ev_is_async(kind) || ev_is_flow(kind) || kind == EV_COUNTER)
		add_legacy_id(reader, legacy, record);
	if (kind == EV_FLOW_FINISH && !legacy->bind_to_enclosing)
		ev_add_attr(&reader->fields, TEXT("bind"), TEXT("next"));
	if (kind == EV_INSTANT && legacy->instant_event_scope == SCOPE_GLOBAL)
		ev_add_attr(&reader->fields, TEXT("scope"), TEXT("global"));
	if (kind == EV_INSTANT && legacy->instant_event_scope == SCOPE_PROCESS)
		ev_add_attr(&reader->fields, TEXT("scope"), TEXT("process"));
	if (kind == EV_SLICE && __builtin_mul_overflow(legacy->duration_us, 1000, &duration))
		ev_add_open(&reader->fields, EV_OPEN_END);
	else if (kind == EV_SLICE)
		record->duration = duration;
	if (legacy->has_thread_duration_us)
		ev_add_int(&reader->fields, TEXT("thread_duration_us"), legacy->thread_duration_us);
	if (legacy->has_thread_instruction_delta)
		ev_add_int(&reader->fields, TEXT("thread_instruction_delta"),
		    legacy->thread_instruction_delta);
	pf_skip_unread(&reader->skipped, &legacy->base);
}

/* Each argument of a C line is a series, so those of a counter's event become attributes. */
static void
read_counter(struct pf_reader *reader, const Pf__Event *event, struct pf_head head)
{
	struct pf_track *track =
	    head.where == ON_TRACK ? head.track : pf_track_of_uuid(&reader->tracks, 0);
	struct text name = name_of(reader, event, &no_legacy);
	struct ev_field field;

	if (!track)
		return;
	if (name.len && !text_equal(name, text_in(&track->name)))
		ev_add_text(&reader->fields, TEXT("name"), name);
	add_arguments(reader, event);
	if (event->base.n_unknown_fields)
		add_typed(reader, &event->base, false);
	if (flows_of(reader, event, &no_legacy).len)
		diag_warn(
		    reader->diag, "pftrace.counter_flows", "a counter has a flow; left it out");
	reader->scratch.len = 0;
	if (!track->has_category && (event->n_categories || event->n_category_iids))
		pf_skip_field(&reader->skipped, "Event", "categories_of_a_counter", EVENT_CATEGORY);
	for (struct text rest = text_in(&reader->fields); ev_next_field(&rest, &field);) {
		text_add(&reader->scratch, ev_is_attr(&field) ? TEXT("\t") : TEXT("\t@arg."));
		text_add(&reader->scratch, text_after(ev_field_text(&field), 1));
	}
	pf_read_value(reader, event, track, text_in(&reader->scratch));
}

/* Of Chrome's metadata events, two give names, and the others become facts. */
static void
read_metadata(struct pf_reader *reader, const Pf__Event *event, struct pf_record *record)
{
	struct pf_task_news news = {.rank = NAMED_BY_DESCRIPTOR};

	add_arguments(reader, event);
	news.is_of_process = text_equal(record->name, TEXT("process_name"));
	if (!news.is_of_process && !text_equal(record->name, TEXT("thread_name"))) {
		pf_put_fact(reader, record->name);
		return;
	}
	pf_put_task(reader, record->head, &news,
	    ev_unquoted(ev_find_field(text_in(&reader->fields), TEXT("name"))), TEXT(""));
}

/* They were read all the same, for what is said of damage. */
static bool
may_omit(struct pf_reader *reader, char kind, struct text arguments)
{
	struct ev_field field;

	if ((kind != EV_BEGIN && kind != EV_END && kind != EV_SLICE) || !arguments.len ||
	    !pf_omits_arguments(reader))
		return false;
	while (ev_next_field(&arguments, &field)) {
		if (ev_is_attr(&field) || ev_argument_is_telling(text_str(field.key)))
			return false;
	}
	return true;
}

static void
read_timed(struct pf_reader *reader, const Pf__Event *event, const Pf__Legacy *legacy,
    struct pf_record *record)
{
	struct text categories = categories_of(reader, event);
	bool own = reader->sequence->own;

	ev_add_attr(&reader->fields, TEXT("cat"), categories);
	if (event->legacy_event)
		add_legacy(reader, legacy, record);

	size_t start = reader->fields.len;
	add_arguments(reader, event);
	if (event->base.n_unknown_fields)
		record->message = add_typed(reader, &event->base, true);
	if (may_omit(reader, record->head.kind, text_after(text_in(&reader->fields), start)))
		reader->fields.len = start;
	record->fields = text_in(&reader->fields);
	if (!own)
		record->flows = flows_of(reader, event, legacy);
	else if (record->head.kind == EV_INSTANT && ev_find_attr(record->fields, TEXT("@id")).len)
		record->head.kind = EV_ASYNC_INSTANT;
	if (!own || record->head.kind == EV_BEGIN || !text_equal(categories, TEXT(OWN_CARRIER)))
		pf_records_add(&reader->records, &reader->time, record);
	for (size_t i = 0; own && i < event->n_debug_annotations; i++) {
		if (is_own_flow(reader, event->debug_annotations[i]))
			read_own_flow(
			    reader, record->head, str_from_binary(event->debug_annotations[i]));
	}
}

void
pf_put_track_event(struct pf_reader *reader, const Pf__Event *event, struct text arguments)
{
	const Pf__Legacy *legacy = event->legacy_event ? event->legacy_event : &no_legacy;
	struct pf_head head = head_of(reader, event, legacy);
	char kind = kind_of(event, legacy);

	take_time(reader, event);
	pf_read_extra_values(reader, event, head);
	text_keep(&reader->fields, arguments);
	if (event->type == TYPE_COUNTER) {
		read_counter(reader, event, head);
		return;
	}
	if (!kind) {
		diag_skip(reader->diag, "pftrace.other_events", 1,
		    "an event is of a kind that is not read, such as an object snapshot; skipped "
		    "it");
		return;
	}
	if (!(kind = own_kind_of(reader->sequence, kind, legacy)))
		return;

	struct pf_record record =
	    pf_record_new(head, kind, name_of(reader, event, legacy), TEXT(""));
	if (kind == EV_FACT)
		read_metadata(reader, event, &record);
	else
		read_timed(reader, event, legacy, &record);
}

static bool
is_known(const struct pf_sequence *sequence, enum pf_interned kind, uint64_t iid)
{
	return pf_sequence_slot(sequence, kind, iid) != NULL;
}

uint16_t
pf_site_of_event(struct pf_reader *reader, const Pf__Event *event)
{
	const struct pf_sequence *sequence = reader->sequence;
	const Pf__Legacy *legacy = event->legacy_event ? event->legacy_event : &no_legacy;
	char kind = kind_of(event, legacy);

	if ((kind != EV_BEGIN && kind != EV_END && kind != EV_INSTANT) ||
	    (event->name_iid && !is_known(sequence, INTERNED_EVENT_NAME, event->name_iid)))
		return 0;
	for (size_t i = 0; i < event->n_category_iids; i++) {
		if (!is_known(sequence, INTERNED_CATEGORY, event->category_iids[i]))
			return 0;
	}

	struct pf_record record = {
	    head_of(reader, event, legacy), .name = name_of(reader, event, legacy)};
	struct text categories = categories_of(reader, event);
	if (sequence->own && text_equal(categories, TEXT(OWN_CARRIER)))
		return 0;
	if (!(record.head.kind = own_kind_of(sequence, kind, legacy)))
		return PF_NO_EVENT;
	reader->fields.len = 0;
	ev_add_attr(&reader->fields, TEXT("cat"), categories);
	record.fields = text_in(&reader->fields);

	const struct pf_site *site = pf_records_site(&reader->records, &record, &reader->scratch);
	return site ? site->number : 0;
}

void
pf_read_event(struct pf_reader *reader, const void *event)
{
	pf_put_track_event(reader, event, TEXT(""));
}
