#include "filter/cut/unmatched.h"

/* A kind or a duration that a trace lacks is no typing error. */
struct unmatched
unmatched_new(struct selection *selection)
{
	const struct selector *selector = selection->selector;
	struct diag *diag = selection->scratch.diag;
	struct unmatched unmatched = {
	    selection, .tracks_seen = buf_new(diag), .search = key_search_new(diag)};

	for (size_t i = 0; i < selector->count; i++) {
		if (selector->tests[i].key != KEY_KIND && selector->tests[i].key != KEY_DURATION)
			unmatched.tests[unmatched.count++] = (uint16_t)i;
	}
	key_search_add_tests(&unmatched.search, selector);
	return unmatched;
}

void
unmatched_free(struct unmatched *unmatched)
{
	buf_free(&unmatched->tracks_seen);
	key_search_free(&unmatched->search);
}

/* The event's track, if this is its first event. */
static const struct ev_track *
new_track(struct unmatched *unmatched, const struct ev *ev)
{
	const struct ev_track *track = ev_tracks_find(unmatched->selection->tracks, ev, 0);
	bool *seen = track ? BUF_SLOT(&unmatched->tracks_seen, bool, track->index) : NULL;

	if (!seen || *seen)
		return NULL;
	*seen = true;
	return track;
}

static void
try_tests(
    struct unmatched *unmatched, key_set keys, const struct ev *ev, const struct ev_track *track)
{
	struct selection *selection = unmatched->selection;
	size_t left = 0;

	for (size_t i = 0; i < unmatched->count; i++) {
		const struct test *test = &selection->selector->tests[unmatched->tests[i]];

		if (!set_has(keys, test->key) ||
		    !test_matches(test, ev, track, &selection->scratch))
			unmatched->tests[left++] = unmatched->tests[i];
	}
	unmatched->count = left;
}

void
unmatched_see(struct unmatched *unmatched, const struct ev *ev)
{
	const struct ev_track *track =
	    unmatched->selection->selector->keys & PLACE_KEYS ? new_track(unmatched, ev) : NULL;
	key_set keys = track ? PLACE_KEYS : 0;

	if (ev_is_timed(ev->kind) && !ev_is_flow(ev->kind)) {
		if (ev->kind != EV_END && ev->kind != EV_ASYNC_END)
			keys |= SET_OF(KEY_NAME) | SET_OF(KEY_CATEGORY);
		if (key_search_see(&unmatched->search, ev))
			keys |= SET_OF(KEY_ARGUMENT);
	}
	try_tests(unmatched, keys, ev, track);
}

static bool
see_track(void *unmatched, const struct ev *place, unsigned flags)
{
	const struct ev_track *track = new_track(unmatched, place);

	(void)flags;
	try_tests(unmatched, track ? PLACE_KEYS : 0, place, track);
	return true;
}

static bool
see_name(void *unmatched, struct text name)
{
	struct ev slice = ev_new(EV_SLICE, TEXT(""), TEXT(""), name);

	try_tests(unmatched, SET_OF(KEY_NAME), &slice, NULL);
	return true;
}

void
unmatched_report(struct unmatched *unmatched)
{
	struct diag *diag = unmatched->tracks_seen.diag;

	if (unmatched->index && unmatched->count)
		index_mark_tracks(unmatched->index, see_track, unmatched);
	if (unmatched->index && unmatched->count)
		index_mark_names(unmatched->index, see_name, unmatched);
	for (size_t i = 0; i < unmatched->count; i++) {
		const struct test *test =
		    &unmatched->selection->selector->tests[unmatched->tests[i]];
		struct text key = text_of(&unmatched->selection->scratch, test->argument);
		struct nearest nearest = test_nearest_key(test);
		bool is_unlisted = test->key == KEY_CATEGORY || test->key == KEY_ARGUMENT;
		const char *where =
		    unmatched->index && is_unlisted ? " in this part of the trace" : "";

		if (test->key != KEY_ARGUMENT)
			diag_say(diag, "the pattern \"%s\" matches nothing%s" NEAREST_FORMAT,
			    test->spelling, where, NEAREST_ARG(nearest));
		else if (key_search_lacks(&unmatched->search, key))
			diag_say(diag, "no event%s has the argument \"%.*s\"%s", where,
			    STR_ARG(test->argument),
			    key_search_advice(&unmatched->search, key, false));
		else
			diag_say(
			    diag, "the test in \"%s\" matches nothing%s", test->spelling, where);
	}
}
