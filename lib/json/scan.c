/*
 * The direct path for the objects that nearly all of a big file consists of. It finds the end and
 * the tokens in one pass, and needs no bounds, as every search stops at the zeros after a window.
 */
#include "base/scan.h"
#include "base/limits.h"
#include "json/json.h"

_Static_assert(JSON_MOST_SCANNED_TOKENS < JSON_MOST_DEPTH, "depth needs no check here");

struct scanner {
	const char *text, *at;
	jsmntok_t *tokens;
	int count;
	int open; /* the innermost container */
	struct json *json;
};

static scan_block
find_string_end(scan_block block)
{
	return find_quote_or_backslash(block) | (block < ' ') | (block == 0x7f);
}

static scan_block
find_quote_backslash_or_nul(scan_block block)
{
	return find_quote_or_backslash(block) | (block == 0);
}

static scan_block
find_primitive_end(scan_block block)
{
	scan_block folded = block | 0x20; /* brackets become braces */

	return (block <= '"') | (block == ',') | (folded >= '{');
}

ALWAYS_INLINE const char *
find(const char *from, scan_test *test)
{
	return from + scan_onward(from, test);
}

ALWAYS_INLINE bool
accept(struct scanner *scanner, char mark)
{
	while (*scanner->at != mark) {
		if (*scanner->at > ' ' || !json_is_blank(*scanner->at))
			return false;
		scanner->at++;
	}
	scanner->at++;
	return true;
}

/* Adds the token that starts at `at`, and moves to its end. */
ALWAYS_INLINE void
add_token(struct scanner *scanner, jsmntype_t type, const char *end, int size, int parent)
{
	scanner->tokens[scanner->count++] = (jsmntok_t){.type = type,
	    .start = (int)(scanner->at - scanner->text),
	    .end = (int)(end - scanner->text),
	    .size = size,
	    .parent = parent};
	scanner->at = end;
}

/* Goes on from a byte that is not plain to the closing quote, or to what jsmn would refuse. */
static NOINLINE const char *
find_unplain_end(struct json *json, const char *start, const char *at)
{
	unsigned offset = (unsigned)(start - json->text.ptr);

	if (!json->unplain_len)
		json->unplain_start = offset;
	json->unplain_len = offset + 1 - json->unplain_start;
	for (; *at != '"' && *at; at = find(at + 1, find_quote_backslash_or_nul)) {
		if (*at == '\\' &&
		    !json_is_known_escape(str_between(++at, json->text.ptr + json->text.len)))
			return at - 1;
	}
	return at;
}

/* After its opening quote. */
ALWAYS_INLINE bool
take_string(struct scanner *scanner, int size, int parent)
{
	const char *end = find(scanner->at, find_string_end);

	if (__builtin_expect(*end != '"', 0) &&
	    *(end = find_unplain_end(scanner->json, scanner->at, end)) != '"')
		return false;
	add_token(scanner, JSMN_STRING, end, size, parent);
	scanner->at++;
	return true;
}

/* Takes a scalar, or opens a container. */
ALWAYS_INLINE bool
take_value(struct scanner *scanner, int parent)
{
	if (accept(scanner, '"'))
		return take_string(scanner, 0, parent);

	char first = *scanner->at;
	if (is_digit(first) || first == '-' || first == 't' || first == 'f' || first == 'n') {
		add_token(
		    scanner, JSMN_PRIMITIVE, find(scanner->at, find_primitive_end), 0, parent);
		return true;
	}
	scanner->open = scanner->count;
	add_token(scanner, first == '{' ? JSMN_OBJECT : JSMN_ARRAY, scanner->at + 1, 0, parent);
	return first == '{' || first == '[';
}

ALWAYS_INLINE bool
take_item(struct scanner *scanner, jsmntok_t *container)
{
	int parent = scanner->open;

	container->size++;
	if (container->type == JSMN_OBJECT) {
		if (!accept(scanner, '"') || !take_string(scanner, 1, parent) ||
		    !accept(scanner, ':'))
			return false;
		parent = scanner->count - 1;
	}
	return take_value(scanner, parent);
}

ALWAYS_INLINE void
close_container(struct scanner *scanner, jsmntok_t *container)
{
	container->end = (int)(scanner->at - scanner->text);
	scanner->open = container->parent;
	if (scanner->open > 0 && scanner->tokens[scanner->open].type == JSMN_STRING)
		scanner->open = scanner->tokens[scanner->open].parent;
}

json_token *
json_scan_plain(struct json *json, struct str window)
{
	json->tokens.len = 0;
	if (*window.ptr != '{' || window.len > LIMIT_RECORD ||
	    !buf_room(&json->tokens, JSON_MOST_SCANNED_TOKENS * sizeof(jsmntok_t)))
		return NULL;

	struct scanner scanner = {
	    window.ptr, window.ptr, BUF_ITEMS(&json->tokens, jsmntok_t), .json = json};
	json->text = window;
	json->unplain_len = 0;
	add_token(&scanner, JSMN_OBJECT, window.ptr + 1, 0, -1);
	while (scanner.open >= 0) {
		jsmntok_t *container = &scanner.tokens[scanner.open];
		char closer = container->type == JSMN_OBJECT ? '}' : ']';

		if (container->size ? accept(&scanner, ',') : !accept(&scanner, closer)) {
			if (scanner.count + 2 > JSON_MOST_SCANNED_TOKENS ||
			    !take_item(&scanner, container))
				return NULL;
		} else if (!container->size || accept(&scanner, closer)) {
			close_container(&scanner, container);
		} else {
			return NULL;
		}
	}
	json->text = str_between(window.ptr, scanner.at);
	json->tokens.len = (size_t)scanner.count * sizeof(jsmntok_t);
	return scanner.tokens;
}
