/* When the recording began, and what Nsight had to say of it. */
#include "format/nsys/reader.h"

/* Consumes the fields in hand. */
static void
put_fact(struct nsys_reader *reader, struct text name)
{
	struct ev ev = ev_new(EV_FACT, TEXT(""), TEXT(""), name);

	ev.fields = text_in(&reader->fields);
	ev_put(reader->sink, &ev);
	reader->fields.len = 0;
}

/* Whether the export was asked for times that do not count from the start of the recording. */
static bool
is_shifted(struct nsys_reader *reader, const char *settings)
{
	bool shifts = false;

	SQL_EACH (row, &reader->database, settings, "name value") {
		struct str name = sql_string(row, 0);

		shifts |= (str_ends(name, STR("_TIME_SHIFT")) && sql_int(row, 1)) ||
		    (str_ends(name, STR("_TIME_NORMALIZE")) &&
			str_equal(sql_string(row, 1), STR("true")));
	}
	return shifts;
}

static void
put_clock(struct nsys_reader *reader)
{
	if (is_shifted(reader, "META_DATA_EXPORT") || is_shifted(reader, "EXPORT_META_DATA"))
		return;
	SQL_EACH (row, &reader->database, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs") {
		nsys_add_column(reader, TEXT("epoch"), row, 0);
		put_fact(reader, TEXT("clock"));
	}
}

void
nsys_put_facts(struct nsys_reader *reader)
{
	static const struct text severities[] = {TEXT_INIT("unknown"), TEXT_INIT("info"),
	    TEXT_INIT("warning"), TEXT_INIT("error"), TEXT_INIT("verbose")};

	put_clock(reader);
	SQL_EACH (row, &reader->database, NSYS_DIAGNOSTICS, "severity text") {
		uint64_t severity = (uint64_t)sql_int(row, 0);

		ev_add_text(&reader->fields, TEXT("severity"),
		    severities[severity < COUNT_OF(severities) ? severity : 0]);
		ev_add_string(&reader->fields, TEXT("text"), sql_string(row, 1));
		put_fact(reader, TEXT("diagnostic"));
	}
}
