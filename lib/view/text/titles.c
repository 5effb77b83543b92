#include "view/text/titles.h"

#include <math.h>

#include "ev/sample.h"
#include "report/table/figure.h"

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

void
draw_track_title(
    const struct lineup *lineup, struct pen pen, struct lineup_line line, uint32_t title_line)
{
	const struct picture *picture = lineup->picture;
	const struct lineup_entry *entry = lineup_entry(lineup, line.entry);
	const struct picture_track *track = picture_track(picture, entry->track);
	struct buf *title = &pen.canvas->text;
	char note[NUMBER_SIZE + 1];
	int full_end = pen.end;
	bool is_last = line.number + 1 == entry->height;
	bool is_cut = !track->is_counter && (entry->height < entry->need || !lineup->hides_idle);
	uint32_t below = is_cut && is_last ? track->first_row + track->row_count - 1 - line.row : 0;
	uint32_t above = 0;

	pen.ink = INK_ACCENT;
	if (entry->is_pinned && !line.number)
		pen_glyph(&pen, U'•', '*');
	pen.x = 1;
	pen.ink = track_has_states(track) ? INK_FAINT : INK_PLAIN;
	while (is_cut && line.row - above > track->first_row &&
	    !lineup_shows(lineup, line.row - above - 1))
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

int
draw_process_title(const struct lineup *lineup, struct pen pen, const struct lineup_entry *entry)
{
	const struct picture *picture = lineup->picture;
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
