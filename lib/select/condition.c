#include "select/condition.h"

#include "ev/args.h"
#include "select/pattern.h"

static struct operand
operand_of(struct str text)
{
	uint64_t natural;
	int64_t integer;
	double real;

	if (parse_uint(text, &natural) || parse_hex(text, &natural))
		return (struct operand){INTEGER, natural, (double)natural};
	if (parse_int(text, &integer))
		return (struct operand){INTEGER, integer, (double)integer};
	return parse_double(text, &real) ? (struct operand){REAL, 0, real} : (struct operand){0};
}

/* 0 if they have no order. */
static unsigned
compare(struct operand a, struct operand b)
{
	if (a.type == NOT_A_NUMBER)
		return 0;
	if (a.type == INTEGER && b.type == INTEGER)
		return a.integer < b.integer ? IF_LESS
		    : a.integer > b.integer  ? IF_GREATER
					     : IF_EQUAL;
	return (a.real < b.real ? IF_LESS : 0) | (a.real == b.real ? IF_EQUAL : 0) |
	    (a.real > b.real ? IF_GREATER : 0);
}

/* Takes the text from the operator on. */
static const char *
parse_comparison(struct condition *condition, const char *text)
{
	if (*text == '=') {
		condition->passes = IF_EQUAL;
		condition->pattern = ++text;
		condition->is_negated ^= str_ends(condition->key, STR("!"));
		condition->key = str_without(condition->key, STR("!"));
	} else {
		condition->passes = *text++ == '<' ? IF_LESS : IF_GREATER;
		condition->passes |= *text == '=' ? IF_EQUAL : 0;
		text += *text == '=';
	}
	condition->number = operand_of(str_from(text));
	return condition->pattern || condition->number.type ? NULL : "a number after < or >";
}

static bool
is_alternative(const struct condition *condition)
{
	return condition->pattern && !condition->is_negated;
}

const char *
conditions_add(struct conditions *conditions, const char *text)
{
	if (conditions->count == MOST_CONDITIONS)
		return "to be among the first 64 conditions";

	const char *key = text + (*text == '!');
	struct condition condition = {.spelling = text,
	    .key = {key, strcspn(key, "=<>")},
	    .is_negated = key != text,
	    .group = (uint64_t)1 << conditions->count};
	const char *expected =
	    key[condition.key.len] ? parse_comparison(&condition, key + condition.key.len) : NULL;

	if (!condition.key.len)
		return "a key and a test, such as step_num=25 or lat>100";
	for (size_t i = 0; i < conditions->count; i++) {
		const struct condition *other = &conditions->items[i];

		if (is_alternative(&condition) && is_alternative(other) &&
		    str_equal(condition.key, other->key))
			condition.group = other->group;
	}
	conditions->items[conditions->count++] = condition;
	return expected;
}

void
conditions_need(const struct conditions *conditions, struct ev_needs *needs)
{
	for (size_t i = 0; i < conditions->count; i++)
		ev_need_argument(needs, conditions->items[i].key);
}

struct text
condition_value(const struct condition *condition, struct text fields, struct buf *scratch)
{
	return ev_find_field(fields, text_of(scratch, condition->key));
}

bool
condition_passes(const struct condition *condition, struct text value, struct buf *scratch)
{
	if (!value.ptr || !condition->passes)
		return value.ptr != NULL;
	if (*condition->key.ptr != '@')
		value = ev_unquoted(value);
	if (condition->pattern && text_matches(value, condition->pattern, scratch))
		return true;
	return condition->number.type &&
	    compare(operand_of(text_str(value)), condition->number) & condition->passes;
}

bool
conditions_hold(const struct conditions *conditions, struct text fields, struct buf *scratch)
{
	uint64_t needed = 0;
	uint64_t held = 0;

	for (size_t i = 0; i < conditions->count; i++) {
		const struct condition *condition = &conditions->items[i];
		struct text value = condition_value(condition, fields, scratch);

		needed |= condition->group;
		if (condition_passes(condition, value, scratch) != condition->is_negated)
			held |= condition->group;
	}
	return held == needed;
}
