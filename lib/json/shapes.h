/*
 * The records of a big array differ in little but their strings and numbers. The rest of a record's
 * text is its shape. Once a shape is known, a record that has it needs no tokens: its text is
 * compared with the shape, and only the ends of its values are sought.
 */
#ifndef JSON_SHAPES_H
#define JSON_SHAPES_H

#include "base/utf8.h"
#include "base/vector.h"
#include "json/json.h"

enum json_step_kind { JSON_STEP_STRING, JSON_STEP_NUMBER, JSON_STEP_MORE, JSON_STEP_LAST };

/* Some fixed text, and what follows it. Shapes that start alike share their first steps. */
struct json_step {
	char text[VECTOR_WIDTH];
	struct json_step *next;
	struct json_step *other; /* to try if this one does not match */
	uint32_t mask; /* a bit for each byte of the text */
	uint32_t len;
	uint32_t template_at; /* of a last step: the owner's, and at first 0 */
	uint16_t token;
	uint8_t kind;
	uint8_t streak; /* how many values in a row had the usual length, up to JSON_STEADY */
	uint32_t usual_len; /* of the text and the value */
};

#define JSON_STEADY 16

struct json_shapes {
	struct json_step *first;
	struct buf steps;
	size_t refused; /* for lack of room */
};

/* A valid number, or a string of printable UTF-8 and valid escapes, without its quotes. */
struct json_value {
	const char *ptr;
	uint32_t len;
	uint8_t whole_digits; /* of a simple number; 0 for a string */
	bool is_simple; /* no escape; or no sign, no exponent and fewer than 32 bytes */
};

static inline struct str
json_value_str(const struct json_value *value)
{
	return (struct str){value->ptr, value->len};
}

/* The values of a record, each at the index that its token would have. Index 0 is not written. */
struct json_values {
	struct json_value at[JSON_MOST_SCANNED_TOKENS];
};

/* Where a token's value is among those; 0 for NULL. */
static inline uint16_t
json_index(const struct json *json, json_token *token)
{
	return token ? (uint16_t)(token - BUF_ITEMS(&json->tokens, json_token)) : 0;
}

/* Whether a token is a string or a number that is not a key. */
bool json_is_value(const struct json *json, json_token *token);

/* Whether a token is part of the shape: no value, or the record's under one of the keys. */
bool json_is_fixed(const struct json *json, json_token *token, const char *const *keys);

/* Adds the shape of the record in `json`, and returns its last step. NULL if known, or no room. */
struct json_step *json_shapes_add(
    struct json_shapes *shapes, const struct json *json, const char *const *fixed_keys);

/* Whether so many shapes were refused that it is time to start again. If so, it forgets all. */
bool json_shapes_renew(struct json_shapes *shapes);

#define JSON_UNPLAIN_BYTES BYTES_OUTSIDE(' ', '~', '"', '\\')

/* The length of the escape or the printable character at `at`, or 0. */
size_t json_unplain_length(const char *at);

/* The length of the number at `at`, or 0. */
size_t json_any_number_length(const char *at);

/* These two return the end of the value, or NULL. */
ALWAYS_INLINE const char *
json_match_string(enum vector_path path, const char *start, struct json_value *value)
{
	const char *at = vector_next(path, start, JSON_UNPLAIN_BYTES);

	value->is_simple = true;
	value->whole_digits = 0;
	while (__builtin_expect(*at != '"', 0)) {
		size_t len = json_unplain_length(at);

		if (!len)
			return NULL;
		value->is_simple &= *at != '\\';
		at = vector_next(path, at + len, JSON_UNPLAIN_BYTES);
	}
	value->ptr = start;
	value->len = (uint32_t)(at - start);
	return at;
}

ALWAYS_INLINE const char *
json_match_number(enum vector_path path, const char *start, struct json_value *value)
{
	const uint32_t last = 1U << 31;
	uint32_t others = vector_find(path, start, BYTES_OUTSIDE('0', '9', 0)) | last;
	uint32_t points = vector_find(path, start, BYTES_AMONG('.')) & ~last;
	unsigned whole = (unsigned)__builtin_ctz(others);

	/* A point is passed over only if it is the first byte that is no digit. */
	unsigned len = (unsigned)__builtin_ctz(others ^ (points & -others));

	value->ptr = start;
	value->whole_digits = (uint8_t)whole;
	value->is_simple = true;
	if (__builtin_expect(!whole || len == whole + 1 || len == 31 ||
		    (start[len] | 0x20) == 'e' || ((*start == '0') & (whole > 1)),
		0)) {
		value->is_simple = false;
		value->len = (uint32_t)json_any_number_length(start);
		return value->len ? start + value->len : NULL;
	}
	value->len = len;
	return start + len;
}

/*
 * Returns `end`. Where a step's length is steady it does so behind a branch, and the processor then
 * goes on to the next step while it is still seeking the end of this one.
 */
ALWAYS_INLINE const char *
json_foresee(struct json_step *step, const char *start, const char *end)
{
	uint32_t len = (uint32_t)(end - start);

	if (step->streak == JSON_STEADY && len == step->usual_len)
		return start + *(volatile uint32_t *)&step->usual_len;
	step->streak = (uint8_t)((step->streak + 1) * (len == step->usual_len));
	step->usual_len = len;
	return end;
}

/*
 * If the record at *text has a known shape, moves past it and returns the shape's last step. The
 * text must end in a zero, with VECTOR_SLACK, within LIMIT_RECORD.
 */
ALWAYS_INLINE const struct json_step *
json_shapes_match(enum vector_path path, const struct json_shapes *shapes, const char **text,
    struct json_values *values)
{
	const char *at = *text;

	for (struct json_step *step = shapes->first; step;) {
		if (vector_differ(path, at, step->text) & step->mask) {
			step = step->other;
			continue;
		}

		struct json_value *value = &values->at[step->token];
		const char *after = at + step->len;
		if (step->kind == JSON_STEP_STRING) {
			if (!(after = json_match_string(path, after, value)))
				return NULL;
			at = json_foresee(step, at, after);
		} else if (step->kind == JSON_STEP_NUMBER) {
			if (!(after = json_match_number(path, after, value))) {
				step = step->other;
				continue;
			}
			at = json_foresee(step, at, after);
		} else if (step->kind == JSON_STEP_LAST) {
			*text = after;
			return step;
		} else {
			at = after;
		}
		step = step->next;
	}
	return NULL;
}

#endif
