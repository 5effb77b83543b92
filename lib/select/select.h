/* Keeping and dropping by name, category, process, track, type or argument. */
#ifndef SELECT_SELECT_H
#define SELECT_SELECT_H

#include "ev/tracks.h"
#include "select/condition.h"

#define MOST_PATTERNS 256

enum select_key { SELECT_NAME, SELECT_CATEGORY, SELECT_PROCESS, SELECT_TRACK, SELECT_KEYS };

enum select_type {
	SELECT_SLICES,
	SELECT_SCHEDULING,
	SELECT_GPU_ANNOTATIONS,
	SELECT_SAMPLES,
	SELECT_INSTANTS,
	SELECT_COUNTERS,
	SELECT_FLOWS,
	SELECT_TYPES
};

/* The zero value keeps everything. */
struct selectors {
	struct selector {
		enum select_key key;
		bool keeps;
		const char *pattern, *spelling;
	} items[MOST_PATTERNS];
	size_t count;
	bool used[SELECT_KEYS];
	unsigned kept_types, dropped_types; /* a bit for each */
	struct conditions conditions;
};

/* These return NULL, or what was expected instead. Texts are borrowed. */
MUST_USE const char *selectors_add(struct selectors *selectors, const char *text, bool keeps);
MUST_USE const char *selectors_parse_types(const char *list, unsigned *types);

static inline bool
selects_by_place(const struct selectors *selectors)
{
	return selectors->used[SELECT_PROCESS] || selectors->used[SELECT_TRACK];
}

/* Whether some events of a track can go and others stay. */
static inline bool
selects_within_tracks(const struct selectors *selectors)
{
	return selectors->used[SELECT_NAME] || selectors->used[SELECT_CATEGORY] ||
	    selectors->kept_types || selectors->dropped_types || selectors->conditions.count;
}

/* Selectors at work on one pass over a trace. */
struct selection {
	const struct selectors *selectors;
	struct ev_tracks *tracks; /* the owner's, with their names */
	unsigned dropped_types;
	struct buf verdicts; /* a byte for each track */
	struct buf scratch;
};

struct selection selection_new(
    const struct selectors *selectors, struct ev_tracks *tracks, struct diag *diag);
void selection_free(struct selection *selection);

/* For any event but an end. A flow goes only by its track and type. */
bool selection_keeps(struct selection *selection, const struct ev *ev);

/* Whether a pattern matches an event, whatever then becomes of it. */
bool selection_matches(
    struct selection *selection, const struct selector *selector, const struct ev *ev);

#endif
