#include "report/stat/compare.h"

#include "report/stat/advice.h"
#include "report/stat/ranking.h"
#include "report/table/display.h"

#define NAMED_WIDTH 120

/* One group's figures on one side. */
struct side {
	bool is_present;
	int128 median; /* 0 if it is not */
	int128 low, high; /* the range of the runs, less any outliers */
};

struct change {
	struct side before, after;
	int128 growth;
};

static size_t
run_count(const struct comparison *comparison)
{
	return BUF_COUNT(&comparison->runs, struct buf);
}

struct comparison
comparison_new(
    const struct stat_options *options, bool by_share, size_t runs_before, struct diag *diag)
{
	struct comparison comparison = {options, by_share, runs_before, gathered_new(options, diag),
	    .type = buf_new(diag), .unit = buf_new(diag), .keys = interner_new(diag),
	    .runs = buf_new(diag), .sorted = buf_new(diag)};

	comparison.column = subject_column(&comparison.subject, options);
	return comparison;
}

void
comparison_free(struct comparison *comparison)
{
	buf_free_bufs(&comparison->runs);
	gathered_free(&comparison->latest);
	interner_free(&comparison->keys);
	BUFS_FREE(&comparison->type, &comparison->unit, &comparison->sorted);
}

struct ev_sink *
comparison_open_run(struct comparison *comparison)
{
	unsigned needs = gather_needs_of(comparison->options->column);

	needs |= NEED_EVERY_TYPE;
	return gather_open(needs | (comparison->by_share ? NEED_NESTING : 0), &comparison->latest);
}

/* Shares have no unit, so any two kinds of samples compare by them. */
static void
check_subject(struct comparison *comparison, const struct subject *subject, const char *name)
{
	const struct subject *first = &comparison->subject;
	bool same_kind = subject->is.kind == first->is.kind;
	bool same_unit = same_kind && text_equal(subject->is.unit, first->is.unit);
	bool compares =
	    same_unit || (same_kind && comparison_measure(comparison).unit == UNIT_PERCENT);
	struct buf message = buf_new(comparison->runs.diag);

	if (same_unit && text_equal(subject->is.type, first->is.type))
		return;
	candidate_describe(&message, &subject->is, false);
	buf_add(&message, STR(" with "));
	candidate_describe(&message, &first->is, false);
	if (compares)
		diag_say(message.diag, "%s: compared its %.*s", name, STR_ARG(buf_str(&message)));
	else
		diag_fail(message.diag, "%s: cannot compare its %.*s%s", name,
		    STR_ARG(buf_str(&message)), same_kind ? "; -p compares their shares" : "");
	buf_free(&message);
}

static void
keep_figures(struct comparison *comparison, const struct subject *subject, struct buf *run)
{
	enum stat_column column = comparison->column;
	struct whole whole = subject_whole(subject);
	const int128 none = NO_FIGURE;

	for (uint32_t group = 0; group < groups_count(&subject->groups); group++) {
		struct figures figures = groups_figures(&subject->groups, group);
		int128 figure = subject_figure(subject, &figures, column, whole);
		uint32_t key =
		    interner_add(&comparison->keys, text_str(groups_key(&subject->groups, group)));

		if (comparison->by_share && !stat_column_is_share(column))
			figure = share_of(
			    figure, stat_column_is_count(column) ? whole.count : whole.amount);
		while (!run->diag->stopped && BUF_COUNT(run, int128) <= key)
			BUF_PUSH(run, none);
		if (BUF_COUNT(run, int128) <= key)
			return;
		BUF_ITEMS(run, int128)[key] = figure;
	}
}

void
comparison_take_run(struct comparison *comparison, const char *name)
{
	struct diag *diag = comparison->runs.diag;
	bool is_first = !interner_count(&comparison->keys);
	struct subjects *subjects = &comparison->latest.subjects;
	const struct position position = {.name = name};
	struct subject *subject;
	struct buf *run;

	diag->position = &position;
	subject = subjects_choose(subjects, is_first ? NULL : &comparison->subject.is);
	diag->position = NULL;
	if (!subject || !(run = BUF_NEW(&comparison->runs, struct buf)))
		return;
	*run = buf_new(diag);
	if (!groups_count(&subject->groups)) {
		diag_say(diag, "%s: there is nothing in it to compare", name);
	} else if (is_first) {
		comparison->subject = (struct subject){
		    {subject->is.kind, text_keep(&comparison->type, subject->is.type),
			text_keep(&comparison->unit, subject->is.unit)}};
		comparison->column = subject_column(subject, comparison->options);
		subjects_explain(subjects, subject, 0);
	} else {
		check_subject(comparison, subject, name);
	}
	if (is_first && (groups_count(&subject->groups) || run_count(comparison) == 1))
		advise_of_subject(&comparison->latest, subject);
	comparison->total_overstates |= subject_total_overstates(subject);
	comparison->subject.open_slices += subject->open_slices;
	interner_trim(&subject->groups.keys);
	keep_figures(comparison, subject, run);
	gathered_free(&comparison->latest);
	comparison->latest = gathered_new(comparison->options, diag);
}

struct measure
comparison_measure(const struct comparison *comparison)
{
	return subject_measure(&comparison->subject, comparison->options,
	    comparison->by_share ? STAT_SHARE : comparison->column);
}

static int
ascending(const void *a, const void *b)
{
	return (*(const int128 *)a > *(const int128 *)b) -
	    (*(const int128 *)a < *(const int128 *)b);
}

/* A run that lacks the group has a sum of 0, but it has no mean or other figure of values. */
static struct side
side_of(struct comparison *comparison, uint32_t key, size_t first_run, size_t end_run)
{
	struct buf *sorted = &comparison->sorted;
	bool is_present = false;

	sorted->len = 0;
	for (size_t i = first_run; i < end_run; i++) {
		const struct buf *run = &BUF_ITEMS(&comparison->runs, struct buf)[i];
		bool has = key < BUF_COUNT(run, int128) && BUF_ITEMS(run, int128)[key] != NO_FIGURE;
		int128 figure = has ? BUF_ITEMS(run, int128)[key] : 0;

		is_present |= has;
		if (has || !stat_column_is_of_values(comparison->column))
			BUF_PUSH(sorted, figure);
	}
	if (!is_present || !sorted->len)
		return (struct side){0};
	BUF_SORT(sorted, int128, ascending);

	const int128 *figures = BUF_ITEMS(sorted, int128);
	size_t last = BUF_COUNT(sorted, int128) - 1;
	return (struct side){true, (figures[last / 2] + figures[(last + 1) / 2]) / 2,
	    figures[last / 4], figures[last - last / 4]};
}

static struct change
change_of(struct comparison *comparison, uint32_t key)
{
	struct side before = side_of(comparison, key, 0, comparison->runs_before);
	struct side after =
	    side_of(comparison, key, comparison->runs_before, run_count(comparison));

	return (struct change){before, after, after.median - before.median};
}

static bool
is_beyond_noise(const struct change *change)
{
	return change->after.low > change->before.high || change->after.high < change->before.low;
}

static int128
size_before(const struct change *change)
{
	return change->before.median < 0 ? -change->before.median : change->before.median;
}

static struct text
key_at(const struct comparison *comparison, uint32_t key)
{
	return text_trusted(interner_at(&comparison->keys, key));
}

static void
add_headings(const struct comparison *comparison, struct sheet *sheet)
{
	struct measure measure = comparison_measure(comparison);

	measure_add_heading(sheet, "before", measure);
	measure_add_heading(sheet, "after", measure);
	measure_add_heading(sheet, "change", measure);
	sheet_heading(sheet, "percent", UNIT_NUMBER);
	if (run_count(comparison) > 2)
		sheet_text(sheet, TEXT("beyond_noise"));
	sheet_bar(sheet, 0, 0);
	stat_add_key_headings(&comparison->options->keys, sheet);
	sheet_end_row(sheet);
}

static void
add_row(struct comparison *comparison, struct sheet *sheet, uint32_t key, int128 greatest)
{
	enum unit unit = comparison_measure(comparison).unit;
	struct change change = change_of(comparison, key);

	sheet_figure(sheet, change.before.median, unit);
	sheet_figure(sheet, change.after.median, unit);
	sheet_change(sheet, change.growth, unit);
	if (change.before.is_present != change.after.is_present)
		sheet_text(sheet, change.before.is_present ? TEXT("gone") : TEXT("new"));
	else
		sheet_percent(sheet, change.growth, change.growth ? size_before(&change) : 1, true);
	if (run_count(comparison) > 2)
		sheet_text(sheet, is_beyond_noise(&change) ? TEXT("yes") : TEXT("no"));
	sheet_bar(sheet, change.growth, greatest);
	sheet_text(sheet, key_at(comparison, key));
	sheet_end_row(sheet);
}

void
comparison_write(
    struct comparison *comparison, const struct sheet_options *form, struct output *out)
{
	struct stat_options options = *comparison->options;
	struct ranking ranking = ranking_new(&options, out->diag);
	struct sheet sheet = sheet_new(form, out);

	options.sheet = *form;
	ranking.is_signed = true;
	for (uint32_t key = 0; key < interner_count(&comparison->keys); key++) {
		struct change change = change_of(comparison, key);
		bool weighs_nothing = comparison->subject.is.kind == KIND_SAMPLES &&
		    !change.before.median && !change.after.median;

		if (!weighs_nothing)
			ranking_add(&ranking, key, key_at(comparison, key), change.growth, true);
	}
	add_headings(comparison, &sheet);
	ranking_keep(&ranking, sheet_room(&sheet, ranking.count));
	for (uint32_t key; ranking_next(&ranking, &key);)
		add_row(comparison, &sheet, key, ranking.greatest);
	sheet_close(&sheet, ranking.count);
	output_flush(out);
	ranking_free(&ranking);
}

static bool
is_past(const struct change *change, struct threshold threshold)
{
	const int128 hundred = 100 * FIGURE_ONE;
	int128 before = size_before(change);
	int128 allowed;

	/* In two parts, so that it is exact and only a product that no growth reaches overflows. */
	if (__builtin_mul_overflow(before / hundred, threshold.percent, &allowed))
		return false;
	return change->growth > threshold.least_growth &&
	    change->growth - before % hundred * threshold.percent / hundred > allowed;
}

static void
name_failure(struct comparison *comparison, uint32_t key, size_t count)
{
	struct measure measure = comparison_measure(comparison);
	struct change change = change_of(comparison, key);
	struct text cells = key_at(comparison, key);
	struct buf group = buf_new(comparison->runs.diag);
	bool says_share = comparison->by_share && !stat_column_is_share(comparison->column);
	bool is_total = comparison->options->column == STAT_DEFAULT &&
	    comparison->column == STAT_INCLUSIVE && !comparison->total_overstates;
	char from[NUMBER_SIZE];
	char to[NUMBER_SIZE];

	*put_figure(from, change.before.median, measure.unit) = '\0';
	*put_figure(to, change.after.median, measure.unit) = '\0';
	do {
		buf_add_byte(&group, '"');
		display_add(&group, take_cell(&cells), NAMED_WIDTH);
		buf_add(&group, cells.len ? STR("\", ") : STR("\""));
	} while (cells.len);
	if (buf_c_string(&group))
		diag_raise(group.diag, STATUS_ERROR,
		    "the %s%s of %s grew from %s to %s%s%.*s, past the threshold (%zu in all)",
		    stat_column_name(is_total ? STAT_TOTAL : comparison->column),
		    says_share ? " share" : "", group.data, from, to,
		    measure.unit_name.len ? " " : "", STR_ARG(measure.unit_name), count);
	buf_free(&group);
}

void
comparison_check(struct comparison *comparison, struct threshold threshold)
{
	struct diag *diag = comparison->runs.diag;
	size_t failed = 0, noisy = 0;
	uint32_t worst = 0;
	int128 worst_growth = 0;

	if (!interner_count(&comparison->keys))
		diag_raise(
		    diag, STATUS_ERROR, "there is nothing on either side, so the check fails");
	for (uint32_t key = 0; key < interner_count(&comparison->keys); key++) {
		struct change change = change_of(comparison, key);

		if (!is_past(&change, threshold))
			continue;
		if (!is_beyond_noise(&change)) {
			noisy++;
		} else if (!failed++ || change.growth > worst_growth) {
			worst = key;
			worst_growth = change.growth;
		}
	}
	if (noisy)
		diag_say(diag, "%zu %s past the threshold, but by no more than the runs vary",
		    noisy, noisy == 1 ? "group grew" : "groups grew");
	if (failed)
		name_failure(comparison, worst, failed);
}
