#include "report/stat/report.h"

#include "report/table/sheet.h"

struct row {
	int128 rank; /* the greatest goes first */
	struct text key;
	const struct group *before, *group; /* NULL where a stream lacks it */
};

const char *
stat_column_name(enum stat_column column)
{
	static const char *const names[] = {
	    "count", "total", "self", "mean", "median", "p99", "max"};

	return names[column];
}

static enum unit
unit_of(const struct stat_options *options, enum stat_column column)
{
	if (column == STAT_COUNT)
		return UNIT_COUNT;
	return options->argument.len ? UNIT_NUMBER : UNIT_TIME;
}

static int
by_rank_then_key(const void *a, const void *b)
{
	const struct row *left = a;
	const struct row *right = b;

	if (left->rank != right->rank)
		return left->rank > right->rank ? -1 : 1;
	return str_compare(text_str(left->key), text_str(right->key));
}

static void
add_row(struct buf *rows, struct row row, enum stat_column column)
{
	row.rank = group_figure(row.group, column) - group_figure(row.before, column);
	BUF_PUSH(rows, row);
}

/* With an empty table before, rows go by their own figure. */
static void
list_rows(
    struct buf *rows, const struct table *before, const struct table *now, enum stat_column column)
{
	for (size_t i = 0; i < table_count(now); i++) {
		const struct group *group = table_at(now, i);
		struct str key = table_key(now, group);

		add_row(rows, (struct row){0, text_trusted(key), table_find(before, key), group},
		    column);
	}
	for (size_t i = 0; i < table_count(before); i++) {
		const struct group *group = table_at(before, i);
		struct str key = table_key(before, group);

		if (!table_find(now, key))
			add_row(rows, (struct row){0, text_trusted(key), group, NULL}, column);
	}
	BUF_SORT(rows, struct row, by_rank_then_key);
}

static void
end_headings(struct sheet *sheet, const struct stat_options *options)
{
	sheet_bar(sheet, 0, 0);
	if (!options->key_count)
		sheet_text(sheet, TEXT("name"));
	for (size_t i = 0; i < options->key_count; i++)
		sheet_text(sheet, options->keys[i].name);
	sheet_end_row(sheet);
}

static void
end_row(struct sheet *sheet, const struct row *row, const struct row *first)
{
	sheet_bar(sheet, row->rank, first->rank);
	sheet_text(sheet, row->key);
	sheet_end_row(sheet);
}

static bool
has_column(const struct stat_options *options, enum stat_column column)
{
	return column != STAT_SELF || !options->argument.len;
}

void
report_groups(const struct table *groups, const struct stat_options *options, struct output *out)
{
	struct sheet sheet = sheet_new(&options->sheet, out);
	struct buf list = buf_new(out->diag);

	list_rows(&list, &(struct table){0}, groups, options->column);
	for (enum stat_column column = 0; column < STAT_COLUMNS; column++) {
		if (has_column(options, column))
			sheet_heading(&sheet, stat_column_name(column), unit_of(options, column));
	}
	end_headings(&sheet, options);

	const struct row *rows = BUF_ITEMS(&list, struct row);
	size_t count = BUF_COUNT(&list, struct row);
	for (size_t i = 0; i < sheet_room(&sheet, count); i++) {
		for (enum stat_column column = 0; column < STAT_COLUMNS; column++) {
			if (has_column(options, column))
				sheet_figure(&sheet, group_figure(rows[i].group, column),
				    unit_of(options, column));
		}
		end_row(&sheet, &rows[i], rows);
	}
	sheet_close(&sheet, count);
	buf_free(&list);
}

static int128
size_before(const struct row *row, enum stat_column column)
{
	int128 before = group_figure(row->before, column);

	return before < 0 ? -before : before;
}

static bool
is_past_threshold(const struct row *row, const struct stat_options *options)
{
	const int128 hundred = 100 * FIGURE_ONE;
	int128 before = size_before(row, options->column);
	int128 allowed;

	/* In two parts, so that it is exact and only a product that no growth reaches overflows. */
	if (__builtin_mul_overflow(before / hundred, options->percent, &allowed))
		return false;
	return row->rank > options->least_growth &&
	    row->rank - before % hundred * options->percent / hundred > allowed;
}

static void
check_threshold(
    const struct row *rows, size_t count, const struct stat_options *options, struct diag *diag)
{
	enum unit unit = unit_of(options, options->column);
	const struct row *worst = NULL;
	size_t past = 0;
	char from[NUMBER_SIZE];
	char to[NUMBER_SIZE];

	for (size_t i = 0; i < count; i++) {
		if (is_past_threshold(&rows[i], options) && !past++)
			worst = &rows[i];
	}
	if (!worst)
		return;
	*put_figure(from, group_figure(worst->before, options->column), unit) = '\0';
	*put_figure(to, group_figure(worst->group, options->column), unit) = '\0';
	diag_raise(diag, STATUS_ERROR,
	    "the %s of \"%.*s\" grew from %s to %s, past the threshold (%zu in all)",
	    stat_column_name(options->column), STR_ARG(worst->key), from, to, past);
}

static void
add_changes(struct sheet *sheet, const struct row *row, const struct stat_options *options)
{
	enum unit unit = unit_of(options, options->column);
	int128 before = size_before(row, options->column);

	sheet_figure(sheet, group_figure(row->before, options->column), unit);
	sheet_figure(sheet, group_figure(row->group, options->column), unit);
	sheet_change(sheet, row->rank, unit);
	if (!row->before || !row->group)
		sheet_text(sheet, row->before ? TEXT("gone") : TEXT("new"));
	else if (!before && row->rank)
		sheet_text(sheet, TEXT("-"));
	else
		sheet_percent(sheet, row->rank, MAX(before, 1), true);
}

void
report_comparison(const struct table *before, const struct table *after,
    const struct stat_options *options, struct output *out)
{
	struct sheet sheet = sheet_new(&options->sheet, out);
	struct buf list = buf_new(out->diag);
	enum unit unit = unit_of(options, options->column);

	list_rows(&list, before, after, options->column);
	sheet_heading(&sheet, "before", unit);
	sheet_heading(&sheet, "after", unit);
	sheet_heading(&sheet, "change", unit);
	sheet_heading(&sheet, "percent", UNIT_NUMBER);
	end_headings(&sheet, options);

	const struct row *rows = BUF_ITEMS(&list, struct row);
	size_t count = BUF_COUNT(&list, struct row);
	for (size_t i = 0; i < sheet_room(&sheet, count); i++) {
		add_changes(&sheet, &rows[i], options);
		end_row(&sheet, &rows[i], rows);
	}
	sheet_close(&sheet, count);
	output_flush(out);
	if (options->has_threshold)
		check_threshold(rows, count, options, out->diag);
	buf_free(&list);
}
