/* The flame graph, with one frame chosen and one that fills the width. */
#include "cli/viewer/viewer.h"
#include "select/pattern.h"
#include "view/text/flame.h"

#define FIRST_DEPTH 1
#define DETAILS 2

static const struct flame_frame *
frame_at(const struct viewer *viewer, size_t number)
{
	return flame_frame(&viewer->graph, number);
}

static ev_time
width_of(const struct flame_frame *frame)
{
	return frame->span.end - frame->span.start;
}

static void
draw(struct viewer *viewer, int end)
{
	if (!range_is_ready(viewer) || !viewer->graph.frames.len || !viewer->canvas.width)
		return;

	const struct flame_frame *chosen = frame_at(viewer, viewer->frames.at);
	size_t room = (size_t)MAX(end - FIRST_DEPTH - DETAILS, 1);
	size_t *top = &viewer->frames.top;
	scroll_to(top, MIN(chosen->depth + room / 2, viewer->graph.depths - 1), room);
	scroll_to(top, chosen->depth, room);
	for (size_t depth = *top; depth < MIN(*top + room, viewer->graph.depths); depth++) {
		int y = FIRST_DEPTH + (int)(depth - *top);

		flame_draw_depth(pen_on_line(&viewer->canvas, y, INK_PLAIN), &viewer->graph,
		    viewer->zoomed_frame, (uint32_t)depth, text_in(&viewer->sought),
		    &viewer->timeline.strip);
		if (depth == chosen->depth)
			tint_bar(pen_on_line(&viewer->canvas, y, INK_CHOSEN),
			    &viewer->timeline.strip, chosen->span);
	}

	struct pen pen = pen_on_line(&viewer->canvas, end - DETAILS, INK_BANNER);
	pen_print(&pen, " ");
	pen_text_to_fit(&pen, chosen->name);
	pen_fill(&pen, ' ', ' ');
	pen = (struct pen){&viewer->canvas, 1, end - 1, viewer->canvas.width, INK_PLAIN};
	pen_text(&pen, chosen->figures);
}

/* It zooms out as far as it must to show the frame. */
static void
choose(struct viewer *viewer, size_t number)
{
	struct ev_window span = frame_at(viewer, number)->span;

	viewer->frames.at = number;
	while (viewer->zoomed_frame &&
	    (span.start >= frame_at(viewer, viewer->zoomed_frame)->span.end ||
		span.end <= frame_at(viewer, viewer->zoomed_frame)->span.start))
		viewer->zoomed_frame = frame_at(viewer, viewer->zoomed_frame)->parent;
}

static void
move_by_depth(struct viewer *viewer, int way)
{
	size_t from = viewer->frames.at;
	size_t widest = from;

	if (!viewer->graph.frames.len)
		return;
	for (size_t i = from + 1; i < flame_frame_count(&viewer->graph) &&
	     frame_at(viewer, i)->depth > frame_at(viewer, from)->depth;
	     i++) {
		if (frame_at(viewer, i)->parent == from &&
		    (widest == from ||
			width_of(frame_at(viewer, i)) > width_of(frame_at(viewer, widest))))
			widest = i;
	}
	choose(viewer, way < 0 ? frame_at(viewer, from)->parent : widest);
}

static void
move_across(struct viewer *viewer, int way)
{
	size_t from = viewer->frames.at;

	for (size_t i = from + (size_t)way; i < flame_frame_count(&viewer->graph);
	     i += (size_t)way) {
		if (frame_at(viewer, i)->depth == frame_at(viewer, from)->depth) {
			choose(viewer, i);
			return;
		}
	}
}

/* Out is to the nearest ancestor that is wider. */
static void
zoom(struct viewer *viewer, int way)
{
	size_t *zoomed = &viewer->zoomed_frame;

	if (way < 0 || !viewer->graph.frames.len) {
		*zoomed = viewer->frames.at;
		return;
	}
	for (ev_time was = width_of(frame_at(viewer, *zoomed));
	     *zoomed && width_of(frame_at(viewer, *zoomed)) < was * 5 / 4;)
		*zoomed = frame_at(viewer, *zoomed)->parent;
}

static void
show_all(struct viewer *viewer, int way)
{
	(void)way;
	viewer->zoomed_frame = viewer->frames.at = 0;
}

static void
reverse(struct viewer *viewer, int way)
{
	(void)way;
	viewer->range.is_reversed = !viewer->range.is_reversed;
	range_renew(viewer);
}

static bool
is_wider(const struct viewer *viewer, size_t a, size_t b)
{
	ev_time difference = width_of(frame_at(viewer, a)) - width_of(frame_at(viewer, b));

	return difference ? difference > 0 : a < b;
}

/* Frames that are found go from the widest. With 0 it starts again. */
static void
find(struct viewer *viewer, int way)
{
	size_t best = 0;

	for (size_t i = 1; viewer->sought.len && i < flame_frame_count(&viewer->graph); i++) {
		if (text_holds(frame_at(viewer, i)->name, text_in(&viewer->sought)) &&
		    (!way ||
			(i != viewer->frames.at &&
			    is_wider(viewer, i, viewer->frames.at) == (way < 0))) &&
		    (!best || is_wider(viewer, i, best) == (way >= 0)))
			best = i;
	}
	if (best)
		choose(viewer, best);
	else
		viewer_say(viewer, "no %sframe has \"%.*s\" in its name", way ? "further " : "",
		    STR_ARG(buf_str(&viewer->sought)));
}

static void
take_sought(struct viewer *viewer)
{
	if (text_keep(&viewer->sought, text_in(&viewer->answer)).len)
		find(viewer, 0);
}

static void
ask_sought(struct viewer *viewer, int way)
{
	(void)way;
	viewer_ask(viewer, "find", TEXT(""), take_sought);
}

static void
click(struct viewer *viewer, int x, size_t depth)
{
	struct ev_window under = cell_window(
	    frame_at(viewer, viewer->zoomed_frame)->span, (size_t)viewer->canvas.width, (size_t)x);
	size_t widest = SIZE_MAX;

	for (size_t i = 0; i < flame_frame_count(&viewer->graph); i++) {
		const struct flame_frame *frame = frame_at(viewer, i);

		if (frame->depth == depth && frame->span.start < under.end &&
		    frame->span.end > under.start &&
		    (widest == SIZE_MAX || is_wider(viewer, i, widest)))
			widest = i;
	}
	if (widest != SIZE_MAX)
		viewer->frames.at = viewer->zoomed_frame = widest;
}

static void
take_mouse(struct viewer *viewer, const struct key_press *press)
{
	if (press->mouse >= MOUSE_WHEEL_UP)
		move_by_depth(viewer, press->mouse == MOUSE_WHEEL_UP ? -1 : 1);
	else if (press->mouse == MOUSE_PRESS && viewer->graph.frames.len && press->x >= 0 &&
	    press->y >= FIRST_DEPTH)
		click(viewer, press->x, viewer->frames.top + (size_t)(press->y - FIRST_DEPTH));
}

static const struct binding bindings[] = {
    {{"Up k u", "Down j"}, "Up Down", "caller, widest callee", move_by_depth},
    {{"Left a h ,", "Right d l ."}, "Left Right", "the frames beside it", move_across},
    {{"w f + = Enter", "s - Backspace"}, "w s", "zoom to the frame, out", zoom},
    {{"0 Home"}, "0", "show all", show_all},
    {{"/"}, "/", "find a name", ask_sought},
    {{"N", "n"}, "N n", "wider, narrower found", find},
    {{"r"}, "r", "reverse the stacks", reverse},
    {{"o"}, "o", "one track, or all", range_switch_tracks},
    {{"e"}, "e", "another kind of event", range_ask_kind},
    {{0}},
};

const struct pane flame_pane = {"The flame graph", bindings,
    "Down\tchoose\tw s\tzoom\t/\tfind\tr\treverse\tt\ttable\tq\tback\to\tone "
    "track\te\tkind\t?\tkeys\t",
    range_print_title, draw, take_mouse};
