#include "json/json.h"

#include "base/limits.h"

struct json
json_new(struct diag *diag)
{
	return (struct json){.tokens = buf_new(diag), .mended = buf_new(diag)};
}

void
json_free(struct json *json)
{
	buf_free(&json->tokens);
	buf_free(&json->mended);
}

/* jsmn lets through {"a"}, {"a":1 "b":2} and ["a":1], which would derail json_after(). */
static bool
is_tree(json_token *tokens, int count)
{
	for (int i = 1; i < count; i++) {
		json_token *token = &tokens[i];

		if (token->parent < 0)
			return false;

		json_token *parent = &tokens[token->parent];
		if (parent->type == JSMN_OBJECT) {
			if (token->type != JSMN_STRING || token->size != 1 || i + 1 == count ||
			    token[1].parent != i)
				return false;
		} else if (token->size && !json_is_container(token)) {
			return false;
		}
		if (json_is_container(parent) && parent->end < token->end)
			return false;
	}
	return json_is_container(tokens);
}

/* Splits the text as jsmn does, for which a quote or a bracket can be part of a primitive. */
static bool
is_too_deep(struct str text)
{
	bool in_string = false;
	bool in_primitive = false;
	int depth = 0;

	for (size_t i = 0; i < text.len && depth <= JSON_MOST_DEPTH; i++) {
		char byte = text.ptr[i];

		if (in_string) {
			in_string = byte != '"';
			i += byte == '\\';
		} else if (byte <= ' ' || byte == ',' || byte == ']' || byte == '}') {
			in_primitive = false;
			depth -= byte == ']' || byte == '}';
		} else if (!in_primitive) {
			in_string = byte == '"';
			depth += byte == '[' || byte == '{';
			in_primitive = !in_string && byte != '[' && byte != '{' && byte != ':';
		}
	}
	return depth > JSON_MOST_DEPTH;
}

json_token *
json_parse(struct json *json, struct str text)
{
	jsmn_parser parser;
	int count;

	json->text = text;
	json->tokens.len = 0;
	json->plain = false;
	if (text.len > JSON_MOST_DEPTH && is_too_deep(text))
		return NULL;
	jsmn_init(&parser);
	do {
		if (!buf_room(&json->tokens, 64 * sizeof(jsmntok_t)))
			return NULL;
		count = jsmn_parse(&parser, text.ptr, text.len, BUF_ITEMS(&json->tokens, jsmntok_t),
		    (unsigned)(json->tokens.capacity / sizeof(jsmntok_t)));
		json->tokens.len = parser.toknext * sizeof(jsmntok_t);
	} while (count == JSMN_ERROR_NOMEM);

	json_token *root = BUF_ITEMS(&json->tokens, json_token);
	bool is_whole = count > 0 && parser.pos == text.len;
	return is_whole && is_tree(root, (int)parser.toknext) ? root : NULL;
}

json_token *
json_member(const struct json *json, json_token *object, struct str key)
{
	json_token *found = NULL;

	if (!object || object->type != JSMN_OBJECT)
		return NULL;
	JSON_EACH (member, object) {
		if (str_equal(json_span(json, member), key))
			found = member + 1;
	}
	return found;
}

static size_t
digits_from(struct str s, size_t at)
{
	return str_digits(str_after(s, at)).len;
}

size_t
json_number_length(struct str s)
{
	size_t len = str_starts(s, STR("-"));
	size_t digits = digits_from(s, len);

	if (!digits)
		return 0;
	len += s.ptr[len] == '0' ? 1 : digits;
	if (len < s.len && s.ptr[len] == '.' && (digits = digits_from(s, len + 1)) > 0)
		len += 1 + digits;
	if (len + 1 < s.len && (s.ptr[len] | 0x20) == 'e') {
		size_t sign = s.ptr[len + 1] == '+' || s.ptr[len + 1] == '-';

		if ((digits = digits_from(s, len + 1 + sign)) > 0)
			len += 1 + sign + digits;
	}
	return len;
}

static bool
is_strict_scalar(struct str text, jsmntype_t type)
{
	if (type == JSMN_PRIMITIVE)
		return json_number_length(text) == text.len || str_equal(text, STR("true")) ||
		    str_equal(text, STR("false")) || str_equal(text, STR("null"));
	for (size_t i = 0; i < text.len; i++) {
		if ((unsigned char)text.ptr[i] < ' ')
			return false;
	}
	return true;
}

/* Consumes blanks, and then `mark` unless it is NUL. */
static bool
take_mark(struct str *rest, char mark)
{
	while (rest->len && json_is_blank(*rest->ptr))
		*rest = str_after(*rest, 1);
	if (mark && !str_starts(*rest, STR_OF(mark)))
		return false;
	*rest = str_after(*rest, mark != '\0');
	return true;
}

/* Consumes the text of a token, checking that its punctuation is all there and no more. */
static bool
take_strictly(const struct json *json, json_token *token, struct str *rest, int depth)
{
	bool object = token->type == JSMN_OBJECT;

	if (!object && token->type != JSMN_ARRAY) {
		struct str text = json_span(json, token);
		char quote = token->type == JSMN_STRING ? '"' : '\0';

		if (!take_mark(rest, quote) || (!quote && rest->ptr != text.ptr))
			return false;
		*rest = str_after(*rest, text.len + (quote != '\0'));
		return is_strict_scalar(text, token->type);
	}
	if (depth == LIMIT_NESTING || !take_mark(rest, object ? '{' : '['))
		return false;
	JSON_EACH (item, token) {
		if ((item > token + 1 && !take_mark(rest, ',')) ||
		    !take_strictly(json, item, rest, depth + 1))
			return false;
		if (object &&
		    (!take_mark(rest, ':') || !take_strictly(json, item + 1, rest, depth + 1)))
			return false;
	}
	return take_mark(rest, object ? '}' : ']');
}

json_token *
json_parse_strictly(struct json *json, struct str text)
{
	json_token *root = json_parse(json, text);

	return root && take_strictly(json, root, &text, 0) && take_mark(&text, '\0') && !text.len
	    ? root
	    : NULL;
}

static bool
is_known_escape(struct str after_backslash)
{
	if (!str_starts(after_backslash, STR("u")))
		return after_backslash.len && *after_backslash.ptr &&
		    strchr("\"\\/bfnrt", *after_backslash.ptr);
	for (size_t i = 1; i <= 4; i++) {
		if (i == after_backslash.len || hex_value(after_backslash.ptr[i]) < 0)
			return false;
	}
	return true;
}

/* Rewrites what jsmn would refuse. Returns the number of unknown escapes. */
static size_t
mend(struct str text, struct buf *to)
{
	size_t bad_escapes = 0;
	bool in_string = false;

	for (size_t len; text.len; text = str_after(text, len)) {
		struct str mended = {text.ptr, len = 1};

		if (*text.ptr == '"') {
			in_string = !in_string;
		} else if (in_string && *text.ptr == '\0') {
			mended = STR("\\u0000");
		} else if (in_string && *text.ptr == '\\' && is_known_escape(str_after(text, 1))) {
			mended.len = len = 2;
		} else if (in_string && *text.ptr == '\\') {
			mended = STR("\\\\");
			bad_escapes++;
		} else if (!in_string && str_starts(text, STR("NaN"))) {
			mended = STR("nan");
			len = strlen("NaN");
		} else if (!in_string && str_starts(text, STR("-Infinity"))) {
			mended = STR("-inf");
			len = strlen("-Infinity");
		} else if (!in_string && str_starts(text, STR("Infinity"))) {
			mended = STR(JSON_INFINITY);
			len = strlen("Infinity");
		}
		buf_add(to, mended);
	}
	return bad_escapes;
}

json_token *
json_parse_leniently(struct json *json, struct str text)
{
	json_token *root = json_parse(json, text);

	if (root)
		return root;
	json->mended.len = 0;

	size_t bad_escapes = mend(text, &json->mended);
	root = json_parse(json, buf_str(&json->mended));
	for (; root && bad_escapes; bad_escapes--)
		diag_warn(json->tokens.diag, "json.bad_escapes",
		    "a string has an unknown escape; kept its backslash");
	return root;
}

json_token *
json_parse_value(json_parser *parse, struct json *json, struct str text, struct buf *store)
{
	store->len = 0;
	buf_add_byte(store, '[');
	buf_add(store, text);
	buf_add_byte(store, ']');

	json_token *array = parse(json, buf_str(store));
	return array && array->size == 1 ? array + 1 : NULL;
}
