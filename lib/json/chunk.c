#include "json/chunk.h"

/* Of opening braces, for the first record. */
#define MOST_GUESSES 256

/* Where one record taught nothing, as with a name that is not UTF-8, the next seldom do. */
#define LEARNING_PAUSE 15

#define MOST_TEMPLATES_SIZE (512 * KIB)

struct json_chunk
json_chunk_new(const struct json_record_format *format, struct diag *diag)
{
	struct buf empty = buf_new(diag);

	return (struct json_chunk){.format = format,
	    .results = empty,
	    .leftovers = empty,
	    .shapes.steps = empty,
	    .templates = empty,
	    .scratch = {empty, empty},
	    .json = json_new(diag)};
}

void
json_chunk_free(struct json_chunk *chunk)
{
	BUFS_FREE(&chunk->results, &chunk->leftovers, &chunk->shapes.steps, &chunk->templates,
	    &chunk->scratch[0], &chunk->scratch[1]);
	json_free(&chunk->json);
}

static json_token *
scan_at(struct json_chunk *chunk, const char *at)
{
	return json_scan_plain(&chunk->json, str_between(at, chunk->text.ptr + chunk->text.len));
}

void
json_chunk_guess_start(struct json_chunk *chunk)
{
	for (int i = 0; i < MOST_GUESSES; i++, chunk->at++) {
		if (!(chunk->at = memchr(chunk->at, '{', (size_t)(chunk->limit - chunk->at))))
			break;
		if (json_member(
			&chunk->json, scan_at(chunk, chunk->at), str_from(chunk->format->key)))
			return;
	}
	chunk->at = chunk->limit;
}

/* What is fixed in a shape is not checked again, so it must give the general code no concern. */
static bool
is_plain(const struct json *json, json_token *token)
{
	struct str text = json_span(json, token);

	if (token->type == JSMN_PRIMITIVE)
		return json_is_value(json, token) || str_equal(text, STR("true")) ||
		    str_equal(text, STR("false")) || str_equal(text, STR("null"));
	return token->type != JSMN_STRING ||
	    vector_next(VECTOR_BASELINE, text.ptr, JSON_UNPLAIN_BYTES) == text.ptr + text.len;
}

static bool
has_plain_shape(const struct json *json, const char *const *fixed_keys)
{
	json_token *tokens = BUF_ITEMS(&json->tokens, json_token);

	for (size_t i = 0; i < BUF_COUNT(&json->tokens, json_token); i++) {
		if (json_is_fixed(json, &tokens[i], fixed_keys) && !is_plain(json, &tokens[i]))
			return false;
	}
	return true;
}

/* False unless the record's shape was added, with a template or without. */
static bool
learn(struct json_chunk *chunk, json_token *root)
{
	const struct json_record_format *format = chunk->format;
	struct json_step *last = json_shapes_add(&chunk->shapes, &chunk->json, format->fixed_keys);
	size_t start = chunk->templates.len;

	if (!last)
		return false;
	if (start < MOST_TEMPLATES_SIZE && has_plain_shape(&chunk->json, format->fixed_keys) &&
	    format->make_template(chunk, root) && !chunk->templates.diag->stopped)
		last->template_at = (uint32_t)start + 1;
	else
		chunk->templates.len = start;
	return true;
}

NOINLINE const char *
json_chunk_take_unknown(struct json_chunk *chunk, const char *at)
{
	json_token *root = scan_at(chunk, at);

	if (!root)
		return NULL;
	if (json_shapes_renew(&chunk->shapes))
		chunk->templates.len = 0;
	if (chunk->pause)
		chunk->pause--;
	else if (learn(chunk, root))
		return at;
	else
		chunk->pause = LEARNING_PAUSE;
	return json_chunk_leave(chunk, at) ? at + chunk->json.text.len : NULL;
}

NOINLINE bool
json_chunk_leave(struct json_chunk *chunk, const char *record)
{
	struct json_leftover *leftover = BUF_NEW(&chunk->leftovers, struct json_leftover);

	if (leftover)
		*leftover = (struct json_leftover){
		    (uint32_t)(record - chunk->text.ptr), (uint32_t)chunk->results.len};
	return leftover;
}
