#include "filter/cut/unmatched.h"

struct unmatched
unmatched_new(struct selection *selection)
{
	const struct selectors *selectors = selection->selectors;

	return (struct unmatched){.selection = selection,
	    .count = selectors->count + selectors->conditions.count,
	    .tracks_seen = buf_new(selection->scratch.diag)};
}

void
unmatched_free(struct unmatched *unmatched)
{
	buf_free(&unmatched->tracks_seen);
}

static bool
is_on_new_track(struct unmatched *unmatched, const struct ev *ev)
{
	const struct ev_track *track = ev_tracks_find(unmatched->selection->tracks, ev, 0);
	bool *seen = track ? BUF_SLOT(&unmatched->tracks_seen, bool, track->index) : NULL;

	if (!seen || *seen)
		return false;
	*seen = true;
	return true;
}

static void
try_patterns(struct unmatched *unmatched, const struct ev *ev)
{
	const struct selectors *selectors = unmatched->selection->selectors;
	bool by_place = selects_by_place(selectors) && is_on_new_track(unmatched, ev);
	bool by_name = ev_is_timed(ev->kind) && !ev_is_flow(ev->kind) && ev->kind != EV_END &&
	    ev->kind != EV_ASYNC_END;

	for (size_t i = 0; i < selectors->count; i++) {
		const struct selector *selector = &selectors->items[i];
		bool is_place = selector->key == SELECT_PROCESS || selector->key == SELECT_TRACK;

		if (!unmatched->matched[i] && (is_place ? by_place : by_name) &&
		    selection_matches(unmatched->selection, selector, ev)) {
			unmatched->matched[i] = true;
			unmatched->count--;
		}
	}
}

static void
try_conditions(struct unmatched *unmatched, const struct ev *ev)
{
	const struct conditions *conditions = &unmatched->selection->selectors->conditions;
	struct buf *scratch = &unmatched->selection->scratch;

	for (size_t i = 0; i < conditions->count; i++) {
		if (unmatched->found[i] == PASSED)
			continue;

		struct text value = condition_value(&conditions->items[i], ev->fields, scratch);
		if (condition_passes(&conditions->items[i], value, scratch)) {
			unmatched->found[i] = PASSED;
			unmatched->count--;
		} else if (value.ptr) {
			unmatched->found[i] = NO_SUCH_VALUE;
		}
	}
}

void
unmatched_see(struct unmatched *unmatched, const struct ev *ev)
{
	try_patterns(unmatched, ev);
	if (ev_is_timed(ev->kind) && !ev_is_flow(ev->kind))
		try_conditions(unmatched, ev);
}

void
unmatched_report(const struct unmatched *unmatched)
{
	const struct selectors *selectors = unmatched->selection->selectors;
	struct diag *diag = unmatched->tracks_seen.diag;

	for (size_t i = 0; i < selectors->count; i++) {
		if (!unmatched->matched[i])
			diag_say(diag, "the pattern \"%s\" matches nothing",
			    selectors->items[i].spelling);
	}
	for (size_t i = 0; i < selectors->conditions.count; i++) {
		const struct condition *condition = &selectors->conditions.items[i];

		if (unmatched->found[i] == NO_SUCH_KEY)
			diag_say(
			    diag, "no event has the argument \"%.*s\"", STR_ARG(condition->key));
		else if (unmatched->found[i] == NO_SUCH_VALUE)
			diag_say(diag, "the test in \"%s\" matches nothing", condition->spelling);
	}
}
