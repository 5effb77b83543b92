#include "format/nsys/reader.h"

#include <inttypes.h>

void
nsys_skip_bad_row(const struct sql_rows *row, const char *fault)
{
	diag_damage(row->database->diag, "nsys.bad_rows", "row %" PRId64 " of %s %s; skipped it",
	    row->number, row->table, fault);
}

bool
nsys_start_slice(
    struct nsys_reader *reader, const struct sql_rows *row, struct text category, struct ev *ev)
{
	int64_t start;
	int64_t end;

	if (!sql_has_int(row, NSYS_START, &start)) {
		nsys_skip_bad_row(row, "has no start");
		return false;
	}

	bool has_end = sql_has_int(row, NSYS_END, &end);
	if (has_end && end < start) {
		nsys_skip_bad_row(row, "ends before it starts");
		return false;
	}
	ev->kind = has_end ? EV_SLICE : EV_BEGIN;
	ev->time = start * EV_NS;
	ev->duration = has_end ? end * EV_NS - ev->time : 0;
	reader->fields.len = 0;
	ev_add_attr(&reader->fields, TEXT("cat"), category);
	return true;
}
