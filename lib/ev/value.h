/* The type of an argument's value, which is what it looks like. */
#ifndef EV_VALUE_H
#define EV_VALUE_H

#include "base/number.h"
#include "ev/text.h"
#include "json/json.h"

enum ev_type {
	EV_TEXT,
	EV_INTEGER, /* of any size */
	EV_REAL, /* a JSON number with a point or an exponent */
	EV_NONFINITE, /* nan, inf, -inf */
	EV_ADDRESS,
	EV_BOOL,
	EV_NULL,
	EV_CONTAINER, /* by its first byte; it is text unless ev_value_json() agrees */
};

/* Takes the quote off a value that has one. */
enum ev_type ev_value_type(struct text *value);

/* Whether a value is an EV_INTEGER from 0 that fits, and which. */
MUST_USE ALWAYS_INLINE bool
ev_value_is_natural(struct text value, uint64_t *number)
{
	return value.len && is_digit(*value.ptr) && (value.len == 1 || *value.ptr != '0') &&
	    parse_uint(text_str(value), number);
}

/* Whether a value is an EV_ADDRESS that fits, and which. */
MUST_USE bool ev_value_is_address(struct text value, uint64_t *address);

/* The root of an EV_CONTAINER, which lasts as long as json and scratch are left alone, or NULL. */
MUST_USE json_token *ev_value_json(struct text value, struct json *json, struct buf *scratch);

static inline bool
ev_type_is_number(enum ev_type type)
{
	return type == EV_INTEGER || type == EV_REAL || type == EV_NONFINITE;
}

/* Whether text must be quoted, so as not to read as another type. */
bool ev_value_needs_quote(struct str text);

#endif
