/* The report on one stream: a row of figures, or a histogram, for each group. */
#include <stdlib.h>

#include "report/stat/advice.h"
#include "report/stat/bins.h"
#include "report/stat/ranking.h"

struct summary {
	struct ev_sink sink;
	struct ev_sink *gather;
	const struct stat_options *options;
	struct gathered gathered;

	struct sheet sheet;
	struct stat_columns columns;
	enum stat_column column;
	size_t listed; /* groups, whether or not there was room for them */
};

static const struct stat_columns slice_columns = {
    {STAT_COUNT, STAT_TOTAL, STAT_SELF, STAT_MEAN, STAT_MEDIAN, STAT_P99, STAT_MAX}, 7};
static const struct stat_columns argument_columns = {
    {STAT_COUNT, STAT_TOTAL, STAT_MEAN, STAT_MEDIAN, STAT_P99, STAT_MAX}, 6};
static const struct stat_columns sample_columns = {
    {STAT_SELF, STAT_SELF_SHARE, STAT_INCLUSIVE, STAT_SHARE}, 4};

/* The column that rows go by is always shown. */
static void
choose_columns(struct summary *summary, const struct subject *subject)
{
	const struct stat_options *options = summary->options;
	bool only_instants =
	    subject->kind == SUBJECT_SLICES && !subject->has_slices && !options->argument.len;

	summary->column = subject_column(subject, options);
	summary->columns = options->columns;
	if (options->columns.count) {
		if (options->column == STAT_DEFAULT &&
		    !stat_columns_have(&options->columns, summary->column))
			summary->column = options->columns.at[0];
		return;
	}
	if (only_instants && sheet_is_aligned(&summary->sheet))
		summary->column = STAT_COUNT;
	else if (subject->kind == SUBJECT_SAMPLES)
		summary->columns = sample_columns;
	else
		summary->columns = options->argument.len ? argument_columns : slice_columns;
	stat_columns_add(&summary->columns, summary->column);
}

static void
add_headings(struct summary *summary, const struct subject *subject)
{
	const struct stat_options *options = summary->options;
	struct sheet *sheet = &summary->sheet;

	if (options->histograms)
		bins_add_headings(sheet, subject_measure(subject, options, STAT_MAX));
	for (size_t i = 0; !options->histograms && i < summary->columns.count; i++) {
		enum stat_column column = summary->columns.at[i];

		measure_add_heading(
		    sheet, stat_column_name(column), subject_measure(subject, options, column));
	}
	sheet_bar(sheet, 0, 0);
	keys_add_headings(&options->keys, sheet);
	sheet_end_row(sheet);
}

static void
add_row(struct summary *summary, const struct subject *subject, uint32_t group, struct whole whole,
    int128 greatest)
{
	const struct stat_options *options = summary->options;
	struct figures figures = groups_figures(&subject->groups, group);
	struct text key = groups_key(&subject->groups, group);
	struct sheet *sheet = &summary->sheet;

	if (options->histograms) {
		bins_add_rows(sheet, &figures, subject_measure(subject, options, STAT_MAX), key);
		return;
	}
	for (size_t i = 0; i < summary->columns.count; i++) {
		enum stat_column column = summary->columns.at[i];

		measure_add_figure(sheet, subject_figure(subject, &figures, column, whole),
		    subject_measure(subject, options, column));
	}
	sheet_bar(sheet, subject_figure(subject, &figures, summary->column, whole), greatest);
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
	return subject->kind != SUBJECT_SAMPLES || figures->self || figures->inclusive ||
	    stat_columns_have(&summary->columns, STAT_COUNT);
}

/* Passes over the groups that `listed`, which may be NULL, has too. */
static void
add_rows(struct summary *summary, const struct subject *subject, const struct subject *listed)
{
	struct ranking ranking = ranking_new(summary->options, summary->sheet.out->diag);
	struct whole whole = subject_whole(subject);
	size_t before = summary->listed;

	for (uint32_t group = 0; group < groups_count(&subject->groups); group++) {
		struct figures figures = groups_figures(&subject->groups, group);
		struct text key = groups_key(&subject->groups, group);

		if (is_listed(summary, subject, &figures) &&
		    (!listed || interner_find(&listed->groups.keys, text_str(key)) == NO_GROUP))
			ranking_add(&ranking, group, key,
			    subject_figure(subject, &figures, summary->column, whole));
	}
	summary->listed += ranking.count;
	for (uint32_t group; before < sheet_room(&summary->sheet, summary->listed) &&
	     ranking_next(&ranking, &group);
	     before++)
		add_row(summary, subject, group, whole, ranking.greatest);
	ranking_free(&ranking);
}

/* Scripts expect the rows of scheduling, so they get those that cannot be taken for others. */
static bool
lists_scheduling(const struct summary *summary, const struct subject *chosen)
{
	const struct stat_keys *keys = &summary->options->keys;

	return !summary->options->subject && chosen->kind != SUBJECT_SAMPLES &&
	    !sheet_is_aligned(&summary->sheet) &&
	    (keys_have(keys, KEY_NAME) || keys_have(keys, KEY_CATEGORY) ||
		keys_have(keys, KEY_TRACK));
}

static void
write_report(struct summary *summary, const struct subject *chosen)
{
	struct subjects *subjects = &summary->gathered.subjects;
	bool lists_others = lists_scheduling(summary, chosen);

	choose_columns(summary, chosen);
	if (groups_count(&chosen->groups) || !sheet_is_aligned(&summary->sheet))
		add_headings(summary, chosen);
	add_rows(summary, chosen, NULL);
	for (enum subject_kind kind = 0; lists_others && kind < SUBJECT_KINDS; kind++) {
		const struct subject *other = subjects->of_kind[kind];

		if (other && other != chosen && kind != SUBJECT_SAMPLES)
			add_rows(summary, other, chosen);
	}
	sheet_close(&summary->sheet, summary->listed);
	output_flush(summary->sheet.out);
	diag_report(summary->sheet.out->diag); /* damage matters more than advice */
	subjects_explain(subjects, chosen, lists_others);
	advise_of_subject(&summary->gathered, chosen);
	advise_of_open_slices(summary->options, chosen->open_slices, summary->sheet.out->diag);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	ev_put(((struct summary *)sink)->gather, ev);
}

static void
end(struct ev_sink *sink)
{
	struct summary *summary = (struct summary *)sink;

	summary->gather->end(summary->gather);

	const struct subject *chosen = subjects_choose(&summary->gathered.subjects, NULL);
	if (chosen)
		write_report(summary, chosen);
	gathered_free(&summary->gathered);
	free(summary);
}

static enum gather_nesting
nesting_for(const struct stat_options *options)
{
	const struct stat_columns *shown =
	    options->columns.count || options->histograms ? &options->columns : &slice_columns;
	enum gather_nesting nesting = gather_nesting_for(options->column);

	for (size_t i = 0; i < shown->count; i++)
		nesting = MAX(nesting, gather_nesting_for(shown->at[i]));
	return nesting;
}

struct ev_sink *
stat_groups_open(const struct stat_options *options, struct output *out)
{
	struct summary *summary = allocate(out->diag, sizeof *summary);

	if (!summary)
		return NULL;
	*summary = (struct summary){.sink = {put, end},
	    .options = options,
	    .gathered = gathered_new(options, out->diag),
	    .sheet = sheet_new(&options->sheet, out)};
	summary->gather = gather_open(nesting_for(options), &summary->gathered);
	if (summary->gather) {
		summary->sink.needs = summary->gather->needs;
		return &summary->sink;
	}
	gathered_free(&summary->gathered);
	free(summary);
	return NULL;
}
