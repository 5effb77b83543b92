#include "json/shapes.h"

#define MOST_STEPS 4096
#define MOST_ALTERNATIVES 64 /* at one place, since they are tried in turn */
#define REFUSALS_BEFORE_RENEWAL 1024

#define LONGEST_NUMBER 64

struct builder {
	struct json_shapes *shapes;
	struct json_step **link; /* to the alternatives for the next step; NULL without room */
	struct json_step *step;
	bool is_new;
};

bool
json_is_value(const struct json *json, json_token *token)
{
	struct str text = json_span(json, token);

	if (token->type == JSMN_PRIMITIVE)
		return json_any_number_length(text.ptr) == text.len;
	return token->type == JSMN_STRING && !token->size;
}

static void
add_step(struct builder *builder, struct str text, enum json_step_kind kind, size_t token)
{
	struct buf *steps = &builder->shapes->steps;
	struct json_step **link = builder->link;
	size_t tried = 0;

	if (!link)
		return;
	for (; *link; link = &(*link)->other, tried++) {
		if ((*link)->kind == kind &&
		    str_equal((struct str){(*link)->text, (*link)->len}, text))
			break;
	}
	builder->is_new = !*link;
	if (!*link && tried < MOST_ALTERNATIVES &&
	    BUF_COUNT(steps, struct json_step) < MOST_STEPS &&
	    (*link = BUF_NEW(steps, struct json_step))) {
		**link = (struct json_step){.mask = (uint32_t)((1ULL << text.len) - 1),
		    .len = (uint32_t)text.len,
		    .token = (uint16_t)token,
		    .kind = (uint8_t)kind};
		put_bytes((*link)->text, text.ptr, text.len);
	}
	builder->step = *link;
	builder->link = *link ? &(*link)->next : NULL;
}

static void
add_steps(struct builder *builder, struct str text, enum json_step_kind kind, size_t token)
{
	for (; text.len > VECTOR_WIDTH && builder->link; text = str_after(text, VECTOR_WIDTH))
		add_step(builder, (struct str){text.ptr, VECTOR_WIDTH}, JSON_STEP_MORE, 0);
	add_step(builder, text, kind, token);
}

bool
json_is_fixed(const struct json *json, json_token *token, const char *const *keys)
{
	bool is_of_root = token->parent > 0 && token[-1].parent == 0;

	for (; is_of_root && *keys; keys++) {
		if (str_equal(json_span(json, token - 1), str_from(*keys)))
			return true;
	}
	return !json_is_value(json, token);
}

struct json_step *
json_shapes_add(struct json_shapes *shapes, const struct json *json, const char *const *fixed_keys)
{
	struct builder builder = {shapes, &shapes->first};
	json_token *tokens = BUF_ITEMS(&json->tokens, json_token);
	const char *at = json->text.ptr;

	/* Steps point to each other, so they must not move. */
	if (!shapes->steps.capacity &&
	    !buf_resize(&shapes->steps, (MOST_STEPS + 1) * sizeof(struct json_step)))
		return NULL;
	for (size_t i = 1; i < BUF_COUNT(&json->tokens, json_token) && builder.link; i++) {
		struct str value = json_span(json, &tokens[i]);

		if (json_is_fixed(json, &tokens[i], fixed_keys))
			continue;
		add_steps(&builder, str_between(at, value.ptr),
		    tokens[i].type == JSMN_STRING ? JSON_STEP_STRING : JSON_STEP_NUMBER, i);
		at = value.ptr + value.len;
	}
	add_steps(&builder, str_between(at, json->text.ptr + json->text.len), JSON_STEP_LAST, 0);
	shapes->refused += !builder.step;
	return builder.is_new ? builder.step : NULL;
}

bool
json_shapes_renew(struct json_shapes *shapes)
{
	if (shapes->refused < REFUSALS_BEFORE_RENEWAL)
		return false;
	shapes->first = NULL;
	shapes->steps.len = shapes->refused = 0;
	return true;
}

/* These two may be told of more bytes than there are, since they stop at the final zero. */
NOINLINE size_t
json_unplain_length(const char *at)
{
	if (*at != '\\')
		return utf8_printable_length((struct str){at, 4});
	if (at[1] == '\\' || at[1] == '"')
		return 2;
	if (!json_is_known_escape((struct str){at + 1, 5}))
		return 0;
	return at[1] == 'u' ? 6 : 2;
}

NOINLINE size_t
json_any_number_length(const char *at)
{
	return json_number_length((struct str){at, LONGEST_NUMBER});
}
