#include "stacks/frame_marks.h"

#include "ev/sample.h"
#include "select/pattern.h"

static bool
is_focus(const struct test *test)
{
	return test->key == KEY_NAME && !test->drops;
}

bool
selector_has_focus(const struct selector *selector)
{
	for (size_t i = 0; i < selector->count; i++) {
		if (is_focus(&selector->tests[i]))
			return true;
	}
	return false;
}

unsigned
frame_marks(const struct selector *selector, struct text name, struct buf *scratch)
{
	struct text function =
	    str_starts(text_str(name), STR("(anonymous) ")) ? EV_ANONYMOUS : ev_function_of(name);
	unsigned marks = MARK_KNOWN;

	for (const struct test *test = selector->tests; test < selector->tests + selector->count;
	     test++) {
		if (test->key == KEY_NAME &&
		    (text_matches(name, test->pattern, scratch) ||
			(function.len < name.len &&
			    text_matches(function, test->pattern, scratch))))
			marks |= test->drops ? MARK_HIDDEN : MARK_FOCUS;
	}
	return marks;
}

static bool
some_focus(const struct selector *selector, struct text name,
    bool relation(struct text name, struct text pattern), struct buf *scratch)
{
	for (size_t i = 0; i < selector->count; i++) {
		const struct test *test = &selector->tests[i];

		if (is_focus(test) && relation(name, text_of(scratch, str_from(test->pattern))))
			return true;
	}
	return false;
}

bool
frame_is_focus(const struct selector *selector, struct text name, struct buf *scratch)
{
	return some_focus(selector, name, text_equal, scratch);
}

bool
frame_holds_focus(const struct selector *selector, struct text name, struct buf *scratch)
{
	return some_focus(selector, name, text_holds, scratch);
}
