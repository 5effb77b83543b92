/* The trace that evview shows: an indexed file, or any inputs once they are indexed to scratch
 * space. */
#ifndef CLI_VIEWER_TRACE_H
#define CLI_VIEWER_TRACE_H

#include "cli/cli.h"
#include "filter/cut/cut.h"
#include "view/lineup.h"
#include "view/slices.h"

struct view_options {
	struct cut_options window;
	const char *tracks; /* for lineup_filter(), or NULL */
	bool is_ascii;
	int width; /* this and the next are for printing */
	size_t most_lines;
};

struct trace {
	struct cli *cli;
	struct input in;
	struct index *index;
	struct picture picture;
	struct buf title;
	bool has_input, is_scratch;
};

/* Call trace_close() whatever the result. */
MUST_USE bool trace_open(struct trace *trace, struct cli *cli);
void trace_close(struct trace *trace);

static inline bool
trace_is_damaged(const struct trace *trace)
{
	return trace->picture.pages.damage;
}

/* Whether it has events, and none that can be put on a timeline. */
static inline bool
trace_is_timeless(const struct trace *trace)
{
	return trace->index->timed_events && !trace->picture.rows.len;
}

/* If the picture is damaged, says so and indexes the events again. Whether there is a new picture.
 */
MUST_USE bool trace_mend(struct trace *trace);

/* Has the input give all of the trace again, and returns it. */
struct input *trace_rewind(struct trace *trace);

/* What the options ask to see. */
struct first_view {
	struct ev_window window;
	struct placed_bar slice; /* that --during has named */
	uint32_t track; /* of that slice, or NO_TRACK */
};

/* It also filters the lineup. */
struct first_view trace_first_view(
    struct trace *trace, const struct view_options *options, struct lineup *lineup);

#endif
