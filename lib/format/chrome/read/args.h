/* JSON values as texts, places and arguments. */
#ifndef FORMAT_CHROME_READ_ARGS_H
#define FORMAT_CHROME_READ_ARGS_H

#include "ev/fields.h"
#include "json/json.h"

/* Reads the tokens of one json. A token may be NULL, for a member that is absent. */
struct args_reader {
	const struct json *json;
	struct buf key, bytes, text;
};

struct args_reader args_reader_new(const struct json *json, struct diag *diag);
void args_reader_free(struct args_reader *reader);

static inline struct str
chrome_span(const struct args_reader *reader, json_token *token)
{
	return token ? json_span(reader->json, token) : (struct str){0};
}

static inline bool
chrome_is_null(const struct args_reader *reader, json_token *token)
{
	return !token ||
	    (token->type == JSMN_PRIMITIVE && str_equal(chrome_span(reader, token), STR("null")));
}

/* Lies in the JSON itself or in `store`. Empty for null. */
static inline struct text
chrome_text(struct args_reader *reader, json_token *token, struct buf *store)
{
	if (chrome_is_null(reader, token))
		return (struct text){0};
	if (json_is_plain(reader->json, token) && !json_is_container(token))
		return text_trusted(chrome_span(reader, token));
	return text_of(store, json_bytes(reader->json, token, &reader->bytes));
}

/* A pid or tid, as an id if it is a number and else as a label. Lies as chrome_text()'s does. */
struct text chrome_place(struct args_reader *reader, json_token *token, struct buf *store);

/* Appends an argument of the value's own type. */
void chrome_add_arg(
    struct args_reader *reader, struct buf *fields, struct text key, json_token *value);

/* The same, but a string that holds a number is that number. */
void chrome_add_series(
    struct args_reader *reader, struct buf *fields, struct text key, json_token *value);

/* Counts a record that has raw control bytes or invalid UTF-8 in a string. */
void chrome_check_strings(const struct json *json, json_token *root);

#endif
