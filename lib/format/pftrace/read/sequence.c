#include "format/pftrace/read/sequence.h"

#include <inttypes.h>

#include "ev/fields.h"
#include "proto/message.h"

enum entry_form { ENTRY_UNREAD, ENTRY_TEXT, ENTRY_LOCATION, ENTRY_MESSAGE };

static const uint8_t entry_forms[] = {[INTERNED_CATEGORY] = ENTRY_TEXT,
    [INTERNED_EVENT_NAME] = ENTRY_TEXT,
    [INTERNED_ANNOTATION_NAME] = ENTRY_TEXT,
    [INTERNED_LOCATION] = ENTRY_LOCATION,
    [INTERNED_FUNCTION] = ENTRY_TEXT,
    [INTERNED_FRAME] = ENTRY_MESSAGE,
    [INTERNED_CALLSTACK] = ENTRY_MESSAGE,
    [INTERNED_BUILD_ID] = ENTRY_TEXT,
    [INTERNED_MAPPING_PATH] = ENTRY_TEXT,
    [INTERNED_SOURCE_PATH] = ENTRY_TEXT,
    [INTERNED_MAPPING] = ENTRY_MESSAGE,
    [INTERNED_LOG_BODY] = ENTRY_TEXT,
    [INTERNED_GPU_CONTEXT] = ENTRY_MESSAGE,
    [INTERNED_GPU_NAME] = ENTRY_MESSAGE,
    [INTERNED_HISTOGRAM] = ENTRY_TEXT,
    [INTERNED_KERNEL_SYMBOL] = ENTRY_TEXT,
    [INTERNED_TYPE_NAME] = ENTRY_TEXT,
    [INTERNED_STRING] = ENTRY_TEXT,
    [INTERNED_CORRELATION] = ENTRY_TEXT,
    [INTERNED_GPU_COUNTERS] = ENTRY_MESSAGE,
    [INTERNED_SAMPLE_TASK] = ENTRY_MESSAGE,
    [INTERNED_SAMPLE_CPU] = ENTRY_MESSAGE,
    [INTERNED_SAMPLE_COUNTER] = ENTRY_MESSAGE};

enum { LOCATION_FILE = 2, LOCATION_FUNCTION, LOCATION_LINE };

void
pf_sequence_init(struct pf_sequence *sequence, uint32_t id, struct diag *diag)
{
	sequence->id = id;
	sequence->heap_dumps = sequence->integer_tracks = sequence->double_tracks =
	    sequence->perf_defaults = sequence->sample_defaults = sequence->texts = buf_new(diag);
	for (size_t i = 0; i < PF_LISTED_TABLES; i++)
		sequence->listed[i] = buf_new(diag);
	sequence->interned = table_new(sizeof(struct pf_span), diag);
	sequence->sums = table_new(sizeof(struct pf_value), diag);
}

void
pf_sequence_clear(struct pf_sequence *sequence)
{
	sequence->clock_id = 0;
	sequence->track = 0;
	sequence->changes++;
	for (size_t i = 0; i < PF_LISTED_TABLES; i++)
		buf_free(&sequence->listed[i]);
	table_free(&sequence->interned);
	table_free(&sequence->sums);
	BUFS_FREE(&sequence->integer_tracks, &sequence->double_tracks, &sequence->perf_defaults,
	    &sequence->sample_defaults, &sequence->texts);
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
	sequence->changes++;
	sequence->perf_defaults.len = sequence->sample_defaults.len = 0;
	buf_add(&sequence->perf_defaults, str_from_binary(defaults->perf_sample_defaults));
	buf_add(&sequence->sample_defaults, str_from_binary(defaults->stack_sample_defaults));
	keep_uuids(&sequence->integer_tracks, event->extra_counter_track_uuids,
	    event->n_extra_counter_track_uuids);
	keep_uuids(&sequence->double_tracks, event->extra_double_counter_track_uuids,
	    event->n_extra_double_counter_track_uuids);
}

void
pf_sequence_set_thread(
    struct pf_sequence *sequence, const Pf__Thread *thread, struct pf_track *track)
{
	sequence->changes++;
	sequence->thread = track;
	sequence->has_thread = true;
	sequence->pid = thread->pid;
	sequence->tid = thread->tid;
	sequence->reference_us = (uint64_t)thread->reference_timestamp_us;
	sequence->thread_time_us = (uint64_t)thread->reference_thread_time_us;
	sequence->instructions = (uint64_t)thread->reference_thread_instruction_count;
}

void
pf_add_location(struct buf *fields, struct str location)
{
	struct wire_field line = pb_find(location, WIRE_TAG(LOCATION_LINE, WIRE_VARINT));
	struct str file = pb_bytes(location, LOCATION_FILE);
	struct str function = pb_bytes(location, LOCATION_FUNCTION);

	if (file.ptr)
		ev_add_string(fields, TEXT("source.file"), file);
	if (function.ptr)
		ev_add_string(fields, TEXT("source.function"), function);
	if (line.tag)
		ev_add_uint(fields, TEXT("source.line"), (uint32_t)line.value);
}

static struct pf_span *
find_span(const struct pf_sequence *sequence, enum pf_interned kind, uint64_t iid)
{
	struct pf_span *span = pf_listed_span(sequence, kind, iid);
	uint64_t key[] = {kind, iid};

	return span ? span : table_find(&sequence->interned, STR_OF(key));
}

/* NULL without memory. */
static struct pf_span *
add_span(struct pf_sequence *sequence, enum pf_interned kind, uint64_t iid)
{
	struct buf *list = &sequence->listed[pf_list_of(kind)];
	uint64_t key[] = {kind, iid};

	if ((kind == INTERNED_CATEGORY || kind == INTERNED_EVENT_NAME) &&
	    find_span(sequence, kind, iid))
		sequence->changes++;
	if (pf_list_of(kind) < PF_LISTED_TABLES && iid - 1 <= BUF_COUNT(list, struct pf_span))
		return BUF_SLOT(list, struct pf_span, (size_t)iid - 1);
	return table_add(&sequence->interned, STR_OF(key), NULL);
}

bool
pf_sequence_intern(struct pf_sequence *sequence, uint32_t kind, struct str entry)
{
	enum entry_form form = kind < sizeof entry_forms ? entry_forms[kind] : ENTRY_UNREAD;
	size_t start = sequence->texts.len;

	if (form == ENTRY_UNREAD)
		return false;
	if (form == ENTRY_TEXT)
		text_add_bytes(&sequence->texts, pb_bytes(entry, NAME_TEXT));
	else if (form == ENTRY_LOCATION)
		pf_add_location(&sequence->texts, entry);
	else
		buf_add(&sequence->texts, entry);

	struct pf_span *span =
	    add_span(sequence, (enum pf_interned)kind, pb_number(entry, NAME_IID));
	if (!span)
		return true;
	*span = (struct pf_span){start, (uint32_t)(sequence->texts.len - start)};
	if (kind == INTERNED_ANNOTATION_NAME) {
		struct text name = pf_span_text(sequence, span);

		span->is_special = *name.ptr == '@' || ev_argument_is_telling(text_str(name));
		sequence->tells_of_work |= ev_argument_tells_of_work(text_str(name));
	}
	return true;
}

struct text
pf_sequence_text(const struct pf_sequence *sequence, enum pf_interned kind, uint64_t iid)
{
	const struct pf_span *span = find_span(sequence, kind, iid);

	if (!span)
		diag_warn(sequence->texts.diag, "pftrace.unknown_iids",
		    "interned text %" PRIu64 " was never defined; left it empty", iid);
	return span ? pf_span_text(sequence, span) : TEXT("");
}

void **
pf_sequence_slot(const struct pf_sequence *sequence, enum pf_interned kind, uint64_t iid)
{
	struct pf_span *span = find_span(sequence, kind, iid);

	return span ? &span->made : NULL;
}
