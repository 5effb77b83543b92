/* Which arguments are worth grouping by: those that take several values, again and again. */
#ifndef REPORT_INFO_GROUP_KEYS_H
#define REPORT_INFO_GROUP_KEYS_H

#include "base/table.h"
#include "ev/ev.h"

struct group_keys {
	struct table keys;
	uint64_t events;
	bool has_sources;
	bool heeds_only_samples; /* since the stream prefers them */
};

struct group_keys group_keys_new(struct diag *diag);

/* Counts an event, and says whether to look at it. Only the first ones, and then a few, are. */
static inline bool
group_keys_take_turn(struct group_keys *keys)
{
	const uint64_t first = 4096, stride = 127;

	return keys->events++ < first || keys->events % stride == 0;
}

void group_keys_look(struct group_keys *keys, const struct ev *ev);

/* For the values of samples, which are there to be added up. */
void group_keys_rule_out(struct group_keys *keys, struct text fields);

/* Appends each after a tab, the best first, and frees the rest. */
void group_keys_finish(struct group_keys *keys, struct buf *to);

#endif
