#include "view/text/timeline.h"

#include <inttypes.h>
#include <math.h>

#include "ev/sample.h"
#include "report/table/figure.h"

#define LEAST_TICK_DISTANCE 11

static struct text
name_of(struct bar_names *names, uint32_t label)
{
	return picture_name(((struct timeline *)names)->lineup->picture, label);
}

struct ev_window
timeline_whole(const struct picture *picture)
{
	struct ev_window whole =
	    ev_window_exists(picture->extent) ? picture->extent : (struct ev_window){0, 0};
	bool ends_in_point = whole.start == whole.end;

	BUF_EACH (const struct picture_track, track, &picture->tracks) {
		if (!track->row_count)
			continue;
		ends_in_point = (ends_in_point && track->all.end <= whole.end) ||
		    (track->all.ends_in_point && track->all.end >= whole.end);
		whole = ev_window_hull(whole, bar_window(&track->all));
	}
	whole.end += ends_in_point ? EV_NS : 0;
	return whole;
}

struct timeline
timeline_new(struct lineup *lineup, struct diag *diag)
{
	return (struct timeline){
	    {name_of}, lineup, timeline_whole(lineup->picture), strip_new(diag)};
}

int
timeline_left(const struct canvas *canvas)
{
	return MIN(MAX(canvas->width / 5 + 2, 8), 32);
}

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

/* To three digits. It needs NUMBER_SIZE of room. */
static char *
put_value(char *to, double value, struct text unit)
{
	static const char prefixes[] = "kMGTPE";
	size_t thousands = 0;

	if (fabs(value) >= 1e20 || (value != 0 && fabs(value) < 1e-6))
		return put_double_g(to, value);
	if (text_equal(unit, EV_UNIT_BYTES))
		return put_figure(to, (int128)(value * (double)FIGURE_ONE), UNIT_BYTES);
	if (text_equal(unit, EV_UNIT_TIME))
		return put_figure(to, (int128)(value * (double)EV_NS), UNIT_TIME);
	for (; fabs(value) >= (thousands ? 1e3 : 1e4); thousands++)
		value /= 1000;
	to = put_figure(to, (int128)(value * (double)FIGURE_ONE), UNIT_NUMBER);
	return thousands ? put_bytes(to, &prefixes[thousands - 1], 1) : to;
}

/* Writes at the right of the pen's part, which then ends before it. */
static void
print_at_end(struct pen *pen, struct str note)
{
	struct pen end = {pen->canvas, pen->end - (int)note.len, pen->y, pen->end, INK_FAINT};

	if (end.x - pen->x < 6)
		return;
	pen->end = end.x - 1;
	pen_print(&end, "%.*s", STR_ARG(note));
}

/* Consumes the words that a line holds, or as much as it holds of a long one. */
static struct text
take_words(struct pen unseen, struct text *title)
{
	struct text line = {title->ptr, title->len - pen_text(&unseen, *title).len};
	size_t len = line.len;

	while (len > line.len / 3 && len < title->len && title->ptr[len] != ' ')
		len--;
	line.len = len > line.len / 3 ? len : line.len;
	*title = text_trusted(str_trim_start(str_after(text_str(*title), line.len)));
	return line;
}

/* A long title goes on over the track's further lines. */
static void
draw_title(struct pen pen, struct text title, uint32_t number, uint32_t lines, int full_end)
{
	struct pen unseen = {pen.canvas, pen.x, -1, full_end};

	for (uint32_t i = 0; i < number && title.len; i++)
		take_words(unseen, &title);
	pen_text_to_fit(&pen, number + 1 < lines ? take_words(unseen, &title) : title);
}

static void
draw_track_title(
    struct timeline *timeline, struct pen pen, struct lineup_line line, uint32_t title_line)
{
	const struct picture *picture = timeline->lineup->picture;
	const struct lineup_entry *entry = lineup_entry(timeline->lineup, line.entry);
	const struct picture_track *track = picture_track(picture, entry->track);
	struct buf *title = &pen.canvas->text;
	char note[NUMBER_SIZE + 1];
	int full_end = pen.end;
	bool is_last = line.number + 1 == entry->height;
	bool is_cut =
	    !track->is_counter && (entry->height < entry->need || !timeline->lineup->hides_idle);
	uint32_t below = is_cut && is_last ? track->first_row + track->row_count - 1 - line.row : 0;
	uint32_t above = 0;

	pen.ink = INK_ACCENT;
	if (entry->is_pinned && !line.number)
		pen_glyph(&pen, U'•', '*');
	pen.x = 1;
	pen.ink = label_style(track->all.label) >= BAR_STATE ? INK_FAINT : INK_PLAIN;
	while (is_cut && line.row - above > track->first_row &&
	    !lineup_shows(timeline->lineup, line.row - above - 1))
		above++;
	if (is_last && track->is_counter)
		print_at_end(
		    &pen, str_between(note, put_value(note, track->all.high, track->unit)));
	else if (above || below)
		print_at_end(&pen,
		    str_between(note,
			put_uint(below ? PUT(note, "+") : PUT(note, "^"), below ? below : above)));
	title->len = 0;
	picture_add_track_title(picture, entry->track, title);
	draw_title(
	    pen, text_in(title), line.number - title_line, entry->height - title_line, full_end);
}

/* The rows at the tops of its lanes: all of them, or just those that have no line. */
static void
add_top_rows(
    struct timeline *timeline, const struct picture_track *track, bool takes_shown, bool weighs)
{
	struct picture *picture = timeline->lineup->picture;

	for (uint32_t row = track->first_row; row < track->first_row + track->row_count; row++) {
		if (!picture_row(picture, row)->depth &&
		    (takes_shown || !lineup_shows(timeline->lineup, row)))
			strip_add_layer(&timeline->strip, picture, row, weighs);
	}
}

/* Lanes that have no line of their own shade the last one, so that a busy track never looks idle.
 */
static void
draw_track(struct timeline *timeline, struct pen pen, struct lineup_line line)
{
	struct picture *picture = timeline->lineup->picture;
	const struct lineup_entry *entry = lineup_entry(timeline->lineup, line.entry);
	const struct picture_track *track = picture_track(picture, entry->track);

	strip_add_row(&timeline->strip, picture, line.row);
	if (track->is_counter) {
		draw_values(pen, &timeline->strip,
		    (struct chart_line){(int)line.number, (int)entry->height,
			MIN(track->all.low, 0), MAX(track->all.high, 0)});
		return;
	}
	if (line.number + 1 == entry->height)
		add_top_rows(timeline, track, false, true);
	draw_slices(pen, &timeline->strip, &timeline->names);
}

static bool
is_scheduling_track(const struct picture_track *track)
{
	return label_style(track->all.label) >= BAR_CPU;
}

/* The next track that a process leaves out, or NULL. Start with `listed` at 0. */
static const struct picture_track *
next_folded(const struct lineup *lineup, size_t process, size_t *at, uint32_t *listed)
{
	while (++*at < lineup_entry_count(lineup) && lineup_entry(lineup, *at)->track != NO_TRACK) {
		if (lineup_lists(lineup, lineup_entry(lineup, *at)) &&
		    ++*listed > lineup_entry(lineup, process)->height)
			return picture_track(lineup->picture, lineup_entry(lineup, *at)->track);
	}
	return NULL;
}

/*
 * The load of the tracks that a process leaves out: of CPUs the share that were busy, and of
 * threads whether one was. A thread may sleep in a slice, so its states count instead, if it has
 * them.
 */
static uint32_t
draw_folded(struct timeline *timeline, struct pen pen, size_t process)
{
	const struct picture_track *track;
	bool has_scheduling = false;
	size_t cpus = 0;
	uint32_t listed = 0;

	for (size_t at = process; (track = next_folded(timeline->lineup, process, &at, &listed));) {
		has_scheduling |= is_scheduling_track(track);
		cpus += label_style(track->all.label) == BAR_CPU;
	}
	listed = 0;
	for (size_t at = process; (track = next_folded(timeline->lineup, process, &at, &listed));) {
		if (!track->is_counter)
			add_top_rows(
			    timeline, track, true, is_scheduling_track(track) == has_scheduling);
	}
	draw_load(pen, &timeline->strip, MAX(cpus, 1));
	return listed - lineup_entry(timeline->lineup, process)->height;
}

/* With little room it does without its id, and then its folder. */
static void
draw_short_title(struct pen *pen, const struct picture_process *process, struct text title)
{
	if (canvas_width_of(pen->canvas, title) > pen_room(pen) && process->naming.name.len)
		title = process->naming.name;
	if (canvas_width_of(pen->canvas, title) > pen_room(pen) && *title.ptr == '/' &&
	    !str_find(text_str(title), STR(" ")).len)
		title = text_trusted(str_file_name(text_str(title)));
	pen_text_to_fit(pen, title);
}

/* Returns the column after the title. */
static int
draw_process_title(struct timeline *timeline, struct pen pen, const struct lineup_entry *entry)
{
	const struct picture *picture = timeline->lineup->picture;
	struct buf *title = &pen.canvas->text;
	int end = pen.end;

	title->len = 0;
	picture_add_process_title(picture, entry->process, title);
	pen.ink = INK_STRONG;
	pen_glyph(&pen, entry->height ? U'▾' : U'▸', entry->height ? '-' : '+');
	pen.x++;
	if (entry->height)
		pen.end = pen.canvas->width;
	draw_short_title(&pen, picture_process(picture, entry->process),
	    title->len ? text_in(title) : TEXT("(no process)"));
	end = MAX(end, pen.x);
	pen.x++;
	pen.ink = INK_FAINT;
	if (entry->height)
		pen_fill(&pen, U'┄', ' ');
	return end;
}

int
timeline_draw_line(
    struct timeline *timeline, struct canvas *canvas, int y, size_t number, uint32_t title_line)
{
	struct lineup_line line = lineup_line(timeline->lineup, number);
	const struct lineup_entry *entry = lineup_entry(timeline->lineup, line.entry);
	struct pen title = {canvas, 0, y, timeline_left(canvas) - 1, INK_FAINT};
	struct pen pen = {canvas, timeline_left(canvas), y, canvas->width};

	strip_start(&timeline->strip, timeline->window, timeline_width(canvas));
	if (entry->track != NO_TRACK) {
		draw_track_title(timeline, title, line, title_line);
		draw_track(timeline, pen, line);
		return title.end;
	}

	uint32_t left_out =
	    line.number || !entry->height ? draw_folded(timeline, pen, line.entry) : 0;
	if (!line.number)
		return draw_process_title(timeline, title, entry);
	pen_print(&title, " %" PRIu32 " more track%s", left_out, left_out == 1 ? "" : "s");
	return title.end;
}

void
timeline_draw_all(struct timeline *timeline, struct canvas *canvas, int width, size_t most_lines,
    struct text title)
{
	size_t count = lineup_line_count(timeline->lineup);
	size_t shown = MIN(count, most_lines);

	canvas_start(canvas, width, 2 + (int)shown + (shown < count || !count));

	struct pen pen = pen_on_line(canvas, 0, INK_PLAIN);
	pen.end = width / 2;
	pen_text_to_fit(&pen, title);
	pen.end = width;
	pen_print(&pen, ": ");
	timeline_print_window(&pen, timeline->lineup->picture, timeline->window);
	timeline_draw_ruler(timeline, canvas, 1);
	for (size_t i = 0; i < shown; i++)
		timeline_draw_line(timeline, canvas, 2 + (int)i, i, 0);
	pen = pen_on_line(canvas, 2 + (int)shown, INK_PLAIN);
	if (count)
		pen_print(&pen, "and %zu more lines; --rows 0 shows all", count - shown);
	else
		pen_print(&pen, "no track has an event here");
}
