/* The loop: draw a frame, wait for a key or a task, and take all that has come. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/os.h"
#include "cli/viewer/viewer.h"

/* A resize may be heard by another thread, and is then noticed this much later. */
#define WAIT_MS 200

#define MOST_MESSAGE_LINES 3

/* Work that ends sooner is not mentioned. */
#define QUIET_SECONDS 0.15

void
viewer_say(struct viewer *viewer, const char *format, ...)
{
	char message[DIAG_MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof message, format, args);
	va_end(args);
	viewer->message.len = 0;
	viewer->is_warning = false;
	buf_add(&viewer->message, str_from(message));
}

void
viewer_ask(struct viewer *viewer, const char *question, struct text so_far,
    void (*take_answer)(struct viewer *viewer))
{
	viewer->question = question;
	viewer->take_answer = take_answer;
	text_keep(&viewer->answer, so_far);
}

size_t
moved_by(size_t at, int64_t distance, size_t count)
{
	return (size_t)MAX(MIN((int64_t)at + distance, (int64_t)count - 1), 0);
}

void
scroll_to(size_t *top, size_t at, size_t room)
{
	*top = MAX(MIN(*top, at), at + 1 - MIN(at + 1, MAX(room, 1)));
}

/* A failure is said last, and any other message first. Each starts with the program's name. */
static void
pass_on_message(struct viewer *viewer, const struct task *task)
{
	struct str lines = str_without(buf_str(&task->heard[TASK_MESSAGES]), STR("\n"));

	for (struct str next; (next = str_find(lines, STR("\n"))).len;)
		lines = task->has_failed ? str_after(next, 1) : str_between(lines.ptr, next.ptr);
	if (str_starts(lines, STR("evview: ")))
		lines = str_after(lines, strlen("evview: "));
	if (!lines.len && task->has_failed)
		lines = STR("the work was ended by a signal");
	if (lines.len)
		viewer_say(viewer, "%.*s", (int)MIN(lines.len, DIAG_MESSAGE_SIZE), lines.ptr);
	viewer->is_warning |= task->has_failed;
}

void
viewer_start(
    struct viewer *viewer, enum purpose purpose, struct work how, task_work *work, void *context)
{
	struct work *slot = &viewer->work[purpose];

	slot->doing = how.doing;
	slot->finish = how.finish;
	if (!task_start(&slot->task, work, context))
		pass_on_message(viewer, &slot->task);
}

static void
draw_banner(struct viewer *viewer)
{
	struct pen pen = pen_on_line(&viewer->canvas, 0, INK_BANNER);
	struct pen name = pen;

	pen_fill(&name, ' ', ' ');
	name.x = 1;
	name.end = MAX(pen.end / 4, 12);
	pen_text_to_fit(&name, text_in(&viewer->trace->title));
	pen.x = name.x + 2;
	if (viewer->trace->cli->diag.status == STATUS_PARTIAL) {
		pen.ink = INK_WARNING;
		pen_print(&pen, " partial ");
		pen.ink = INK_BANNER;
		pen.x += 2;
	}
	viewer->pane->print_title(viewer, &pen);
}

/* Those that do not fit are left out, but for the last. */
static void
draw_hints(struct pen pen, const char *hints)
{
	const int room_for_last = 8;

	for (const char *key = hints; *key;) {
		const char *word = strchr(key, '\t') + 1;
		const char *next = strchr(word, '\t') + 1;

		if (!*next || next - key + room_for_last <= pen_room(&pen)) {
			pen.ink = INK_ACCENT;
			pen_print(&pen, " %.*s", (int)(word - key - 1), key);
			pen.ink = INK_FAINT;
			pen_print(&pen, " %.*s ", (int)(next - word - 1), word);
		}
		key = next;
	}
}

/* A long one covers some of the pane. */
static void
draw_message(struct viewer *viewer, struct pen pen)
{
	struct text rest = text_in(&viewer->message);
	int lines = (canvas_width_of(pen.canvas, rest) + pen.x) / MAX(pen.end - 1, 1) + 1;

	pen.ink = viewer->is_warning ? INK_WARNING : INK_STRONG;
	if (lines > 1)
		pen = pen_on_line(pen.canvas, pen.y + 1 - MIN(lines, MOST_MESSAGE_LINES), pen.ink);
	for (; pen.y < pen.canvas->height; pen.y++, pen.x = 0) {
		pen_print(&pen, " ");
		rest = pen_text(&pen, rest);
		pen_fill(&pen, ' ', ' ');
	}
}

static void
draw_last_line(struct viewer *viewer)
{
	struct pen pen = pen_on_line(&viewer->canvas, viewer->canvas.height - 1, INK_STRONG);

	if (viewer->question) {
		pen_print(&pen, " %s: ", viewer->question);
		pen.ink = INK_PLAIN;
		pen.end--;
		pen_text_to_fit(&pen, text_in(&viewer->answer));
		pen.ink = INK_CURSOR;
		pen.end++;
		pen_print(&pen, " ");
		return;
	}
	for (const struct work *work = viewer->work; work < viewer->work + PURPOSES; work++) {
		double seconds = os_seconds() - work->task.start_time;

		if (work->task.pid && work->doing && seconds > QUIET_SECONDS) {
			pen_print(&pen, " %s, %.0f s", work->doing, seconds);
			pen.x++;
		}
	}
	if (!viewer->message.len) {
		draw_hints(pen, viewer->pane->hints);
		return;
	}
	draw_message(viewer, pen);
}

static void
draw(struct viewer *viewer)
{
	int height = viewer->canvas.height;

	terminal_start_frame(&viewer->canvas);
	if (viewer->canvas.height != height && !viewer->has_folded)
		timeline_tidy(viewer, 0);
	viewer->pane->draw(viewer, viewer->canvas.height - 1);
	draw_banner(viewer);
	draw_last_line(viewer);
	if (!trace_is_damaged(viewer->trace))
		terminal_show(&viewer->canvas);
}

/* False if the terminal is gone. */
static bool
wait_for_news(struct viewer *viewer, int keyboard)
{
	struct pollfd fds[PURPOSES * TASK_PIPES + 1] = {{keyboard, POLLIN}};

	for (size_t i = 0; i < PURPOSES; i++)
		task_watch(&viewer->work[i].task, &fds[1 + i * TASK_PIPES]);
	if (poll(fds, COUNT_OF(fds), WAIT_MS) < 0)
		return true;

	/* All are heard before any is finished, since that may start another. */
	bool has_ended[PURPOSES];
	for (size_t i = 0; i < PURPOSES; i++)
		has_ended[i] = task_hear(&viewer->work[i].task, &fds[1 + i * TASK_PIPES]);
	for (enum purpose i = 0; i < PURPOSES; i++) {
		struct work *work = &viewer->work[i];

		if (has_ended[i] && work->finish && !work->task.has_failed)
			work->finish(viewer, viewer_result(viewer, i));
		if (has_ended[i])
			pass_on_message(viewer, &work->task);
	}
	return !(fds->revents & (POLLHUP | POLLERR | POLLNVAL));
}

static bool
is_working(const struct viewer *viewer)
{
	for (size_t i = 0; i < PURPOSES; i++) {
		if (viewer->work[i].task.pid)
			return true;
	}
	return false;
}

static void
take_turns(struct viewer *viewer)
{
	const struct diag *diag = viewer->canvas.text.diag;
	struct key_press press;

	for (bool has_news = true;
	     !viewer->quits && !diag->stopped && !trace_is_damaged(viewer->trace);) {
		if (has_news)
			draw(viewer);
		has_news = is_working(viewer);
		viewer->quits = !wait_for_news(viewer, terminal_keyboard());
		for (; !viewer->quits && terminal_read(&press); has_news = true)
			viewer_take_key(viewer, &press);
	}
}

static void
start(struct viewer *viewer, const struct view_options *options, struct first_view view)
{
	viewer->timeline.window = view.window;
	viewer->whole = ev_window_hull(viewer->whole, view.window);
	viewer->focus = view.window.start - 1;
	text_add_bytes(&viewer->filter, str_from(options->tracks));
	terminal_start_frame(&viewer->canvas);
	lineup_fit(&viewer->lineup, view.window, timeline_room(viewer), view.track);
	if (view.slice.bar.count)
		timeline_go_to(viewer, view.slice, false);
	if (trace_is_timeless(viewer->trace))
		range_open_flame_graph(viewer, 0);
}

/* A failure is said only once it can be seen. Tasks need not name the file, which is in the banner.
 */
static void
show(struct viewer *viewer, const struct view_options *options, struct first_view view)
{
	struct input *in = &viewer->trace->in;
	const char *name = in->position.name;

	in->position.name = NULL;
	in->diag->mute = true;
	start(viewer, options, view);
	take_turns(viewer);
	terminal_close();
	in->diag->mute = false;
	in->position.name = name;
	if (in->diag->stopped)
		in->diag->host->say(in->diag->program, str_from(in->diag->failure));
}

/* A file that is being saved is finished. What was saved stays on the screen. */
static void
stop(struct viewer *viewer)
{
	struct diag *diag = viewer->canvas.text.diag;

	for (enum purpose i = 0; i < PURPOSES; i++) {
		if (i != FOR_SAVING)
			task_stop(&viewer->work[i].task);
	}
	if (is_working(viewer)) {
		diag_say(diag, "still saving");
		while (is_working(viewer))
			wait_for_news(viewer, -1);
		if (viewer->work[FOR_SAVING].task.has_failed)
			diag_raise(diag, STATUS_ERROR, "%.*s", (int)viewer->message.len,
			    viewer->message.data);
	}
	if (viewer->saved.len)
		fwrite(viewer->saved.data, 1, viewer->saved.len, stdout);
	fflush(stdout);
}

void
viewer_run(struct trace *trace, const struct view_options *options)
{
	struct diag *diag = &trace->cli->diag;
	struct viewer *viewer = allocate(diag, sizeof *viewer);
	struct buf empty = buf_new(diag);

	if (!viewer)
		return;
	*viewer = (struct viewer){trace, &trace->picture,
	    canvas_new(options->is_ascii, false, diag), &timeline_pane,
	    .lineup = lineup_new(&trace->picture, diag), .whole = timeline_whole(&trace->picture),
	    .mark = EV_NO_WINDOW, .range = {.track = NO_TRACK, empty}, .graph = {empty}};
	viewer->message = viewer->answer = viewer->sought = viewer->filter = viewer->text =
	    viewer->saved = empty;
	viewer->timeline = timeline_new(&viewer->lineup, diag);
	for (size_t i = 0; i < PURPOSES; i++)
		viewer->work[i].task = task_new(diag);

	struct first_view view = trace_first_view(trace, options, &viewer->lineup);
	if (!diag->stopped && !trace_is_damaged(trace) && terminal_open(&viewer->canvas)) {
		show(viewer, options, view);
		stop(viewer);
	}
	for (size_t i = 0; i < PURPOSES; i++)
		task_free(&viewer->work[i].task);
	timeline_free(&viewer->timeline);
	lineup_free(&viewer->lineup);
	canvas_free(&viewer->canvas);
	BUFS_FREE(&viewer->message, &viewer->answer, &viewer->sought, &viewer->filter,
	    &viewer->text, &viewer->saved, &viewer->range.kind, &viewer->graph.frames);
	free(viewer);
}
