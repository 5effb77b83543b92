/* A table for SQL and spreadsheets: a row for each slice, instant, sample and counter value. */
#ifndef FORMAT_CSV_CSV_H
#define FORMAT_CSV_CSV_H

#include "ev/ev.h"
#include "format/csv/cell.h"

#define CSV_MOST_ARGUMENTS 64

struct csv_options {
	enum csv_reader reader;
	struct text arguments[CSV_MOST_ARGUMENTS]; /* the keys of those that get a column */
	size_t argument_count;
};

/* The options must outlast the sink. Memory grows with the tracks and the slices open at once. */
ev_encoder csv_encoder_open;

#endif
