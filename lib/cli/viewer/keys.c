/* From a key to what it does, and the list of keys, which is made from the same tables. */
#include "cli/viewer/viewer.h"

static void show_keys(struct viewer *viewer, int way);

/* Esc first undoes whatever was done last, as far as that can be told. */
static void
go_back(struct viewer *viewer, int way)
{
	bool quits = way > 0;

	if (viewer->pane == &text_pane) {
		viewer->pane = viewer->under_text;
	} else if (!quits && viewer->work[FOR_JUMP].task.pid) {
		task_stop(&viewer->work[FOR_JUMP].task);
	} else if (viewer->pane != &timeline_pane && !trace_is_timeless(viewer->trace)) {
		task_stop(&viewer->work[FOR_RANGE].task);
		viewer->pane = &timeline_pane;
	} else if (quits) {
		viewer->quits = true;
	} else if (viewer->sought.len) {
		viewer->sought.len = 0;
	} else if (viewer->chosen.bar.count) {
		timeline_choose(viewer, (struct placed_bar){0});
	} else {
		viewer->mark = EV_NO_WINDOW;
	}
}

static const struct binding common_bindings[] = {
    {{"t"}, "t", "the table of names", range_open_table},
    {{"g"}, "g", "the flame graph", range_open_flame_graph},
    {{"x"}, "x", "save for Perfetto", save_range},
    {{"?"}, "?", "these keys", show_keys},
    {{"Esc", "q Q"}, "Esc q", "let go; back or quit", go_back},
    {{0}},
};

static void
list_keys(struct buf *to, int width, const char *heading, const struct binding *bindings)
{
	const int column_width = 39;
	size_t columns = (size_t)MIN(MAX(width / column_width, 1), 2);
	size_t count = 0;

	while (bindings[count].act)
		count++;
	buf_printf(to, "%s\n", heading);
	for (size_t lines = (count + columns - 1) / columns, line = 0; line < lines; line++) {
		for (size_t i = line; i < count; i += lines)
			buf_printf(to, " %-12s%-*s", bindings[i].label,
			    i + lines < count ? column_width - 13 : 0, bindings[i].help);
		buf_add_byte(to, '\n');
	}
}

static void
add_keys(struct viewer *viewer, struct buf *to)
{
	const struct pane *pane = viewer->under_text;
	int width = viewer->canvas.width;

	list_keys(to, width, pane->name, pane->bindings);
	list_keys(to, width, "\nEverywhere, for the marked range or else the visible one",
	    common_bindings);
	if (pane == &timeline_pane)
		buf_printf(to,
		    "\nThe mouse\n"
		    " Click to choose, drag to pan, and turn the wheel to zoom. Drag on the\n"
		    " ruler to mark a range. Over the titles, click to fold and turn to scroll.\n");
}

static void
show_keys(struct viewer *viewer, int way)
{
	(void)way;
	if (viewer->pane == &text_pane)
		viewer->pane = viewer->under_text;
	else
		text_pane_open(viewer, add_keys);
}

static bool
is_among(const char *name, const char *list)
{
	for (size_t len; list && *list; list += len + (list[len] == ' ')) {
		len = strcspn(list, " ");
		if (str_equal((struct str){list, len}, str_from(name)))
			return true;
	}
	return false;
}

static bool
act_on(struct viewer *viewer, const struct binding *binding, const char *key)
{
	while (binding->act && !is_among(key, binding->keys[0]) && !is_among(key, binding->keys[1]))
		binding++;
	if (binding->act)
		binding->act(viewer, is_among(key, binding->keys[0]) ? -1 : 1);
	return binding->act;
}

static void
take_typing(struct viewer *viewer, const struct key_press *press)
{
	struct buf *answer = &viewer->answer;

	if (press->is_character || is_among(press->name, "Space")) {
		buf_add(answer, press->is_character ? str_from(press->name) : STR(" "));
	} else if (is_among(press->name, "Backspace")) {
		while (answer->len && (answer->data[--answer->len] & 0xc0) == 0x80)
			continue;
	} else if (is_among(press->name, "^U")) {
		answer->len = 0;
	} else if (is_among(press->name, "Enter Esc ^C")) {
		viewer->question = NULL;
		if (is_among(press->name, "Enter"))
			viewer->take_answer(viewer);
	}
}

void
viewer_take_key(struct viewer *viewer, const struct key_press *press)
{
	if (*press->name || press->mouse == MOUSE_PRESS)
		viewer->message.len = 0;
	if (is_among(press->name, "^Z"))
		terminal_suspend();
	else if (viewer->question)
		take_typing(viewer, press);
	else if (is_among(press->name, "^C"))
		viewer->quits = true;
	else if (press->mouse)
		viewer->pane->take_mouse(viewer, press);
	else if (!act_on(viewer, viewer->pane->bindings, press->name))
		act_on(viewer, common_bindings, press->name);
}
