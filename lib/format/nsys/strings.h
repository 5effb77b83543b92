/* The export's table of strings. It can have one for each event, so only the latest are kept. */
#ifndef FORMAT_NSYS_STRINGS_H
#define FORMAT_NSYS_STRINGS_H

#include "ev/text.h"
#include "format/nsys/database.h"

#define NSYS_STRINGS "StringIds"

struct nsys_strings {
	struct sql_database *database;
	sqlite3_stmt *query;
	struct table rows; /* of int64_t, by id; empty unless the ids are not the rows' numbers */
	bool has_listed_rows;
	struct buf recent; /* by the lowest bits of the id */
};

/* False if the database has no such table. Call nsys_strings_free() whatever the result. */
MUST_USE bool nsys_strings_open(struct nsys_strings *strings, struct sql_database *database);
void nsys_strings_free(struct nsys_strings *strings);

/* It lasts until the next call. One that is missing counts as damage, and is "string ID". */
struct text nsys_string(struct nsys_strings *strings, int64_t id);

#endif
