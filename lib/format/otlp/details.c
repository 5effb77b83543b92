#include "format/otlp/details.h"

#include "ev/fields.h"
#include "ev/value.h"

/* Of arrays and maps in one attribute. What lies deeper stays text, as the JSON that it was. */
#define MOST_DEPTH 32

struct detail_reader
detail_reader_new(const struct json *json, struct diag *diag)
{
	struct buf empty = buf_new(diag);

	return (struct detail_reader){json, empty, empty, empty, empty};
}

void
detail_reader_free(struct detail_reader *reader)
{
	BUFS_FREE(&reader->key, &reader->bytes, &reader->text, &reader->structure);
}

static bool
is_a(json_token *token, jsmntype_t type)
{
	return token && token->type == type;
}

struct text
details_text(struct detail_reader *reader, json_token *token, struct buf *store)
{
	if (!token || json_is_container(token))
		return TEXT("");
	if (token->type == JSMN_STRING && json_is_plain(reader->json, token))
		return text_trusted(json_span(reader->json, token));
	return text_of(store, json_bytes(reader->json, token, &reader->bytes));
}

/* Some versions of the JavaScript SDK write a 64-bit number as its halves, each with a sign. */
static uint64_t
half_of(const struct json *json, json_token *halves, struct str key)
{
	json_token *half = json_member(json, halves, key);
	int64_t value;

	return half && parse_int(json_span(json, half), &value) ? (uint32_t)value : 0;
}

struct str
details_scalar(struct detail_reader *reader, json_token *token, struct buf *store)
{
	const struct json *json = reader->json;

	if (!json_member(json, token, STR("high")))
		return text_str(details_text(reader, token, store));
	store->len = 0;
	text_add_uint(
	    store, half_of(json, token, STR("high")) << 32 | half_of(json, token, STR("low")));
	return buf_c_string(store) ? buf_str(store) : text_str(TEXT(""));
}

/* A value, without the object that tells its type. Its token is NULL if it is empty. */
struct value {
	enum otlp_key type;
	json_token *token;
	bool is_wrapped; /* so its items are too */
};

static struct value
value_of(const struct json *json, json_token *token, bool is_wrapped)
{
	if (!token || (is_wrapped && token->type == JSMN_OBJECT && !token->size))
		return (struct value){OTLP_OTHER};
	if (token->type == JSMN_PRIMITIVE)
		return (struct value){OTLP_NUMBER, token};
	if (token->type == JSMN_STRING)
		return (struct value){OTLP_STRING, token};
	if (is_wrapped && token->type == JSMN_OBJECT) {
		JSON_EACH (member, token) {
			enum otlp_key type = otlp_key_of(json_span(json, member));

			if (type == OTLP_STRING || type == OTLP_NUMBER)
				return (struct value){type, member + 1};
			if (type == OTLP_ARRAY || type == OTLP_MAP)
				return (struct value){
				    type, otlp_member(json, member + 1, OTLP_VALUES), true};
		}
	}
	return (struct value){token->type == JSMN_ARRAY ? OTLP_ARRAY : OTLP_MAP, token};
}

/* An item of a list of attributes, or a member of a plain object. *key may be NULL. */
static struct value
entry_of(const struct json *json, json_token *container, json_token *item, json_token **key)
{
	if (container->type == JSMN_OBJECT) {
		*key = item;
		return value_of(json, item + 1, false);
	}
	*key = otlp_member(json, item, OTLP_KEY);
	return value_of(json, otlp_member(json, item, OTLP_VALUE), true);
}

/* Whether a scalar is a number or a constant, and its text then. */
static bool
is_literal(struct detail_reader *reader, struct value value, struct text *text)
{
	if (value.type != OTLP_NUMBER)
		return false;
	*text = details_text(reader, value.token, &reader->text);
	if (text_equal(*text, TEXT("NaN")))
		*text = TEXT("nan");
	else if (text_equal(*text, TEXT("Infinity")) || text_equal(*text, TEXT(JSON_INFINITY)))
		*text = TEXT("inf");
	else if (text_equal(*text, TEXT("-Infinity")))
		*text = TEXT("-inf");

	enum ev_type type = ev_value_type(&(struct text){text->ptr, text->len});
	return ev_type_is_number(type) || type == EV_BOOL || type == EV_NULL;
}

static void
add_json_string(struct detail_reader *reader, json_token *token)
{
	json_add_string(
	    &reader->structure, token ? json_bytes(reader->json, token, &reader->bytes) : STR(""));
}

static void
add_json_scalar(struct detail_reader *reader, struct value value)
{
	struct text text;

	if (!value.token)
		buf_add(&reader->structure, STR("null"));
	else if (is_literal(reader, value, &text) && ev_value_type(&text) != EV_NONFINITE)
		text_add(&reader->structure, text);
	else
		add_json_string(reader, value.token);
}

/* Appends a value to `structure`, as plain JSON. */
static void
add_json(struct detail_reader *reader, struct value value, unsigned depth)
{
	struct buf *to = &reader->structure;
	bool is_map = value.type == OTLP_MAP;

	if ((!is_map && value.type != OTLP_ARRAY) || depth > MOST_DEPTH ||
	    (value.token && !json_is_container(value.token))) {
		add_json_scalar(reader, value);
		return;
	}
	buf_add_byte(to, is_map ? '{' : '[');
	if (value.token) {
		JSON_EACH (item, value.token) {
			json_token *key = NULL;
			struct value inner = is_map
			    ? entry_of(reader->json, value.token, item, &key)
			    : value_of(reader->json, item, value.is_wrapped);

			if (item > value.token + 1)
				buf_add_byte(to, ',');
			if (is_map) {
				add_json_string(reader, key);
				buf_add_byte(to, ':');
			}
			add_json(reader, inner, depth + 1);
		}
	}
	buf_add_byte(to, is_map ? '}' : ']');
}

static void
add_structure(struct detail_reader *reader, struct buf *to, struct text key)
{
	ev_add_literal(to, key, text_of(&reader->text, buf_str(&reader->structure)));
	reader->structure.len = 0;
}

static void
add_argument(struct detail_reader *reader, struct buf *to, struct text key, struct value value)
{
	struct text text;

	if (is_literal(reader, value, &text)) {
		ev_add_literal(to, key, text);
	} else if (value.type == OTLP_STRING || value.type == OTLP_NUMBER) {
		ev_add_text(to, key, details_text(reader, value.token, &reader->text));
	} else {
		add_json(reader, value, 0);
		add_structure(reader, to, key);
	}
}

void
details_add_attributes(struct detail_reader *reader, struct buf *to, json_token *attributes)
{
	if (!attributes || !json_is_container(attributes))
		return;
	JSON_EACH (item, attributes) {
		json_token *key;
		struct value value = entry_of(reader->json, attributes, item, &key);

		add_argument(reader, to, details_text(reader, key, &reader->key), value);
	}
}

/* Adds nothing for a text that is empty, or is `nothing`. */
static void
add_unless(struct detail_reader *reader, struct buf *to, struct text key, json_token *token,
    struct text nothing)
{
	struct text text = details_text(reader, token, &reader->text);

	if (text.len && !text_equal(text, nothing))
		add_argument(reader, to, key, value_of(reader->json, token, false));
}

void
details_add_scope(struct detail_reader *reader, struct buf *to, json_token *scope)
{
	struct otlp_members has;

	otlp_find_members(reader->json, scope, &has);
	add_unless(reader, to, TEXT("otel.scope.name"), has.at[OTLP_NAME], TEXT(""));
	add_unless(reader, to, TEXT("otel.scope.version"), has.at[OTLP_VERSION], TEXT(""));
	details_add_attributes(reader, to, has.at[OTLP_ATTRIBUTES]);
}

/* In hex, unless it is no id at all. Empty for none. It lasts until the reader is used again. */
static struct text
id_text(struct detail_reader *reader, json_token *token, enum otlp_id_size size)
{
	struct text text = details_text(reader, token, &reader->text);
	uint64_t words[OTLP_TRACE_WORDS] = {0};

	if (!otlp_read_id(text_str(text), size, words))
		return text;
	reader->text.len = 0;

	char *to = words[0] || words[1] ? buf_room(&reader->text, 2 * sizeof words) : NULL;
	if (!to)
		return TEXT("");
	for (size_t i = 0; i < size; i++)
		words[i] = __builtin_bswap64(words[i]);
	buf_commit(
	    &reader->text, put_hex_dump(to, (struct str){(char *)words, size * sizeof *words}));
	return text_in(&reader->text);
}

static void
add_id(struct detail_reader *reader, struct buf *to, struct text key, json_token *token,
    enum otlp_id_size size)
{
	struct text id = id_text(reader, token, size);

	if (id.len)
		ev_add_text(to, key, id);
}

static void
add_status(struct detail_reader *reader, struct buf *to, json_token *status)
{
	json_token *token = otlp_member(reader->json, status, OTLP_CODE);
	struct str code = json_without_point(text_str(details_text(reader, token, &reader->text)));

	if (str_equal(code, STR("2")) || str_ends(code, STR("ERROR")))
		ev_add_literal(to, TEXT("otel.status_code"), TEXT("ERROR"));
	else if (str_equal(code, STR("1")) || str_ends(code, STR("OK")))
		ev_add_literal(to, TEXT("otel.status_code"), TEXT("OK"));
	add_unless(reader, to, TEXT("otel.status_description"),
	    otlp_member(reader->json, status, OTLP_MESSAGE), TEXT(""));
}

static void
add_links(struct detail_reader *reader, struct buf *to, json_token *links)
{
	struct buf *list = &reader->structure;

	if (!is_a(links, JSMN_ARRAY) || !links->size)
		return;
	JSON_EACH (link, links) {
		struct otlp_members has;

		otlp_find_members(reader->json, link, &has);
		buf_add(list, list->len ? STR(",{\"trace_id\":") : STR("[{\"trace_id\":"));
		json_add_string(
		    list, text_str(id_text(reader, has.at[OTLP_TRACE_ID], OTLP_TRACE_WORDS)));
		buf_add(list, STR(",\"span_id\":"));
		json_add_string(
		    list, text_str(id_text(reader, has.at[OTLP_SPAN_ID], OTLP_SPAN_WORDS)));
		if (has.at[OTLP_ATTRIBUTES] && has.at[OTLP_ATTRIBUTES]->size) {
			buf_add(list, STR(",\"attributes\":"));
			add_json(reader, (struct value){OTLP_MAP, has.at[OTLP_ATTRIBUTES]}, 0);
		}
		buf_add_byte(list, '}');
	}
	buf_add_byte(list, ']');
	add_structure(reader, to, TEXT("links"));
}

void
details_add_span(struct detail_reader *reader, struct buf *to, const struct otlp_members *has)
{
	json_token *const *at = has->at;

	details_add_attributes(reader, to, at[OTLP_ATTRIBUTES]);
	add_status(reader, to, at[OTLP_STATUS]);
	add_id(reader, to, TEXT("trace_id"), at[OTLP_TRACE_ID], OTLP_TRACE_WORDS);
	add_id(reader, to, TEXT("span_id"), at[OTLP_SPAN_ID], OTLP_SPAN_WORDS);
	add_id(reader, to, TEXT("parent_span_id"), at[OTLP_PARENT_ID], OTLP_SPAN_WORDS);
	add_unless(reader, to, TEXT("trace_state"), at[OTLP_TRACE_STATE], TEXT("[]"));
	add_links(reader, to, at[OTLP_LINKS]);
	add_unless(reader, to, TEXT("otel.dropped_attributes_count"), at[OTLP_DROPPED_ATTRIBUTES],
	    TEXT("0"));
	add_unless(
	    reader, to, TEXT("otel.dropped_events_count"), at[OTLP_DROPPED_EVENTS], TEXT("0"));
	add_unless(reader, to, TEXT("otel.dropped_links_count"), at[OTLP_DROPPED_LINKS], TEXT("0"));
}

void
details_add_events(struct detail_reader *reader, struct buf *to, const struct otlp_members *has,
    const struct span *span)
{
	json_token *events = has->at[OTLP_EVENTS];

	if (!is_a(events, JSMN_ARRAY))
		return;
	JSON_EACH (event, events) {
		struct otlp_members its;
		uint64_t time;

		otlp_find_members(reader->json, event, &its);
		if (!otlp_read_time(
			details_scalar(reader, its.at[OTLP_TIME], &reader->text), &time) ||
		    !time)
			time = span->start;
		buf_add_byte(to, '\n');
		text_add_uint(to, time);
		buf_add_byte(to, '\t');
		text_add(to, details_text(reader, its.at[OTLP_NAME], &reader->text));
		details_add_attributes(reader, to, its.at[OTLP_ATTRIBUTES]);
		add_id(reader, to, TEXT("trace_id"), has->at[OTLP_TRACE_ID], OTLP_TRACE_WORDS);
		add_id(reader, to, TEXT("span_id"), has->at[OTLP_SPAN_ID], OTLP_SPAN_WORDS);
	}
}
