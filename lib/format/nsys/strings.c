#include "format/nsys/strings.h"

#include <inttypes.h>

#include "format/nsys/rows.h"

#define MOST_RECENT 32768
#define VISITS_FOR_A_STRING 16 /* to pages */

enum { ID, VALUE };

struct recent {
	int64_t id;
	bool is_filled;
	struct buf text;
};

bool
nsys_strings_open(struct nsys_strings *strings, struct sql_database *database)
{
	*strings =
	    (struct nsys_strings){database, sql_select(database, NSYS_STRINGS, "id value", "="),
		table_new(sizeof(int64_t), database->diag), false, buf_new(database->diag)};
	return strings->query != NULL;
}

void
nsys_strings_free(struct nsys_strings *strings)
{
	BUF_EACH (struct recent, recent, &strings->recent)
		buf_free(&recent->text);
	buf_free(&strings->recent);
	table_free(&strings->rows);
	sqlite3_finalize(strings->query);
}

static bool
read_row(struct nsys_strings *strings, int64_t number, int64_t id, struct buf *to)
{
	const struct sql_rows row = {.query = strings->query};

	if (sql_has_ended(strings->database))
		return false;
	strings->database->visits_left += VISITS_FOR_A_STRING;
	if (sql_seek(row.query, number) != SQLITE_ROW || sql_int(&row, ID) != id)
		return false;
	text_add_bytes(to, sql_string(&row, VALUE));
	return true;
}

/* A script that copies the table, to trim an export, may drop its key. */
static const int64_t *
find_moved_row(struct nsys_strings *strings, int64_t id)
{
	if (strings->has_listed_rows)
		return table_find(&strings->rows, STR_OF(id));
	strings->has_listed_rows = true;
	SQL_EACH (row, strings->database, NSYS_STRINGS, "id") {
		int64_t key = sql_int(row, ID);
		int64_t *number =
		    key == row->number ? NULL : table_add(&strings->rows, STR_OF(key), NULL);

		if (number)
			*number = row->number;
	}
	return table_find(&strings->rows, STR_OF(id));
}

static NOINLINE void
look_up(struct nsys_strings *strings, int64_t id, struct buf *to)
{
	const int64_t *moved;

	if (read_row(strings, id, id, to) ||
	    ((moved = find_moved_row(strings, id)) && read_row(strings, *moved, id, to)))
		return;
	buf_printf(to, "string %" PRId64, id);
	diag_damage(to->diag, "nsys.missing_names",
	    "the table " NSYS_STRINGS " lacks the name %" PRId64 "; used that number", id);
}

struct text
nsys_string(struct nsys_strings *strings, int64_t id)
{
	struct recent *recent =
	    BUF_SLOT(&strings->recent, struct recent, (size_t)((uint64_t)id % MOST_RECENT));

	if (!recent)
		return TEXT("");
	if (!recent->is_filled || recent->id != id) {
		recent->id = id;
		recent->is_filled = true;
		recent->text.diag = strings->recent.diag;
		recent->text.len = 0;
		look_up(strings, id, &recent->text);
	}
	return recent->text.len ? text_in(&recent->text) : TEXT("");
}
