#include "format/nsys/database.h"

#include <inttypes.h>

#include "base/limits.h"

#define MOST_SCHEMA (4 * MIB) /* which SQLite parses, and keeps */
#define VISITS_FOR_A_PAGE 8 /* where a sound database needs one or two */
#define SPARE_VISITS 100000 /* for finding the rows after damage */
#define STEPS_BETWEEN_CHECKS 100

static const struct {
	int limit, value;
} limits[] = {
    {SQLITE_LIMIT_LENGTH, 4 * MIB},
    {SQLITE_LIMIT_SQL_LENGTH, 64 * KIB},
    {SQLITE_LIMIT_EXPR_DEPTH, 32},
    {SQLITE_LIMIT_COMPOUND_SELECT, 1},
    {SQLITE_LIMIT_ATTACHED, 0},
};

/* With a "writable" schema, SQLite keeps the tables that it can parse though others are damaged. */
static const struct {
	int option, value;
} options[] = {
    {SQLITE_DBCONFIG_DEFENSIVE, true},
    {SQLITE_DBCONFIG_WRITABLE_SCHEMA, true},
    {SQLITE_DBCONFIG_TRUSTED_SCHEMA, false},
    {SQLITE_DBCONFIG_ENABLE_VIEW, false},
    {SQLITE_DBCONFIG_ENABLE_TRIGGER, false},
};

/* Only our own statements get this far. The last argument would name a view or a trigger. */
static int
authorize(void *context, int action, const char *object, const char *detail, const char *schema,
    const char *within)
{
	(void)context, (void)object, (void)detail, (void)schema;
	return !within &&
		(action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_PRAGMA)
	    ? SQLITE_OK
	    : SQLITE_DENY;
}

static int
take_count(sqlite3 *connection, int counter)
{
	int count = 0;
	int highest;

	sqlite3_db_status(connection, counter, &count, &highest, true);
	return count;
}

static int
must_stop(void *context)
{
	struct sql_database *database = context;

	database->visits_left -= take_count(database->connection, SQLITE_DBSTATUS_CACHE_HIT);
	database->visits_left -= take_count(database->connection, SQLITE_DBSTATUS_CACHE_MISS);
	return sql_has_ended(database);
}

static void
restrict_connection(struct sql_database *database)
{
	sqlite3 *connection = database->connection;

	for (size_t i = 0; i < COUNT_OF(limits); i++)
		sqlite3_limit(connection, limits[i].limit, limits[i].value);
	for (size_t i = 0; i < COUNT_OF(options); i++)
		sqlite3_db_config(connection, options[i].option, options[i].value, NULL);
	sqlite3_drop_modules(connection, NULL);
	sqlite3_set_authorizer(connection, authorize, NULL);
	sqlite3_progress_handler(connection, STEPS_BETWEEN_CHECKS, must_stop, database);
}

/* This and disconnect() recurse as deeply as the schema's SQL nests. */
static void *
load_schema(void *context)
{
	struct sql_database *database = context;
	int result = sqlite3_exec(database->connection,
	    "PRAGMA cell_size_check = ON; PRAGMA cache_size = -1024", NULL, NULL, NULL);

	if (must_stop(database))
		diag_fail_limit(database->diag, "the database's list of tables", MOST_SCHEMA);
	else if (result == SQLITE_NOMEM)
		diag_fail_memory(database->diag);
	else if (result != SQLITE_OK)
		diag_fail(database->diag, "the database is damaged: %s", sqlite3_errstr(result));
	return NULL;
}

static void *
disconnect(void *connection)
{
	sqlite3_close(connection);
	return NULL;
}

static void
report_cut(const struct sql_file *file)
{
	input_at_byte(file->in, input_size(file->in));
	if (input_size(file->in) < file->page_size)
		diag_fail(file->in->diag, "the database is cut short within its first page");
	else
		diag_damage(file->in->diag, "nsys.truncated",
		    "the database is cut short: it should have %" PRIu64 " bytes",
		    file->whole_size);
	input_nowhere(file->in);
}

/* Padding is harmless, but "cat" can join two databases. */
static void
report_second_database(const struct sql_file *file)
{
	struct input *in = file->in;

	input_seek(in, file->whole_size);
	input_mark(in);
	if (input_accept(in, SQL_MAGIC))
		diag_damage(in->diag, "nsys.further_databases",
		    "another database follows, and is not read; give each as a file of its own");
	input_nowhere(in);
}

bool
sql_open(struct sql_database *database, struct input *in)
{
	struct sql_file *file = &database->file;
	struct diag *diag = in->diag;

	*database = (struct sql_database){
	    .diag = diag, .columns = table_new(sizeof(bool), diag), .statement = buf_new(diag)};
	if (!sql_file_open(file, in))
		return false;
	if (sql_file_is_cut(file))
		report_cut(file);
	else
		report_second_database(file);
	if (diag->stopped)
		return false;

	int result = sqlite3_open_v2("input", &database->connection,
	    SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE, file->name);
	if (result != SQLITE_OK) {
		diag_fail(diag, "cannot open the database: %s", sqlite3_errstr(result));
		return false;
	}
	restrict_connection(database);
	database->visits_left = MOST_SCHEMA / file->page_size;
	diag->host->call_deep(load_schema, database);
	database->visits_left =
	    SPARE_VISITS + VISITS_FOR_A_PAGE * (int64_t)(input_size(in) / file->page_size);
	return !diag->stopped;
}

void
sql_close(struct sql_database *database)
{
	if (database->visits_left < 0)
		diag_damage(database->diag, "nsys.loops",
		    "the database is damaged: its pages are used over and over; stopped reading "
		    "it");
	if (database->connection)
		database->diag->host->call_deep(disconnect, database->connection);
	sql_file_close(&database->file);
	table_free(&database->columns);
	buf_free(&database->statement);
}

/* The format is that of sqlite3_mprintf(), whose %w makes any name safe between quotes. */
static sqlite3_stmt *
prepare(struct sql_database *database, const char *format, ...)
{
	sqlite3_stmt *query = NULL;
	va_list arguments;

	va_start(arguments, format);
	char *text = sqlite3_vmprintf(format, arguments);
	va_end(arguments);
	if (!text ||
	    sqlite3_prepare_v3(database->connection, text, -1, SQLITE_PREPARE_NO_VTAB, &query,
		NULL) == SQLITE_NOMEM)
		diag_fail_memory(database->diag);
	sqlite3_free(text);
	return query;
}

bool
sql_list_columns(struct sql_database *database, const char *table)
{
	enum { NAME = 1, IS_GENERATED = 6 };
	bool has_row_numbers = true;

	/* Any statement that named a view would expand it, even to refuse it. This call does not.
	 */
	table_free(&database->columns);
	if (sqlite3_table_column_metadata(database->connection, "main", table, SQL_ROW_NUMBER, NULL,
		NULL, NULL, NULL, NULL) != SQLITE_OK)
		return false;

	sqlite3_stmt *query = prepare(database, "PRAGMA main.table_xinfo(\"%w\")", table);
	while (query && has_row_numbers && sqlite3_step(query) == SQLITE_ROW) {
		const char *name = (const char *)sqlite3_column_text(query, NAME);

		has_row_numbers = name && sqlite3_stricmp(name, SQL_ROW_NUMBER) &&
		    (sqlite3_column_int(query, IS_GENERATED) ||
			table_add(&database->columns, str_from(name), NULL));
	}
	sqlite3_finalize(query);
	return has_row_numbers && table_count(&database->columns);
}

sqlite3_stmt *
sql_select(struct sql_database *database, const char *table, const char *columns, const char *test)
{
	struct buf *list = &database->statement;

	if (!sql_list_columns(database, table))
		return NULL;
	list->len = 0;
	for (const char *at = columns; *at; at += strspn(at, " ")) {
		struct str name = {at, strcspn(at, " ")};

		if (sql_has_column(database, name))
			buf_printf(list, ", [%.*s]", STR_ARG(name));
		else
			buf_add(list, STR(", NULL"));
		at += name.len;
	}
	return prepare(database,
	    "SELECT " SQL_ROW_NUMBER "%s FROM main.\"%w\" NOT INDEXED WHERE " SQL_ROW_NUMBER
	    " %s ?",
	    buf_c_string(list), table, test);
}

int
sql_seek(sqlite3_stmt *query, int64_t row)
{
	sqlite3_reset(query);
	sqlite3_bind_int64(query, 1, row);
	return sqlite3_step(query);
}
