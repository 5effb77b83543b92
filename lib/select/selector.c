/* Trying a selector's tests. */
#include "select/selector.h"

#include "select/kind.h"
#include "select/pattern.h"

struct operand
operand_of(struct str text)
{
	uint64_t natural;
	int64_t integer;
	double real;

	if (parse_uint(text, &natural) || parse_hex(text, &natural))
		return (struct operand){{.integer = natural}, AN_INTEGER};
	if (parse_int(text, &integer))
		return (struct operand){{.integer = integer}, AN_INTEGER};
	return parse_double(text, &real) ? (struct operand){{.real = real}, A_REAL}
					 : (struct operand){0};
}

#define ORDER_OF(a, b) \
	(((a) < (b) ? IF_LESS : 0) | ((a) == (b) ? IF_EQUAL : 0) | ((a) > (b) ? IF_GREATER : 0))

static bool
is_in_order(struct operand value, const struct test *test)
{
	struct operand number = test->number;

	if (value.type == AN_INTEGER && number.type == AN_INTEGER)
		return ORDER_OF(value.integer, number.integer) & test->orders;

	double a = value.type == A_REAL ? value.real : (double)value.integer;
	double b = number.type == A_REAL ? number.real : (double)number.integer;
	return value.type != NOT_A_NUMBER && ORDER_OF(a, b) & test->orders;
}

static bool
argument_matches(const struct test *test, struct text fields, struct buf *scratch)
{
	struct text value = ev_find_field(fields, text_of(scratch, test->argument));

	if (!value.ptr || !test->orders)
		return value.ptr != NULL;
	if (*test->argument.ptr != '@')
		value = ev_unquoted(value);
	if (test->pattern && text_matches(value, test->pattern, scratch))
		return true;
	return test->number.type && is_in_order(operand_of(text_str(value)), test);
}

/* Most names differ from a pattern at once. A backslash starts an escape in either. */
ALWAYS_INLINE bool
name_matches(struct text name, const char *pattern, struct buf *scratch)
{
	char first = *pattern;
	bool is_literal = first != '*' && first != '?' && first != '[' && first != '\\';

	if (name.len && is_literal && *name.ptr != first && *name.ptr != '\\')
		return false;
	return text_matches(name, pattern, scratch);
}

/* For a @cat: the whole, or one of several with commas between them, as Chrome writes. */
static bool
categories_match(struct text list, const char *pattern, struct buf *scratch)
{
	if (text_matches(list, pattern, scratch))
		return true;
	for (size_t start = 0, end = 0; end < list.len; start = ++end) {
		while (end < list.len && list.ptr[end] != ',')
			end++;
		if (end - start < list.len &&
		    text_matches((struct text){list.ptr + start, end - start}, pattern, scratch))
			return true;
	}
	return false;
}

static bool
place_matches(
    struct text id, const struct ev_naming *naming, const char *pattern, struct buf *scratch)
{
	return text_matches(ev_unquoted(id), pattern, scratch) ||
	    (naming->name.len && text_matches(naming->name, pattern, scratch));
}

/* Kinds are tested as one set, and not here. */
ALWAYS_INLINE bool
matches(
    const struct test *test, const struct ev *ev, const struct ev_track *track, struct buf *scratch)
{
	const char *pattern = test->pattern;

	if (test->key == KEY_NAME)
		return name_matches(ev->name, pattern, scratch);
	if (test->key == KEY_CATEGORY)
		return categories_match(ev_find_attr(ev->fields, TEXT("@cat")), pattern, scratch);
	if (test->key == KEY_ARGUMENT)
		return argument_matches(test, ev->fields, scratch);
	if (test->key == KEY_DURATION)
		return (ev->kind == EV_SLICE || ev->kind == EV_ASYNC_BEGIN) &&
		    ORDER_OF(ev->duration, test->number.integer) & test->orders;
	if (test->key == KEY_PROCESS)
		return place_matches(track->process->id, &track->process->naming, pattern, scratch);
	return place_matches(track->id, &track->naming, pattern, scratch);
}

bool
test_matches(
    const struct test *test, const struct ev *ev, const struct ev_track *track, struct buf *scratch)
{
	return matches(test, ev, track, scratch);
}

ALWAYS_INLINE bool
passes_tests(const struct selector *selector, key_set keys, const struct ev *ev,
    const struct ev_track *track, struct buf *scratch)
{
	const struct test *tests = selector->tests;

	for (size_t i = 0; i < selector->count; i++) {
		const struct test *test = &tests[i];

		if (test->is_alternative || !set_has(keys, test->key))
			continue;
		for (; matches(test, ev, track, scratch) == test->drops;
		     test = &tests[test->next]) {
			if (!test->next)
				return false;
		}
	}
	return true;
}

bool
selector_passes(
    const struct selector *selector, key_set keys, const struct ev *ev, struct buf *scratch)
{
	keys &= selector->keys & ~PLACE_KEYS;
	if (set_has(keys, KEY_KIND)) {
		enum kind kind = kind_of_event(ev);

		if (selector_drops_kind(selector, kind) &&
		    !(kind == KIND_SLICES && selector_sorts_summaries(selector)))
			return false;
		keys &= ~SET_OF(KEY_KIND);
	}
	return !keys || !ev_is_timed(ev->kind) || ev_is_flow(ev->kind) ||
	    passes_tests(selector, keys, ev, NULL, scratch);
}

bool
selector_passes_place(const struct selector *selector, key_set keys, const struct ev_track *track,
    struct buf *scratch)
{
	return passes_tests(selector, keys & PLACE_KEYS, NULL, track, scratch);
}

bool
selector_keeps_slices_of(const struct selector *selector, const struct ev_track *track)
{
	return !selector_sorts_summaries(selector) ||
	    !selector_drops_kind(selector, is_summary_track(track) ? KIND_SUMMARIES : KIND_SLICES);
}
