/*
 * Most markers may overlap in any way, so they become async slices. Only those of a type that is
 * declared to nest as calls do are slices of their thread.
 */
#include "ev/fields.h"
#include "format/chrome/read/args.h"
#include "format/firefox/decoder.h"

enum phase { INSTANT, INTERVAL, INTERVAL_START, INTERVAL_END };

struct marker {
	int64_t phase, start, end;
	uint32_t name, category;
	json_token *payload; /* NULL unless it has been parsed */
};

struct marking {
	struct decoder *decoder;
	struct args_reader args;
	struct buf open; /* of uint32_t by name: how many nested ones have begun and not ended */
	struct buf key;
};

/* The "type" of a payload, found without parsing the rest. */
static struct str
type_in(const struct rows *rows)
{
	struct str rest = str_after(rows->payload, rows->payload.len > 0);

	for (bool is_type = false; rest.len;) {
		struct str piece = json_next_piece(&rest);

		if (!piece.len)
			break;
		if (json_opens(*piece.ptr)) {
			rest = str_between(piece.ptr, rest.ptr + rest.len);
			rest = str_after(rest, skim_length(rest, rows->path));
		} else if (is_type && *piece.ptr == ':') {
			piece = json_next_piece(&rest);
			return piece.len > 1 ? (struct str){piece.ptr + 1, piece.len - 2} : STR("");
		}
		is_type = str_equal(piece, STR("\"type\""));
	}
	return STR("");
}

static json_token *
parse_payload(struct decoder *decoder)
{
	struct str text = decoder->rows.payload;
	json_token *root;

	if (!str_starts(text, STR("{")))
		return NULL;
	if (!(root = json_scan_plain(&decoder->walk.json, text)) &&
	    !(root = json_parse_leniently(&decoder->walk.json, text)))
		diag_damage(decoder->diag, "firefox.bad_records",
		    "a marker's data does not parse; skipped it");
	return root;
}

/* Before markers had phases, their payloads told. */
static void
take_old_phase(const struct json *json, int64_t time, struct marker *marker)
{
	struct str edge = gecko_member_text(json, marker->payload, STR("interval"));

	marker->start = gecko_member_number(json, marker->payload, STR("startTime"), AMOUNT_PLACES);
	marker->end = gecko_member_number(json, marker->payload, STR("endTime"), AMOUNT_PLACES);
	if (str_equal(edge, STR("start")))
		marker->phase = INTERVAL_START;
	else if (str_equal(edge, STR("end")))
		marker->phase = INTERVAL_END;
	else if (marker->start != NO_CELL && marker->end != NO_CELL && marker->start != marker->end)
		marker->phase = INTERVAL;
	else
		marker->phase = INSTANT;
	if (marker->phase != INTERVAL)
		marker->start = marker->end = time;
}

/* In the raw form it is a thread with one sample, whose first cell is its stack. */
static int64_t
stack_of_cause(const struct json *json, json_token *cause)
{
	json_token *samples = json_member(json, cause, STR("samples"));
	json_token *rows = gecko_member_items(json, samples, STR("data"));
	int64_t place =
	    gecko_member_number(json, json_member(json, samples, STR("schema")), STR("stack"), 0);
	uint64_t stack;

	if (!rows->size)
		return gecko_member_number(json, cause, STR("stack"), 0);
	JSON_EACH (cell, rows + 1) {
		if (place >= 0 && !place-- && parse_uint(json_span(json, cell), &stack))
			return (int64_t)MIN(stack, NO_INDEX);
	}
	return NO_CELL;
}

/* False unless the value is the stack from which the marker was added. */
static bool
add_cause(struct decoder *decoder, struct str key, json_token *value)
{
	int64_t stack = str_equal(key, STR("stack")) || str_equal(key, STR("cause"))
	    ? stack_of_cause(&decoder->walk.json, value)
	    : NO_CELL;

	if (stack < 0 || !gecko_stacks_at(&decoder->stacks, (uint32_t)MIN(stack, NO_INDEX)))
		return false;
	struct ev_stack *frames =
	    gecko_stacks_spell(&decoder->stacks, (uint32_t)stack, &decoder->stacks.of_causes);
	ev_add_text(&decoder->fields, TEXT("cause"), ev_stack_frames(frames).names);
	return true;
}

static void
add_arguments(struct marking *marking, json_token *payload)
{
	struct decoder *decoder = marking->decoder;
	const struct json *json = &decoder->walk.json;
	const struct strings *strings = &decoder->stacks.labels.strings;
	struct str type = gecko_member_text(json, payload, STR("type"));

	JSON_EACH (key, payload) {
		struct text name = chrome_text(&marking->args, key, &marking->key);
		uint64_t index;

		if (key[1].type == JSMN_PRIMITIVE && parse_uint(json_span(json, key + 1), &index) &&
		    index < gecko_strings_count(strings) &&
		    gecko_meta_is_string_field(&decoder->meta, type, json_span(json, key)))
			ev_add_text(
			    &decoder->fields, name, gecko_strings_at(strings, (uint32_t)index));
		else if (!add_cause(decoder, text_str(name), key + 1))
			chrome_add_arg(&marking->args, &decoder->fields, name, key + 1);
	}
}

static void
start_fields(struct decoder *decoder, const struct marker *marker)
{
	struct text category = gecko_strings_at(&decoder->meta.categories, marker->category);

	decoder->fields.len = 0;
	ev_add_attr(&decoder->fields, TEXT("cat"), category);
}

/* A start and an end are paired by thread and name. A whole marker needs an id to itself. */
static void
add_id(struct decoder *decoder, const struct marker *marker)
{
	struct buf *fields = &decoder->fields;

	buf_add(fields, STR("\t@id="));
	if (marker->phase == INTERVAL) {
		text_add_uint(fields, ++decoder->async_slices);
		return;
	}
	text_add(fields, ev_unquoted(decoder->track));
	buf_add_byte(fields, '.');
	text_add_uint(fields, marker->name);
}

/* An end may lack the payload of its start. */
static bool
is_nested(struct marking *marking, const struct marker *marker)
{
	struct decoder *decoder = marking->decoder;
	uint32_t *open = marker->phase == INTERVAL
	    ? &(uint32_t){0}
	    : BUF_SLOT(&marking->open, uint32_t, marker->name);

	if (!open || (marker->phase == INTERVAL_END && !*open))
		return false;
	if (marker->phase != INTERVAL_END &&
	    !gecko_meta_is_nested(&decoder->meta, type_in(&decoder->rows)))
		return false;
	*open = marker->phase == INTERVAL_END ? *open - 1 : *open + 1;
	return true;
}

static void
put_marker(struct marking *marking, struct marker *marker)
{
	static const enum ev_kind kinds[2][4] = {
	    {EV_INSTANT, EV_ASYNC_BEGIN, EV_ASYNC_BEGIN, EV_ASYNC_END},
	    {EV_INSTANT, EV_SLICE, EV_BEGIN, EV_END}};
	struct decoder *decoder = marking->decoder;
	bool nests = marker->phase == INSTANT || is_nested(marking, marker);
	struct ev ev = ev_new(kinds[nests][marker->phase], decoder->process, decoder->track,
	    gecko_strings_at(&decoder->stacks.labels.strings, marker->name));

	start_fields(decoder, marker);
	if (!nests)
		add_id(decoder, marker);

	size_t without_arguments = decoder->fields.len;
	if (!ev_may_omit_arguments(&decoder->sink->needs, &decoder->with_arguments) &&
	    (marker->payload || (marker->payload = parse_payload(decoder))))
		add_arguments(marking, marker->payload);
	if (decoder->diag->stopped)
		return;
	ev.fields = text_in(&decoder->fields);
	ev.time =
	    decoder_time(decoder, marker->phase == INTERVAL_END ? marker->end : marker->start);
	if (ev.kind == EV_SLICE)
		ev.duration = decoder_time(decoder, marker->end) - ev.time;
	ev_put(decoder->sink, &ev);
	if (marker->phase == INTERVAL && !nests) {
		ev.kind = EV_ASYNC_END;
		ev.time = decoder_time(decoder, marker->end);
		ev.fields.len = without_arguments;
		ev_put(decoder->sink, &ev);
	}
}

static bool
is_sound(const struct decoder *decoder, const struct marker *marker)
{
	return marker->name < gecko_strings_count(&decoder->stacks.labels.strings) &&
	    marker->phase >= INSTANT && marker->phase <= INTERVAL_END &&
	    (marker->phase == INTERVAL_END || marker->start != NO_CELL) &&
	    (marker->end != NO_CELL || marker->phase == INSTANT || marker->phase == INTERVAL_START);
}

static void
take_marker(struct marking *marking)
{
	struct decoder *decoder = marking->decoder;
	const struct rows *rows = &decoder->rows;
	struct marker marker = {rows->cells[MARKER_PHASE][0], rows->cells[MARKER_START][0],
	    rows->cells[MARKER_END][0], gecko_rows_index(rows, MARKER_NAME, 0),
	    gecko_rows_index(rows, MARKER_CATEGORY, 0)};

	if (rows->table->at[MARKER_TIME] && marker.phase == NO_CELL) {
		marker.payload = parse_payload(decoder);
		take_old_phase(&decoder->walk.json, rows->cells[MARKER_TIME][0], &marker);
	}
	if (!is_sound(decoder, &marker)) {
		diag_damage(decoder->diag, "firefox.bad_markers",
		    "a marker lacks its name, its phase or a time; skipped it");
		return;
	}
	if (marker.phase == INTERVAL && marker.end < marker.start) {
		diag_warn(decoder->diag, "firefox.backward_markers",
		    "a marker ends before it starts; kept it as an instant");
		marker.phase = INSTANT;
	}
	put_marker(marking, &marker);
}

void
gecko_markers_put(struct decoder *decoder, const struct table_place *table)
{
	struct diag *diag = decoder->diag;
	struct marking marking = {
	    decoder, args_reader_new(&decoder->walk.json, diag), buf_new(diag), buf_new(diag)};

	for (gecko_rows_start(&decoder->rows, table); gecko_rows_next(&decoder->rows);)
		take_marker(&marking);
	args_reader_free(&marking.args);
	BUFS_FREE(&marking.open, &marking.key);
}
