/*
 * A database from anyone. Only the stored values of plain tables are read, in the order in which
 * they lie, so none of its own SQL runs and SQLite needs no sort. Its time is bounded by counting
 * the pages that it visits.
 */
#ifndef FORMAT_NSYS_DATABASE_H
#define FORMAT_NSYS_DATABASE_H

#include "base/table.h"
#include "format/nsys/file.h"

/* The name of a row's own number, which tables are least likely to give a column. */
#define SQL_ROW_NUMBER "_rowid_"

struct sql_database {
	struct sql_file file;
	sqlite3 *connection;
	struct diag *diag;
	int64_t visits_left; /* to pages */
	struct table columns; /* of the table that sql_list_columns() had last; only the keys */
	struct buf statement;
};

/* False with the run failed. Call sql_close() whatever the result, and do not move the struct. */
MUST_USE bool sql_open(struct sql_database *database, struct input *in);
void sql_close(struct sql_database *database);

/* False unless this is a plain table, with numbered rows. */
MUST_USE bool sql_list_columns(struct sql_database *database, const char *table);

/* A generated column counts as absent. */
static inline bool
sql_has_column(const struct sql_database *database, struct str name)
{
	return table_find(&database->columns, name);
}

/*
 * A query of a plain table's row numbers, and then of `columns`, which have blanks between them.
 * One that the table lacks is NULL. `test` compares the row's number with a parameter: "=" or
 * ">=". The result is NULL if there is no such table.
 */
MUST_USE sqlite3_stmt *sql_select(
    struct sql_database *database, const char *table, const char *columns, const char *test);

/* Runs such a query anew, up to its first row. The result is that of sqlite3_step(). */
MUST_USE int sql_seek(sqlite3_stmt *query, int64_t row);

/* Whether nothing more can be read. */
static inline bool
sql_has_ended(const struct sql_database *database)
{
	return database->visits_left < 0 || database->diag->stopped;
}

#endif
