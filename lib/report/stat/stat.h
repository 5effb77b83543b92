/* evstat's reports. Each sink writes its report when it is ended. */
#ifndef REPORT_STAT_STAT_H
#define REPORT_STAT_STAT_H

#include "report/table/sheet.h"

#define STAT_MOST_KEYS 8

enum stat_column {
	STAT_COUNT,
	STAT_TOTAL,
	STAT_SELF,
	STAT_MEAN,
	STAT_MEDIAN,
	STAT_P99,
	STAT_MAX,
	STAT_COLUMNS
};

enum stat_key_kind { KEY_NAME, KEY_PROCESS, KEY_TRACK, KEY_CATEGORY, KEY_FIELD };

struct stat_key {
	enum stat_key_kind kind;
	struct text name; /* its heading; of a field, its key */
};

struct stat_options {
	size_t budget; /* for sorting */
	struct stat_key keys[STAT_MOST_KEYS]; /* what events are grouped by; none for the name */
	size_t key_count;
	struct text argument; /* measured in place of durations, unless empty */
	enum stat_column column; /* that orders rows, has the bars and is compared */
	struct sheet_options sheet;
	bool aligned; /* unused */

	/* A comparison fails if a row grows by more than both. */
	bool has_threshold;
	int128 percent;
	int128 least_growth; /* in the column's unit: one, a picosecond, or 10^-FIGURE_PLACES */
};

/* As in headings and in -s. */
const char *stat_column_name(enum stat_column column);

/* In all of these the options must outlast the sink. */

/* Figures by group. Memory grows with the number of groups. */
MUST_USE struct ev_sink *stat_groups_open(const struct stat_options *options, struct output *out);

/* Each track's busy time, and its share of the stream's span. */
MUST_USE struct ev_sink *stat_busy_open(const struct stat_options *options, struct output *out);

/* The stream's facts, span, numbers of events, status and counts of loss. */
MUST_USE struct ev_sink *stat_overview_open(const struct stat_options *options, struct output *out);

#endif
