/* One JSON value held whole, as jsmn's tokens. stream.h finds such values in a big file. */
#ifndef JSON_JSON_H
#define JSON_JSON_H

#define JSMN_HEADER
#define JSMN_PARENT_LINKS
#define JSMN_STRICT
#include <jsmn.h>

#include "base/buf.h"

/* Tokens are in document order, the root first. A member is a key token and then its value. */
typedef const jsmntok_t json_token;

struct json {
	struct str text; /* borrowed; at most LIMIT_RECORD */
	struct buf tokens;
	struct buf mended; /* the text, when json_parse_leniently() had to rewrite it */
	/* Strings that start outside this part of the text are printable ASCII with no escape. */
	unsigned unplain_start, unplain_len;

	bool may_outline; /* set by the owner: json_parse() uses json_outline() on large text */

	/* Of json_parse_leniently(): what it has met so far, and why it failed last. */
	bool has_decimal_commas, has_unclear_number;
};

/* Deeper text does not parse, since the time that jsmn takes grows as the square of the depth. */
#define JSON_MOST_DEPTH 1024

/* Larger objects are left to jsmn. */
#define JSON_MOST_SCANNED_TOKENS 512

static inline bool
json_is_blank(int byte)
{
	return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static inline bool
json_opens(int byte)
{
	return byte == '{' || byte == '[';
}

static inline bool
json_closes(int byte)
{
	return byte == '}' || byte == ']';
}

struct json json_new(struct diag *diag);
void json_free(struct json *json);

/*
 * The root of an object or array, or NULL. Every key is then a string with one value, but like
 * jsmn this does not check the spelling of numbers, nor every comma.
 */
MUST_USE json_token *json_parse(struct json *json, struct str text);

/*
 * The same tokens, several times faster, for the object that starts an input's window. NULL if it
 * is not all there, or at all unusual: json_parse() then decides.
 */
MUST_USE json_token *json_scan_plain(struct json *json, struct str window);

/* The same for an object, but its arrays and its deeper objects have only a span, and no items. */
MUST_USE json_token *json_outline(struct json *json, struct str text);

/* Whether RFC 8259 allows the text, and it is nested no deeper than LIMIT_NESTING. */
bool json_is_valid(struct str text);
bool json_is_known_escape(struct str after_backslash);

/* As json_parse(), but only for valid text. */
MUST_USE json_token *json_parse_strictly(struct json *json, struct str text);

/*
 * The same, but also for what producers write: NaN, Infinity and -Infinity become the primitives
 * nan, JSON_INFINITY and -inf, and an unknown escape keeps its backslash and is counted. So is a
 * decimal comma in a member, unless it may be a separator of thousands.
 */
MUST_USE json_token *json_parse_leniently(struct json *json, struct str text);

typedef json_token *json_parser(struct json *json, struct str text);

/* One value of any type, by one of those three, which take only containers. It lies in `store`. */
MUST_USE json_token *json_parse_value(
    json_parser *parse, struct json *json, struct str text, struct buf *store);

/* No primitive may start with "i" in jsmn. */
#define JSON_INFINITY "--inf"

/* A token's text: a string's without quotes and still escaped, a container's whole. */
static inline struct str
json_span(const struct json *json, json_token *token)
{
	return (struct str){json->text.ptr + token->start, (size_t)(token->end - token->start)};
}

static inline bool
json_is_plain(const struct json *json, json_token *token)
{
	return (unsigned)token->start - json->unplain_start >= json->unplain_len;
}

/* The token after a value and all that it contains. */
static inline json_token *
json_after(json_token *value)
{
	for (int pending = 1; pending > 0; value++)
		pending += value->size - 1;
	return value;
}

static inline bool
json_is_container(json_token *token)
{
	return token->type == JSMN_OBJECT || token->type == JSMN_ARRAY;
}

/* json_after(), sparing the loop for what most items are: a key with a scalar. */
static inline json_token *
json_after_item(json_token *item)
{
	return item->size == 1 && !item[1].size ? item + 2 : json_after(item);
}

/* Each element of an array, or each key of an object, whose value is `item + 1`. */
#define JSON_EACH(item, container) \
	for (int item##_left = (container)->size; item##_left > 0; item##_left = 0) \
		for (json_token * (item) = (container) + 1; item##_left > 0; \
		     item##_left--, (item) = json_after_item(item))

/* The last value under a key, or NULL. `object` may be NULL or of another type. */
json_token *json_member(const struct json *json, json_token *object, struct str key);

/* The code unit of a \uXXXX that starts the text, or -1. */
int32_t json_code_unit(struct str text);

/* The bytes that a string's text stands for: the text itself, or else the contents of scratch. */
struct str json_unescape(struct str text, struct buf *scratch);

/* The same for a token. Any but a string is its text. */
static inline struct str
json_bytes(const struct json *json, json_token *token, struct buf *scratch)
{
	struct str text = json_span(json, token);

	return json_is_plain(json, token) || token->type != JSMN_STRING
	    ? text
	    : json_unescape(text, scratch);
}

/* Some writers have only doubles, and give 7 as 7.0. */
static inline struct str
json_without_point(struct str number)
{
	return str_without(number, STR(".0"));
}

/* The length of the JSON number that starts a string, or 0. */
size_t json_number_length(struct str s);

/* Appends a string in quotes. Bytes that are not UTF-8 become U+FFFD; returns how many did. */
size_t json_add_string(struct buf *to, struct str bytes);

/* The same where there is room for it. It adds to *replaced. */
char *json_put_string(char *at, struct str bytes, size_t *replaced);

typedef void json_scalar_writer(void *context, struct buf *to, struct str text, jsmntype_t type);

/*
 * Consumes a bracket, a colon, a primitive, or a string with its quotes, and the blanks and commas
 * before it. Empty at the end, and for a string that has no end.
 */
struct str json_next_piece(struct str *rest);

/* Appends a container's text with no blanks. Strings, keys and primitives are left to `scalar`. */
void json_add_container(struct buf *to, struct str text, json_scalar_writer *scalar, void *context);

#endif
