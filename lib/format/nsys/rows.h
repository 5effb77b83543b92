/* All the rows of a table that can be read. Damage is counted, and the rows after it still come. */
#ifndef FORMAT_NSYS_ROWS_H
#define FORMAT_NSYS_ROWS_H

#include "format/nsys/database.h"

struct sql_rows {
	struct sql_database *database;
	const char *table;
	sqlite3_stmt *query; /* NULL if there is no such table, and at the end */
	int64_t number; /* of the row in hand */
	bool has_started;
};

/* The arguments are those of sql_select(). Columns are counted from 0, in the order given. */
struct sql_rows sql_rows_of(struct sql_database *database, const char *table, const char *columns);

/* Call it until it is false, which frees all. */
MUST_USE bool sql_next(struct sql_rows *rows);

/* A loop in which `row` points to each row in turn. Its body must not leave it. */
#define SQL_EACH(row, database, table, columns) \
	for (struct sql_rows row##_all = sql_rows_of(database, table, columns), \
			     *const(row) = &row##_all; \
	     sql_next(row);)

static inline sqlite3_value *
sql_value(const struct sql_rows *row, int column)
{
	return sqlite3_column_value(row->query, column + 1);
}

/* False, with *number left alone, for a value of any other type. */
static inline bool
sql_has_int(const struct sql_rows *row, int column, int64_t *number)
{
	sqlite3_value *value = sql_value(row, column);

	if (sqlite3_value_type(value) != SQLITE_INTEGER)
		return false;
	*number = sqlite3_value_int64(value);
	return true;
}

/* 0 for NULL. */
static inline int64_t
sql_int(const struct sql_rows *row, int column)
{
	return sqlite3_column_int64(row->query, column + 1);
}

/* It lasts until the next row. The ptr is NULL for NULL. */
static inline struct str
sql_string(const struct sql_rows *row, int column)
{
	sqlite3_value *value = sql_value(row, column);
	const char *bytes = (const char *)sqlite3_value_text(value);

	return (struct str){bytes, bytes ? (size_t)sqlite3_value_bytes(value) : 0};
}

#endif
