/* evview on a terminal: one state, from which each frame is drawn, and the panes that show it. */
#ifndef CLI_VIEWER_VIEWER_H
#define CLI_VIEWER_VIEWER_H

#include "cli/viewer/task.h"
#include "cli/viewer/terminal.h"
#include "cli/viewer/trace.h"
#include "report/stat/columns.h"
#include "view/flame_graph.h"
#include "view/text/timeline.h"

/* Runs until the user quits, or the picture turns out to be damaged. */
void viewer_run(struct trace *trace, const struct view_options *options);

struct viewer;

/* Two keys that do opposite things, or one. `way` is -1 for the first, and 1 for the second. */
struct binding {
	const char *keys[2]; /* the names of each, with blanks between them */
	const char *label, *help;
	void (*act)(struct viewer *viewer, int way);
};

/* What fills the screen between its first line and its last. */
struct pane {
	const char *name;
	const struct binding *bindings; /* ends with a zeroed one */
	const char *hints; /* for the last line: keys and words in turn, each ended by a tab */
	void (*print_title)(struct viewer *viewer, struct pen *pen);
	void (*draw)(struct viewer *viewer, int end);
	void (*take_mouse)(struct viewer *viewer, const struct key_press *press);
};

extern const struct pane timeline_pane, table_pane, flame_pane, text_pane;

/* One of each may run at a time. */
enum purpose { FOR_FIELDS, FOR_JUMP, FOR_RANGE, FOR_SAVING, PURPOSES };

struct work {
	struct task task;
	const char *doing; /* for the last line; NULL to show nothing */
	void (*finish)(struct viewer *viewer, struct str result); /* unless it fails; may be NULL */
};

/* A place in a list, and the first that is in sight. */
struct scroll {
	size_t at, top;
};

/* What the table and the flame graph are of. */
struct range {
	struct ev_window window;
	uint32_t track; /* or NO_TRACK for all */
	struct buf kind; /* as for --kind, or empty */
	enum stat_column order;
	bool is_reversed;
};

struct viewer {
	struct trace *trace;
	struct picture *picture;
	struct canvas canvas;
	const struct pane *pane, *under_text;
	struct work work[PURPOSES];

	struct buf message; /* until the next key */
	const char *question; /* NULL unless something is being typed */
	struct buf answer;
	void (*take_answer)(struct viewer *viewer);
	struct buf sought, filter;

	struct lineup lineup;
	struct timeline timeline;
	struct ev_window whole, mark; /* the mark may be EV_NO_WINDOW */
	struct scroll lines;
	struct placed_bar chosen;
	ev_time focus; /* to zoom on, and to choose by */
	struct drag {
		int x, y;
		bool has_moved;
		struct ev_window window;
	} drag;

	struct range range;
	struct scroll rows; /* of the table */
	struct flame_graph graph;
	struct scroll frames; /* the chosen frame, and the first depth in sight */
	size_t zoomed_frame;

	struct buf text; /* of the text pane */
	void (*add_text)(struct viewer *viewer, struct buf *to);
	size_t text_top;
	struct buf saved; /* lines about each file that was saved, to be left on the screen */

	bool is_warning; /* the message */
	bool has_folded; /* the user has, so a resize leaves the tracks as they are */
	bool quits;
};

/* run.c */
void viewer_say(struct viewer *viewer, const char *format, ...) PRINTF_LIKE(2);
void viewer_ask(struct viewer *viewer, const char *question, struct text so_far,
    void (*take_answer)(struct viewer *viewer));

/* `work` is given `context`, which need last only for the call. */
void viewer_start(
    struct viewer *viewer, enum purpose purpose, struct work how, task_work *work, void *context);

static inline struct str
viewer_result(const struct viewer *viewer, enum purpose purpose)
{
	const struct task *task = &viewer->work[purpose].task;

	return task->pid || task->has_failed ? (struct str){0} : buf_str(&task->heard[TASK_RESULT]);
}

/* The lines between the first of the screen and the last. */
static inline size_t
viewer_room(const struct viewer *viewer)
{
	return (size_t)MAX(viewer->canvas.height - 2, 1);
}

/* A place moved by so much, and kept in a list of `count`. */
size_t moved_by(size_t at, int64_t distance, size_t count);

/* Moves the top so that `at` is among `room` lines. */
void scroll_to(size_t *top, size_t at, size_t room);

/* keys.c */
void viewer_take_key(struct viewer *viewer, const struct key_press *press);

/* moves.c: the window and the chosen slice of the timeline */
void timeline_set_window(struct viewer *viewer, ev_time start, ev_time length);
void timeline_zoom(struct viewer *viewer, ev_time around, int way);
void timeline_choose(struct viewer *viewer, struct placed_bar slice);
void timeline_fold(struct viewer *viewer, int way); /* what the cursor is on */
void timeline_tidy(struct viewer *viewer, int way);

/* Chooses a slice, and brings it into sight. With `zooms` it is also made wide enough to read. */
void timeline_go_to(struct viewer *viewer, struct placed_bar slice, bool zooms);

/* The row of a line of the lineup. False for the title of a process. */
MUST_USE bool timeline_row_of(const struct viewer *viewer, size_t line, uint32_t *row);

/* The lines that tracks have, while a slice is chosen and its details have the rest. */
size_t timeline_room(const struct viewer *viewer);

extern const struct binding timeline_bindings[];

/* details.c */
void details_draw(struct viewer *viewer, int y, int end);
void details_start(struct viewer *viewer);
void details_show_all(struct viewer *viewer, int way);

/* jumps.c */
void jump_to_sought(struct viewer *viewer, int way);
void jump_to_same_name(struct viewer *viewer, int way);
void jump_to_longest(struct viewer *viewer, struct text name);
void jump_along_flow(struct viewer *viewer, int way);

/* range.c */
void range_open_table(struct viewer *viewer, int way);
void range_open_flame_graph(struct viewer *viewer, int way);
void range_ask_kind(struct viewer *viewer, int way);
void range_switch_tracks(struct viewer *viewer, int way);
void range_print_title(struct viewer *viewer, struct pen *pen);

/* Works out the table or the flame graph again, whichever is shown. */
void range_renew(struct viewer *viewer);

/* Draws why there is no result, and is then false. */
bool range_is_ready(struct viewer *viewer);

/* The marked range, or else the visible one; WINDOW_OF_ALL_TIME if that holds all of the trace. */
struct ev_window range_window(const struct viewer *viewer);

/* For a task: decodes a window into a sink, and ends that. */
void range_read(
    struct viewer *viewer, struct ev_window window, uint32_t track, struct ev_sink *sink);

/* save.c */
void save_range(struct viewer *viewer, int way);

/* text_pane.c: `add_text` is called for each frame, so the text follows a resize or a late result.
 */
void text_pane_open(struct viewer *viewer, void (*add_text)(struct viewer *viewer, struct buf *to));

#endif
