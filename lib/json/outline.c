/* Tokens for only the outer objects of a large text. Each token takes 20 bytes, even for "1,". */
#include "json/json.h"

/* Enough for the members of an event's args.data. */
#define MOST_DEPTH 3

struct outliner {
	struct json *json;
	struct str rest;
};

static int
offset_of(const struct outliner *outliner)
{
	return (int)(outliner->rest.ptr - outliner->json->text.ptr);
}

static jsmntok_t *
token_at(const struct outliner *outliner, int index)
{
	return BUF_ITEMS(&outliner->json->tokens, jsmntok_t) + index;
}

static bool take_members(struct outliner *outliner, int object, int depth);

static bool
skip_contents(struct outliner *outliner)
{
	for (size_t depth = 1; depth;) {
		struct str piece = json_next_piece(&outliner->rest);

		if (!piece.len)
			return false;
		depth += (size_t)(json_opens(*piece.ptr) - json_closes(*piece.ptr));
	}
	return true;
}

/* `piece` is the value's first. */
static bool
take_value(struct outliner *outliner, struct str piece, int parent, int depth)
{
	int index = (int)BUF_COUNT(&outliner->json->tokens, jsmntok_t);
	jsmntok_t *token = BUF_NEW(&outliner->json->tokens, jsmntok_t);
	int end = offset_of(outliner);

	if (!token || !piece.len || json_closes(*piece.ptr) || *piece.ptr == ':')
		return false;

	bool is_string = *piece.ptr == '"';
	*token = (jsmntok_t){.type = is_string ? JSMN_STRING : JSMN_PRIMITIVE,
	    .start = end - (int)piece.len + is_string,
	    .end = end - is_string,
	    .parent = parent};
	if (parent >= 0)
		token_at(outliner, parent)->size++;
	if (!json_opens(*piece.ptr))
		return true;
	token->type = *piece.ptr == '{' ? JSMN_OBJECT : JSMN_ARRAY;
	if (*piece.ptr == '{' && depth < MOST_DEPTH ? !take_members(outliner, index, depth + 1)
						    : !skip_contents(outliner))
		return false;
	token_at(outliner, index)->end = offset_of(outliner);
	return true;
}

static bool
take_members(struct outliner *outliner, int object, int depth)
{
	for (struct str key; !str_equal(key = json_next_piece(&outliner->rest), STR("}"));) {
		int index = (int)BUF_COUNT(&outliner->json->tokens, jsmntok_t);

		if (!str_starts(key, STR("\"")) || !take_value(outliner, key, object, depth) ||
		    !str_equal(json_next_piece(&outliner->rest), STR(":")) ||
		    !take_value(outliner, json_next_piece(&outliner->rest), index, depth))
			return false;
	}
	return true;
}

json_token *
json_outline(struct json *json, struct str text)
{
	struct outliner outliner = {json, text};

	json->text = text;
	json->tokens.len = 0;
	return str_starts(text, STR("{")) &&
		take_value(&outliner, json_next_piece(&outliner.rest), -1, 0) && !outliner.rest.len
	    ? BUF_ITEMS(&json->tokens, json_token)
	    : NULL;
}
