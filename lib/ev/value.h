/* The type of an argument's value, which is what it looks like. */
#ifndef EV_VALUE_H
#define EV_VALUE_H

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
