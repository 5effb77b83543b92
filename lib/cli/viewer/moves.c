/* The keys of the timeline: its window, its lines, and the slice that is chosen. */
#include "cli/viewer/viewer.h"

#define SHORTEST_WINDOW 10

/* A slice that is gone to gets at least so many cells, or else one part in so many of the window.
 */
#define READABLE_CELLS 4
#define PARTS_AROUND_A_SLICE 4

static ev_time
length_of(struct ev_window window)
{
	return window.end - window.start;
}

/* Its edges are round times from the start of the trace, since they are shown and pasted. */
void
timeline_set_window(struct viewer *viewer, ev_time start, ev_time length)
{
	struct ev_window whole = viewer->whole;
	ev_time unit = 1;

	while (unit * 5000 <= length)
		unit *= 10;
	length =
	    MIN(MAX(length + (unit - length % unit) % unit, SHORTEST_WINDOW), length_of(whole));
	start = MIN(MAX(start - (start - whole.start) % unit, whole.start), whole.end - length);
	viewer->timeline.window = (struct ev_window){start, start + length};
}

void
timeline_zoom(struct viewer *viewer, ev_time around, int way)
{
	struct ev_window window = viewer->timeline.window;

	if (way > 0)
		timeline_set_window(
		    viewer, around - (around - window.start) * 2, length_of(window) * 2);
	else if (length_of(window) > SHORTEST_WINDOW)
		timeline_set_window(
		    viewer, around - (around - window.start) / 2, length_of(window) / 2);
}

static bool
has_focus(const struct viewer *viewer)
{
	return viewer->focus >= viewer->timeline.window.start &&
	    viewer->focus < viewer->timeline.window.end;
}

static void
zoom(struct viewer *viewer, int way)
{
	struct ev_window window = viewer->timeline.window;

	timeline_zoom(viewer,
	    viewer->chosen.bar.count && has_focus(viewer) ? viewer->focus
							  : window.start + length_of(window) / 2,
	    way);
}

static void
pan(struct viewer *viewer, int way)
{
	struct ev_window window = viewer->timeline.window;

	timeline_set_window(
	    viewer, window.start + way * (length_of(window) / 4), length_of(window));
}

static void
show_all(struct viewer *viewer, int way)
{
	(void)way;
	viewer->timeline.window = viewer->whole;
}

static void
centre(struct viewer *viewer, struct ev_window part, ev_time length)
{
	timeline_set_window(
	    viewer, part.start - (length - MIN(length_of(part), length * 4 / 5)) / 2, length);
}

static void
fit_chosen(struct viewer *viewer, int way)
{
	struct ev_window part =
	    viewer->chosen.bar.count ? bar_window(&viewer->chosen.bar) : viewer->mark;

	(void)way;
	if (!ev_window_exists(part))
		viewer_say(viewer, "choose a slice first, with Down or the mouse");
	else
		centre(viewer, part,
		    length_of(part) ? length_of(part) * 5 / 4
				    : length_of(viewer->timeline.window) / 8);
}

void
timeline_choose(struct viewer *viewer, struct placed_bar slice)
{
	struct ev_window window = viewer->timeline.window;

	viewer->chosen = slice;
	if (slice.bar.count &&
	    (!has_focus(viewer) || viewer->focus < slice.bar.start ||
		viewer->focus > slice.bar.end))
		viewer->focus = MAX(slice.bar.start, window.start) +
		    (MIN(slice.bar.end, window.end) - MAX(slice.bar.start, window.start)) / 2;
	details_start(viewer);
}

void
timeline_go_to(struct viewer *viewer, struct placed_bar slice, bool zooms)
{
	struct ev_window part = bar_window(&slice.bar);
	ev_time length = length_of(viewer->timeline.window);
	ev_time cells = (ev_time)timeline_width(&viewer->canvas);

	if (zooms && length_of(part) && length_of(part) * cells < READABLE_CELLS * length)
		centre(viewer, part, length_of(part) * PARTS_AROUND_A_SLICE);
	else if (!bar_meets(&slice.bar, viewer->timeline.window))
		centre(viewer, part, length);
	viewer->lines.at = lineup_reveal(&viewer->lineup, slice.row);
	timeline_choose(viewer, slice);
}

static struct lineup_entry *
entry_at(const struct viewer *viewer, size_t line)
{
	return line < lineup_line_count(&viewer->lineup)
	    ? lineup_entry(&viewer->lineup, lineup_line(&viewer->lineup, line).entry)
	    : NULL;
}

bool
timeline_row_of(const struct viewer *viewer, size_t line, uint32_t *row)
{
	const struct lineup_entry *entry = entry_at(viewer, line);

	if (!entry || entry->track == NO_TRACK)
		return false;

	*row = lineup_line(&viewer->lineup, line).row;
	return true;
}

/* The longest slice at the focus, or else in the window. */
static void
move_to_line(struct viewer *viewer, size_t line)
{
	struct ev_window window = viewer->timeline.window;
	size_t width = timeline_width(&viewer->canvas);
	struct placed_bar slice = {0};

	viewer->lines.at = line;
	if (timeline_row_of(viewer, line, &slice.row) && has_focus(viewer))
		slice.bar = slice_longest(viewer->picture, slice.row,
		    cell_window(window, width,
			cells_of(window, width, (struct ev_window){viewer->focus, viewer->focus})
			    .first));
	if (timeline_row_of(viewer, line, &slice.row) && !slice.bar.count)
		slice.bar = slice_longest(viewer->picture, slice.row, window);
	timeline_choose(viewer, slice);
}

/* From a slice, down leads to its longest child in sight, so that it follows where the time went.
 */
static struct placed_bar
relative_of_chosen(struct viewer *viewer, int way)
{
	struct placed_bar chosen = viewer->chosen;
	struct ev_window window = viewer->timeline.window;

	if (!chosen.bar.count || !bar_meets(&chosen.bar, window) ||
	    (way > 0 && !picture_has_row_below(viewer->picture, chosen.row)))
		return (struct placed_bar){0};
	if (way < 0)
		return slice_parent(viewer->picture, chosen);
	window = (struct ev_window){
	    MAX(window.start, chosen.bar.start), MIN(window.end, chosen.bar.end)};
	return (struct placed_bar){
	    slice_longest(viewer->picture, chosen.row + 1, window), chosen.row + 1};
}

static void
move_by_line(struct viewer *viewer, int way)
{
	struct placed_bar relative = relative_of_chosen(viewer, way);

	if (relative.bar.count)
		timeline_go_to(viewer, relative, false);
	else
		move_to_line(
		    viewer, moved_by(viewer->lines.at, way, lineup_line_count(&viewer->lineup)));
}

static void
move_by_page(struct viewer *viewer, int way)
{
	move_to_line(viewer,
	    moved_by(viewer->lines.at, way * (int64_t)timeline_room(viewer),
		lineup_line_count(&viewer->lineup)));
}

static void
move_by_track(struct viewer *viewer, int way)
{
	size_t line = viewer->lines.at;

	for (line += (size_t)way; entry_at(viewer, line); line += (size_t)way) {
		const struct lineup_entry *entry = entry_at(viewer, line);

		if (!lineup_line(&viewer->lineup, line).number &&
		    (entry->track != NO_TRACK || !entry->height)) {
			move_to_line(viewer, line);
			return;
		}
	}
}

static void
move_along_row(struct viewer *viewer, int way)
{
	struct placed_bar next = viewer->chosen;
	struct ev_window window = viewer->timeline.window;
	ev_time from = next.bar.count ? next.bar.start : way < 0 ? window.end : window.start - 1;

	if (!timeline_row_of(viewer, viewer->lines.at, &next.row)) {
		move_by_track(viewer, 1);
		return;
	}
	next.bar = way < 0 ? slice_before(viewer->picture, next.row, from)
			   : slice_after(viewer->picture, next.row, from);
	if (next.bar.count)
		timeline_go_to(viewer, next, false);
	else
		viewer_say(viewer, "this line has nothing %s", way < 0 ? "earlier" : "later");
}

static void
move_to_parent(struct viewer *viewer, int way)
{
	struct placed_bar parent = viewer->chosen.bar.count
	    ? slice_parent(viewer->picture, viewer->chosen)
	    : viewer->chosen;

	(void)way;
	if (parent.bar.count)
		timeline_go_to(viewer, parent, false);
	else
		viewer_say(viewer,
		    viewer->chosen.bar.count ? "this slice has no parent"
					     : "choose a slice first, with Down or the mouse");
}

/* The cursor stays with its track, or else goes to the title of that track's process. */
static void
update_lines(struct viewer *viewer, struct lineup_entry was)
{
	struct lineup *lineup = &viewer->lineup;
	uint32_t row;

	lineup_update(lineup);
	viewer->lines.at = 0;
	for (size_t line = 0; line < lineup_line_count(lineup); line++) {
		const struct lineup_entry *entry = entry_at(viewer, line);
		bool is_chosen = viewer->chosen.bar.count && timeline_row_of(viewer, line, &row) &&
		    row == viewer->chosen.row;

		if (is_chosen) {
			viewer->lines.at = line;
			return;
		}
		if (entry->process == was.process && !lineup_line(lineup, line).number &&
		    (entry->track == was.track || (entry->track == NO_TRACK && !was.is_pinned)))
			viewer->lines.at = line;
	}
	timeline_choose(viewer, (struct placed_bar){0});
}

void
timeline_fold(struct viewer *viewer, int way)
{
	size_t line = viewer->lines.at;
	struct lineup_entry *entry = entry_at(viewer, viewer->lines.at);

	(void)way;
	if (!entry)
		return;
	viewer->has_folded = true;
	if (entry->track == NO_TRACK) {
		entry->height =
		    entry->height && !lineup_line(&viewer->lineup, viewer->lines.at).number
		    ? 0
		    : ALL_TRACKS;
	} else {
		uint32_t full = lineup_full_height(picture_track(viewer->picture, entry->track));

		lineup_unfold(&viewer->lineup, entry, entry->height < full);
	}
	update_lines(viewer, *entry);
	if (entry->track == NO_TRACK && entry->height)
		viewer->lines.at = line;
}

static void
pin(struct viewer *viewer, int way)
{
	struct lineup_entry *entry = entry_at(viewer, viewer->lines.at);

	(void)way;
	if (!entry || entry->track == NO_TRACK) {
		viewer_say(viewer, "move to a track first, with Down or the mouse");
		return;
	}
	entry->is_pinned = !entry->is_pinned;
	update_lines(viewer, *entry);
}

void
timeline_tidy(struct viewer *viewer, int way)
{
	struct placed_bar chosen = viewer->chosen;

	(void)way;
	lineup_fit(&viewer->lineup, viewer->timeline.window, timeline_room(viewer),
	    chosen.bar.count ? picture_row(viewer->picture, chosen.row)->track : NO_TRACK);
	if (chosen.bar.count)
		lineup_reveal(&viewer->lineup, chosen.row);
	viewer->lines.top = 0;
	viewer->has_folded = false;
	update_lines(viewer, (struct lineup_entry){UINT32_MAX});
}

static void
take_filter(struct viewer *viewer)
{
	timeline_choose(viewer, (struct placed_bar){0});
	lineup_filter(&viewer->lineup, text_keep(&viewer->filter, text_in(&viewer->answer)));
	timeline_tidy(viewer, 0);
}

static void
ask_filter(struct viewer *viewer, int way)
{
	(void)way;
	viewer_ask(viewer, "show tracks with (word,word)", text_in(&viewer->filter), take_filter);
}

static void
take_sought(struct viewer *viewer)
{
	text_keep(&viewer->sought, text_in(&viewer->answer));
	if (viewer->sought.len) {
		timeline_choose(viewer, (struct placed_bar){0});
		jump_to_sought(viewer, 1);
	}
}

static void
ask_sought(struct viewer *viewer, int way)
{
	(void)way;
	viewer_ask(viewer, "find", TEXT(""), take_sought);
}

/* m marks the chosen slice or else the window, and M widens the mark to hold that too. */
static void
mark(struct viewer *viewer, int way)
{
	struct ev_window part =
	    viewer->chosen.bar.count ? bar_window(&viewer->chosen.bar) : viewer->timeline.window;
	struct ev_window *marked = &viewer->mark;

	part.end += part.start == part.end;
	if (way > 0)
		*marked = ev_window_hull(*marked, part);
	else
		*marked =
		    marked->start == part.start && marked->end == part.end ? EV_NO_WINDOW : part;
}

const struct binding timeline_bindings[] = {
    {{"w W + =", "s S -"}, "w s", "zoom in, out", zoom},
    {{"a A Left h", "d D Right l"}, "a d", "pan, as the arrows do", pan},
    {{"f F"}, "f", "fit the chosen slice", fit_chosen},
    {{"0 Home"}, "0", "show all of the time", show_all},
    {{"Up k", "Down j"}, "Up Down", "parent, longest child", move_by_line},
    {{"S-Tab", "Tab"}, "S-Tab Tab", "previous, next track", move_by_track},
    {{"PgUp", "PgDn"}, "PgUp PgDn", "previous, next screen", move_by_page},
    {{",", "."}, ", .", "previous, next slice", move_along_row},
    {{"u"}, "u", "parent", move_to_parent},
    {{"#", "*"}, "# *", "previous, next of name", jump_to_same_name},
    {{"[", "]"}, "[ ]", "back, on along a flow", jump_along_flow},
    {{"/"}, "/", "find a name", ask_sought},
    {{"N", "n"}, "N n", "previous, next found", jump_to_sought},
    {{"i"}, "i", "all about the slice", details_show_all},
    {{"m", "M"}, "m M", "mark, widen the mark", mark},
    {{"Enter Space"}, "Enter", "fold or unfold", timeline_fold},
    {{"p"}, "p", "pin the track", pin},
    {{"&"}, "&", "filter the tracks", ask_filter},
    {{"z"}, "z", "fit tracks to the view", timeline_tidy},
    {{0}},
};
