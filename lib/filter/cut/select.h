/* Keeping and dropping by name, category, process or track. */
#ifndef FILTER_CUT_SELECT_H
#define FILTER_CUT_SELECT_H

#include "ev/tracks.h"

#define MOST_SELECTORS 256

enum select_key { SELECT_NAME, SELECT_CATEGORY, SELECT_PROCESS, SELECT_TRACK, SELECT_KEYS };

struct selectors {
	struct selector {
		enum select_key key;
		bool keeps;
		const char *pattern;
	} items[MOST_SELECTORS];
	size_t count;
	bool used[SELECT_KEYS];
};

/* Takes "KEY=PATTERN", or a pattern for the name. The text is borrowed. False if full. */
MUST_USE bool selectors_add(struct selectors *selectors, const char *text, bool keeps);

/* Whether a text is the pattern itself, or matches it as a shell pattern. */
bool pattern_matches(const char *pattern, struct text text, struct buf *scratch);

bool select_by_name(const struct selectors *selectors, const struct ev *ev, struct buf *scratch);

/* These two match an id or label, and a given name. */
bool select_process(
    const struct selectors *selectors, const struct ev_process *process, struct buf *scratch);
bool select_track(
    const struct selectors *selectors, const struct ev_track *track, struct buf *scratch);

#endif
