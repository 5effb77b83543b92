#include "json/json.h"

#include "base/limits.h"

#define LARGEST_TOKENIZED (2 * MIB)

struct json
json_new(struct diag *diag)
{
	return (struct json){.tokens = buf_new(diag), .mended = buf_new(diag)};
}

void
json_free(struct json *json)
{
	BUFS_FREE(&json->tokens, &json->mended);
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
	json->unplain_start = 0;
	json->unplain_len = (unsigned)text.len;
	if (text.len > JSON_MOST_DEPTH && is_too_deep(text))
		return NULL;
	if (json->may_outline && text.len > LARGEST_TOKENIZED)
		return json_outline(json, text);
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

json_token *
json_parse_strictly(struct json *json, struct str text)
{
	return json_is_valid(text) ? json_parse(json, text) : NULL;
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
