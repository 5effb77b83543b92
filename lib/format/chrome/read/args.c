#include "format/chrome/read/args.h"

#include "base/utf8.h"
#include "ev/value.h"

/* No number with this many digits overflows an id. */
#define SAFE_ID_DIGITS 16

struct args_reader
args_reader_new(const struct json *json, struct diag *diag)
{
	return (struct args_reader){json, buf_new(diag), buf_new(diag), buf_new(diag)};
}

void
args_reader_free(struct args_reader *reader)
{
	BUFS_FREE(&reader->key, &reader->bytes, &reader->text);
}

struct text
chrome_place(struct args_reader *reader, json_token *token, struct buf *store)
{
	struct str span = chrome_span(reader, token);
	uint64_t id;

	if (span.len <= SAFE_ID_DIGITS && (span.len < 2 || *span.ptr != '0') &&
	    scan(span.ptr, span.len, find_non_digit) == span.len)
		return text_trusted(span);

	struct text text = chrome_text(reader, token, &reader->text);
	store->len = 0;
	if (token->type == JSMN_PRIMITIVE)
		text = text_trusted(json_without_point(text_str(text)));
	if (ev_is_id(text, &id))
		text_add_uint(store, id);
	else if (text.len)
		ev_label(store, text);
	return text_in(store);
}

/* An outline has the words of JavaScript as they came. */
static struct text
primitive_text(struct str primitive)
{
	if (is_digit(*primitive.ptr))
		return text_trusted(primitive);
	if (str_equal(primitive, STR(JSON_INFINITY)) || str_equal(primitive, STR("Infinity")))
		return TEXT("inf");
	if (str_equal(primitive, STR("-Infinity")))
		return TEXT("-inf");
	return str_equal(primitive, STR("NaN")) ? TEXT("nan") : text_trusted(primitive);
}

/* Strings get one spelling, and what JSON has no spelling for becomes a string. */
static void
add_inner_scalar(void *context, struct buf *to, struct str text, jsmntype_t type)
{
	struct args_reader *reader = context;
	size_t start = to->len;

	if (type == JSMN_PRIMITIVE) {
		struct text value = primitive_text(text);
		struct text typed = value;
		enum ev_type kind = ev_value_type(&typed);

		if (kind == EV_TEXT || kind == EV_NONFINITE || kind == EV_ADDRESS)
			json_add_string(to, text_str(value));
		else
			buf_add(to, text);
	} else if (json_add_string(to, json_unescape(text, &reader->text))) {
		to->len = start; /* bytes that are not UTF-8 are kept */
		buf_add(to, (struct str){text.ptr - 1, text.len + 2});
	}
}

/* It may be huge, so it is copied again only from the first byte that needs an escape. */
static void
add_container(struct args_reader *reader, struct buf *fields, struct text key, json_token *value)
{
	ev_add_literal(fields, key, TEXT(""));

	size_t start = fields->len;
	json_add_container(fields, chrome_span(reader, value), add_inner_scalar, reader);
	if (fields->diag->stopped)
		return;
	start += scan(fields->data + start, fields->len - start, find_unplain);
	reader->bytes.len = 0;
	buf_add(&reader->bytes, str_after(buf_str(fields), start));
	fields->len = start;
	text_add_bytes(fields, buf_str(&reader->bytes));
}

void
chrome_add_arg(struct args_reader *reader, struct buf *fields, struct text key, json_token *value)
{
	if (value->type == JSMN_STRING) {
		ev_add_text(fields, key, chrome_text(reader, value, &reader->text));
	} else if (value->type == JSMN_PRIMITIVE) {
		struct str span = chrome_span(reader, value);
		struct text literal = primitive_text(span);

		if (ev_value_type(&literal) == EV_TEXT)
			ev_add_string(fields, key, span);
		else
			ev_add_literal(fields, key, literal);
	} else {
		add_container(reader, fields, key, value);
	}
}

void
chrome_add_series(
    struct args_reader *reader, struct buf *fields, struct text key, json_token *value)
{
	struct text number = chrome_text(reader, value, &reader->text);

	if (value->type == JSMN_STRING && ev_type_is_number(ev_value_type(&number)))
		ev_add_literal(fields, key, number);
	else
		chrome_add_arg(reader, fields, key, value);
}

static bool
has_raw_bytes(struct str text)
{
	for (size_t len; text.len; text = str_after(text, len)) {
		if ((unsigned char)*text.ptr < ' ' || !(len = utf8_length(text)))
			return true;
	}
	return false;
}

static scan_block
find_control_or_high(scan_block block)
{
	return block < ' ';
}

void
chrome_check_strings(const struct json *json, json_token *root)
{
	json_token *end = BUF_LAST(&json->tokens, json_token) + 1;

	for (json_token *token = root; token < end; token++) {
		struct str text = json_span(json, token);

		if (!json_is_plain(json, token) && token->type == JSMN_STRING &&
		    has_raw_bytes(
			str_after(text, scan(text.ptr, text.len, find_control_or_high)))) {
			diag_note(json->tokens.diag, "json.raw_bytes",
			    "a string has a control byte or is not UTF-8; kept its bytes");
			return;
		}
	}
}
