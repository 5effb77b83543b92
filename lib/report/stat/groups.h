/* The figures of groups of events. In a table, a group's key is its columns, with tabs. */
#ifndef REPORT_STAT_GROUPS_H
#define REPORT_STAT_GROUPS_H

#include "base/table.h"
#include "ev/tracks.h"
#include "report/stat/histogram.h"
#include "report/stat/stat.h"

struct group {
	int128 total, self, least, most;
	uint64_t count;
	struct histogram histogram;
};

struct table groups_new(struct diag *diag);
void groups_free(struct table *groups);

/* Adds to all but the self time. */
void group_add(struct group *group, int128 value, struct diag *diag);

void group_merge(struct group *into, const struct group *from, struct diag *diag);

/* 0 for NULL. */
int128 group_figure(const struct group *group, enum stat_column column);

/* The group that an event belongs to, or NULL without memory. */
MUST_USE struct group *groups_find(
    struct table *groups, const struct stat_options *options, const struct ev *ev, struct buf *key);

/* Replaces the ids in keys with what people see, and joins the groups that then look alike. */
void groups_take_titles(
    struct table *groups, const struct stat_options *options, struct ev_tracks *tracks);

#endif
