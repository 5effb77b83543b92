#include "stacks/call_choice.h"

#define MOST_LISTED 8

/* It is usual for a trace to have these beside its work, so they get no message. */
static const char *const count_names[KINDS] = {
    [KIND_CPUS] = "fold.scheduling_slices",
    [KIND_STATES] = "fold.scheduling_slices",
    [KIND_GC] = "fold.gc_slices",
    [KIND_GPU_ANNOTATIONS] = "fold.gpu_annotations",
    [KIND_SUMMARIES] = "fold.summaries",
    [KIND_PROFILER] = "fold.profiler_slices",
};

static uint128
merit(const struct candidate *candidate, const void *context)
{
	uint128 rank = KINDS - (candidate->kind == KIND_DRAWN ? KIND_SAMPLES : candidate->kind);

	(void)context;
	rank += (uint128)candidate->rank * KINDS;
	return candidate_size(candidate) ? rank << 64 | candidate_size(candidate) : 0;
}

static struct str
word_for(const struct candidate *candidate)
{
	if (!set_has(SAMPLED_KINDS, candidate->kind))
		return str_from(kind_word(candidate->kind));
	return text_str(candidate->type.len ? candidate->type : candidate->unit);
}

static void
report_others(struct choice *choice, const struct candidate *best)
{
	const struct candidate *work = choice->latest[KIND_SLICES];
	struct buf *list = &choice->text;
	uint64_t events = 0;
	size_t listed = 0;
	bool had_choice = !choice->word;

	list->len = 0;
	for (size_t i = 0; i <= table_count(&choice->all); i++) {
		const struct candidate *other = i ? table_at(&choice->all, i - 1) : work;

		if (!other || other == best || (i && other == work))
			continue;
		if (count_names[other->kind]) {
			diag_count(list->diag, count_names[other->kind], other->events);
			continue;
		}
		if (other->kind == KIND_WAITS) {
			diag_tally(list->diag, DIAG_WARNING, "fold.waits", other->events,
			    "left out a call that only waits; --kind waits takes those");
			continue;
		}
		events += other->events;
		had_choice |= other->is_wanted && candidate_size(other);
		if (++listed <= MOST_LISTED) {
			buf_add(list, listed > 1 ? STR(", ") : STR(""));
			buf_add(list, word_for(other));
		}
	}
	if (events && had_choice) {
		diag_warn(list->diag, "fold.other_kinds",
		    "took %.*s and left out %.*s%s, since they cannot be added up (see --kind in "
		    "ev2fold(1))",
		    STR_ARG(word_for(best)), STR_ARG(buf_str(list)),
		    listed > MOST_LISTED ? " and more" : "");
		diag_report(list->diag);
		events--;
	}
	diag_count(list->diag, "fold.other_kinds", events);
}

const struct candidate *
call_choose(struct choice *choice, const struct call_options *options, struct key_search *search)
{
	const struct candidate *best = choice_best(choice, merit, NULL);
	struct diag *diag = choice->text.diag;

	if (best && candidate_size(best)) {
		report_others(choice, best);
		diag_tally(diag, DIAG_WARNING, "fold.unweighed_samples", best->without_argument,
		    "left out a sample that has no %s (-w)", options->argument);
		return best;
	}
	if (options->argument)
		diag_fail(diag, "no sample has a number named %s (-w)%s", options->argument,
		    key_search_advice(
			search, text_of(&choice->text, str_from(options->argument)), false));
	else if (set_has(TIMELESS_KINDS, choice->slice_kind))
		diag_fail(diag, "%s take no time, so they make no stacks (-e)",
		    kind_noun(choice->slice_kind, false));
	else if (table_count(&choice->all) && choice->word)
		choice_fail(choice);
	else if (table_count(&choice->all))
		diag_fail(diag, "there are no samples to count (-c)");
	return choice_of_kind(choice, KIND_SLICES);
}
