/* What the readers of the tables share. */
#ifndef FORMAT_NSYS_READER_H
#define FORMAT_NSYS_READER_H

#include "ev/fields.h"
#include "format/nsys/places.h"
#include "format/nsys/rows.h"
#include "store/sorter.h"

struct nsys_reader {
	struct sql_database database;
	struct nsys_strings strings;
	struct nsys_places places;
	struct ev_sink *sink;
	struct diag *diag;
	struct sorter *launches; /* calls and work, by correlation id; NULL if no flow is wanted */
	struct table nvtx_names; /* of struct buf: those of domains and categories */
	uint64_t skimmed;
	struct buf name, fields, scratch;
};

/* The first columns of each table of slices. The third is a globalTid or a globalPid. */
enum { NSYS_START, NSYS_END, NSYS_GLOBAL_ID, NSYS_OWN_COLUMNS };

struct nsys_table {
	const char *name;
	struct text category;
	void (*take)(
	    struct nsys_reader *reader, const struct nsys_table *table, const struct sql_rows *row);
	const char *columns;
	const char
	    *argument_columns; /* which follow, and may be read only if arguments are wanted */
};

/* A row with no name ends each. */
extern const struct nsys_table nsys_device_tables[], nsys_call_tables[], nsys_nvtx_tables[];

/*
 * Gives an event its kind and times, and starts the reader's fields. One that has no end becomes a
 * begin. False, with the damage counted, if the times are not valid.
 */
MUST_USE bool nsys_start_slice(
    struct nsys_reader *reader, const struct sql_rows *row, struct text category, struct ev *ev);

COLD void nsys_skip_bad_row(const struct sql_rows *row, const char *fault);

/* Ask once for each slice. */
static inline bool
nsys_wants_arguments(struct nsys_reader *reader)
{
	return !ev_may_omit_arguments(&reader->sink->needs, &reader->skimmed);
}

/* Adds nothing for NULL. */
static inline void
nsys_add_column(struct nsys_reader *reader, struct text key, const struct sql_rows *row, int column)
{
	int64_t value;

	if (sql_has_int(row, column, &value))
		ev_add_int(&reader->fields, key, value);
}

/* With the reader's fields. */
static inline void
nsys_put(struct nsys_reader *reader, const struct nsys_place *place, struct ev *ev)
{
	ev->process = place->process;
	ev->track = place->track;
	ev->fields = text_in(&reader->fields);
	ev_put(reader->sink, ev);
}

/* Keeps a call, or work, until nsys_put_launches() joins them with flows. */
void nsys_note_launch(struct nsys_reader *reader, uint64_t correlation, bool is_work,
    const struct nsys_place *place, ev_time time);
void nsys_put_launches(struct nsys_reader *reader);

#define NSYS_SAMPLES "COMPOSITE_EVENTS"

void nsys_put_samples(struct nsys_reader *reader);

#define NSYS_DIAGNOSTICS "DIAGNOSTIC_EVENT"

void nsys_put_facts(struct nsys_reader *reader);

#endif
