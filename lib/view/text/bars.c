#include "view/text/bars.h"

#include <math.h>

#include "select/pattern.h"

#define STEPS_OF_A_LINE 8
#define SHORTEST_NAMED_BAND 12

/* The shares of a cell at which its shade grows darker. */
#define LIGHT 0.25
#define DARK 0.75

/* Numbers are left out, so that "step 1" and "step 2" have one colour. */
static enum hue
hue_of(struct bar_names *names, uint32_t label, struct text name)
{
	uint32_t hash = 0;

	if (label_style(label) == BAR_LOSS)
		return HUE_LOSS;
	if (!text_holds(name, names->sought))
		return HUE_PASSED_OVER;
	if (label_style(label) == BAR_STATE && text_equal(name, TEXT("Running")))
		return HUE_RUNNING;
	if (label_style(label) == BAR_STATE)
		return text_equal(name, TEXT("Runnable")) || text_equal(name, TEXT("Preempted")) ||
			text_equal(name, TEXT("Waking"))
		    ? HUE_RUNNABLE
		    : HUE_BLOCKED;
	for (size_t i = 0; i < name.len; i++)
		hash = is_digit(name.ptr[i]) ? hash : (hash ^ (uint8_t)name.ptr[i]) * 0x9e3779b1;
	return (enum hue)((hash >> 16) % NAME_HUES);
}

/* The function itself in "ns::Class<T>::run(int)" and in "path/file.py(12): run". */
static struct text
core_of(struct text name)
{
	struct str core = text_str(name);
	struct str located = str_find(core, STR("): "));

	if (located.len > strlen("): "))
		return text_trusted(str_after(located, strlen("): ")));
	if (str_starts(core, STR("void ")))
		core = str_after(core, strlen("void "));

	const char *end = core.ptr + core.len;
	size_t depth = 0;
	for (const char *at = core.ptr; at + 2 < end; at++) {
		depth += *at == '<' || *at == '(' || *at == '[';
		depth -= depth && (*at == '>' || *at == ')' || *at == ']');
		if (!depth && at[0] == ':' && at[1] == ':')
			core = str_between(at + 2, end);
	}
	return text_trusted(core);
}

static struct text
shortened(const struct pen *pen, struct text name)
{
	return canvas_width_of(pen->canvas, name) > pen_room(pen) ? core_of(name) : name;
}

void
draw_name_to_fit(struct pen *pen, struct text name)
{
	struct text shown = shortened(pen, name);

	if (shown.len < name.len)
		pen_glyph(pen, U'…', '~');
	pen_text_to_fit(pen, shown);
}

/* Without colour, brackets show a slice's edges, and "<" and ">" that it goes on. */
static void
draw_bracketed(struct pen pen, const struct strip *strip, const struct bar *bar, struct text name)
{
	char left = bar->start < strip->window.start ? '<' : '[';
	char right = bar->end > strip->window.end ? '>' : ']';

	if (pen_room(&pen) == 1) {
		pen_glyph(&pen, '|', '|');
		return;
	}
	pen_glyph(&pen, (uint32_t)left, left);
	pen.end--;
	pen_text(&pen, shortened(&pen, name));
	pen_fill(&pen, U'─', '=');
	pen.end++;
	pen_glyph(&pen, (uint32_t)right, right);
}

static void
draw_slice(struct pen pen, const struct strip *strip, size_t x, struct bar_names *names)
{
	const struct bar *bar = strip_slice(strip, x);
	bool has_neighbour = x && strip_slice(strip, x - 1) && strip_slice(strip, x - 1)->busy;
	struct text name = names->name_of(names, bar->label);

	if (label_style(bar->label) == BAR_ASLEEP) {
		pen.ink = INK_FAINT;
		pen.x++;
		if (canvas_width_of(pen.canvas, name) < pen_room(&pen))
			pen_text(&pen, name);
		return;
	}
	pen.ink = INK_SOLID + hue_of(names, bar->label, name);
	if (!pen.canvas->has_colour) {
		draw_bracketed(pen, strip, bar, name);
		return;
	}
	if (has_neighbour)
		pen_glyph(&pen, U'▏', '|');
	if (pen_room(&pen) > 1)
		pen_text(&pen, shortened(&pen, name));
	pen_fill(&pen, ' ', ' ');
}

/* A line of shade has few names, each many times over. */
struct known_hue {
	uint32_t label;
	uint8_t ink; /* 0 until it is known */
};

#define KNOWN_HUES 61

static void
draw_shade(struct pen pen, const struct strip *strip, size_t x, struct bar_names *names,
    struct known_hue *hues)
{
	uint32_t label = strip_cell(strip, x)->shorter.label;
	double shade = strip_cell(strip, x)->shade;
	size_t level = (size_t)(shade > LIGHT) + (shade > DARK);

	struct known_hue *known = &hues[label % KNOWN_HUES];
	if (!known->ink || known->label != label)
		*known = (struct known_hue){label,
		    (uint8_t)(INK_SHADE + hue_of(names, label, names->name_of(names, label)))};
	pen.ink = known->ink;
	if (label_style(label) == BAR_LOSS)
		pen_glyph(&pen, '!', '!');
	else if (label_style(label) == BAR_INSTANT)
		pen_glyph(&pen, U'▴', '^');
	else
		pen_glyph(&pen, U"░▒▓"[level], ".:#"[level]);
}

static bool
is_dense(const struct strip *strip, size_t x)
{
	const struct strip_cell *cell = strip_cell(strip, x);

	return !strip_slice(strip, x) && cell->shorter.count && cell->shade > LIGHT;
}

/* A band of shade gets the name of its slices, if the longest in each cell has the same. */
static void
name_bands(struct pen pen, const struct strip *strip, struct bar_names *names)
{
	int left = pen.x;

	for (size_t x = 0, end = 1; x < strip->width; x = end++) {
		uint32_t label = strip_cell(strip, x)->shorter.label;

		while (is_dense(strip, x) && end < strip->width && is_dense(strip, end) &&
		    strip_cell(strip, end)->shorter.label == label)
			end++;
		if (end - x < SHORTEST_NAMED_BAND)
			continue;

		struct text name = names->name_of(names, label);
		pen = (struct pen){pen.canvas, left + (int)x + 2, pen.y, left + (int)end - 2,
		    INK_SHADE + hue_of(names, label, name)};
		for (struct text rest = shortened(&pen, name); rest.len && pen.x < pen.end;
		     pen.x++) {
			struct text word = {
			    rest.ptr, rest.len - str_find(text_str(rest), STR(" ")).len};

			/* The shade stays in place of a blank, which would look idle. */
			rest = pen_text(&pen, word).len
			    ? TEXT("")
			    : text_after(rest, MIN(word.len + 1, rest.len));
		}
	}
}

static void
draw_edge(struct pen pen, const struct strip *strip, size_t x, struct bar_names *names)
{
	const struct bar *bar = strip_linked(strip, strip_cell(strip, x)->edge);
	bool is_start = bar->start > cell_window(strip->window, strip->width, x).start;

	pen.ink = INK_SHADE + hue_of(names, bar->label, names->name_of(names, bar->label));
	pen_glyph(&pen, is_start ? U'▕' : U'▏', '\'');
}

void
draw_slices(struct pen pen, const struct strip *strip, struct bar_names *names)
{
	struct known_hue hues[KNOWN_HUES] = {0};
	int left = pen.x;

	for (size_t x = 0, end = 1; x < strip->width; x = end++) {
		const struct bar *slice = strip_slice(strip, x);

		while (slice && end < strip->width && strip_slice(strip, end) == slice)
			end++;
		pen.x = left + (int)x;
		pen.end = left + (int)end;
		if (slice)
			draw_slice(pen, strip, x, names);
		else if (strip_cell(strip, x)->shorter.count)
			draw_shade(pen, strip, x, names, hues);
		else if (strip_cell(strip, x)->edge)
			draw_edge(pen, strip, x, names);
	}
	pen.x = left;
	name_bands(pen, strip, names);
}

static bool
is_drawn_in(const struct strip *strip, size_t x, struct ev_window part)
{
	const struct bar *drawn = strip_linked(strip, strip_cell(strip, x)->slice);

	return drawn && drawn->start == part.start;
}

void
tint_bar(struct pen pen, const struct strip *strip, struct ev_window part)
{
	if (!strip->width)
		return;

	struct cell_range cells = cells_of(strip->window, strip->width, part);
	cells.end -= cells.end - cells.first > 1 && !is_drawn_in(strip, cells.end - 1, part);
	cells.first += cells.end - cells.first > 1 && !is_drawn_in(strip, cells.first, part);
	pen.end = pen.x + (int)cells.end;
	pen.x += (int)cells.first;
	if (!is_drawn_in(strip, cells.first, part) && cells.end - cells.first == 1)
		pen_glyph(&pen, U'◆', '*');
	pen_tint(&pen);
}

/* A cell has room for one value. It gets the one that stands out more from the cells beside it. */
static double
value_at(const struct strip *strip, size_t x)
{
	const struct bar *own = &strip_cell(strip, x)->shorter;
	struct bar beside = {0};

	if (x)
		bar_join(&beside, &strip_cell(strip, x - 1)->shorter);
	if (x + 1 < strip->width)
		bar_join(&beside, &strip_cell(strip, x + 1)->shorter);
	return beside.count && beside.low - own->low > 2 * MAX(own->high - beside.high, 0) &&
		beside.low - own->low > beside.high - beside.low
	    ? own->low
	    : own->high;
}

static void
draw_step(struct pen *pen, int step)
{
	step = MIN(step, STEPS_OF_A_LINE - 1);
	pen_glyph(pen, U"▁▂▃▄▅▆▇█"[step], "_.-:=+*#"[step]);
}

void
draw_load(struct pen pen, const struct strip *strip, size_t layers)
{
	for (size_t x = 0; x < strip->width; x++) {
		const struct strip_cell *cell = strip_cell(strip, x);
		bool is_loss = label_style(cell->shorter.label) == BAR_LOSS;

		pen.ink = INK_SHADE + (is_loss ? HUE_LOSS : HUE_RUNNING);
		if (is_loss)
			pen_glyph(&pen, '!', '!');
		else if (cell->shorter.count)
			draw_step(
			    &pen, (int)(MIN(cell->shade / (double)layers, 1) * STEPS_OF_A_LINE));
		else
			pen.x++;
	}
}

void
draw_values(struct pen pen, const struct strip *strip, struct chart_line line)
{
	int steps = line.count * STEPS_OF_A_LINE - 1;
	int below = (line.count - 1 - line.number) * STEPS_OF_A_LINE;

	pen.ink = INK_SHADE + HUE_COUNTER;
	for (size_t x = 0; x < strip->width; x++) {
		double share =
		    (value_at(strip, x) / 2 - line.low / 2) / (line.high / 2 - line.low / 2);
		int step = (share > 0 ? (int)ceil(MIN(share, 1) * steps) : 0) - below;

		if (strip_cell(strip, x)->shorter.count && step >= 0)
			draw_step(&pen, step);
		else
			pen.x++;
	}
}
