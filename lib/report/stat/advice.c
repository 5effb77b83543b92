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
advise_of_open_slices(const struct stat_options *options, const struct subject *subject,
    bool they_matter, struct diag *diag)
{
	uint64_t count = subject->open_slices;

	diag_count_note(diag, "stat.open_slices", count);
	if (count && they_matter && !options->argument.len &&
	    !set_has(SCHEDULING_KINDS, subject->is.kind))
		diag_say(diag,
		    "%" PRIu64
		    " open %s a start or an end; the time that was seen is in the totals, "
		    "but not in min, mean, median, p99 or max",
		    count, count == 1 ? "slice lacks" : "slices lack");
}
