/* The arguments that each rule gives an event. */
#ifndef FILTER_TAG_TAGS_H
#define FILTER_TAG_TAGS_H

#include "filter/tag/tag.h"
#include "select/key_search.h"

/* Its first three members hold the starts of arguments: a tab, a key and "=". */
struct rule_state {
	struct buf name, number; /* empty for one that is not given */
	struct buf copied[MOST_COPIED], copied_keys[MOST_COPIED];
	bool was_copied[MOST_COPIED], has_failed_tests;
	struct key_search search; /* among the slices that match */
	size_t copied_count;
};

struct tags {
	struct contexts contexts;
	struct context_rule rules[MOST_CONTEXT_RULES];
	struct rule_state states[MOST_CONTEXT_RULES];
	size_t count; /* the given rules come first */
	struct buf data;

	/* The latest tags that followed from an event's track and start alone. */
	struct buf recent;
	const struct ev_track *recent_track;
	struct time_range recent_starts;
};

/* Call tags_free() whatever the result. */
MUST_USE bool tags_open(struct tags *tags, const struct tag_options *options,
    const struct ev_tracks *tracks, struct diag *diag);
void tags_free(struct tags *tags);

/* Keeps what a slice will give to the events inside it, for each rule that it fits. */
void tags_offer(struct tags *tags, const struct ev *slice, const struct site *site,
    const struct slice_facts *facts, uint64_t serial);

/* Appends an event's new arguments. `class` is WORK_NONE for all but device work. */
void tags_add(struct tags *tags, const struct ev *ev, enum work_class class,
    const struct context_query *query, struct buf *to);

/* Says which rules no slice matched. */
void tags_report_unmatched(struct tags *tags, struct diag *diag);

#endif
