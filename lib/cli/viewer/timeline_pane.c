/* The timeline on the screen, and the mouse on it. Its keys are in moves.c. */
#include "cli/viewer/viewer.h"

#define RULER 1
#define FIRST_TRACK 2
#define OVERVIEW_WIDTH 16
#define LINES_OF_A_NOTCH 3

size_t
timeline_room(const struct viewer *viewer)
{
	size_t lines = MAX(viewer_room(viewer) - 1, 1);
	size_t details = MIN(MAX(lines / 8, 3), 8);

	return lines - MIN(details, lines / 2);
}

/* Where the lines of the lineup are on the screen. Pinned ones take up to half of it. */
struct placing {
	size_t room, pinned, first_pinned, first_other;
};

static struct placing
placing_of(const struct viewer *viewer)
{
	size_t room =
	    viewer->chosen.bar.count ? timeline_room(viewer) : MAX(viewer_room(viewer) - 1, 1);
	size_t all_pinned = viewer->lineup.pinned_lines;
	struct placing placing = {room,
	    MIN(all_pinned, all_pinned == lineup_line_count(&viewer->lineup) ? room : room / 2), 0,
	    all_pinned + viewer->lines.top};

	if (viewer->lines.at < all_pinned)
		scroll_to(&placing.first_pinned, viewer->lines.at, placing.pinned);
	return placing;
}

/* It may be past the last. */
static size_t
line_at(struct placing placing, size_t y)
{
	return y < placing.pinned ? placing.first_pinned + y
				  : placing.first_other + y - placing.pinned;
}

static void
keep_cursor_in_sight(struct viewer *viewer)
{
	struct placing placing = placing_of(viewer);
	size_t pinned = viewer->lineup.pinned_lines;
	size_t others = lineup_line_count(&viewer->lineup) - pinned;
	size_t room = placing.room - placing.pinned;

	viewer->lines.top = MIN(viewer->lines.top, others - MIN(others, room));
	if (viewer->lines.at >= pinned)
		scroll_to(&viewer->lines.top, viewer->lines.at - pinned, room);
}

static struct pen
pen_over(struct viewer *viewer, struct cell_range cells, int y, unsigned ink)
{
	int left = timeline_left(&viewer->canvas);

	return (struct pen){
	    &viewer->canvas, left + (int)cells.first, y, left + (int)cells.end, ink};
}

static void
tint_chosen(struct viewer *viewer, int y)
{
	tint_bar(pen_over(viewer, (struct cell_range){0}, y, INK_CHOSEN), &viewer->timeline.strip,
	    bar_window(&viewer->chosen.bar));
}

static void
draw_ruler(struct viewer *viewer)
{
	struct ev_window window = viewer->timeline.window;

	timeline_draw_ruler(&viewer->timeline, &viewer->canvas, RULER);
	if (viewer->mark.start < window.end && viewer->mark.end > window.start) {
		struct pen pen = pen_over(viewer,
		    cells_of(window, timeline_width(&viewer->canvas), viewer->mark), RULER,
		    INK_CURSOR);

		pen_tint(&pen);
	}
}

static void
draw(struct viewer *viewer, int end)
{
	struct canvas *canvas = &viewer->canvas;
	size_t count = lineup_line_count(&viewer->lineup);
	uint32_t title_line = 0;
	uint32_t row;

	keep_cursor_in_sight(viewer);
	viewer->timeline.names.sought = text_in(&viewer->sought);
	draw_ruler(viewer);

	struct placing placing = placing_of(viewer);
	for (size_t i = 0; i < placing.room && line_at(placing, i) < count; i++) {
		size_t line = line_at(placing, i);
		uint32_t number = lineup_line(&viewer->lineup, line).number;
		struct pen title = pen_on_line(canvas, FIRST_TRACK + (int)i, INK_CURSOR);

		title_line = !i || i == placing.pinned ? number : MIN(title_line, number);
		title.end =
		    timeline_draw_line(&viewer->timeline, canvas, title.y, line, title_line);
		if (line == viewer->lines.at)
			pen_tint(&title);
		if (viewer->chosen.bar.count && timeline_row_of(viewer, line, &row) &&
		    row == viewer->chosen.row &&
		    bar_meets(&viewer->chosen.bar, viewer->timeline.window))
			tint_chosen(viewer, title.y);
	}
	if (!count) {
		struct pen pen = pen_on_line(canvas, FIRST_TRACK, INK_FAINT);

		pen_print(&pen,
		    viewer->filter.len ? " No track has such a title. Press & to change the filter."
				       : " The trace has no events.");
	}
	if (viewer->chosen.bar.count)
		details_draw(viewer, FIRST_TRACK + (int)placing.room, end);
}

/* Where the window lies in the trace. */
static void
draw_overview(const struct viewer *viewer, struct pen pen)
{
	struct cell_range seen = cells_of(viewer->whole, OVERVIEW_WIDTH, viewer->timeline.window);

	pen.x = pen.end - OVERVIEW_WIDTH - 1;
	for (size_t x = 0; x < OVERVIEW_WIDTH; x++) {
		bool is_seen = x >= seen.first && x < seen.end;

		pen_glyph(&pen, is_seen ? U'━' : U'┄', is_seen ? '#' : '.');
	}
}

static void
print_title(struct viewer *viewer, struct pen *pen)
{
	timeline_print_window(pen, viewer->picture, viewer->timeline.window);
	if (ev_window_exists(viewer->mark)) {
		pen_print(pen, "  marked ");
		print_length(pen, viewer->mark.end - viewer->mark.start);
	}
	if (viewer->sought.len) {
		pen_print(pen, "  / ");
		pen_text(pen, text_in(&viewer->sought));
		pen_print(pen, " (Esc)");
	}
	if (viewer->filter.len) {
		pen_print(pen, "  & ");
		pen_text(pen, text_in(&viewer->filter));
	}
	if (pen_room(pen) > OVERVIEW_WIDTH + 2)
		draw_overview(viewer, *pen);
}

static struct ev_window
time_under(const struct viewer *viewer, struct ev_window window, int x)
{
	size_t width = timeline_width(&viewer->canvas);

	return cell_window(window, width, moved_by(0, x - timeline_left(&viewer->canvas), width));
}

static void
click(struct viewer *viewer, int x, int y)
{
	struct placing placing = placing_of(viewer);
	size_t line = line_at(placing, (size_t)(y - FIRST_TRACK));
	struct ev_window under = time_under(viewer, viewer->timeline.window, x);
	struct placed_bar slice = {0};

	if (y < FIRST_TRACK || (size_t)(y - FIRST_TRACK) >= placing.room ||
	    line >= lineup_line_count(&viewer->lineup))
		return;
	viewer->lines.at = line;
	viewer->focus = under.start + (under.end - under.start) / 2;

	bool is_on_slices =
	    timeline_row_of(viewer, line, &slice.row) && x >= timeline_left(&viewer->canvas);
	if (is_on_slices &&
	    !(slice.bar = slice_at(viewer->picture, slice.row, viewer->focus)).count)
		slice.bar = slice_longest(viewer->picture, slice.row, under);
	timeline_choose(viewer, slice);
	if (!is_on_slices)
		timeline_fold(viewer, 0);
}

static void
drag(struct viewer *viewer, int x, int y)
{
	struct drag *from = &viewer->drag;
	ev_time length = from->window.end - from->window.start;

	from->has_moved |= x != from->x || y != from->y;
	if (from->y == RULER)
		viewer->mark = ev_window_hull(
		    time_under(viewer, from->window, from->x), time_under(viewer, from->window, x));
	else if (from->x >= timeline_left(&viewer->canvas))
		timeline_set_window(viewer,
		    from->window.start +
			length * (from->x - x) / (ev_time)timeline_width(&viewer->canvas),
		    length);
}

/* The cursor comes along, as it is always in sight. */
static void
scroll_lines(struct viewer *viewer, int way)
{
	struct placing placing = placing_of(viewer);
	size_t pinned = viewer->lineup.pinned_lines;
	size_t others = lineup_line_count(&viewer->lineup) - pinned;
	size_t room = placing.room - placing.pinned;
	size_t top = viewer->lines.top = moved_by(
	    viewer->lines.top, (int64_t)way * LINES_OF_A_NOTCH, others - MIN(others, room) + 1);
	size_t at = MIN(MAX(viewer->lines.at, pinned + top), pinned + top + room - 1);

	if (viewer->lines.at >= pinned && at != viewer->lines.at) {
		viewer->lines.at = at;
		timeline_choose(viewer, (struct placed_bar){0});
	}
}

static void
take_mouse(struct viewer *viewer, const struct key_press *press)
{
	int way = press->mouse == MOUSE_WHEEL_UP ? -1 : 1;
	struct ev_window under = time_under(viewer, viewer->timeline.window, press->x);

	if (press->mouse == MOUSE_PRESS)
		viewer->drag = (struct drag){press->x, press->y, false, viewer->timeline.window};
	else if (press->mouse == MOUSE_DRAG)
		drag(viewer, press->x, press->y);
	else if (press->mouse == MOUSE_RELEASE && !viewer->drag.has_moved)
		click(viewer, press->x, press->y);
	else if (press->mouse != MOUSE_RELEASE && press->x < timeline_left(&viewer->canvas))
		scroll_lines(viewer, way);
	else if (press->mouse != MOUSE_RELEASE)
		timeline_zoom(viewer, under.start + (under.end - under.start) / 2, way);
}

const struct pane timeline_pane = {"The timeline", timeline_bindings,
    "w s\tzoom\ta d\tpan\tDown\tchoose\t/\tfind\tt\ttable\tg\tflame\tq\tquit\tf\tfit\t[ "
    "]\tflow\tEnter\tfold\t&\tfilter\t"
    "m\tmark\tx\tsave\t?\tkeys\t",
    print_title, draw, take_mouse};
