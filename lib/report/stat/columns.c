#include "report/stat/columns.h"

static const char *const names[STAT_COLUMNS] = {
    [STAT_COUNT] = "count",
    [STAT_OPEN] = "open",
    [STAT_TOTAL] = "total",
    [STAT_SELF] = "self",
    [STAT_INCLUSIVE] = "inclusive",
    [STAT_SHARE] = "share",
    [STAT_SELF_SHARE] = "self_share",
    [STAT_MIN] = "min",
    [STAT_MEAN] = "mean",
    [STAT_MEDIAN] = "median",
    [STAT_P99] = "p99",
    [STAT_MAX] = "max",
};

const char *
stat_column_name(enum stat_column column)
{
	return names[column];
}

enum stat_column
stat_column_named(struct str name)
{
	for (enum stat_column column = STAT_COUNT; column < STAT_COLUMNS; column++) {
		if (str_equal(name, str_from(names[column])))
			return column;
	}
	return STAT_DEFAULT;
}

bool
stat_columns_have(const struct stat_columns *columns, enum stat_column column)
{
	for (size_t i = 0; i < columns->count; i++) {
		if (columns->at[i] == column)
			return true;
	}
	return false;
}

void
stat_columns_add(struct stat_columns *columns, enum stat_column column)
{
	if (!stat_columns_have(columns, column))
		columns->at[columns->count++] = column;
}
