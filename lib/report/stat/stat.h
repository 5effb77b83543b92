/* evstat's reports. Each sink writes its report when it is ended. */
#ifndef REPORT_STAT_STAT_H
#define REPORT_STAT_STAT_H

#include "report/stat/columns.h"
#include "report/table/sheet.h"
#include "select/keys.h"

/* The zero value holds the defaults. */
struct stat_options {
	const char *subject; /* which events to measure, as choice.h reads it; NULL to choose */
	struct keys keys;
	struct text argument; /* measured in place of durations or weights, unless empty */
	const struct selector *frames; /* to focus on and to hide; or NULL */

	struct stat_columns columns; /* none for those that suit the subject */
	enum stat_column column; /* that orders rows, has the bars and is compared */
	bool sorts_by_key;
	bool histograms; /* in place of the columns */
	struct sheet_options sheet;
};

/* Whether the user picked this kind of event. */
static inline bool
stat_picks(const struct stat_options *options, enum kind kind)
{
	return options->subject && set_has(kinds_picked(options->subject), kind);
}

static inline void
stat_add_key_headings(const struct keys *keys, struct sheet *sheet)
{
	for (size_t i = 0; i < MAX(keys->count, (size_t)1); i++)
		sheet_text(sheet, keys->count ? text_in(&keys->at[i].name) : TEXT("name"));
}

/* In all of these the options must outlast the sink. */

/* Figures by group. Memory grows with the number of groups. */
MUST_USE struct ev_sink *stat_groups_open(const struct stat_options *options, struct output *out);

/* The busy time of each track or group, and its share of the stream's span. */
MUST_USE struct ev_sink *stat_busy_open(const struct stat_options *options, struct output *out);

/* The stream's facts, span, numbers of events, status and counts of loss. */
MUST_USE struct ev_sink *stat_overview_open(const struct stat_options *options, struct output *out);

#endif
