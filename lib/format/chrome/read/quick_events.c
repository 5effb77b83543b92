#include "format/chrome/read/quick_events.h"

#include "ev/microseconds.h"
#include "ev/value.h"
#include "format/chrome/chrome.h"
#include "format/chrome/read/rules.h"
#include "format/chrome/read/samples.h"

/* A text may be used twice, and a short escape may become twice as long. */
#define MOST_GROWTH 4

/* No number with this many digits overflows an id. */
#define SAFE_ID_DIGITS 19

/* A record that is more than one event has no template. */
static bool
make_template(struct json_chunk *chunk, json_token *root)
{
	struct buf *templates = &chunk->templates;
	struct chrome_record record = chrome_record_new(&chunk->json, templates->diag);
	struct event_maker maker = event_maker_new(&record, chunk->options, templates->diag);
	struct template_maker draft = {&chunk->json, templates};
	const struct chrome_members *has = &record.has;
	size_t start = templates->len;

	chrome_record_find_members(&record, root);
	record.ev.kind = chrome_kind_of(&record);
	draft.has_failed = !record.ev.kind || !has->ts || has->ts->type != JSMN_PRIMITIVE ||
	    has->bind_id || chrome_held_profile(&record) ||
	    !BUF_NEW(templates, struct event_template);
	if (!draft.has_failed) {
		maker.draft = &draft;
		chrome_make_event(&maker);
		if (maker.fields.len)
			template_add_hole(&draft, &maker.fields, NULL, HOLE_NUMBER);
		draft.head.kind = (uint8_t)record.ev.kind;
		draft.head.time = template_value(&draft, has->ts);
		draft.head.process = template_value(&draft, has->pid);
		draft.head.track = template_value(&draft, has->tid);
		draft.head.name = template_value(&draft, has->name);
		memcpy(templates->data + start, &draft.head, sizeof draft.head);
	}
	event_maker_free(&maker);
	chrome_record_free(&record);
	return !draft.has_failed;
}

static NOINLINE char *
put_any_string(char *to, struct str string, struct buf *scratch)
{
	return put_text(to, text_of(&scratch[0], json_unescape(string, &scratch[1])));
}

/* Most escapes are spelled the same in ev, or stand for a character that needs none. */
ALWAYS_INLINE char *
put_escaped(enum vector_path path, char *start, struct str string, struct buf *scratch)
{
	char *to = start;

	for (const char *at = string.ptr;;) {
		const char *mark = vector_next(path, at, BYTES_AMONG('\\', '"'));

		to = vector_put(path, to, at, (size_t)(mark - at));
		if (*mark == '"')
			return to;
		at = mark + 2;

		char letter = mark[1];
		int32_t code = letter == 'u' ? json_code_unit((struct str){mark, 6}) : 0;
		if (letter == '\\' || letter == 'n' || letter == 't' || letter == 'r') {
			to = put_bytes(to, mark, 2);
		} else if (letter == '"' || letter == '/') {
			*to++ = letter;
		} else if (code >= 0xa0 ? code < 0xd800
					: code >= ' ' && code <= '~' && code != '\\') {
			to = put_utf8(to, (uint32_t)code);
			at += 4;
		} else {
			return put_any_string(start, string, scratch);
		}
	}
}

/* A string as a text. A number stays as it is. */
ALWAYS_INLINE char *
put_value(enum vector_path path, char *to, const struct json_value *value, struct buf *scratch)
{
	if (__builtin_expect(value->is_simple, 1) || value->ptr[-1] != '"')
		return vector_put(path, to, value->ptr, value->len);
	return put_escaped(path, to, json_value_str(value), scratch);
}

static NOINLINE char *
quote_if_needed(char *start, char *end)
{
	if (!ev_value_needs_quote(str_between(start, end)))
		return end;
	memmove(start + 1, start, (size_t)(end - start));
	*start = '\'';
	return end + 1;
}

/* Long words and numerals settle it for nearly all. */
ALWAYS_INLINE char *
put_argument(enum vector_path path, char *to, const struct json_value *value, struct buf *scratch)
{
	bool is_numeral = is_digit(*value->ptr);
	bool is_long_word = is_letter(*value->ptr) & (value->len > strlen("false"));

	if (!(value->is_simple & (is_numeral | is_long_word)))
		return quote_if_needed(to, put_value(path, to, value, scratch));
	*to = '\'';
	return vector_put(path, to + is_numeral, value->ptr, value->len);
}

/* NULL if the value does not suit its hole. */
ALWAYS_INLINE char *
put_part(enum vector_path path, char *to, const struct template_part *part,
    const struct json_value *value, struct buf *scratch)
{
	vector_copy(path, to, part->text);
	to += part->len;
	if (part->hole == HOLE_ARGUMENT)
		return put_argument(path, to, value, scratch);
	if (part->hole == HOLE_NUMBER)
		return vector_put(path, to, value->ptr, value->len);
	if (part->hole == HOLE_ATTRIBUTE ? !value->len : !value->is_simple)
		return NULL;
	return put_value(path, to, value, scratch);
}

/* Whether a pid or tid is already spelled as an id, a label or none. */
ALWAYS_INLINE bool
is_place(const struct json_value *value)
{
	if (!value->is_simple)
		return false;
	if (value->whole_digits)
		return value->whole_digits == value->len && value->len <= SAFE_ID_DIGITS;
	return !value->len || is_letter(*value->ptr) ||
	    ((value->len == 1 || *value->ptr != '0') && value->len <= SAFE_ID_DIGITS &&
		scan(value->ptr, value->len, find_non_digit) == value->len);
}

ALWAYS_INLINE bool
read_time(const struct json_value *value, ev_time *time)
{
	if (__builtin_expect(!value->is_simple || value->whole_digits > 16, 0))
		return parse_scaled(json_value_str(value), PLACES_OF_MICROSECONDS, time);
	*time = decimal_value(value->ptr, value->whole_digits, value->len, PLACES_OF_MICROSECONDS);
	return true;
}

static NOINLINE bool
may_be_own_flow(const struct json_value *category)
{
	return !category->is_simple ||
	    str_equal(json_value_str(category), STR(CHROME_FLOW_CATEGORY));
}

ALWAYS_INLINE bool
fill(enum vector_path path, struct json_chunk *chunk, const void *given,
    const struct json_values *values, struct str record)
{
	const struct event_template *holes = given;
	const struct json_value *process = &values->at[holes->process];
	const struct json_value *track = &values->at[holes->track];
	struct ev times;

	times.duration = 0;
	if (!read_time(&values->at[holes->time], &times.time) ||
	    (holes->duration && !read_time(&values->at[holes->duration], &times.duration)) ||
	    !ev_is_in_range(&times) || !is_place(process) || !is_place(track) ||
	    (holes->flow_category && may_be_own_flow(&values->at[holes->flow_category])))
		return false;

	struct quick_event *head = (struct quick_event *)buf_room(&chunk->results,
	    sizeof *head + holes->part_count * sizeof(struct template_part) +
		MOST_GROWTH * record.len + VECTOR_SLACK);
	if (!head)
		return false;
	head->time = times.time;
	head->duration = times.duration;
	head->start = (uint32_t)(record.ptr - chunk->text.ptr);
	head->process_len = process->len;
	head->track_len = track->len;
	head->kind = holes->kind;

	char *name = vector_put(path, (char *)(head + 1), process->ptr, process->len);
	name = vector_put(path, name, track->ptr, track->len);

	char *fields = put_value(path, name, &values->at[holes->name], chunk->scratch);
	char *to = fields;
	const struct template_part *part = (const void *)(holes + 1);
	for (const struct template_part *end = part + holes->part_count; part < end; part++) {
		if (!(to = put_part(path, to, part, &values->at[part->value], chunk->scratch)))
			return false;
	}
	head->name_len = (uint32_t)(fields - name);
	head->fields_len = (uint32_t)(to - fields);
	if (chunk->results.diag->stopped)
		return false;
	buf_commit(&chunk->results, to);
	return true;
}

ALWAYS_INLINE void
parse(enum vector_path path, struct json_chunk *chunk)
{
	json_chunk_parse(path, chunk, fill);
}

VECTOR_VERSIONS(parsers, parse, struct json_chunk *);

const struct json_record_format chrome_quick_events = {
    "ph", {"ph", "s", "bp"}, make_template, parsers};
