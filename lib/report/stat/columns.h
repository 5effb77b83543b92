/* The columns of figures that a group has. */
#ifndef REPORT_STAT_COLUMNS_H
#define REPORT_STAT_COLUMNS_H

#include "base/str.h"

enum stat_column {
	STAT_DEFAULT, /* the inclusive figure, or for a profile self */
	STAT_COUNT,
	STAT_OPEN,
	STAT_TOTAL,
	STAT_SELF,
	STAT_INCLUSIVE,
	STAT_SHARE,
	STAT_SELF_SHARE,
	STAT_MIN,
	STAT_MEAN,
	STAT_MEDIAN,
	STAT_P99,
	STAT_MAX,
	STAT_COLUMNS
};

#define STAT_COLUMN_NAMES \
	"count, open, total, self, inclusive, share, self_share, min, mean, median, p99 or max"

/* A choice of columns, in order, with none twice. */
struct stat_columns {
	enum stat_column at[STAT_COLUMNS];
	size_t count;
};

const char *stat_column_name(enum stat_column column);

/* STAT_DEFAULT if there is none of that name. */
enum stat_column stat_column_named(struct str name);

bool stat_columns_have(const struct stat_columns *columns, enum stat_column column);

/* Appends a column, unless it is there. */
void stat_columns_add(struct stat_columns *columns, enum stat_column column);

/* Whether the column describes single values, and is no sum. */
static inline bool
stat_column_is_of_values(enum stat_column column)
{
	return column >= STAT_MIN;
}

static inline bool
stat_column_is_share(enum stat_column column)
{
	return column == STAT_SHARE || column == STAT_SELF_SHARE;
}

static inline bool
stat_column_is_count(enum stat_column column)
{
	return column == STAT_COUNT || column == STAT_OPEN;
}

#endif
