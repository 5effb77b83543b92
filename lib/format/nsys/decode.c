#include "format/nsys/nsys.h"
#include "format/nsys/reader.h"
#include "store/saved_input.h"

/* SQLite's own table of tables. */
#define SCHEMA "sqlite_master"

/* In the order in which they are read. */
static const struct nsys_table *const families[] = {
    nsys_nvtx_tables, nsys_call_tables, nsys_device_tables};

static void
read_table(struct nsys_reader *reader, const struct nsys_table *table)
{
	reader->scratch.len = 0;

	const char *columns = buf_printf(&reader->scratch, "%s %s", table->columns,
	    reader->sink->needs.ignores_slice_arguments ? "" : table->argument_columns);
	SQL_EACH (row, &reader->database, table->name, columns ? columns : "")
		table->take(reader, table, row);
}

static bool
is_read(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(families); i++) {
		for (const struct nsys_table *table = families[i]; table->name; table++) {
			if (sqlite3_stricmp(name, table->name) == 0)
				return true;
		}
	}
	return sqlite3_stricmp(name, NSYS_SAMPLES) == 0 ||
	    sqlite3_stricmp(name, NSYS_DIAGNOSTICS) == 0;
}

/* Of the table whose columns were listed last. */
static bool
holds_events(const struct sql_database *database, struct str name)
{
	return str_starts(name, STR("CUPTI_ACTIVITY_KIND_")) ||
	    sql_has_column(database, STR("start")) || sql_has_column(database, STR("timestamp")) ||
	    sql_has_column(database, STR("rawTimestamp")) ||
	    sql_has_column(database, STR("startedAt"));
}

static uint64_t
count_rows(struct sql_database *database, const char *table)
{
	uint64_t count = 0;

	SQL_EACH (row, database, table, "")
		count++;
	return count;
}

/* A view of the user's own loses nothing, unless it stands in for a table of events. */
static void
count_unread(struct nsys_reader *reader)
{
	enum { MOST_NAMED = 200 }; /* bytes */
	struct sql_database *database = &reader->database;
	struct buf *names = &reader->scratch;
	uint64_t total = 0;

	names->len = 0;
	SQL_EACH (row, database, SCHEMA, "type name") {
		bool is_table = str_equal(sql_string(row, 0), STR("table"));
		struct str name = sql_string(row, 1);
		uint64_t count;

		if (!name.ptr || (!is_table && !is_read(name.ptr)))
			continue;
		if (!sql_list_columns(database, name.ptr)) {
			diag_tally(reader->diag, is_read(name.ptr) ? DIAG_DAMAGE : DIAG_WARNING,
			    "nsys.unread_tables", 1, "%.*s is not a plain table; skipped it",
			    STR_ARG(name));
		} else if (!is_read(name.ptr) && holds_events(database, name) &&
		    (count = count_rows(database, name.ptr))) {
			total += count;
			if (names->len < MOST_NAMED)
				buf_printf(names, "%s%.*s", names->len ? ", " : "", STR_ARG(name));
		}
	}
	diag_skip(reader->diag, "nsys.unread_rows", total,
	    "skipped the events in tables that are not read: %s", total ? buf_c_string(names) : "");
}

/* Reports that only add up slices have no use for flows. */
static bool
wants_flows(const struct ev_needs *needs)
{
	return needs->flows || !needs->ignores_flow_ids || !needs->ignores_slice_arguments;
}

static void
read_export(struct nsys_reader *reader)
{
	if (wants_flows(&reader->sink->needs))
		reader->launches = sorter_open(SHARE_SMALL, reader->diag);
	nsys_put_facts(reader);
	nsys_places_open(&reader->places, &reader->strings, reader->sink);
	for (size_t i = 0; i < COUNT_OF(families); i++) {
		for (const struct nsys_table *table = families[i]; table->name; table++)
			read_table(reader, table);
	}
	nsys_put_launches(reader);
	sorter_close(reader->launches);
	nsys_put_samples(reader);
	count_unread(reader);
	diag_count(reader->diag, "nsys.call_stacks",
	    count_rows(&reader->database, "OSRT_CALLCHAINS") +
		count_rows(&reader->database, "CUDA_CALLCHAINS"));
	nsys_places_free(&reader->places);
}

static void
refuse(struct sql_database *database)
{
	bool is_rocpd = false;

	SQL_EACH (row, database, SCHEMA, "name")
		is_rocpd |= str_starts(sql_string(row, 0), STR("rocpd_"));
	if (is_rocpd)
		diag_fail(database->diag,
		    "this is rocprofv3's database; make a Perfetto trace of it with "
		    "rocpd convert -i FILE --output-format pftrace");
	else if (sql_file_is_cut(&database->file))
		diag_fail(database->diag, "the database is cut short before its list of tables");
	else if (database->diag->status != STATUS_OK)
		diag_fail(database->diag, "the database's list of tables is damaged");
	else
		diag_fail(database->diag,
		    "this is an SQLite database, but not an export of Nsight Systems: it has no "
		    "table " NSYS_STRINGS);
}

void
nsys_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct diag *diag = in->diag;
	struct nsys_reader reader = {.sink = sink,
	    .diag = diag,
	    .nvtx_names = table_new(sizeof(struct buf), diag),
	    .name = buf_new(diag),
	    .fields = buf_new(diag),
	    .scratch = buf_new(diag)};

	(void)options;
	if (!input_make_seekable(in))
		return;
	input_nowhere(in);
	if (sql_open(&reader.database, in)) {
		if (nsys_strings_open(&reader.strings, &reader.database))
			read_export(&reader);
		else
			refuse(&reader.database);
		nsys_strings_free(&reader.strings);
	}
	sql_close(&reader.database);
	table_free_bufs(&reader.nvtx_names);
	BUFS_FREE(&reader.name, &reader.fields, &reader.scratch);
}
