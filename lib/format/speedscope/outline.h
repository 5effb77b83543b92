/* The first pass over a speedscope file: its frames, and where each profile's long arrays lie. */
#ifndef FORMAT_SPEEDSCOPE_OUTLINE_H
#define FORMAT_SPEEDSCOPE_OUTLINE_H

#include "base/interner.h"
#include "base/number.h"
#include "ev/text.h"
#include "json/walk.h"

/* Texts are numbers for outline_text(), where 0 is empty. */
struct outline_frame {
	uint32_t name, file;
	uint32_t line, column; /* 0 if unknown */
	uint32_t open; /* for the second pass: how often it is on the stack */
	bool is_known;
};

struct outline_profile {
	uint32_t name, unit, start, end;
	uint64_t events, samples, weights; /* offsets just inside the arrays; 0 for none */
};

struct outline {
	struct interner texts;
	struct buf frames, profiles;
	uint32_t name;
	bool has_profiles;
	struct buf text, bytes;
};

/* An array that is cut is left for the second pass to report. */
struct outline outline_read(struct json_walk *walk);
void outline_free(struct outline *outline);

static inline struct text
outline_text(const struct outline *outline, uint32_t number)
{
	return number ? text_trusted(interner_at(&outline->texts, number - 1)) : TEXT("");
}

/* For both passes. Empty if there is no such member. */
static inline struct str
member_span(const struct json *json, json_token *object, struct str key)
{
	json_token *value = json_member(json, object, key);

	return value ? json_span(json, value) : STR("");
}

/* Leaves *index alone unless it is true. */
static inline bool
parse_index(struct str text, uint32_t *index)
{
	uint64_t number;

	if (!parse_uint(json_without_point(text), &number) || number > UINT32_MAX)
		return false;
	*index = (uint32_t)number;
	return true;
}

#endif
