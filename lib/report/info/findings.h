/* What a survey has found, in words and rows that are ready for the screen. */
#ifndef REPORT_INFO_FINDINGS_H
#define REPORT_INFO_FINDINGS_H

#include "report/info/info.h"
#include "report/stat/census.h"
#include "report/table/figure.h"

#define MOST_LEADERS 6

/* How the name of Android's slice for the start of an app begins. */
#define APP_START "launching: "

/* The first rows of one table. */
struct leaders {
	const char *label;
	const char *figure_heading, *share_heading;
	struct buf name_heading;
	enum unit unit;
	size_t count;
	struct leader {
		int128 figure, share;
		struct buf name;
	} at[MOST_LEADERS];
};

enum { BUSIEST, ON_DEVICES, HOTTEST, LEADER_LISTS };

struct findings {
	struct diag *diag;
	const struct format *const *format;
	struct stream_census census; /* whose span is that of the file in hand */
	ev_time longest_span; /* of the files before that, whose clocks need not agree */
	ev_time length; /* that a profile with no times says it was recorded for; or 0 */
	struct buf recorder, holds;
	struct buf figures; /* lines of a label, a tab and a text */
	struct buf keys; /* each after a tab, the best first */
	struct leaders lists[LEADER_LISTS];

	/* For the commands. */
	size_t device_count, step_count;
	bool device_is_idle, has_jank, has_app_start, has_scheduling, has_samples, has_stacks;
	bool hottest_has_stacks;
	bool hottest_needs_kind; /* it is of samples, where the other programs would take slices */
};

/* Starts a line of `figures`, and returns that. */
struct buf *findings_add_figure(struct findings *findings, const char *label);

/* Returns where the row's name goes, which is empty; or NULL if it is not among the first. */
struct buf *leaders_offer(struct leaders *leaders, int128 figure, double whole);

/* For people: a figure as a table has it; and "1 step" or "1,200 steps". */
void add_figure(struct buf *to, int128 value, enum unit unit);
void add_count(struct buf *to, uint64_t count, const char *one, const char *many);

#endif
