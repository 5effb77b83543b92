/* Times as a timeline shows them: from the start of the trace, and round. */
#include "report/table/figure.h"
#include "view/text/timeline.h"

#define LEAST_TICK_DISTANCE 11

static ev_time
round_down(ev_time time, ev_time step)
{
	return time - (time % step + step) % step;
}

/* As evcut(1) takes it, to no more places than `step` has. */
static void
print_offset(struct pen *pen, ev_time offset, ev_time step)
{
	char digits[NUMBER_SIZE + 4];
	ev_time unit = 1;

	while (unit * 10 <= step)
		unit *= 10;
	offset = round_down(offset + unit / 2, unit);
	*put_duration(digits, offset < 0 ? -offset : offset) = '\0';
	pen_print(pen, "%c%s", offset < 0 ? '-' : '+', digits);
}

static ev_time
origin_of(const struct picture *picture)
{
	return ev_window_exists(picture->extent) ? picture->extent.start : 0;
}

void
print_length(struct pen *pen, ev_time length)
{
	char digits[NUMBER_SIZE + 1];

	*put_figure(digits, length, UNIT_TIME) = '\0';
	pen_print(pen, "%s", digits);
}

void
timeline_print_window(struct pen *pen, const struct picture *picture, struct ev_window window)
{
	ev_time length = window.end - window.start;

	print_offset(pen, window.start - origin_of(picture), length / 100);
	pen_print(pen, " to ");
	print_offset(pen, window.end - origin_of(picture), length / 100);
	pen_print(pen, " (");
	print_length(pen, length);
	pen_print(pen, ")");
}

/* 1, 2 or 5 times a power of ten. */
static ev_time
round_step(ev_time least)
{
	ev_time power = 1;

	while (power * 5 < least)
		power *= 10;
	return power >= least ? power : power * 2 >= least ? power * 2 : power * 5;
}

/* Ticks count from a round time, which stands at the left, so that they stay short at any zoom. */
void
timeline_draw_ruler(const struct timeline *timeline, struct canvas *canvas, int y)
{
	struct ev_window window = timeline->window;
	size_t width = timeline_width(canvas);
	ev_time origin = origin_of(timeline->lineup->picture);
	ev_time step =
	    round_step((window.end - window.start) * LEAST_TICK_DISTANCE / (ev_time)width);
	ev_time power = 1;
	struct pen pen = pen_on_line(canvas, y, INK_FAINT);

	while (power < 30 * step)
		power *= 10;

	ev_time base = MAX(round_down(window.start - origin, power), 0);
	pen.end = timeline_left(canvas) - 1;
	if (base)
		print_offset(&pen, base, 1);
	pen.end = canvas->width;
	for (ev_time tick = round_down(window.start - origin + step - 1, step);
	     tick + origin < window.end; tick += step) {
		char digits[NUMBER_SIZE + 4];
		size_t len = (size_t)(put_duration(digits, tick - base) - digits);

		pen.x = timeline_left(canvas) +
		    (int)cells_of(window, width, (struct ev_window){tick + origin, tick + origin})
			.first;
		pen_glyph(&pen, U'▏', '|');
		if (len < (size_t)pen_room(&pen))
			pen_print(&pen, "%s%.*s", base ? "+" : "", (int)len, digits);
	}
}
