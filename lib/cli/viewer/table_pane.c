/* evstat's table. The task gives its lines, with each name whole at the end of one. */
#include "cli/viewer/viewer.h"

#define FIRST_ROW 2
#define LINES_OF_A_NOTCH 3

/* Below this width some columns give their room to the names. */
#define WIDE 120

struct table_text {
	struct text heading;
	struct str rows;
	size_t name_at, count;
};

/* A last line that says how many rows had no room is not one of them. */
static struct table_text
table_of(const struct viewer *viewer)
{
	struct table_text table = {.rows = viewer_result(viewer, FOR_RANGE)};

	table.heading = text_take_line(&table.rows);
	table.name_at = table.heading.len - MIN(table.heading.len, strlen("name"));
	for (struct str rest = table.rows; rest.len;)
		table.count += !str_starts(text_str(text_take_line(&rest)), STR("and "));
	return table;
}

/* Figures end under the end of their heading. Returns how many bytes from `at` on are not drawn. */
static size_t
left_out_at(const struct viewer *viewer, struct text heading, size_t at)
{
	struct str rest = str_after(text_str(heading), at);
	struct str word = str_trim_start(rest);

	word.len -= str_find(word, STR(" ")).len;
	return viewer->canvas.width < WIDE && at && heading.ptr[at - 1] != ' ' &&
		(str_equal(word, STR("median")) || str_equal(word, STR("p99")))
	    ? (size_t)(word.ptr + word.len - rest.ptr)
	    : 0;
}

static void
draw_line(struct viewer *viewer, struct pen pen, const struct table_text *table, struct text line)
{
	size_t figures = MIN(table->name_at, line.len);
	unsigned ink = pen.ink;

	for (size_t at = 0; at < figures;) {
		size_t left_out = left_out_at(viewer, table->heading, at);
		char shown = line.ptr[at];

		at += MAX(left_out, 1);
		pen.ink = shown == '#' ? INK_SHADE + HUE_COUNTER : ink;
		if (!left_out)
			pen_glyph(&pen, shown == '#' ? U'■' : (uint8_t)shown, shown);
	}
	pen.ink = ink;
	draw_name_to_fit(&pen, text_after(line, figures));
}

static void
draw(struct viewer *viewer, int end)
{
	if (!range_is_ready(viewer))
		return;

	struct table_text table = table_of(viewer);
	struct pen pen = {&viewer->canvas, 1, FIRST_ROW - 1, viewer->canvas.width, INK_STRONG};
	draw_line(viewer, pen, &table, table.heading);
	scroll_to(&viewer->rows.top, viewer->rows.at, (size_t)MAX(end - FIRST_ROW, 1));
	pen.ink = INK_PLAIN;
	for (size_t i = 0; i < table.count && pen.y + 1 < end; i++) {
		struct text line = text_take_line(&table.rows);

		if (i < viewer->rows.top)
			continue;
		pen.y++;
		draw_line(viewer, pen, &table, line);
		if (i == viewer->rows.at)
			pen_tint(&(struct pen){pen.canvas, 0, pen.y, pen.end, INK_CURSOR});
	}
}

static void
move(struct viewer *viewer, int distance)
{
	viewer->rows.at = moved_by(viewer->rows.at, distance, table_of(viewer).count);
}

static void
move_by_page(struct viewer *viewer, int way)
{
	move(viewer, way * ((int)viewer_room(viewer) - 1));
}

static void
go_to_longest(struct viewer *viewer, int way)
{
	struct table_text table = table_of(viewer);
	struct text line = {0};

	(void)way;
	for (size_t i = 0; i <= viewer->rows.at; i++)
		line = text_take_line(&table.rows);
	if (trace_is_timeless(viewer->trace))
		viewer_say(viewer, "this profile has no times; g shows the flame graph");
	else if (line.len)
		jump_to_longest(viewer, text_after(line, MIN(table.name_at, line.len)));
}

static void
change_order(struct viewer *viewer, int way)
{
	static const enum stat_column orders[] = {
	    STAT_DEFAULT, STAT_SELF, STAT_INCLUSIVE, STAT_COUNT, STAT_MAX};
	size_t at = 0;

	(void)way;
	while (orders[at] != viewer->range.order)
		at++;
	viewer->range.order = orders[(at + 1) % COUNT_OF(orders)];
	range_renew(viewer);
}

static void
print_title(struct viewer *viewer, struct pen *pen)
{
	range_print_title(viewer, pen);
	if (viewer->range.order != STAT_DEFAULT)
		pen_print(pen, ", by %s", stat_column_name(viewer->range.order));
}

static void
take_mouse(struct viewer *viewer, const struct key_press *press)
{
	size_t row = viewer->rows.top + (size_t)(press->y - FIRST_ROW);

	if (press->mouse >= MOUSE_WHEEL_UP)
		move(viewer, press->mouse == MOUSE_WHEEL_UP ? -LINES_OF_A_NOTCH : LINES_OF_A_NOTCH);
	else if (press->mouse == MOUSE_PRESS && row == viewer->rows.at)
		go_to_longest(viewer, 0);
	else if (press->mouse == MOUSE_PRESS && press->y >= FIRST_ROW &&
	    row < table_of(viewer).count)
		viewer->rows.at = row;
}

static const struct binding bindings[] = {
    {{"Up k", "Down j"}, "Up Down", "previous, next name", move},
    {{"PgUp", "PgDn Space"}, "PgUp PgDn", "previous, next screen", move_by_page},
    {{"Enter"}, "Enter", "go to its longest slice", go_to_longest},
    {{"s"}, "s", "sort by another column", change_order},
    {{"o"}, "o", "one track, or all", range_switch_tracks},
    {{"e"}, "e", "another kind of event", range_ask_kind},
    {{0}},
};

const struct pane table_pane = {"The table", bindings,
    "Enter\tlongest\ts\tsort\to\tone track\te\tkind\tg\tflame\tq\tback\tx\tsave\t?\tkeys\t",
    print_title, draw, take_mouse};
