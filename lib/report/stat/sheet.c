#include "report/stat/sheet.h"

#include <math.h>

#define BAR_WIDTH 10
#define MOST_COLUMNS (STAT_COLUMNS + 1 + STAT_MOST_KEYS)
#define WIDEST_COLUMN 60 /* a longer cell pushes the rest of its own row only */

static const int places_of[] = {[UNIT_COUNT] = 0, [UNIT_TIME] = 3, [UNIT_NUMBER] = STAT_PLACES};

static int128
divide_rounded(int128 size, int128 divisor)
{
	return (size + divisor / 2) / divisor;
}

/* Three digits of size / unit, or all those before the point. */
static char *
put_rounded(char *to, int128 size, int128 unit)
{
	int places = 0;

	for (; unit > 1 && size && divide_rounded(size, unit / 10) < 1000; unit /= 10)
		places++;
	return put_scaled(to, divide_rounded(size, unit), places);
}

static char *
put_rounded_time(char *to, ev_time size)
{
	static const char *const names[] = {"ns", "us", "ms", "s"};
	ev_time unit = EV_NS;
	size_t i = 0;

	for (; i + 1 < COUNT_OF(names) && divide_rounded(size, unit) >= 1000; i++)
		unit *= 1000;
	return put_bytes(put_rounded(to, size, unit), names[i], size ? strlen(names[i]) : 0);
}

char *
put_figure(char *to, int128 value, enum unit unit)
{
	int128 size = value < 0 ? -value : value;

	if (value < 0)
		*to++ = '-';
	if (unit == UNIT_TIME)
		return put_rounded_time(to, size);
	return put_rounded(to, size, unit == UNIT_NUMBER ? STAT_ONE : 1);
}

struct sheet
sheet_new(const struct stat_options *options, struct output *out)
{
	return (struct sheet){.out = out,
	    .aligned = options->aligned,
	    .most_rows = options->most_rows,
	    .held = buf_new(out->diag)};
}

size_t
sheet_room(const struct sheet *sheet, size_t rows)
{
	return sheet->most_rows ? MIN(rows, sheet->most_rows) : rows;
}

struct buf *
sheet_cell(struct sheet *sheet)
{
	if (sheet->cells)
		buf_add_byte(sheet->cells, '\t');
	return sheet->cells = sheet->aligned ? &sheet->held : &sheet->out->buf;
}

void
sheet_heading(struct sheet *sheet, const char *name, enum unit unit)
{
	buf_add(sheet_cell(sheet), str_from(name));
	if (unit == UNIT_TIME && !sheet->aligned)
		buf_add(sheet->cells, STR("_ns"));
	sheet->figure_columns++;
}

void
sheet_text(struct sheet *sheet, struct text text)
{
	text_add(sheet_cell(sheet), text);
}

static void
add_figure(struct sheet *sheet, int128 value, enum unit unit, bool is_change)
{
	struct buf *cell = sheet_cell(sheet);
	char *to = buf_room(cell, NUMBER_SIZE + 1);

	if (to && !sheet->aligned)
		buf_commit(cell, put_scaled(to, value, places_of[unit]));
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
	double ratio = fmax(-1e30, fmin((double)part / (double)whole, 1e30));
	int128 tenths = (int128)round(1000 * ratio);
	struct buf *cell = sheet_cell(sheet);
	char *to = buf_room(cell, NUMBER_SIZE + 2);

	if (!to)
		return;
	if (sheet->aligned && is_change && tenths > 0)
		*to++ = '+';
	to = put_scaled(to, tenths, 1);
	buf_commit(cell, sheet->aligned ? PUT(to, "%") : to);
}

void
sheet_bar(struct sheet *sheet, int128 part, int128 whole)
{
	if (!sheet->aligned)
		return;

	double share = part > 0 ? (double)part / (double)MAX(whole, part) : 0;
	struct buf *cell = sheet_cell(sheet);
	for (long i = lround(BAR_WIDTH * share); i > 0; i--)
		buf_add_byte(cell, '#');
}

void
sheet_end_row(struct sheet *sheet)
{
	buf_add_byte(sheet->cells, '\n');
	sheet->cells = NULL;
	output_tick(sheet->out);
}

static struct text
take_row(struct str *rows)
{
	const char *newline = memchr(rows->ptr, '\n', rows->len);
	struct str row = str_between(rows->ptr, newline);

	*rows = str_after(*rows, row.len + 1);
	return text_trusted(row);
}

static size_t
width_of(struct text cell)
{
	size_t characters = 0;

	for (size_t i = 0; i < cell.len; i++)
		characters += (cell.ptr[i] & 0xc0) != 0x80;
	return characters;
}

static void
write_row(const struct sheet *sheet, struct text row, const size_t *widths)
{
	struct buf *to = &sheet->out->buf;
	size_t blanks = 0; /* owed, so that no line ends in them */

	for (size_t column = 0; row.len; column++) {
		struct text cell = take_cell(&row);
		size_t padding = widths[column] - MIN(width_of(cell), widths[column]);
		bool to_the_right = column < sheet->figure_columns;

		for (blanks += to_the_right ? padding : 0; cell.len && blanks; blanks--)
			buf_add_byte(to, ' ');
		text_add(to, cell);
		blanks += (to_the_right ? 0 : padding) + 2;
	}
	buf_add_byte(to, '\n');
	output_tick(sheet->out);
}

static void
write_aligned(const struct sheet *sheet)
{
	size_t widths[MOST_COLUMNS] = {0};

	for (struct str rows = buf_str(&sheet->held); rows.len;) {
		struct text row = take_row(&rows);

		for (size_t column = 0; row.len; column++) {
			size_t width = width_of(take_cell(&row));

			widths[column] = MAX(widths[column], MIN(width, (size_t)WIDEST_COLUMN));
		}
	}
	for (struct str rows = buf_str(&sheet->held); rows.len;)
		write_row(sheet, take_row(&rows), widths);
}

void
sheet_close(struct sheet *sheet, size_t rows)
{
	struct buf *to = &sheet->out->buf;
	size_t hidden = rows - sheet_room(sheet, rows);

	if (!sheet->out->diag->stopped)
		write_aligned(sheet);
	if (sheet->aligned && hidden) {
		buf_add(to, STR("and "));
		text_add_uint(to, hidden);
		buf_add(to, STR(" more; -n 0 shows all\n"));
	}
	buf_free(&sheet->held);
}
