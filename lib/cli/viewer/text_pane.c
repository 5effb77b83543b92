/* Lines to read, over another pane. Those that do not start with a blank are headings. */
#include "cli/viewer/viewer.h"

#define LINES_OF_A_NOTCH 3

void
text_pane_open(struct viewer *viewer, void (*add_text)(struct viewer *viewer, struct buf *to))
{
	if (viewer->pane != &text_pane)
		viewer->under_text = viewer->pane;
	viewer->pane = &text_pane;
	viewer->add_text = add_text;
	viewer->text_top = 0;
}

/* A long line goes on in the next, from the left edge, so that it can be copied. Returns how many.
 */
static size_t
draw_lines(struct viewer *viewer, int first, int end)
{
	int y = first;

	for (struct str rest = buf_str(&viewer->text); rest.len;) {
		struct text line = {rest.ptr, rest.len - str_find(rest, STR("\n")).len};
		unsigned ink = *line.ptr == ' ' ? INK_PLAIN : INK_STRONG;

		rest = str_after(rest, MIN(line.len + 1, rest.len));
		for (size_t before = SIZE_MAX;
		     line.len < before && (line.len || before == SIZE_MAX); y++) {
			struct pen pen =
			    pen_on_line(&viewer->canvas, y >= 1 && y < end ? y : -1, ink);

			before = line.len;
			line = pen_text(&pen, line);
		}
	}
	return (size_t)(y - first);
}

static void
draw(struct viewer *viewer, int end)
{
	viewer->text.len = 0;
	viewer->add_text(viewer, &viewer->text);

	size_t count = draw_lines(viewer, 0, 0);
	viewer->text_top = MIN(viewer->text_top, count - MIN(count, viewer_room(viewer)));
	draw_lines(viewer, 1 - (int)viewer->text_top, end);
}

static void
move(struct viewer *viewer, int distance)
{
	viewer->text_top = moved_by(viewer->text_top, distance, INT32_MAX);
}

static void
move_by_page(struct viewer *viewer, int way)
{
	move(viewer, way * (int)viewer_room(viewer));
}

static void
print_title(struct viewer *viewer, struct pen *pen)
{
	viewer->under_text->print_title(viewer, pen);
}

static void
take_mouse(struct viewer *viewer, const struct key_press *press)
{
	if (press->mouse >= MOUSE_WHEEL_UP)
		move(viewer, press->mouse == MOUSE_WHEEL_UP ? -LINES_OF_A_NOTCH : LINES_OF_A_NOTCH);
}

static void
close_pane(struct viewer *viewer, int way)
{
	(void)way;
	viewer->pane = viewer->under_text;
}

static const struct binding bindings[] = {
    {{"Up k", "Down j"}, .act = move},
    {{"PgUp", "PgDn Space"}, .act = move_by_page},
    {{"Enter i"}, .act = close_pane},
    {{0}},
};

const struct pane text_pane = {
    NULL, bindings, "Up Down\tscroll\tq\tback\t", print_title, draw, take_mouse};
