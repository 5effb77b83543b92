#include "format/nsys/rows.h"

#include <inttypes.h>

struct sql_rows
sql_rows_of(struct sql_database *database, const char *table, const char *columns)
{
	return (struct sql_rows){database, table, sql_select(database, table, columns, ">="), 0};
}

/* Whether the table can be read from this row on, if only to find that it has no more. */
static bool
is_sound_at(sqlite3_stmt *query, int64_t number)
{
	int result = sql_seek(query, number);

	return result == SQLITE_DONE ||
	    (result == SQLITE_ROW && sqlite3_column_int64(query, 0) >= number);
}

/* Leaps over damage in growing steps, and then closes in on the first row after it. */
static int
seek_past_damage(struct sql_rows *rows)
{
	int64_t bad = MAX(rows->number, 0);
	int64_t step = 1;

	while (step <= (INT64_MAX - bad) / 2 && !is_sound_at(rows->query, bad + step)) {
		bad += step;
		step *= 2;
	}
	if (step > (INT64_MAX - bad) / 2)
		return SQLITE_DONE;

	int64_t good = bad + step;
	while (good - bad > 1) {
		int64_t middle = bad + (good - bad) / 2;

		*(is_sound_at(rows->query, middle) ? &good : &bad) = middle;
	}
	return sql_seek(rows->query, good);
}

/* Rows that come again, or out of order, show pages that are linked wrongly. */
static bool
take_row(struct sql_rows *rows, int result)
{
	int64_t number = result == SQLITE_ROW ? sqlite3_column_int64(rows->query, 0) : 0;

	if (result != SQLITE_ROW || (rows->has_started && number <= rows->number))
		return false;
	rows->number = number;
	return rows->has_started = true;
}

static COLD void
report(const struct sql_rows *rows, int result)
{
	struct diag *diag = rows->database->diag;

	if (result == SQLITE_NOMEM)
		diag_fail_memory(diag);
	else if (sql_file_is_cut(&rows->database->file))
		diag_damage(diag, "nsys.cut_tables",
		    "the table %.100s breaks off after row %" PRId64, rows->table, rows->number);
	else
		diag_damage(diag, "nsys.bad_pages",
		    "the table %.100s %s after row %" PRId64 "; skipped what cannot be read",
		    rows->table,
		    result == SQLITE_TOOBIG ? "has a value of over 4 MiB" : "is damaged",
		    rows->number);
}

bool
sql_next(struct sql_rows *rows)
{
	if (rows->query && !sql_has_ended(rows->database)) {
		int result = rows->has_started ? sqlite3_step(rows->query)
					       : sql_seek(rows->query, INT64_MIN);

		if (take_row(rows, result))
			return true;
		if (result != SQLITE_DONE && !sql_has_ended(rows->database)) {
			report(rows, result);
			if (take_row(rows, seek_past_damage(rows)))
				return true;
		}
	}
	sqlite3_finalize(rows->query);
	rows->query = NULL;
	return false;
}
