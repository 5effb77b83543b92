#include "report/stat/advice.h"

#include <inttypes.h>

void
advise_of_subject(struct gathered *gathered, const struct subject *chosen)
{
	struct subjects *subjects = &gathered->subjects;
	const struct stat_options *options = subjects->options;
	struct diag *diag = gathered->diag;
	bool asks_counts = options->column == STAT_COUNT && chosen->is.events;

	if (groups_count(&chosen->groups))
		keys_warn_of_missing(&subjects->keys, chosen->keys_found,
		    kind_noun(chosen->is.kind, false), &subjects->search);
	if (options->argument.len && !groups_count(&chosen->groups))
		diag_warn(diag, "stat.empty_results", "no event has a number in \"%.*s\"%s",
		    STR_ARG(options->argument),
		    key_search_advice(&subjects->search, options->argument, false));
	if (options->argument.len || chosen->is.kind != KIND_SLICES || chosen->has_slices ||
	    asks_counts)
		return;
	if (subjects_find(subjects, KIND_COUNTERS))
		diag_say(diag, "there are no slices; -e counters gives the values of counters");
	else if (chosen->is.events)
		diag_say(diag,
		    "there are no slices, only instants; -b KEY counts them by an argument, "
		    "and -a KEY measures one");
	else
		diag_say(diag, ADVICE_OF_NOTHING);
}

void
advise_of_waits(
    const struct stat_options *options, const struct subject *subject, struct diag *diag)
{
	const struct groups *groups = &subject->groups;
	struct figures most = {0};
	struct text name = {0};

	if (!groups->waiting.len || options->keys.count || options->column != STAT_DEFAULT ||
	    options->sorts_by_key || options->columns.count || subject_lacks_lengths(subject))
		return;
	for (uint32_t group = 0; group < groups_count(groups); group++) {
		struct figures figures = groups_figures(groups, group);

		if (figures.sum > most.sum) {
			most = figures;
			name = groups_key(groups, group);
		}
	}
	if (most.waiting > most.sum / 2)
		diag_say(
		    diag, "calls that only wait, such as %.*s, are listed last", STR_ARG(name));
}

void
advise_of_open_slices(const struct stat_options *options, const struct subject *subject,
    bool they_matter, struct diag *diag)
{
	uint64_t count = subject->open_slices;

	diag_count_note(diag, "stat.open_slices", count);
	if (count && they_matter && !subject_lacks_lengths(subject) && !options->argument.len &&
	    !set_has(SCHEDULING_KINDS, subject->is.kind))
		diag_say(diag,
		    "%" PRIu64
		    " open %s a start or an end; the time that was seen is in the totals, "
		    "but not in min, mean, median, p99 or max",
		    count, count == 1 ? "slice lacks" : "slices lack");
}
