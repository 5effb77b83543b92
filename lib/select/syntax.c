/* Reading a selector's tests, "[!]KEY[OPERATOR VALUE]", and telling of them in messages. */
#include "select/selector.h"

/* Splits a test into its parts, with its key as an argument's. Returns the value. */
static const char *
split(const char *text, struct test *test)
{
	const char *key = text + (*text == '!');
	const char *at = key + strcspn(key, "=<>");

	*test = (struct test){text, .argument = str_between(key, at), .drops = key != text};
	if (*at == '=') {
		test->drops ^= str_ends(test->argument, STR("!"));
		test->argument = str_without(test->argument, STR("!"));
		test->orders = IF_EQUAL;
		test->pattern = ++at;
	} else if (*at) {
		test->orders = *at++ == '<' ? IF_LESS : IF_GREATER;
		test->orders |= *at == '=' ? IF_EQUAL : 0;
		at += *at == '=';
	}
	return at;
}

static bool
are_alternatives(const struct test *a, const struct test *b)
{
	return a->pattern && b->pattern && !a->drops && !b->drops && a->key == b->key &&
	    (a->key != KEY_ARGUMENT || str_equal(a->argument, b->argument));
}

static const char *
add(struct selector *selector, struct test test)
{
	if (selector->count == MOST_TESTS)
		return "to be among the first 320 patterns and tests";
	for (struct test *other = selector->tests; other < selector->tests + selector->count;
	     other++) {
		if (!other->next && are_alternatives(other, &test)) {
			other->next = (uint16_t)selector->count;
			test.is_alternative = true;
		}
	}
	selector->tests[selector->count++] = test;
	selector->keys |= SET_OF(test.key);
	return NULL;
}

static const char *
add_kinds(struct selector *selector, const char *list, bool drops)
{
	if (!kinds_named(list))
		return "kinds of event that evtools-select(7) lists";
	*(drops ? &selector->dropped_kinds : &selector->kept_kinds) |= kinds_named(list);
	return add(selector, (struct test){list, list, .key = KEY_KIND, .drops = drops});
}

/* All else is a pattern for the name, since "thread<int>::run" and "a=b" are names too. */
static const char *
add_pattern(struct selector *selector, const char *text, bool drops)
{
	struct test test;
	const char *value = split(text, &test);
	ev_time duration;

	test.key = (uint8_t)key_named(test.argument);
	test.drops ^= drops;
	if (test.key == KEY_DURATION && (test.pattern || is_digit(value[*value == '.']))) {
		if (!ev_parse_duration(str_from(value), &duration))
			return "a time with a unit, as in duration>250us";
		test.number = (struct operand){{.integer = duration}, AN_INTEGER};
	} else if (test.key == KEY_ARGUMENT || !test.pattern) {
		test = (struct test){text, text, .key = KEY_NAME, .drops = drops};
	}
	return test.key == KEY_KIND ? add_kinds(selector, value, test.drops) : add(selector, test);
}

const char *
selector_keep(const char *pattern, void *selector)
{
	return add_pattern(selector, pattern, false);
}

const char *
selector_drop(const char *pattern, void *selector)
{
	return add_pattern(selector, pattern, true);
}

const char *
selector_keep_argument(const char *text, void *selector)
{
	struct test test;
	const char *value = split(text, &test);

	test.key = KEY_ARGUMENT;
	test.number = operand_of(str_from(value));
	if (!test.argument.len)
		return "a key and a test, such as step_num=25 or lat>100";
	return test.orders && !test.pattern && !test.number.type ? "a number after < or >"
								 : add(selector, test);
}

const char *
selector_keep_kinds(const char *list, void *selector)
{
	return add_kinds(selector, list, false);
}

const char *
selector_drop_kinds(const char *list, void *selector)
{
	return add_kinds(selector, list, true);
}

void
selector_need(const struct selector *selector, struct ev_needs *needs)
{
	needs->flows |= set_has(selector->kept_kinds, KIND_FLOWS);
	for (size_t i = 0; i < selector->count; i++) {
		if (selector->tests[i].key == KEY_ARGUMENT)
			ev_need_argument(needs, selector->tests[i].argument);
	}
}

struct nearest
test_nearest_key(const struct test *test)
{
	struct test parts;

	split(test->spelling, &parts);
	return test->key == KEY_NAME && parts.orders ? nearest_key(parts.argument)
						     : (struct nearest){0};
}

struct nearest
selector_nearest_key(const struct selector *selector)
{
	struct nearest nearest = {0};

	for (size_t i = 0; i < selector->count && !nearest.word.len; i++)
		nearest = test_nearest_key(&selector->tests[i]);
	return nearest;
}

void
selector_warn_of_slips(const struct selector *selector, struct diag *diag)
{
	for (const struct test *test = selector->tests; test < selector->tests + selector->count;
	     test++) {
		struct nearest nearest = test_nearest_key(test);

		if (nearest.word.len && strchr(test->spelling, '=') &&
		    (test->drops || test->is_alternative || test->next))
			diag_say(diag, "the pattern \"%s\" is taken for a name" NEAREST_FORMAT,
			    test->spelling, NEAREST_ARG(nearest));
	}
}

void
selector_describe(const struct selector *selector, key_set keys, struct buf *to)
{
	size_t start = to->len;

	for (const struct test *test = selector->tests; test < selector->tests + selector->count;
	     test++) {
		if (!set_has(keys, test->key))
			continue;
		if (to->len > start)
			buf_add(to, test->is_alternative ? STR(" or ") : STR(" and "));
		if (test->spelling == test->pattern)
			buf_printf(to, "%s%s", key_word(test->key), test->drops ? "!=" : "=");
		buf_add(to, str_from(test->spelling));
	}
}
