/*
 * The quick way through an event. Most of its stats have the very bytes of a recent one, so each
 * is kept by those bytes with the argument that it gave, and is not parsed or spelled again.
 */
#ifndef FORMAT_XSPACE_RECENT_STATS_H
#define FORMAT_XSPACE_RECENT_STATS_H

#include "format/xspace/plane.h"

struct recent_stats;

/* For the events of one plane. NULL with the run failed. */
MUST_USE struct recent_stats *recent_stats_open(struct xplane *plane);
void recent_stats_close(struct recent_stats *recent);

/*
 * As xevent_parse(), for a sound event with a time and a few short stats that the plane defines.
 * False for any other, with nothing said or counted. The message needs slack.
 */
MUST_USE bool recent_stats_parse(
    struct recent_stats *recent, struct str message, struct xevent *event);

/* As xview_apply() with that event's stats, but it leaves the view's `args` as they were. */
void recent_stats_apply(struct recent_stats *recent, struct xview *view);

#endif
