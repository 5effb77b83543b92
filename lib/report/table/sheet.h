/*
 * The one table printer: aligned and rounded for people, or exact for programs.
 *
 * Add the headings, then the rows, each cell by cell and ended by sheet_end_row(). An aligned
 * table is held until sheet_close(); the other forms are written as they come.
 */
#ifndef REPORT_TABLE_SHEET_H
#define REPORT_TABLE_SHEET_H

#include "ev/args.h"
#include "report/table/figure.h"

enum sheet_form { SHEET_TSV, SHEET_CSV, SHEET_ALIGNED };

struct sheet_options {
	enum sheet_form form;
	uint64_t most_rows; /* 0 for all */
	size_t width; /* that an aligned table's texts are shortened to fit; 0 for any */
	bool keeps_columns; /* unless a name is too long, as scripts give a width for names */
	size_t height; /* of a screen that decides `most_rows`, and shows the messages too; or 0 */
};

struct sheet {
	struct output *out;
	struct sheet_options options;
	struct buf columns;
	struct buf held; /* rows with tabs, until they are written in their form */
	size_t cell_count; /* of the row so far */
	bool is_indented; /* a text starts with the lines of a tree, which are never shortened */
};

struct sheet sheet_new(const struct sheet_options *options, struct output *out);

static inline bool
sheet_is_aligned(const struct sheet *sheet)
{
	return sheet->options.form == SHEET_ALIGNED;
}

/*
 * How many of some rows are to be added. On a screen the first call settles that, so the run's
 * messages must have been given by then.
 */
size_t sheet_room(struct sheet *sheet, size_t rows);

/*
 * Heads columns of figures, with tabs between their names. For programs, a heading gets "_ns" or
 * "_bytes". Head a column of text with sheet_text(), and one of bars with sheet_bar(sheet, 0, 0).
 */
void sheet_heading(struct sheet *sheet, const char *names, enum unit unit);

/* The same for one column. A unit of its own is always named: "self_objects". */
void measure_add_heading(struct sheet *sheet, const char *name, struct measure measure);

/* Says that the cells under the last heading are code, which is shortened at its end. */
void sheet_as_code(struct sheet *sheet);

/* Lets the last heading's column go before names get short. The lowest turn, from 1, is first. */
void sheet_spare(struct sheet *sheet, unsigned turn);

/* Starts a cell. The caller adds a text to the result. */
struct buf *sheet_cell(struct sheet *sheet);

/* May hold tabs, and is then several cells. */
void sheet_text(struct sheet *sheet, struct text text);

/* A cell with no value: "-", or in CSV nothing. */
void sheet_none(struct sheet *sheet);

void sheet_figure(struct sheet *sheet, int128 value, enum unit unit);

/* The same, with a "+" in an aligned table. */
void sheet_change(struct sheet *sheet, int128 value, enum unit unit);

/* To one decimal place. No value unless `whole` is positive. */
void sheet_percent(struct sheet *sheet, int128 part, int128 whole, bool is_change);

/* No cell at all unless aligned. The bar of a negative part is of minus signs. */
void sheet_bar(struct sheet *sheet, int128 part, int128 whole);

void sheet_end_row(struct sheet *sheet);

/* Writes what is held, says how many of `rows` had no room, and frees the sheet. */
void sheet_close(struct sheet *sheet, size_t rows);

/* The same, for a caller that has chosen how many to add. */
void sheet_close_with(struct sheet *sheet, size_t hidden_rows);

#endif
