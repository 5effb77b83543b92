#include "report/tree/focus.h"

#include "report/tree/relations.h"
#include "report/tree/source_text.h"

#define PART_MARGIN 2 /* an empty line and a heading */

static const struct {
	struct text word, heading;
	unsigned cells;
} parts[RELATIONS] = {
    [IS_FUNCTION] = {TEXT_INIT("function"), TEXT_INIT("name"), CELLS_SELF_SHARE},
    [IS_CALLER] = {TEXT_INIT("caller"), TEXT_INIT("called by"), CELLS_TOTAL},
    [IS_CALLEE] = {TEXT_INIT("callee"), TEXT_INIT("calls"), CELLS_TOTAL},
    [IS_LINE] = {TEXT_INIT("line"), TEXT_INIT("line"), CELLS_SELF},
};

struct screen {
	const struct weights *weights;
	struct output *out;
	struct sheet_options form;
	struct buf lists[RELATIONS];
	size_t rooms[RELATIONS];
	struct buf texts; /* of bufs: the source text of each line that has room */
};

static size_t
count_of(const struct screen *screen, enum relation relation)
{
	return BUF_COUNT(&screen->lists[relation], struct related);
}

static const struct related *
related_at(const struct screen *screen, enum relation relation, size_t index)
{
	return &BUF_ITEMS(&screen->lists[relation], struct related)[index];
}

/* The shares of the others are of the function. */
static ev_weight
whole_of(const struct screen *screen, enum relation relation)
{
	return relation == IS_FUNCTION ? weights_total(screen->weights, screen->weights->root).after
				       : related_at(screen, IS_FUNCTION, 0)->total.after;
}

static struct text
text_of_line(const struct screen *screen, size_t index)
{
	return index < BUF_COUNT(&screen->texts, struct buf)
	    ? text_in(&BUF_ITEMS(&screen->texts, struct buf)[index])
	    : TEXT("");
}

static void
find_texts(struct screen *screen, const struct tree_options *options)
{
	struct source_files files =
	    source_files_new(options->source_folder, options->recorded, screen->out->diag);
	bool has_text = false;

	for (size_t i = 0; i < screen->rooms[IS_LINE]; i++) {
		struct buf text = buf_new(screen->out->diag);
		struct buf *kept = BUF_NEW(&screen->texts, struct buf);

		if (!kept)
			break;
		source_files_add_line(&files, related_at(screen, IS_LINE, i)->name, &text);
		*kept = text;
		has_text |= text.len > 0;
	}
	if (screen->rooms[IS_LINE] && !has_text && options->sheet.form == SHEET_ALIGNED)
		diag_say(
		    screen->out->diag, "the source is not at hand; --source DIR says where it is");
	source_files_free(&files);
}

/* The parts take a row each in turn. One that is cut short needs a line to say so. */
static void
share_screen(struct screen *screen, size_t lines)
{
	size_t taken = 1;

	for (enum relation part = IS_CALLER; part < RELATIONS; part++) {
		screen->rooms[part] = MIN(count_of(screen, part), (size_t)1);
		taken +=
		    screen->rooms[part] * (PART_MARGIN + MIN(count_of(screen, part), (size_t)2));
	}
	for (bool grew = true; grew;) {
		grew = false;
		for (enum relation part = RELATIONS; --part > IS_FUNCTION;) {
			size_t left = count_of(screen, part) - screen->rooms[part];

			if (!left || (left > 1 && taken >= lines))
				continue;
			taken += left > 1;
			screen->rooms[part]++;
			grew = true;
		}
	}
}

static void
write_for_programs(const struct screen *screen)
{
	const struct weights *weights = screen->weights;
	struct sheet sheet = sheet_new(&screen->form, screen->out);

	sheet_text(&sheet, TEXT("relation"));
	weights_add_headings(weights, CELLS_SELF_SHARE, &sheet);
	sheet_text(&sheet, TEXT("name\ttext"));
	sheet_end_row(&sheet);
	for (enum relation part = 0; part < RELATIONS; part++) {
		for (size_t i = 0; i < screen->rooms[part]; i++) {
			const struct related *row = related_at(screen, part, i);

			sheet_text(&sheet, parts[part].word);
			weights_add_cells(weights, CELLS_SELF_SHARE, row->total,
			    parts[part].cells ? &row->self : NULL, whole_of(screen, part), &sheet);
			sheet_text(&sheet, row->name);
			sheet_text(&sheet, part == IS_LINE ? text_of_line(screen, i) : TEXT(""));
			sheet_end_row(&sheet);
		}
	}
	sheet_close_with(&sheet, 0);
}

/* The file of all the lines that have room; empty if they are in several. */
static struct text
only_file(const struct screen *screen)
{
	struct text only = {0};

	for (size_t i = 0; i < screen->rooms[IS_LINE]; i++) {
		struct text file = related_at(screen, IS_LINE, i)->name;

		(void)ev_take_line(&file);
		if (i && !text_equal(file, only))
			return TEXT("");
		only = file;
	}
	return only;
}

/* If there is one file, it heads the text, and each line is just its number. */
static void
write_part(const struct screen *screen, enum relation part)
{
	struct sheet sheet = sheet_new(&screen->form, screen->out);
	struct text file = part == IS_LINE ? only_file(screen) : TEXT("");

	weights_add_headings(screen->weights, parts[part].cells, &sheet);
	if (part == IS_FUNCTION)
		weights_add_name_heading(screen->weights, &sheet);
	else if (file.len)
		sheet_heading(&sheet, "line", UNIT_COUNT);
	else
		sheet_text(&sheet, parts[part].heading);
	if (part == IS_LINE) {
		sheet_text(&sheet, file);
		sheet_as_code(&sheet);
	}
	sheet_end_row(&sheet);
	for (size_t i = 0; i < screen->rooms[part]; i++) {
		const struct related *row = related_at(screen, part, i);

		weights_add_cells(screen->weights, parts[part].cells, row->total, &row->self,
		    whole_of(screen, part), &sheet);
		sheet_text(&sheet, text_after(row->name, file.len ? file.len + 1 : 0));
		if (part == IS_LINE)
			sheet_text(&sheet, text_of_line(screen, i));
		sheet_end_row(&sheet);
	}
	sheet_close_with(&sheet, count_of(screen, part) - screen->rooms[part]);
}

static void
write_screen(struct screen *screen, const struct tree_options *options)
{
	struct sheet whole = sheet_new(&options->sheet, screen->out);
	size_t matches = count_of(screen, IS_FUNCTION);

	if (matches > 1)
		diag_say(screen->out->diag, "%zu functions match; give more of the name of one",
		    matches);
	for (enum relation part = 0; part < RELATIONS; part++)
		screen->rooms[part] = options->sheet.most_rows
		    ? (size_t)MIN(count_of(screen, part), options->sheet.most_rows)
		    : count_of(screen, part);

	/* Two versions of a file may have one path, so neither one's text is shown. */
	if (!screen->weights->compares)
		find_texts(screen, options);
	screen->rooms[IS_FUNCTION] = sheet_room(&whole, matches);
	if (!sheet_is_aligned(&whole)) {
		write_for_programs(screen);
		return;
	}
	if (options->sheet.height)
		share_screen(screen, sheet_room(&whole, SIZE_MAX) + 1);
	for (enum relation part = 0; part < RELATIONS; part++) {
		if (screen->rooms[part]) {
			buf_add(&screen->out->buf, part ? STR("\n") : STR(""));
			write_part(screen, part);
		}
	}
}

void
focus_write(const struct weights *weights, const struct tree_options *options, bool has_lines,
    struct output *out)
{
	struct buf empty = buf_new(out->diag);
	struct screen screen = {
	    weights, out, options->sheet, {empty, empty, empty, empty}, .texts = empty};

	relations_find(weights, options->calls.selector, has_lines, screen.lists);
	if (!out->diag->stopped)
		write_screen(&screen, options);
	for (size_t i = 0; i < RELATIONS; i++)
		buf_free(&screen.lists[i]);
	buf_free_bufs(&screen.texts);
}
