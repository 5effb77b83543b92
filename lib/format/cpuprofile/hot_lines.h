/*
 * A profile as samples with no times, one for each line that a node was seen running. V8 counts
 * those lines for each node, so a node's self time is shared out by the counts.
 */
#ifndef FORMAT_CPUPROFILE_HOT_LINES_H
#define FORMAT_CPUPROFILE_HOT_LINES_H

#include "format/cpuprofile/profile.h"

/* In nanoseconds, as the flame chart has them. */
struct node_time {
	uint64_t self, collecting;
};

/* Keeps the "positionTicks" of the node with this number. */
void hot_lines_read(
    struct profile *profile, uint32_t node, const struct json *json, json_token *record);

/* `times` is an array of node_time, by node. */
void hot_lines_put(struct profile *profile, const struct buf *times, struct text process,
    struct text track, struct ev_sink *sink);

#endif
