#include "report/table/sheet.h"

#include <math.h>

#include "format/csv/cell.h"
#include "report/table/display.h"
#include "report/table/names.h"

#define BAR_WIDTH 10
#define GAP 2
#define WIDEST_COLUMN 60 /* with no width to fit, a longer cell pushes the rest of its row */
#define ROOMY_TEXT 30 /* spare columns go before a text gets shorter */
#define SHORTEST_TEXT 20 /* rather than shorten further, lines are left to wrap */
#define SHORTEST_ON_SCREEN 10
#define BAR_TURN 3 /* among the spare columns */
#define SCREEN_MARGIN 3 /* the heading, the count of further rows, and the prompt */
#define FEWEST_ROWS 3

struct column {
	size_t width;
	unsigned turn; /* 0 unless it is spare */
	bool has_figures, has_code, is_gone;
};

struct sheet
sheet_new(const struct sheet_options *options, struct output *out)
{
	return (struct sheet){out, *options, buf_new(out->diag), buf_new(out->diag), 0};
}

size_t
sheet_room(struct sheet *sheet, size_t rows)
{
	struct sheet_options *options = &sheet->options;
	struct diag *diag = sheet->out->diag;

	if (options->height) {
		diag_report(diag);

		size_t taken = SCREEN_MARGIN + diag->host->rows_said();
		options->most_rows = MAX(options->height, taken + FEWEST_ROWS) - taken;
		options->height = 0;
	}
	return options->most_rows ? (size_t)MIN(rows, options->most_rows) : rows;
}

struct buf *
sheet_cell(struct sheet *sheet)
{
	if (sheet->cell_count++)
		buf_add_byte(&sheet->held, '\t');
	return &sheet->held;
}

void
sheet_heading(struct sheet *sheet, const char *names, enum unit unit)
{
	for (struct str rest = str_from(names); rest.len;) {
		struct column *column = BUF_SLOT(&sheet->columns, struct column, sheet->cell_count);
		size_t len = strcspn(rest.ptr, "\t");

		if (column)
			column->has_figures = true;
		buf_add(sheet_cell(sheet), (struct str){rest.ptr, len});
		if (!sheet_is_aligned(sheet) && (unit == UNIT_TIME || unit == UNIT_BYTES))
			buf_add(&sheet->held, unit == UNIT_TIME ? STR("_ns") : STR("_bytes"));
		rest = str_after(rest, MIN(len + 1, rest.len));
	}
}

void
measure_add_heading(struct sheet *sheet, const char *name, struct measure measure)
{
	sheet_heading(sheet, name, measure.unit);
	if (measure.unit_name.len) {
		buf_add_byte(&sheet->held, '_');
		text_add(&sheet->held, measure.unit_name);
	}
}

void
sheet_as_code(struct sheet *sheet)
{
	struct column *column = BUF_SLOT(&sheet->columns, struct column, sheet->cell_count - 1);

	if (column)
		column->has_code = true;
}

void
sheet_spare(struct sheet *sheet, unsigned turn)
{
	struct column *column = BUF_SLOT(&sheet->columns, struct column, sheet->cell_count - 1);

	if (column)
		column->turn = turn;
}

void
sheet_text(struct sheet *sheet, struct text text)
{
	text_add(sheet_cell(sheet), text);
	for (size_t i = 0; i < text.len; i++)
		sheet->cell_count += text.ptr[i] == '\t';
}

void
sheet_none(struct sheet *sheet)
{
	sheet_text(sheet, sheet->options.form == SHEET_CSV ? TEXT("") : TEXT("-"));
}

static void
add_figure(struct sheet *sheet, int128 value, enum unit unit, bool is_change)
{
	struct buf *cell = sheet_cell(sheet);
	char *to = buf_room(cell, NUMBER_SIZE + 1);

	if (to && !sheet_is_aligned(sheet))
		buf_commit(cell, put_exact_figure(to, value, unit));
	else if (to)
		buf_commit(
		    cell, put_figure(is_change && value > 0 ? PUT(to, "+") : to, value, unit));
}

void
sheet_figure(struct sheet *sheet, int128 value, enum unit unit)
{
	add_figure(sheet, value, unit, false);
}

void
sheet_change(struct sheet *sheet, int128 value, enum unit unit)
{
	add_figure(sheet, value, unit, true);
}

void
sheet_percent(struct sheet *sheet, int128 part, int128 whole, bool is_change)
{
	if (whole <= 0) {
		sheet_none(sheet);
		return;
	}

	double ratio = fmax(-1e30, fmin((double)part / (double)whole, 1e30));
	int128 tenths = (int128)round(1000 * ratio);
	struct buf *cell = sheet_cell(sheet);
	char *to = buf_room(cell, NUMBER_SIZE + 2);

	if (!to)
		return;
	if (sheet_is_aligned(sheet) && is_change && tenths > 0)
		*to++ = '+';
	to = put_scaled(to, tenths, 1);
	buf_commit(cell, sheet_is_aligned(sheet) ? PUT(to, "%") : to);
}

void
sheet_bar(struct sheet *sheet, int128 part, int128 whole)
{
	if (!sheet_is_aligned(sheet))
		return;

	int128 size = part < 0 ? -part : part;
	double share = size ? (double)size / (double)MAX(whole, size) : 0;
	struct buf *cell = sheet_cell(sheet);
	sheet_spare(sheet, BAR_TURN);
	for (long i = lround(BAR_WIDTH * share); i > 0; i--)
		buf_add_byte(cell, part < 0 ? '-' : '#');
}

static void
write_csv_row(struct buf *to, struct text row)
{
	for (;;) {
		size_t len = scan(row.ptr, row.len, find_tab);

		csv_add_text(to, (struct text){row.ptr, len}, CSV_FOR_SPREADSHEETS);
		if (len == row.len)
			return;
		buf_add_byte(to, ',');
		row = text_after(row, len + 1);
	}
}

void
sheet_end_row(struct sheet *sheet)
{
	struct buf *to = &sheet->out->buf;

	sheet->cell_count = 0;
	if (sheet_is_aligned(sheet)) {
		buf_add_byte(&sheet->held, '\n');
		return;
	}
	if (sheet->options.form == SHEET_CSV)
		write_csv_row(to, text_in(&sheet->held));
	else
		text_add(to, text_in(&sheet->held));
	buf_add_byte(to, '\n');
	sheet->held.len = 0;
	output_tick(sheet->out);
}

static void
measure_columns(struct sheet *sheet)
{
	size_t most = MAX(sheet->options.width, (size_t)WIDEST_COLUMN);

	for (struct str rows = buf_str(&sheet->held); rows.len;) {
		struct text row = text_take_line(&rows);
		struct column *column;

		for (size_t i = 0;
		     row.len && (column = BUF_SLOT(&sheet->columns, struct column, i)); i++) {
			size_t width = display_width(take_cell(&row));

			column->width = MAX(column->width, MIN(width, most));
		}
	}
}

static size_t
total_width(const struct sheet *sheet, size_t longest_text)
{
	size_t total = 0;

	BUF_EACH (const struct column, column, &sheet->columns) {
		if (!column->is_gone)
			total += GAP +
			    (column->has_figures ? column->width
						 : MIN(column->width, longest_text));
	}
	return total - MIN(total, (size_t)GAP);
}

/* NULL if none is left. */
static struct column *
next_spare(const struct sheet *sheet)
{
	struct column *next = NULL;

	BUF_EACH (struct column, column, &sheet->columns) {
		if (column->turn && !column->is_gone && (!next || column->turn < next->turn))
			next = column;
	}
	return next;
}

/* Drops spare columns, and then narrows the widest text again and again, until the table fits. */
static void
fit_columns(struct sheet *sheet)
{
	bool may_drop = !sheet->options.keeps_columns ||
	    total_width(sheet, SHORTEST_TEXT) < total_width(sheet, SIZE_MAX);

	for (struct column *spare; may_drop &&
	     total_width(sheet, ROOMY_TEXT) > sheet->options.width && (spare = next_spare(sheet));)
		spare->is_gone = true;
	while (total_width(sheet, SIZE_MAX) > sheet->options.width) {
		struct column *widest = NULL;

		BUF_EACH (struct column, column, &sheet->columns) {
			if (!column->has_figures && (!widest || column->width > widest->width))
				widest = column;
		}
		if (!widest ||
		    widest->width <=
			(sheet->options.keeps_columns ? SHORTEST_TEXT : SHORTEST_ON_SCREEN))
			return;
		widest->width--;
	}
}

static size_t
add_cell(const struct sheet *sheet, struct text cell, size_t room)
{
	struct buf *to = &sheet->out->buf;
	size_t indent = 0;

	while (sheet->is_indented && indent < cell.len && is_one_of(cell.ptr[indent], " |+"))
		indent++;
	buf_add(to, (struct str){cell.ptr, indent});
	return indent +
	    name_add(to, text_after(cell, indent),
		indent ? MAX(room, indent + SHORTEST_ON_SCREEN) - indent : room);
}

static void
write_aligned_row(const struct sheet *sheet, struct text row, bool is_heading)
{
	const struct column *column = BUF_ITEMS(&sheet->columns, struct column);
	struct buf *to = &sheet->out->buf;
	size_t blanks = 0; /* written only before more text, so that no line ends in them */

	for (; row.len; column++) {
		struct text cell = take_cell(&row);
		bool must_fit = sheet->options.width && !column->has_figures;
		size_t end = column->width;

		if (column->is_gone)
			continue;
		if (column->has_figures) {
			end = MIN(display_width(cell), column->width);
			blanks += column->width - end;
		}
		for (; cell.len && blanks; blanks--)
			buf_add_byte(to, ' ');

		size_t room = must_fit ? column->width : SIZE_MAX;
		size_t filled = column->has_code && !is_heading ? display_add_start(to, cell, room)
								: add_cell(sheet, cell, room);
		blanks += end - MIN(filled, end) + GAP;
	}
	buf_add_byte(to, '\n');
	output_tick(sheet->out);
}

static void
write_footer(const struct sheet *sheet, size_t hidden_rows)
{
	struct buf *to = &sheet->out->buf;
	struct str rows = buf_str(&sheet->held);
	struct text headings = text_take_line(&rows);
	size_t gone = 0;

	if (hidden_rows)
		buf_printf(to, "and %zu more; -n 0 shows all", hidden_rows);
	BUF_EACH (const struct column, column, &sheet->columns) {
		struct text heading = take_cell(&headings);

		if (!column->is_gone || !heading.len)
			continue;
		buf_add(to,
		    str_from(gone++	  ? ", "
			    : hidden_rows ? ", and -W 0 adds "
					  : "-W 0 adds "));
		display_add(to, heading, SHORTEST_TEXT);
	}
	if (hidden_rows || gone)
		buf_add_byte(to, '\n');
}

static void
write_aligned(struct sheet *sheet, size_t hidden_rows)
{
	measure_columns(sheet);
	if (sheet->options.width)
		fit_columns(sheet);
	for (struct str rows = buf_str(&sheet->held); rows.len && !sheet->out->diag->stopped;) {
		bool is_heading = rows.len == sheet->held.len;

		write_aligned_row(sheet, text_take_line(&rows), is_heading);
	}
	if (!sheet->out->diag->stopped)
		write_footer(sheet, hidden_rows);
}

void
sheet_close(struct sheet *sheet, size_t rows)
{
	sheet_close_with(sheet, rows - sheet_room(sheet, rows));
}

void
sheet_close_with(struct sheet *sheet, size_t hidden_rows)
{
	if (sheet_is_aligned(sheet) && !sheet->out->diag->stopped)
		write_aligned(sheet, hidden_rows);
	BUFS_FREE(&sheet->columns, &sheet->held);
}
