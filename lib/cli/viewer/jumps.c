/* Going to a slice that may be far away. A task finds it. */
#include "cli/viewer/viewer.h"
#include "select/pattern.h"
#include "view/events.h"

struct jump {
	struct viewer *viewer;
	struct slice_search search;
	struct text name;
	bool is_whole_name;
};

static bool
is_sought(void *context, struct text name)
{
	const struct jump *jump = context;

	return jump->is_whole_name ? text_equal(name, jump->name) : text_holds(name, jump->name);
}

static void
add_rows(const struct lineup *lineup, uint32_t only_track, struct buf *rows)
{
	BUF_EACH (const struct lineup_entry, entry, &lineup->entries) {
		if (entry->track == NO_TRACK ||
		    (only_track == NO_TRACK ? entry->is_filtered_out && !entry->is_pinned
					    : entry->track != only_track))
			continue;

		const struct picture_track *track = picture_track(lineup->picture, entry->track);
		for (uint32_t i = 0; !track->is_counter && i < track->row_count; i++)
			BUF_PUSH(rows, (uint32_t){track->first_row + i});
	}
}

/* Past either end of the trace it goes on from the other. */
static void
write_found(void *context, struct output *out)
{
	struct jump *jump = context;
	struct viewer *viewer = jump->viewer;
	struct slice_search search = jump->search;
	struct buf names = buf_new(out->diag);
	struct buf rows = buf_new(out->diag);
	struct placed_bar found = {0};

	search.names = &names;
	search.rows = &rows;
	add_rows(
	    &viewer->lineup, search.way == SEARCH_LONGEST ? viewer->range.track : NO_TRACK, &rows);
	if (name_list_mark(&viewer->picture->names, is_sought, jump, &names) &&
	    !(found = slice_find(viewer->picture, &search)).bar.count &&
	    search.way != SEARCH_LONGEST) {
		search.start =
		    search.way == SEARCH_ON ? viewer->whole.start - 1 : viewer->whole.end + 1;
		if ((found = slice_find(viewer->picture, &search)).bar.count)
			diag_say(out->diag, "went on from the %s",
			    search.way == SEARCH_ON ? "start" : "end");
	}
	if (trace_is_damaged(viewer->trace))
		diag_fail(out->diag, "the index is damaged; make it again with evindex -o");
	else if (found.bar.count)
		BUF_PUSH(&out->buf, found);
	else
		diag_fail(out->diag, "no slice%s has \"%.*s\" in its name",
		    viewer->filter.len ? " of these tracks" : "", STR_ARG(jump->name));
	BUFS_FREE(&names, &rows);
}

static void
go_to_found(struct viewer *viewer, struct str result)
{
	struct placed_bar found;

	if (result.len != sizeof found)
		return;
	memcpy(&found, result.ptr, sizeof found);
	if (viewer->pane != &text_pane)
		viewer->pane = &timeline_pane;
	timeline_go_to(viewer, found, true);
}

static void
start_search(struct jump jump)
{
	struct buf name = buf_new(jump.viewer->canvas.text.diag);

	jump.name = text_keep(&name, jump.name);
	viewer_start(jump.viewer, FOR_JUMP, (struct work){.doing = "searching", go_to_found},
	    write_found, &jump);
	buf_free(&name);
}

/* From the chosen slice, or else from the edge of the window. */
static struct slice_search
search_onward(const struct viewer *viewer, int way)
{
	struct slice_search search = {.window = viewer->whole,
	    way < 0 ? SEARCH_BACK : SEARCH_ON,
	    viewer->chosen.bar.start,
	    viewer->chosen.row};

	if (!viewer->chosen.bar.count) {
		search.start =
		    way < 0 ? viewer->timeline.window.end : viewer->timeline.window.start;
		search.row = -1;
	}
	return search;
}

static bool
has_slice(struct viewer *viewer)
{
	bool has_one = viewer->chosen.bar.count &&
	    !picture_track_of(viewer->picture, viewer->chosen.row)->is_counter;

	if (!has_one)
		viewer_say(viewer, "choose a slice first, with Down or the mouse");
	return has_one;
}

void
jump_to_same_name(struct viewer *viewer, int way)
{
	if (has_slice(viewer))
		start_search((struct jump){viewer, search_onward(viewer, way),
		    picture_name(viewer->picture, viewer->chosen.bar.label), true});
}

void
jump_to_sought(struct viewer *viewer, int way)
{
	if (viewer->sought.len)
		start_search(
		    (struct jump){viewer, search_onward(viewer, way), text_in(&viewer->sought)});
	else
		jump_to_same_name(viewer, way);
}

void
jump_to_longest(struct viewer *viewer, struct text name)
{
	struct slice_search search = {.window = window_is_bounded(viewer->range.window)
		? viewer->range.window
		: viewer->whole,
	    SEARCH_LONGEST};

	start_search((struct jump){viewer, search, name, true});
}

static void
write_flow_end(void *context, struct output *out)
{
	const struct jump *jump = context;
	struct viewer *viewer = jump->viewer;
	bool goes_back = jump->search.way == SEARCH_BACK;
	struct flow_end end =
	    events_follow_flow(viewer->trace->index, viewer->picture, viewer->chosen, goes_back);
	char time[NUMBER_SIZE + 4];

	frame_source_report(viewer->trace->index->frames, out->diag);
	*put_duration(time, end.time - viewer->picture->extent.start) = '\0';
	if (end.slice.bar.count)
		BUF_PUSH(&out->buf, end.slice);
	else if (end.exists)
		diag_say(
		    out->diag, "the flow's other end is at +%s, where there is no slice", time);
	else
		diag_say(out->diag, "no flow %s this slice or its children",
		    goes_back ? "leads to" : "leaves");
}

void
jump_along_flow(struct viewer *viewer, int way)
{
	if (has_slice(viewer))
		viewer_start(viewer, FOR_JUMP,
		    (struct work){.doing = "following the flow", go_to_found}, write_flow_end,
		    &(struct jump){viewer, search_onward(viewer, way)});
}
