/* All about the chosen slice. Its times come from the picture at once, and its fields from a task.
 */
#include "cli/viewer/viewer.h"
#include "ev/args.h"
#include "view/events.h"

static bool
is_counter(const struct viewer *viewer)
{
	return picture_track_of(viewer->picture, viewer->chosen.row)->is_counter;
}

static void
write_fields(void *context, struct output *out)
{
	struct viewer *viewer = context;

	events_add_fields(viewer->trace->index, viewer->picture, viewer->chosen, &out->buf);
	frame_source_report(viewer->trace->index->frames, out->diag);
}

void
details_start(struct viewer *viewer)
{
	task_stop(&viewer->work[FOR_FIELDS].task);
	if (viewer->chosen.bar.count && !is_counter(viewer))
		viewer_start(viewer, FOR_FIELDS, (struct work){0}, write_fields, viewer);
}

static void
add_name(struct viewer *viewer, struct buf *to)
{
	char digits[NUMBER_SIZE];

	if (!is_counter(viewer)) {
		text_add(to, picture_name(viewer->picture, viewer->chosen.bar.label));
		return;
	}
	picture_add_track_title(
	    viewer->picture, picture_row(viewer->picture, viewer->chosen.row)->track, to);
	buf_add(to, STR(" = "));
	buf_add(to,
	    str_without(
		str_between(digits, put_double(digits, viewer->chosen.bar.low)), STR(".0")));
	buf_add_byte(to, ' ');
	text_add(to, picture_track_of(viewer->picture, viewer->chosen.row)->unit);
}

static void
add_time(struct buf *to, struct text key, const char *sign, ev_time time)
{
	char digits[NUMBER_SIZE + 4];

	buf_printf(to, "\t%.*s=%s", STR_ARG(key), time < 0 ? "" : sign);
	buf_add(to, str_between(digits, put_duration(digits, time)));
}

/* As fields. */
static void
add_times(struct viewer *viewer, struct buf *to)
{
	struct placed_bar chosen = viewer->chosen;
	enum bar_style style = label_style(chosen.bar.label);

	add_time(to, TEXT("start"), "+", chosen.bar.start - viewer->picture->extent.start);
	if (style != BAR_INSTANT && style != BAR_LOSS)
		add_time(to, is_counter(viewer) ? TEXT("held") : TEXT("duration"), "",
		    chosen.bar.end - chosen.bar.start);
	if (style > BAR_DRAWN || is_counter(viewer))
		return;

	/* The picture has no attributes, so this is put right when the fields arrive. */
	struct ev own = {.duration = slice_self(viewer->picture, chosen),
	    .fields = text_trusted(viewer_result(viewer, FOR_FIELDS))};
	add_time(to, TEXT("self"), "", own.duration - ev_waits_of(&own));
}

static struct text
fields_of_chosen(const struct viewer *viewer)
{
	if (label_style(viewer->chosen.bar.label) == BAR_DRAWN &&
	    !viewer_result(viewer, FOR_FIELDS).len)
		return TEXT("\tdrawn from=samples");
	return text_trusted(viewer_result(viewer, FOR_FIELDS));
}

static struct text
shown_key(const struct ev_field *field)
{
	return ev_is_attr(field) ? text_after(field->key, 1) : field->key;
}

/* One after another, over the lines up to `end`. Returns whether all had room. */
static bool
draw_fields(struct pen *pen, struct text fields, int end)
{
	for (struct ev_field field; ev_next_field(&fields, &field);) {
		if (pen->x > 1 &&
		    canvas_width_of(pen->canvas, ev_field_text(&field)) - 4 > pen_room(pen)) {
			if (pen->y + 1 >= end)
				return false;
			*pen = (struct pen){pen->canvas, 1, pen->y + 1, pen->end};
		}
		pen->ink = INK_FAINT;
		pen_text(pen, shown_key(&field));
		pen->x++;
		pen->ink = INK_PLAIN;
		pen_text_to_fit(pen, ev_unquoted(field.value));
		pen->x += 2;
	}
	return true;
}

void
details_draw(struct viewer *viewer, int y, int end)
{
	struct buf *text = &viewer->canvas.text;
	struct pen pen = pen_on_line(&viewer->canvas, y, INK_BANNER);
	struct pen line = pen;

	if (y >= end)
		return;
	pen_fill(&line, ' ', ' ');
	text->len = 0;
	add_name(viewer, text);
	pen.x = 1;
	pen_text_to_fit(&pen, text_in(text));
	text->len = 0;
	add_times(viewer, text);
	text_add(text, fields_of_chosen(viewer));
	pen = (struct pen){&viewer->canvas, 1, y + 1, viewer->canvas.width};
	if (y + 1 < end && !draw_fields(&pen, text_in(text), end)) {
		line.x = line.end - (int)strlen(" i shows all ");
		pen_print(&line, " i shows all ");
	}
}

static void
add_line(struct buf *to, struct text key)
{
	buf_add(to, STR("\n "));
	text_add(to, key);
	buf_printf(to, "%*s", (int)(20 - MIN(key.len, 18)), "");
}

static void
add_all(struct viewer *viewer, struct buf *to)
{
	struct picture *picture = viewer->picture;
	struct buf *fields = &viewer->canvas.text;
	char digits[NUMBER_SIZE];

	if (!viewer->chosen.bar.count)
		return;
	fields->len = 0;
	add_name(viewer, to);
	buf_add_byte(to, '\n');
	add_line(to, TEXT("process"));
	picture_add_process_title(
	    picture, picture_track_of(picture, viewer->chosen.row)->process, to);
	add_line(to, TEXT("track"));
	picture_add_track_title(picture, picture_row(picture, viewer->chosen.row)->track, to);
	add_line(to, TEXT("on the clock"));
	buf_add(to, str_between(digits, put_nanoseconds(digits, viewer->chosen.bar.start)));
	buf_add(to, STR("ns"));
	add_times(viewer, fields);
	text_add(fields, fields_of_chosen(viewer));

	struct text rest = text_in(fields);
	for (struct ev_field field; ev_next_field(&rest, &field);) {
		add_line(to, shown_key(&field));
		text_add(to, ev_unquoted(field.value));
	}
	buf_add_byte(to, '\n');
	for (struct placed_bar outer = viewer->chosen;
	     (outer = slice_parent(picture, outer)).bar.count;) {
		add_line(to, outer.row + 1 == viewer->chosen.row ? TEXT("inside") : TEXT(""));
		text_add(to, picture_name(picture, outer.bar.label));
	}
}

void
details_show_all(struct viewer *viewer, int way)
{
	(void)way;
	if (viewer->chosen.bar.count)
		text_pane_open(viewer, add_all);
	else
		viewer_say(viewer, "choose a slice first, with Down or the mouse");
}
