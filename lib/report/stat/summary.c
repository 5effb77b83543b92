/* The report on one stream: a row of figures, or a histogram, for each group. */
#include <stdlib.h>

#include "report/stat/advice.h"
#include "report/stat/bins.h"
#include "report/stat/ranking.h"

struct summary {
	const struct stat_options *options;
	struct gathered gathered;

	struct sheet sheet;
	struct stat_columns columns;
	enum stat_column column;
	size_t listed; /* groups, whether or not there was room for them */
	bool first_is_open; /* the first row has open slices */
	size_t other_rows; /* those shown of subjects that were not chosen */
};

static const struct stat_columns argument_columns = {
    {STAT_COUNT, STAT_TOTAL, STAT_MEAN, STAT_MEDIAN, STAT_P99, STAT_MAX}, 6};
static const struct stat_columns counter_columns = {{STAT_COUNT, STAT_MIN, STAT_MEAN, STAT_MAX}, 4};
static const struct stat_columns sample_columns = {
    {STAT_SELF, STAT_SELF_SHARE, STAT_INCLUSIVE, STAT_SHARE}, 4};
static const struct stat_columns call_columns = {
    {STAT_SELF, STAT_SELF_SHARE, STAT_INCLUSIVE, STAT_SHARE, STAT_COUNT}, 5};

/* When a screen is narrow. The bar's turn is 3. */
static const unsigned turns_to_go[STAT_COLUMNS] = {
    [STAT_MEAN] = 1, [STAT_P99] = 2, [STAT_MEDIAN] = 4, [STAT_MAX] = 5};

/* Scripts look for rows of every kind of slice, so they get those whose keys tell them apart. */
static bool
lists_other_kinds(const struct summary *summary, const struct subject *chosen)
{
	const struct keys *keys = &summary->gathered.subjects.keys;

	return !summary->options->subject && !set_has(SAMPLED_KINDS, chosen->is.kind) &&
	    !sheet_is_aligned(&summary->sheet) &&
	    keys_have(keys,
		EVERY_KEY & ~(SET_OF(KEY_PROCESS) | SET_OF(KEY_DURATION) | SET_OF(KEY_ARGUMENT)));
}

/* Among the columns that the user chose. */
static enum stat_column
default_order(const struct subject *subject, const struct stat_columns *columns)
{
	if (subject->is_profile && stat_columns_have(columns, STAT_SELF))
		return STAT_SELF;
	if (subject->is.kind == KIND_SAMPLES || !stat_columns_have(columns, STAT_TOTAL))
		return columns->at[0];
	return stat_columns_have(columns, STAT_INCLUSIVE) ? STAT_INCLUSIVE : STAT_TOTAL;
}

/*
 * The inclusive time takes the place of a total that would count some time twice. Scripts keep the
 * total, which is what other tools give too, except in a profile, where it means nothing.
 */
static enum stat_column
time_column(const struct summary *summary, const struct subject *subject)
{
	enum stat_column asked = summary->options->column;

	if (asked == STAT_TOTAL || asked == STAT_INCLUSIVE || !subject_total_overstates(subject))
		return STAT_TOTAL;
	return subject->is_profile || sheet_is_aligned(&summary->sheet) ? STAT_INCLUSIVE
									: STAT_TOTAL;
}

/* The column that rows go by is shown, though by default the total may stand for it. */
static void
choose_columns(struct summary *summary, const struct subject *subject)
{
	const struct stat_options *options = summary->options;
	bool is_aligned = sheet_is_aligned(&summary->sheet);
	bool only_instants = !subject->has_slices && !options->argument.len &&
	    (subject->is.kind == KIND_SLICES || subject->is.kind >= KIND_INSTANTS);
	const struct stat_columns slice_columns = {
	    {STAT_COUNT, time_column(summary, subject), STAT_SELF, STAT_MEAN, STAT_MEDIAN, STAT_P99,
		STAT_MAX},
	    7};

	summary->column = subject_column(subject, options);
	summary->columns = options->columns;
	if (options->columns.count) {
		if (options->column == STAT_DEFAULT)
			summary->column = default_order(subject, &options->columns);
		return;
	}
	if (subject_lacks_lengths(subject) && options->column == STAT_DEFAULT &&
	    !options->argument.len)
		summary->column = STAT_COUNT;
	if (only_instants && is_aligned)
		summary->column = STAT_COUNT;
	else if (subject->counts_calls)
		summary->columns = call_columns;
	else if (subject->is.kind == KIND_SAMPLES || (subject->is_profile && is_aligned))
		summary->columns = sample_columns;
	else if (subject->is.kind == KIND_COUNTERS)
		summary->columns = counter_columns;
	else
		summary->columns = options->argument.len ? argument_columns : slice_columns;
	if (summary->column != STAT_INCLUSIVE || options->column == STAT_INCLUSIVE)
		stat_columns_add(&summary->columns, summary->column);
}

/* An aligned table marks the rows that have open slices. Scripts keep their columns. */
static void
mark_open_rows(
    struct summary *summary, const struct subject *subject, const struct ranking *ranking)
{
	if (!sheet_is_aligned(&summary->sheet) || summary->options->histograms ||
	    (set_has(SCHEDULING_KINDS, subject->is.kind) && summary->options->columns.count))
		return;
	for (size_t i = 0; subject->open_slices && i < ranking_left(ranking); i++) {
		if (groups_figures(&subject->groups, ranking_at(ranking, i)).open_count)
			stat_columns_add(&summary->columns, STAT_OPEN);
	}
}

/* Round edges would not be round in KiB. */
static struct measure
measure_of_bins(const struct subject *subject, const struct stat_options *options)
{
	struct measure measure = subject_measure(subject, options, STAT_MAX);

	return measure.unit == UNIT_BYTES ? (struct measure){UNIT_NUMBER, subject->is.unit}
					  : measure;
}

static void
add_headings(struct summary *summary, const struct subject *subject)
{
	const struct stat_options *options = summary->options;
	struct sheet *sheet = &summary->sheet;

	if (options->histograms)
		bins_add_headings(sheet, measure_of_bins(subject, options));
	for (size_t i = 0; !options->histograms && i < summary->columns.count; i++) {
		enum stat_column column = summary->columns.at[i];

		measure_add_heading(
		    sheet, stat_column_name(column), subject_measure(subject, options, column));
		if (!options->columns.count && column != summary->column &&
		    subject->is.kind != KIND_COUNTERS)
			sheet_spare(sheet, turns_to_go[column]);
	}
	sheet_bar(sheet, 0, 0);
	stat_add_key_headings(&options->keys, sheet);
	sheet_end_row(sheet);
}

/* The rows of one subject. */
struct part {
	const struct subject *subject;
	bool lacks_self; /* it is no work, and is listed after the work */
	struct whole whole;
	struct ranking ranking;
};

static struct figures
figures_in(const struct part *part, uint32_t group)
{
	struct figures figures = groups_figures(&part->subject->groups, group);

	if (part->lacks_self)
		figures.self = 0;
	return figures;
}

static void
add_row(struct summary *summary, const struct part *part, uint32_t group)
{
	const struct stat_options *options = summary->options;
	struct figures figures = figures_in(part, group);
	struct text key = groups_key(&part->subject->groups, group);
	struct sheet *sheet = &summary->sheet;

	if (options->histograms) {
		bins_add_rows(sheet, &figures, measure_of_bins(part->subject, options), key);
		return;
	}
	for (size_t i = 0; i < summary->columns.count; i++) {
		enum stat_column column = summary->columns.at[i];
		int128 figure = subject_figure(part->subject, &figures, column, part->whole);

		if (figure == NO_FIGURE)
			sheet_none(sheet);
		else
			sheet_figure(
			    sheet, figure, subject_measure(part->subject, options, column).unit);
	}

	int128 figure = subject_figure(part->subject, &figures, summary->column, part->whole);
	sheet_bar(sheet, figure == NO_FIGURE ? 0 : figure, part->ranking.greatest);
	sheet_text(sheet, key);
	sheet_end_row(sheet);
}

/* A heap profile, say, has many stacks that weigh nothing. */
static bool
is_listed(
    const struct summary *summary, const struct subject *subject, const struct figures *figures)
{
	if (summary->options->histograms)
		return figures->value_count > 0;
	return subject->is.kind != KIND_SAMPLES || figures->self || figures->inclusive ||
	    stat_columns_have(&summary->columns, STAT_COUNT);
}

/* Not a name whose time is mostly that of slices that never ended, or that wait for others. */
static bool
may_lead(
    const struct summary *summary, const struct subject *subject, const struct figures *figures)
{
	const struct keys *keys = &summary->gathered.subjects.keys;
	int128 aside = figures->waiting + (summary->gathered.is_window ? 0 : figures->unended);

	return aside <= figures->sum / 2 ||
	    (keys_have(keys, PLACE_KEYS) && !keys_have(keys, SET_OF(KEY_NAME))) ||
	    subject->is.kind != KIND_SLICES || stat_column_is_count(summary->column) ||
	    stat_column_is_of_values(summary->column);
}

/* A subject that was not chosen is without the groups that the chosen one has too. */
static struct part
rank(struct summary *summary, const struct subject *subject, const struct subject *chosen)
{
	bool lacks_self = subject != chosen && subject->is.kind >= KIND_GPU_ANNOTATIONS;
	struct part part = {subject, lacks_self, subject_whole(lacks_self ? chosen : subject),
	    ranking_new(summary->options, summary->sheet.out->diag)};
	size_t shown = sheet_room(&summary->sheet, summary->listed);

	/* The difference of two profiles has negative weights. */
	part.ranking.is_signed = subject->is.kind == KIND_SAMPLES &&
	    !summary->options->argument.len && !stat_column_is_of_values(summary->column);
	for (uint32_t group = 0; group < groups_count(&subject->groups); group++) {
		struct figures figures = figures_in(&part, group);
		struct text key = groups_key(&subject->groups, group);

		if (is_listed(summary, subject, &figures) &&
		    (subject == chosen ||
			interner_find(&chosen->groups.keys, text_str(key)) == NO_GROUP))
			ranking_add(&part.ranking, group, key,
			    subject_figure(subject, &figures, summary->column, part.whole),
			    may_lead(summary, subject, &figures));
	}
	summary->listed += part.ranking.count;
	ranking_keep(&part.ranking, sheet_room(&summary->sheet, summary->listed) - shown);
	return part;
}

/* Histograms have many lines each. The first is shown in any case. */
static void
add_histograms_that_fit(struct summary *summary, struct part *part)
{
	struct measure measure = measure_of_bins(part->subject, summary->options);
	size_t room = sheet_room(&summary->sheet, SIZE_MAX);
	size_t lines = 0, shown = 0;

	for (uint32_t group; ranking_next(&part->ranking, &group); shown++) {
		struct figures figures = figures_in(part, group);

		lines += bins_count(&figures, measure);
		if (shown && lines > room)
			break;
		add_row(summary, part, group);
	}
	summary->sheet.options.most_rows = shown;
}

static void
add_rows(struct summary *summary, const struct subject *subject, const struct subject *chosen)
{
	struct part part = rank(summary, subject, chosen);

	if (subject != chosen) {
		summary->other_rows += ranking_left(&part.ranking);
	} else if (groups_count(&subject->groups) || !sheet_is_aligned(&summary->sheet)) {
		mark_open_rows(summary, subject, &part.ranking);
		add_headings(summary, subject);
		summary->first_is_open = ranking_left(&part.ranking) &&
		    figures_in(&part, ranking_at(&part.ranking, 0)).open_count;
	}
	if (summary->options->histograms && summary->options->sheet.height) {
		add_histograms_that_fit(summary, &part);
	} else {
		for (uint32_t group; ranking_next(&part.ranking, &group);)
			add_row(summary, &part, group);
	}
	ranking_free(&part.ranking);
}

static void
explain(struct summary *summary, const struct subject *chosen)
{
	struct diag *diag = summary->sheet.out->diag;

	diag_report(diag); /* damage matters more than advice */
	subjects_explain(&summary->gathered.subjects, chosen, summary->other_rows);
	advise_of_subject(&summary->gathered, chosen);
	advise_of_waits(summary->options, chosen, diag);
	advise_of_open_slices(summary->options, chosen,
	    summary->first_is_open &&
		(!sheet_is_aligned(&summary->sheet) || summary->options->histograms),
	    diag);
}

static void
write_report(struct summary *summary, const struct subject *chosen)
{
	static const enum kind others[] = {KIND_SLICES, KIND_STATES, KIND_CPUS, KIND_GC,
	    KIND_GPU_ANNOTATIONS, KIND_SUMMARIES, KIND_PROFILER};
	const struct sheet_options *form = &summary->options->sheet;

	/* On a screen, the table gets the room that the messages leave. */
	if (form->height) {
		summary->first_is_open = chosen->open_slices;
		explain(summary, chosen);
	}
	choose_columns(summary, chosen);
	add_rows(summary, chosen, chosen);
	for (size_t i = 0; i < COUNT_OF(others) && lists_other_kinds(summary, chosen); i++) {
		const struct subject *other = subjects_find(&summary->gathered.subjects, others[i]);

		if (other && other != chosen)
			add_rows(summary, other, chosen);
	}
	sheet_close(&summary->sheet, summary->listed);
	output_flush(summary->sheet.out);
	if (!form->height)
		explain(summary, chosen);
}

static void
report(struct gathered *gathered)
{
	struct summary *summary = OWNER_OF(gathered, struct summary, gathered);
	const struct subject *chosen = subjects_choose(&gathered->subjects, NULL);

	if (chosen)
		write_report(summary, chosen);
	gathered_free(&summary->gathered);
	free(summary);
}

/* Of the columns that samples have by default, none needs anything. */
static unsigned
needs_of(const struct stat_options *options)
{
	unsigned needs = options->histograms ? NEED_COUNTS : 0;

	if (options->column != STAT_DEFAULT || !options->columns.count)
		needs |= gather_needs_of(options->column);
	if (!options->columns.count && !options->histograms)
		needs |= NEED_NESTING;
	for (size_t i = 0; i < options->columns.count; i++)
		needs |= gather_needs_of(options->columns.at[i]);
	return needs;
}

struct ev_sink *
stat_groups_open(const struct stat_options *options, struct output *out)
{
	struct summary *summary = allocate(out->diag, sizeof *summary);

	if (!summary)
		return NULL;
	*summary = (struct summary){.options = options,
	    .gathered = gathered_new(options, out->diag),
	    .sheet = sheet_new(&options->sheet, out)};
	summary->gathered.use = report;
	return gather_open(needs_of(options), &summary->gathered);
}
