/* Rows of cells: with tabs and exact figures for programs, or aligned and rounded for people. */
#ifndef REPORT_STAT_SHEET_H
#define REPORT_STAT_SHEET_H

#include "ev/args.h"
#include "report/stat/stat.h"

enum unit {
	UNIT_COUNT,
	UNIT_TIME, /* picoseconds */
	UNIT_NUMBER, /* of STAT_PLACES */
};

struct sheet {
	struct output *out;
	bool aligned;
	uint64_t most_rows;
	size_t figure_columns; /* the first few, which are set to the right */
	struct buf held; /* aligned rows, until their widths are known */
	struct buf *cells; /* where the row is built; NULL between rows */
};

struct sheet sheet_new(const struct stat_options *options, struct output *out);

/* How many of some rows are to be added. */
size_t sheet_room(const struct sheet *sheet, size_t rows);

/* Starts a cell, whose text the caller then adds to the result. */
struct buf *sheet_cell(struct sheet *sheet);

/* Of a column of figures. These come first. */
void sheet_heading(struct sheet *sheet, const char *name, enum unit unit);

/* May hold tabs, and is then several cells. */
void sheet_text(struct sheet *sheet, struct text text);

void sheet_figure(struct sheet *sheet, int128 value, enum unit unit);

/* The same with a "+" where it helps the eye. */
void sheet_change(struct sheet *sheet, int128 value, enum unit unit);

/* `whole` must be positive. */
void sheet_percent(struct sheet *sheet, int128 part, int128 whole, bool is_change);

/* No cell at all unless aligned. Empty unless `part` is positive. */
void sheet_bar(struct sheet *sheet, int128 part, int128 whole);

void sheet_end_row(struct sheet *sheet);

/* Writes what is held, says how many of `rows` had no room, and frees the sheet. */
void sheet_close(struct sheet *sheet, size_t rows);

/* Rounded for people, with its unit. Needs NUMBER_SIZE of room. */
char *put_figure(char *to, int128 value, enum unit unit);

/* Consumes a cell and its tab. */
static inline struct text
take_cell(struct text *cells)
{
	struct text cell = {cells->ptr, scan(cells->ptr, cells->len, find_tab)};

	*cells = text_after(*cells, MIN(cell.len + 1, cells->len));
	return cell;
}

#endif
