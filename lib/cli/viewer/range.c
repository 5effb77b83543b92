/* The table and the flame graph of a range. A task cuts it out as evcut would, and adds it up. */
#include <stdlib.h>

#include "cli/viewer/viewer.h"
#include "report/stat/stat.h"

#define MOST_ROWS 1000

struct ev_window
range_window(const struct viewer *viewer)
{
	struct ev_window window =
	    ev_window_exists(viewer->mark) ? viewer->mark : viewer->timeline.window;

	return window.start <= viewer->whole.start && window.end >= viewer->whole.end
	    ? WINDOW_OF_ALL_TIME
	    : window;
}

/* A filter for the events of one track. Samples are drawn on a track under their own. */
struct one_track {
	struct ev_sink sink;
	struct ev_sink *next;
	struct text process, track;
};

static void
put_if_on_track(struct ev_sink *sink, const struct ev *ev)
{
	const struct one_track *one = (struct one_track *)sink;

	if (!ev_is_timed(ev->kind) ||
	    (text_equal(ev->track, one->track) && text_equal(ev->process, one->process)))
		ev_put(one->next, ev);
}

static struct one_track
one_track_new(const struct picture *picture, uint32_t number, struct ev_sink *next)
{
	const struct picture_track *track = picture_track(picture, number);

	if (track->parent && (track->is_counter || track_has_style(track, BAR_DRAWN)))
		track = picture_track(picture, track->parent - 1);
	return (struct one_track){
	    {put_if_on_track}, next, picture_process(picture, track->process)->id, track->id};
}

void
range_read(struct viewer *viewer, struct ev_window window, uint32_t track, struct ev_sink *sink)
{
	struct input *in = trace_rewind(viewer->trace);
	struct cut_options *options = sink ? allocate(in->diag, sizeof *options) : NULL;
	struct one_track one =
	    track == NO_TRACK ? (struct one_track){0} : one_track_new(viewer->picture, track, sink);

	if (options && window_is_bounded(window)) {
		options->begin = (struct cut_edge){CUT_ABSOLUTE, window.start};
		options->end = (struct cut_edge){CUT_ABSOLUTE, window.end};
		cut_decode(in, options, one.next ? &one.sink : sink);
	} else if (options) {
		any_decode(in, NULL, one.next ? &one.sink : sink);
		frame_source_report(viewer->trace->index->frames, in->diag);
	}
	free(options);
	if (sink)
		sink->end(sink);
}

static const char *
kind_of(struct range *range)
{
	return range->kind.len ? buf_c_string(&range->kind) : NULL;
}

static void
write_table(void *context, struct output *out)
{
	struct viewer *viewer = context;
	struct range *range = &viewer->range;
	struct stat_options options = {kind_of(range), .keys.diag = out->diag,
	    .column = range->order, .sheet = {SHEET_ALIGNED, MOST_ROWS}};

	range_read(viewer, range->window, range->track, stat_groups_open(&options, out));
}

static void
write_flame_graph(void *context, struct output *out)
{
	struct viewer *viewer = context;
	struct call_options options = {
	    kind_of(&viewer->range), .inverted = viewer->range.is_reversed};

	range_read(
	    viewer, viewer->range.window, viewer->range.track, flame_graph_open(&options, out));
}

static void
take_flame_graph(struct viewer *viewer, struct str result)
{
	flame_graph_read(&viewer->graph, result);
}

void
range_renew(struct viewer *viewer)
{
	bool is_table = viewer->pane == &table_pane;

	viewer->rows = viewer->frames = (struct scroll){0};
	viewer->graph.frames.len = viewer->zoomed_frame = 0;
	viewer_start(viewer, FOR_RANGE,
	    (struct work){.doing = "adding up", is_table ? NULL : take_flame_graph},
	    is_table ? write_table : write_flame_graph, viewer);
}

static void
open_pane(struct viewer *viewer, const struct pane *pane)
{
	if (viewer->pane == pane && !trace_is_timeless(viewer->trace)) {
		task_stop(&viewer->work[FOR_RANGE].task);
		viewer->pane = &timeline_pane;
		return;
	}
	if (viewer->pane == &timeline_pane)
		viewer->range.track = NO_TRACK;
	viewer->range.window = range_window(viewer);
	viewer->pane = pane;
	range_renew(viewer);
}

void
range_open_table(struct viewer *viewer, int way)
{
	(void)way;
	open_pane(viewer, &table_pane);
}

void
range_open_flame_graph(struct viewer *viewer, int way)
{
	(void)way;
	open_pane(viewer, &flame_pane);
}

static void
take_kind(struct viewer *viewer)
{
	text_keep(&viewer->range.kind, text_in(&viewer->answer));
	range_renew(viewer);
}

void
range_ask_kind(struct viewer *viewer, int way)
{
	(void)way;
	viewer_ask(viewer, "kind (slices, samples, cpus, states ...)", text_in(&viewer->range.kind),
	    take_kind);
}

void
range_switch_tracks(struct viewer *viewer, int way)
{
	uint32_t row;

	(void)way;
	if (!timeline_row_of(viewer, viewer->lines.at, &row)) {
		viewer_say(viewer, "move to a track in the timeline first");
		return;
	}
	viewer->range.track =
	    viewer->range.track == NO_TRACK ? picture_row(viewer->picture, row)->track : NO_TRACK;
	range_renew(viewer);
}

void
range_print_title(struct viewer *viewer, struct pen *pen)
{
	const struct range *range = &viewer->range;
	struct buf *title = &viewer->canvas.text;

	if (window_is_bounded(range->window))
		timeline_print_window(pen, viewer->picture, range->window);
	else
		pen_print(pen, "all of the trace");
	title->len = 0;
	if (range->track != NO_TRACK) {
		buf_add(title, STR(", "));
		picture_add_track_title(viewer->picture, range->track, title);
	} else if (window_is_bounded(range->window) || viewer->filter.len) {
		buf_add(title, STR(", all tracks"));
	}
	if (range->kind.len)
		buf_printf(title, ", %.*s", STR_ARG(buf_str(&range->kind)));
	if (range->is_reversed && viewer->pane == &flame_pane)
		buf_add(title, STR(", reversed"));
	pen_text(pen, text_in(title));
}

bool
range_is_ready(struct viewer *viewer)
{
	struct pen pen = pen_on_line(&viewer->canvas, 2, INK_FAINT);

	if (viewer_result(viewer, FOR_RANGE).len)
		return true;
	pen_print(&pen,
	    viewer->work[FOR_RANGE].task.pid
		? " Adding up. Any other key still works."
		: " There is nothing to add up. Press e to choose another kind of event.");
	return false;
}
