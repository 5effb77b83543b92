/* Each line has a label. The lists share the rows that the rest has left. */
#include "report/info/commands.h"
#include "report/table/display.h"
#include "report/table/sheet.h"

#define SCREEN_ROWS 23 /* and the prompt */
#define LABEL_WIDTH 12
#define MOST_FIGURES 4
#define MOST_BUSIEST 3

struct screen {
	const struct findings *findings;
	const struct info_input *input;
	struct buf *to;
	struct buf text;
	size_t rows;
};

/* The longest start that fits and ends before a blank; or all of it. */
static struct text
take_line(struct text *text, size_t room)
{
	struct text line = *text;
	struct text rest = *text;
	size_t width = 0;

	while (rest.len && width <= room) {
		if (*rest.ptr == ' ' && rest.ptr > text->ptr)
			line.len = (size_t)(rest.ptr - text->ptr);
		width += display_take(&rest).width;
	}
	if (width <= room)
		line = *text;
	*text = text_after(*text, MIN(line.len + 1, text->len));
	return line;
}

static void
add_item(struct screen *screen, struct text label, struct text text, size_t most_rows)
{
	size_t room = screen->input->width - LABEL_WIDTH;

	for (size_t row = 1; text.len; row++, label.len = 0) {
		struct text line = text;

		if (row < most_rows)
			line = take_line(&text, room);
		else
			text.len = 0;
		buf_printf(screen->to, "%-*.*s", LABEL_WIDTH, STR_ARG(label));
		display_add_start(screen->to, line, room);
		buf_add_byte(screen->to, '\n');
		screen->rows++;
	}
}

static void
add_text(struct screen *screen, struct text label, size_t most_rows)
{
	add_item(screen, label, text_in(&screen->text), most_rows);
	screen->text.len = 0;
}

static void
add_origin(struct screen *screen)
{
	const struct findings *findings = screen->findings;
	const struct info_input *input = screen->input;
	ev_time span = findings->longest_span ? findings->longest_span : findings->length;
	struct buf *text = &screen->text;

	buf_add(text,
	    str_from(*findings->format ? (*findings->format)->description : "several formats"));
	if (findings->recorder.len)
		buf_add(text, STR(", recorded "));
	buf_add(text, buf_str(&findings->recorder));
	add_text(screen, TEXT("this is"), 2);
	if (span)
		add_figure(text, span, UNIT_TIME);
	else
		buf_add(text, STR("none"));
	buf_add(text, span && input->file_count > 1 ? STR(" at the longest; ") : STR("; "));
	add_figure(text, input->size * FIGURE_ONE, UNIT_BYTES);
	if (input->file_count > 1) {
		buf_add(text, STR(" in "));
		add_count(text, input->file_count, "file", "files");
	}
	add_text(screen, TEXT("span, size"), 1);
	buf_add(text, findings->holds.len ? buf_str(&findings->holds) : STR("no events"));
	add_text(screen, TEXT("holds"), 2);
}

static struct str
without_position(struct str message, const char *path)
{
	if (path && str_starts(message, str_from(path)))
		message = str_after(message, MIN(strlen(path) + strlen(": "), message.len));
	else if (str_starts(message, STR("...")))
		message = str_trim_start(str_after(str_find(message, STR(": ")), 1));
	if (str_starts(message, STR("byte ")) || str_starts(message, STR("line ")))
		message = str_trim_start(str_after(str_find(message, STR(":")), 1));
	return message;
}

/* A count with "lost" in its name is of what the recorder lost. */
static void
add_losses(struct screen *screen)
{
	struct diag *diag = screen->findings->diag;
	struct buf *text = &screen->text;
	const struct tally *worst = NULL;
	bool has_lost = screen->findings->census.loss_marks;
	size_t counted = 0, said = 0;

	for (const struct tally *tally = diag->tallies; tally < diag->tallies + diag->tally_count;
	     tally++) {
		has_lost |= strstr(tally->name, "lost") != NULL;
		counted += !tally->is_note;
		said += tally_is_unsaid(tally);
		if (tally_is_unsaid(tally) && (!worst || tally->own > worst->own))
			worst = tally;
	}
	if (diag->status != STATUS_OK)
		buf_add(text, STR("yes: the input is cut or damaged, so the figures are partial"));
	else if (has_lost)
		buf_add(text, STR("yes: the recorder dropped data, so the figures are partial"));
	else if (counted)
		buf_add(
		    text, STR("nothing in recording or to damage; -v counts what was passed over"));
	else
		buf_add(text, STR("nothing"));
	add_text(screen, TEXT("lost"), 1);
	if (!worst || diag->status != STATUS_OK || screen->input->keeps_messages)
		return;
	add_count(text, worst->own, "time: ", "times: ");
	text_add_bytes(text, without_position(str_from(worst->message), screen->input->path));
	if (said > 1)
		buf_printf(text, "; -v gives %zu more", said - 1);
	add_text(screen, TEXT("note"),
	    str_find(buf_str(&screen->findings->figures), STR("\n")).len ? 2 : 3);
	for (size_t i = 0; i < diag->tally_count; i++)
		diag_forget(diag, diag->tallies[i].name);
}

static void
add_figures(struct screen *screen)
{
	struct str lines = buf_str(&screen->findings->figures);

	for (size_t i = 0; i < MOST_FIGURES && lines.len; i++) {
		struct text line = text_take_line(&lines);
		struct text label = take_cell(&line);

		add_item(screen, label, line, screen->rows < SCREEN_ROWS / 2 ? 2 : 1);
	}
}

/* As many as fit whole. */
static void
add_keys(struct screen *screen)
{
	const struct format *format = *screen->findings->format;
	struct buf *text = &screen->text;
	struct text keys = text_in(&screen->findings->keys);

	if (screen->findings->has_stacks && format &&
	    format->decode == format_named("perf")->decode)
		buf_add(text, STR("library, source_line, source_file"));
	while (keys.len) {
		struct text key = take_cell(&keys);
		size_t len = text->len;

		buf_add(text, len && key.len ? STR(", ") : STR(""));
		text_add(text, key);
		if (LABEL_WIDTH + display_width(text_in(text)) > screen->input->width)
			text->len = len;
	}
	add_text(screen, TEXT("group by"), 1);
}

/* Each list that has rows takes one in turn, after its heading. */
static void
share_rows(const struct leaders *lists, size_t rows, size_t *counts)
{
	for (size_t turn = 0; turn < MOST_LEADERS; turn++) {
		for (size_t i = LEADER_LISTS; i--;) {
			size_t cost = turn ? 1 : 2;

			if (turn < lists[i].count && counts[i] == turn && cost <= rows &&
			    (i != BUSIEST || turn < MOST_BUSIEST)) {
				counts[i]++;
				rows -= cost;
			}
		}
	}
}

static void
add_label(struct sheet *sheet, const char *label)
{
	buf_printf(sheet_cell(sheet), "%-*s", LABEL_WIDTH - 2, label);
}

static void
add_lists(struct screen *screen, size_t rows, struct output *out)
{
	const struct leaders *lists = screen->findings->lists;
	struct sheet sheet =
	    sheet_new(&(struct sheet_options){SHEET_ALIGNED, 0, screen->input->width}, out);
	size_t counts[LEADER_LISTS] = {0};

	share_rows(lists, rows, counts);
	for (size_t i = 0; i < LEADER_LISTS; i++) {
		if (!counts[i])
			continue;
		add_label(&sheet, lists[i].label);
		sheet_heading(&sheet, lists[i].figure_heading, UNIT_COUNT);
		sheet_heading(&sheet, lists[i].share_heading, UNIT_COUNT);
		sheet_text(&sheet, text_in(&lists[i].name_heading));
		sheet_end_row(&sheet);
		for (const struct leader *row = lists[i].at; row < lists[i].at + counts[i]; row++) {
			sheet_text(&sheet, TEXT(""));
			sheet_figure(&sheet, row->figure, lists[i].unit);
			if (row->share == NO_FIGURE)
				sheet_none(&sheet);
			else
				sheet_figure(&sheet, row->share, UNIT_PERCENT);
			sheet_text(&sheet, text_in(&row->name));
			sheet_end_row(&sheet);
		}
	}
	sheet_close_with(&sheet, 0);
}

void
info_write(const struct findings *findings, const struct info_input *input, struct output *out)
{
	struct screen screen = {findings, input, &out->buf, buf_new(out->diag)};
	struct buf commands = buf_new(out->diag);

	screen.rows = 1 + commands_add(findings, input, &commands);
	add_origin(&screen);
	add_losses(&screen);
	add_figures(&screen);
	add_keys(&screen);
	add_lists(&screen, SCREEN_ROWS - MIN(screen.rows, (size_t)SCREEN_ROWS), out);
	buf_add(&out->buf, input->path ? STR("\n") : STR("Give the same input to:\n"));
	buf_add(&out->buf, buf_str(&commands));
	BUFS_FREE(&screen.text, &commands);
}
