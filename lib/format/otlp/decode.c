#include "base/utf8.h"
#include "format/otlp/details.h"
#include "format/otlp/family.h"
#include "format/otlp/otlp.h"
#include "store/spool.h"

/* The walk goes on from damage at the next object with this key, which says whose spans follow. */
#define RESUMING_KEY STR("resource")

/* Jobs read far ahead, and so only waste time on a list of spans that is shorter than this. */
#define LONG_LIST_SIZE (2 * MIB)

/* A resource or a scope. Keys come in any order, so its spans may have to wait for it. */
struct owner {
	bool is_known;
	uint32_t number;
	struct spool waiting;
};

struct reader {
	struct json_records records;
	struct json_walk walk;
	struct diag *diag;
	struct detail_reader values;
	struct owner resource, scope;
	struct families families;
	struct span_timeline timeline;

	bool omits_arguments;
	uint64_t skimmed, spans, other_signals;
	struct buf details, scratch[sizeof(struct span_texts) / sizeof(struct str)];
};

/* A span passes its scope and then its resource. `owner` is the next of those. */
static void
add_span(
    struct reader *reader, struct owner *owner, struct traced_span *traced, struct text details)
{
	if (owner == &reader->scope && owner->is_known) {
		traced->span.scope = owner->number;
		owner = &reader->resource;
	}
	if (owner->is_known) {
		traced->span.track = owner->number;
		families_add(&reader->families, traced, details);
		return;
	}

	char *to = spool_add_record(&owner->waiting, sizeof *traced + details.len);
	if (to)
		put_text(put_bytes(to, traced, sizeof *traced), details);
}

static void
take_span(struct reader *reader, struct traced_span *traced, struct text name, struct text details)
{
	traced->span.name = span_timeline_text(&reader->timeline, name);
	reader->spans++;
	add_span(reader, &reader->scope, traced, details);
}

/* `object` is NULL for an owner that has none. */
static void
set_owner(struct reader *reader, struct owner *owner, json_token *object)
{
	struct buf *fields = &reader->details;
	struct traced_span traced;

	fields->len = 0;
	if (owner == &reader->scope) {
		details_add_scope(&reader->values, fields, object);
		owner->number = span_timeline_text(&reader->timeline, text_in(fields));
	} else {
		details_add_attributes(&reader->values, fields,
		    otlp_member(&reader->walk.json, object, OTLP_ATTRIBUTES));
		owner->number = span_timeline_track(&reader->timeline, text_in(fields));
	}
	owner->is_known = true;
	if (!spool_size(&owner->waiting))
		return;
	for (struct str record; spool_next_record(&owner->waiting, &record);) {
		memcpy(&traced, record.ptr, sizeof traced);
		add_span(reader, owner, &traced, text_trusted(str_after(record, sizeof traced)));
	}
	spool_free(&owner->waiting);
}

/* At the end of its object. */
static void
close_owner(struct reader *reader, struct owner *owner)
{
	if (spool_size(&owner->waiting))
		set_owner(reader, owner, NULL);
	owner->is_known = false;
}

static void
take_record(struct json_records *records, json_token *root)
{
	struct reader *reader = OWNER_OF(records, struct reader, records);
	struct detail_reader *values = &reader->values;
	struct buf *scratch = reader->scratch;
	struct traced_span traced;
	struct otlp_members has;

	otlp_find_members(values->json, root, &has);

	struct span_texts texts = {details_scalar(values, has.at[OTLP_TRACE_ID], &scratch[0]),
	    details_scalar(values, has.at[OTLP_SPAN_ID], &scratch[1]),
	    details_scalar(values, has.at[OTLP_PARENT_ID], &scratch[2]),
	    details_scalar(values, has.at[OTLP_KIND], &scratch[3]),
	    details_scalar(values, has.at[OTLP_START], &scratch[4]),
	    details_scalar(values, has.at[OTLP_END], &scratch[5])};
	if (reader->diag->stopped || !span_from_texts(&traced, &texts)) {
		diag_damage(reader->diag, "otlp.bad_spans",
		    "a span's start is missing, or is not a time in nanoseconds; skipped it");
		return;
	}
	if (has.at[OTLP_RESOURCE])
		set_owner(reader, &reader->resource, has.at[OTLP_RESOURCE]);
	reader->omits_arguments =
	    ev_may_omit_arguments(&reader->timeline.sink->needs, &reader->skimmed);
	traced.span.has_arguments = !reader->omits_arguments;
	reader->details.len = 0;
	if (traced.span.has_arguments)
		details_add_span(values, &reader->details, &has);
	details_add_events(values, &reader->details, &has, &traced.span);
	take_span(reader, &traced, details_text(values, has.at[OTLP_NAME], scratch),
	    text_in(&reader->details));
}

static void
take_results(struct json_records *records, struct str results, uint64_t offset)
{
	struct reader *reader = OWNER_OF(records, struct reader, records);
	struct traced_span traced;

	(void)offset;
	for (struct text name; quick_span_next(&results, &traced, &name);)
		take_span(reader, &traced, name, TEXT(""));
}

/* A line that is cut where an object may follow would swallow the next line. */
static bool
starts_next_line(struct json_walk *walk)
{
	const struct str start = STR("{\"resourceSpans\"");

	if (!input_need(walk->in, start.len) || !str_starts(input_window(walk->in), start))
		return false;
	json_walk_lose(walk, "the rest of a line");
	return true;
}

static void
skip_value(struct json_walk *walk)
{
	if (json_peek(walk->in) != '{' || !starts_next_line(walk))
		json_walk_skip(walk);
}

/* NULL after damage. If that has no sure end, what follows is of another resource. */
static json_token *
next_record(struct json_walk *walk, const char *what)
{
	uint64_t searched = walk->searched;

	if (starts_next_line(walk))
		return NULL;

	json_token *root = json_walk_record(walk);
	if (!root)
		root = json_walk_salvage(walk, what, RESUMING_KEY);
	walk->lost |= walk->searched != searched;
	return root;
}

static void
read_span(struct reader *reader)
{
	json_token *root = next_record(&reader->walk, "a span");

	if (root)
		take_record(&reader->records, root);
}

static void
read_spans(struct reader *reader)
{
	struct json_walk *walk = &reader->walk;

	reader->records.parallel_from = input_offset(walk->in) + LONG_LIST_SIZE;
	while (json_walk_element(walk)) {
		if (!reader->omits_arguments || !json_records_read(&reader->records, walk))
			read_span(reader);
	}
}

static enum otlp_key
key_of(const struct json_walk *walk)
{
	return otlp_key_of(buf_str(&walk->key));
}

/* Whether another object follows in an array. Its brace is consumed. */
static bool
enter_element(struct json_walk *walk)
{
	if (!json_walk_element(walk) || starts_next_line(walk))
		return false;
	if (!json_accept(walk->in, '{'))
		json_walk_lose(walk, "an object");
	return !walk->lost;
}

static void
read_scope_spans(struct reader *reader)
{
	struct json_walk *walk = &reader->walk;

	while (json_walk_key(walk)) {
		if (key_of(walk) == OTLP_SCOPE && json_peek(walk->in) == '{')
			set_owner(reader, &reader->scope, next_record(walk, "a scope"));
		else if (key_of(walk) == OTLP_SPANS && json_accept(walk->in, '['))
			read_spans(reader);
		else
			skip_value(walk);
	}
	close_owner(reader, &reader->scope);
}

/* Takes a member of the object that holds a resource and its spans. */
static void
read_resource_member(struct reader *reader)
{
	struct json_walk *walk = &reader->walk;

	if (key_of(walk) == OTLP_RESOURCE && json_peek(walk->in) == '{') {
		set_owner(reader, &reader->resource, next_record(walk, "a resource"));
	} else if (key_of(walk) == OTLP_SCOPE_SPANS && json_accept(walk->in, '[')) {
		while (enter_element(walk))
			read_scope_spans(reader);
	} else {
		reader->other_signals += key_of(walk) == OTLP_OTHER_SIGNAL;
		skip_value(walk);
	}
}

/* A request, which the API of a store may wrap; or one resource with its spans, as Java logs it. */
static void
read_document(struct reader *reader)
{
	struct json_walk *walk = &reader->walk;

	for (size_t depth = 1; depth && !walk->lost;) {
		if (!json_walk_key(walk)) {
			depth--;
		} else if (key_of(walk) == OTLP_WRAPPER && json_accept(walk->in, '{')) {
			depth++;
		} else if (key_of(walk) == OTLP_RESOURCE_SPANS && json_accept(walk->in, '[')) {
			while (enter_element(walk)) {
				while (json_walk_key(walk))
					read_resource_member(reader);
				close_owner(reader, &reader->resource);
			}
		} else {
			read_resource_member(reader);
		}
	}
	close_owner(reader, &reader->resource);
}

/* After damage the walk goes on inside something, whose closing marks are then left over. */
static void
read_documents(struct reader *reader, bool is_console)
{
	struct json_walk *walk = &reader->walk;
	bool in_array = false;
	bool was_lost = false;

	reader->scope = (struct owner){
	    is_console, span_timeline_text(&reader->timeline, TEXT("")), spool_new(reader->diag)};
	for (int next; !walk->lost && (next = json_walk_peek(walk)) >= 0;) {
		if (next == '{' && is_console) {
			read_span(reader);
			close_owner(reader, &reader->resource);
		} else if (json_accept(walk->in, '{')) {
			read_document(reader);
		} else if (next == (in_array ? ']' : '[') || (was_lost && json_closes(next))) {
			in_array = *walk->in->at++ == '[';
		} else {
			json_walk_lose(walk, "an object");
		}
		was_lost |= walk->lost;
		json_walk_recover(walk, RESUMING_KEY);
	}
	if (in_array && !was_lost)
		json_walk_lose(walk, "]");
}

static void
report(const struct reader *reader)
{
	if (!reader->spans && reader->other_signals)
		diag_fail(reader->diag, "this has OpenTelemetry's logs or metrics, and no spans");
	else if (!reader->spans && reader->diag->status == STATUS_OK)
		diag_warn(reader->diag, "otlp.empty", "there are no spans");
	diag_tally(reader->diag, DIAG_WARNING, "otlp.other_signals", reader->other_signals,
	    "skipped a batch of logs or metrics, since only spans are read");
}

void
otlp_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct diag *diag = in->diag;
	struct reader reader = {{&quick_spans, take_results, take_record}, json_walk_new(in), diag,
	    .resource.waiting = spool_new(diag), .details = buf_new(diag)};

	(void)options;
	reader.values = detail_reader_new(&reader.walk.json, diag);
	for (size_t i = 0; i < COUNT_OF(reader.scratch); i++)
		reader.scratch[i] = buf_new(diag);
	input_accept(in, STR(UTF8_BOM));
	if (span_timeline_open(&reader.timeline, sink, diag) &&
	    families_open(&reader.families, diag))
		read_documents(&reader, otlp_is_console(in));
	input_nowhere(in);
	report(&reader);
	json_records_free(&reader.records);
	json_walk_free(&reader.walk);
	detail_reader_free(&reader.values);
	spool_free(&reader.resource.waiting);
	spool_free(&reader.scope.waiting);
	buf_free(&reader.details);
	for (size_t i = 0; i < COUNT_OF(reader.scratch); i++)
		buf_free(&reader.scratch[i]);
	families_finish(&reader.families, &reader.timeline);
	span_timeline_finish(&reader.timeline);
}
