#include "format/pftrace/read/sequence.h"

#include <inttypes.h>

#include "ev/fields.h"
#include "format/pftrace/read/counters.h"

struct span {
	size_t start, len;
};

struct pf_sequence
pf_sequence_new(uint32_t id, struct diag *diag)
{
	return (struct pf_sequence){.id = id,
	    .integer_tracks = buf_new(diag),
	    .double_tracks = buf_new(diag),
	    .interned = table_new(sizeof(struct span), diag),
	    .sums = table_new(sizeof(struct pf_value), diag),
	    .texts = buf_new(diag)};
}

void
pf_sequence_clear(struct pf_sequence *sequence)
{
	sequence->clock_id = 0;
	sequence->track = 0;
	buf_free(&sequence->integer_tracks);
	buf_free(&sequence->double_tracks);
	table_free(&sequence->interned);
	table_free(&sequence->sums);
	buf_free(&sequence->texts);
}

static void
keep_uuids(struct buf *store, const uint64_t *uuids, size_t count)
{
	store->len = 0;
	buf_add(store, (struct str){(const char *)uuids, count * sizeof *uuids});
}

void
pf_sequence_set_defaults(struct pf_sequence *sequence, const Pf__Defaults *defaults)
{
	static const Pf__EventDefaults none;
	const Pf__EventDefaults *event =
	    defaults->track_event_defaults ? defaults->track_event_defaults : &none;

	sequence->clock_id = defaults->timestamp_clock_id;
	sequence->track = event->track_uuid;
	keep_uuids(&sequence->integer_tracks, event->extra_counter_track_uuids,
	    event->n_extra_counter_track_uuids);
	keep_uuids(&sequence->double_tracks, event->extra_double_counter_track_uuids,
	    event->n_extra_double_counter_track_uuids);
}

void
pf_sequence_set_thread(struct pf_sequence *sequence, const Pf__Thread *thread)
{
	sequence->has_thread = true;
	sequence->pid = thread->pid;
	sequence->tid = thread->tid;
	sequence->reference_us = (uint64_t)thread->reference_timestamp_us;
}

void
pf_add_location(struct buf *fields, const Pf__Location *location)
{
	if (location->has_file_name)
		ev_add_string(fields, TEXT("source.file"), str_from_binary(location->file_name));
	if (location->has_function_name)
		ev_add_string(
		    fields, TEXT("source.function"), str_from_binary(location->function_name));
	if (location->has_line_number)
		ev_add_uint(fields, TEXT("source.line"), location->line_number);
}

/* Gives an iid what was added to the texts since `start`. */
static void
define(struct pf_sequence *sequence, enum pf_interned kind, uint64_t iid, size_t start)
{
	uint64_t key[] = {kind, iid};
	struct span *span = table_add(&sequence->interned, STR_OF(key), NULL);

	if (span)
		*span = (struct span){start, sequence->texts.len - start};
}

static void
intern_names(struct pf_sequence *sequence, enum pf_interned kind, Pf__Name **names, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t start = sequence->texts.len;

		text_add_bytes(&sequence->texts, str_from_binary(names[i]->name));
		define(sequence, kind, names[i]->iid, start);
	}
}

void
pf_sequence_intern(struct pf_sequence *sequence, const Pf__Interned *interned)
{
	intern_names(
	    sequence, INTERNED_CATEGORY, interned->event_categories, interned->n_event_categories);
	intern_names(sequence, INTERNED_EVENT_NAME, interned->event_names, interned->n_event_names);
	intern_names(sequence, INTERNED_ANNOTATION_NAME, interned->debug_annotation_names,
	    interned->n_debug_annotation_names);
	intern_names(
	    sequence, INTERNED_LOG_BODY, interned->log_message_body, interned->n_log_message_body);
	intern_names(sequence, INTERNED_STRING, interned->debug_annotation_string_values,
	    interned->n_debug_annotation_string_values);
	for (size_t i = 0; i < interned->n_source_locations; i++) {
		size_t start = sequence->texts.len;

		pf_add_location(&sequence->texts, interned->source_locations[i]);
		define(sequence, INTERNED_LOCATION, interned->source_locations[i]->iid, start);
	}
}

struct text
pf_sequence_text(const struct pf_sequence *sequence, enum pf_interned kind, uint64_t iid)
{
	uint64_t key[] = {kind, iid};
	const struct span *span = table_find(&sequence->interned, STR_OF(key));

	if (!span)
		diag_warn(sequence->texts.diag, "pftrace.unknown_iids",
		    "interned text %" PRIu64 " was never defined; left it empty", iid);
	if (!span || !span->len)
		return TEXT("");
	return (struct text){sequence->texts.data + span->start, span->len};
}
