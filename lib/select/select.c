#include "select/select.h"

#include "ev/sample.h"
#include "ev/scheduling.h"
#include "select/pattern.h"
#include "select/roles.h"

enum verdict { UNJUDGED, KEPT, DROPPED };

const char *
selectors_add(struct selectors *selectors, const char *text, bool keeps)
{
	static const char *const prefixes[] = {[SELECT_NAME] = "name=",
	    [SELECT_CATEGORY] = "cat=",
	    [SELECT_PROCESS] = "process=",
	    [SELECT_TRACK] = "track="};
	struct selector selector = {SELECT_NAME, keeps, text, text};

	if (selectors->count == MOST_PATTERNS)
		return "to be among the first 256 patterns";
	for (size_t key = 0; key < SELECT_KEYS; key++) {
		if (str_starts(str_from(text), str_from(prefixes[key])))
			selector = (struct selector){
			    (enum select_key)key, keeps, text + strlen(prefixes[key]), text};
	}
	selectors->items[selectors->count++] = selector;
	selectors->used[selector.key] = true;
	return NULL;
}

const char *
selectors_parse_types(const char *list, unsigned *types)
{
	static const char *const names[] = {[SELECT_SLICES] = "slices",
	    [SELECT_SCHEDULING] = "sched",
	    [SELECT_GPU_ANNOTATIONS] = GPU_ANNOTATIONS,
	    [SELECT_SAMPLES] = "samples",
	    [SELECT_INSTANTS] = "instants",
	    [SELECT_COUNTERS] = "counters",
	    [SELECT_FLOWS] = "flows"};

	do {
		struct str name = {list, strcspn(list, ",")};
		size_t type = 0;

		while (type < SELECT_TYPES && !str_equal(name, str_from(names[type])))
			type++;
		if (type == SELECT_TYPES)
			return "some of slices, sched, " GPU_ANNOTATIONS
			       ", samples, instants, counters and flows";
		*types |= 1U << type;
		list += name.len;
	} while (*list++);
	return NULL;
}

struct selection
selection_new(const struct selectors *selectors, struct ev_tracks *tracks, struct diag *diag)
{
	unsigned unlisted = selectors->kept_types ? ~selectors->kept_types : 0;

	return (struct selection){
	    selectors, tracks, selectors->dropped_types | unlisted, buf_new(diag), buf_new(diag)};
}

void
selection_free(struct selection *selection)
{
	buf_free(&selection->verdicts);
	buf_free(&selection->scratch);
}

/* Most names differ from a pattern at once. A backslash starts an escape in either. */
ALWAYS_INLINE bool
name_matches(struct text name, const struct selector *selector, struct buf *scratch)
{
	char first = *selector->pattern;
	bool is_literal = first != '*' && first != '?' && first != '[' && first != '\\';

	if (name.len && is_literal && *name.ptr != first && *name.ptr != '\\')
		return false;
	return text_matches(name, selector->pattern, scratch);
}

static bool
place_matches(
    struct text id, const struct ev_naming *naming, const char *pattern, struct buf *scratch)
{
	return text_matches(ev_unquoted(id), pattern, scratch) ||
	    (naming->name.len && text_matches(naming->name, pattern, scratch));
}

bool
selection_matches(struct selection *selection, const struct selector *selector, const struct ev *ev)
{
	struct buf *scratch = &selection->scratch;
	const char *pattern = selector->pattern;

	if (selector->key == SELECT_NAME)
		return name_matches(ev->name, selector, scratch);
	if (selector->key == SELECT_CATEGORY)
		return categories_match(ev_find_attr(ev->fields, TEXT("@cat")), pattern, scratch);

	const struct ev_track *track = ev_tracks_find(selection->tracks, ev, 0);
	if (track && selector->key == SELECT_PROCESS)
		return place_matches(track->process->id, &track->process->naming, pattern, scratch);
	return track && place_matches(track->id, &track->naming, pattern, scratch);
}

/* Kept if no pattern for the key drops it, and one keeps it or none is there to. */
static bool
passes_patterns(struct selection *selection, enum select_key key, const struct ev *ev)
{
	const struct selectors *selectors = selection->selectors;
	bool is_wanted = false;
	bool must_match = false;

	for (const struct selector *item = selectors->items;
	     item < selectors->items + selectors->count; item++) {
		if (item->key != key)
			continue;

		bool matches = selection_matches(selection, item, ev);
		if (matches && !item->keeps)
			return false;
		must_match |= item->keeps;
		is_wanted |= matches;
	}
	return is_wanted || !must_match;
}

ALWAYS_INLINE bool
is_kept_by(struct selection *selection, enum select_key key, const struct ev *ev)
{
	return !selection->selectors->used[key] || passes_patterns(selection, key, ev);
}

ALWAYS_INLINE bool
is_on_kept_track(struct selection *selection, const struct ev *ev)
{
	const struct ev_track *track = selects_by_place(selection->selectors)
	    ? ev_tracks_find(selection->tracks, ev, 0)
	    : NULL;
	char *verdict = track ? BUF_SLOT(&selection->verdicts, char, track->index) : NULL;

	if (verdict && *verdict == UNJUDGED) {
		bool is_kept = is_kept_by(selection, SELECT_PROCESS, ev) &&
		    is_kept_by(selection, SELECT_TRACK, ev);

		*verdict = is_kept ? KEPT : DROPPED;
	}
	return !verdict || *verdict == KEPT;
}

/* SELECT_TYPES for a name or fact that goes with no one type. */
static enum select_type
type_of(const struct ev *ev)
{
	uint64_t tid;

	if (ev->kind == EV_TRACK_NAME && str_starts(text_str(ev->track), STR(SCHED_STATE_TRACK)) &&
	    sched_track_number(ev->track, &tid))
		return SELECT_SCHEDULING;
	if (!ev_is_timed(ev->kind))
		return SELECT_TYPES;
	if (ev->kind == EV_COUNTER)
		return SELECT_COUNTERS;
	if (ev_is_flow(ev->kind))
		return SELECT_FLOWS;
	if (ev->kind == EV_INSTANT || ev->kind == EV_ASYNC_INSTANT)
		return ev_has_stack(ev) ? SELECT_SAMPLES : SELECT_INSTANTS;
	if (is_gpu_annotation(ev_find_attr(ev->fields, TEXT("@cat"))))
		return SELECT_GPU_ANNOTATIONS;
	return is_scheduling(ev) ? SELECT_SCHEDULING : SELECT_SLICES;
}

static bool
is_of_kept_type(const struct selection *selection, const struct ev *ev)
{
	enum select_type type = selection->dropped_types ? type_of(ev) : SELECT_TYPES;

	return type == SELECT_TYPES || !(selection->dropped_types >> type & 1);
}

bool
selection_keeps(struct selection *selection, const struct ev *ev)
{
	const struct conditions *conditions = &selection->selectors->conditions;

	if (!is_of_kept_type(selection, ev))
		return false;
	if (ev->kind == EV_PROCESS_NAME || ev->kind == EV_FACT)
		return !ev->process.len || is_kept_by(selection, SELECT_PROCESS, ev);
	if (ev->kind == EV_TRACK_NAME || ev_is_flow(ev->kind))
		return is_on_kept_track(selection, ev);
	return is_kept_by(selection, SELECT_NAME, ev) &&
	    is_kept_by(selection, SELECT_CATEGORY, ev) && is_on_kept_track(selection, ev) &&
	    (!conditions->count || conditions_hold(conditions, ev->fields, &selection->scratch));
}
