#include "view/text/timeline.h"

#include <inttypes.h>

#include "view/text/titles.h"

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

/* Lanes that have no line shade the last one, so that a busy track never looks idle. */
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
	return track_has_style(track, BAR_CPU) || track_has_states(track);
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
		cpus += track_has_style(track, BAR_CPU);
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
		draw_track_title(timeline->lineup, title, line, title_line);
		draw_track(timeline, pen, line);
		return title.end;
	}

	uint32_t left_out =
	    line.number || !entry->height ? draw_folded(timeline, pen, line.entry) : 0;
	if (!line.number)
		return draw_process_title(timeline->lineup, title, entry);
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
