#include "view/text/canvas.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/number.h"
#include "base/utf8.h"
#include "report/table/display.h"

#define ESCAPE_WIDTH 4
#define ELLIPSIS U'…'

void
canvas_start(struct canvas *canvas, int width, int height)
{
	size_t count = (size_t)MAX(width, 0) * (size_t)MAX(height, 0);

	canvas->cells.len = 0;
	if (!count || !BUF_SLOT(&canvas->cells, struct canvas_cell, count - 1))
		width = height = 0;
	canvas->width = width;
	canvas->height = height;
	BUF_EACH (struct canvas_cell, cell, &canvas->cells)
		cell->glyph = ' ';
}

/* NULL outside the pen's part or the canvas. */
static struct canvas_cell *
cell_at(const struct pen *pen, int x)
{
	const struct canvas *canvas = pen->canvas;

	return x >= 0 && x < MIN(pen->end, canvas->width) && pen->y >= 0 && pen->y < canvas->height
	    ? canvas_cell(canvas, x, pen->y)
	    : NULL;
}

/* Half of a wide character cannot be shown. */
static void
put(struct pen *pen, uint32_t glyph)
{
	struct canvas_cell *cell = cell_at(pen, pen->x);

	if (cell && glyph && !cell->glyph && pen->x)
		cell[-1].glyph = ' ';
	if (cell && pen->x + 1 < pen->canvas->width && !cell[1].glyph)
		cell[1].glyph = ' ';
	if (cell)
		*cell = (struct canvas_cell){glyph, 0, (uint8_t)pen->ink};
	pen->x++;
}

void
pen_glyph(struct pen *pen, uint32_t glyph, char ascii)
{
	put(pen, pen->canvas->is_ascii ? (uint32_t)ascii : glyph);
}

void
pen_fill(struct pen *pen, uint32_t glyph, char ascii)
{
	while (pen->x < pen->end)
		pen_glyph(pen, glyph, ascii);
}

static struct symbol
take(const struct canvas *canvas, struct text *text)
{
	struct symbol symbol = display_take(text);

	if (symbol.code_point ? canvas->is_ascii : !utf8_printable_length(symbol.bytes))
		return (struct symbol){symbol.bytes, ESCAPE_WIDTH * symbol.bytes.len, 0, true};
	return symbol;
}

static void
put_symbol(struct pen *pen, struct symbol symbol)
{
	if (symbol.code_point && !symbol.is_invisible) {
		struct canvas_cell *before = cell_at(pen, pen->x - 1);

		if (!symbol.width && before)
			before->mark = (uint16_t)symbol.code_point;
		for (size_t i = 0; i < symbol.width; i++)
			put(pen, i ? 0 : symbol.code_point);
		return;
	}
	for (size_t i = 0; i < symbol.bytes.len; i++) {
		char shown[ESCAPE_WIDTH] = {symbol.bytes.ptr[i]};
		char *end = symbol.is_invisible
		    ? put_hex_byte(PUT(shown, "\\x"), symbol.bytes.ptr[i])
		    : shown + 1;

		for (const char *at = shown; at < end; at++)
			put(pen, (uint8_t)*at);
	}
}

struct text
pen_text(struct pen *pen, struct text text)
{
	for (struct text rest = text; rest.len; text = rest) {
		struct symbol symbol = take(pen->canvas, &rest);

		if (symbol.width > (size_t)pen_room(pen))
			break;
		put_symbol(pen, symbol);
	}
	return text;
}

int
canvas_width_of(const struct canvas *canvas, struct text text)
{
	size_t width = 0;

	while (text.len && width < INT_MAX / 2)
		width += take(canvas, &text).width;
	return (int)width;
}

/* Names differ most at their two ends. */
void
pen_text_to_fit(struct pen *pen, struct text text)
{
	int width = canvas_width_of(pen->canvas, text);
	int tail = pen_room(pen) * 3 / 5 - 1;

	if (width <= pen_room(pen) || tail < 2) {
		pen_text(pen, text);
		return;
	}

	struct pen head = *pen;
	head.end -= tail + 1;
	pen_text(&head, text);
	pen->x = head.x;
	pen_glyph(pen, ELLIPSIS, '~');
	while (text.len && width > pen_room(pen))
		width -= (int)take(pen->canvas, &text).width;
	pen_text(pen, text);
}

void
pen_print(struct pen *pen, const char *format, ...)
{
	char line[DIAG_MESSAGE_SIZE + SCAN_SLACK] = {0};
	va_list args;

	va_start(args, format);
	vsnprintf(line, DIAG_MESSAGE_SIZE, format, args);
	va_end(args);
	pen_text(pen, text_trusted(str_from(line)));
}

void
pen_tint(struct pen *pen)
{
	for (; pen->x < pen->end; pen->x++) {
		struct canvas_cell *cell = cell_at(pen, pen->x);

		if (cell)
			cell->ink = (uint8_t)pen->ink;
	}
}

void
canvas_write(const struct canvas *canvas, struct output *out)
{
	for (int y = 0; y < canvas->height; y++) {
		const struct canvas_cell *cells = canvas_cell(canvas, 0, y);
		int end = canvas->width;

		while (end && cells[end - 1].glyph == ' ')
			end--;
		for (int x = 0; x < end; x++) {
			char bytes[8];
			char *to = cells[x].glyph ? put_utf8(bytes, cells[x].glyph) : bytes;

			buf_add(&out->buf,
			    str_between(bytes, cells[x].mark ? put_utf8(to, cells[x].mark) : to));
		}
		buf_add_byte(&out->buf, '\n');
		output_tick(out);
	}
}
