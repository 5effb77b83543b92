#include "report/stat/subjects.h"

struct subjects
subjects_new(const struct stat_options *options, struct diag *diag)
{
	/* Whoever asks for a column is thinking of time. */
	bool wants_time =
	    !options->subject && (options->columns.count || options->column != STAT_DEFAULT);
	kind_set possible = EVERY_KIND & ~(wants_time ? SET_OF(KIND_COUNTERS) : 0);

	return (struct subjects){options,
	    choice_new(options->subject, possible, sizeof(struct subject), diag), options->keys,
	    key_search_new(diag)};
}

void
subjects_free(struct subjects *subjects)
{
	TABLE_EACH (struct subject, subject, &subjects->choice.all) {
		groups_free(&subject->groups);
		buf_free(&subject->loads);
	}
	choice_free(&subjects->choice);
	key_search_free(&subjects->search);
}

struct subject *
subjects_add(struct subjects *subjects, enum kind kind, struct text type, struct text unit)
{
	size_t count = table_count(&subjects->choice.all);
	struct subject *subject = (struct subject *)choice_add(&subjects->choice, kind, type, unit);

	if (subject && table_count(&subjects->choice.all) > count) {
		subject->is_profile = set_has(SAMPLED_KINDS, kind);
		subject->groups = groups_new(subjects->choice.text.diag);
		subject->loads = buf_new(subjects->choice.text.diag);
		subject->groups.rounds_down = subjects->options->histograms;
	}
	return subject;
}

struct wishes {
	const struct subjects *subjects;
	const struct candidate *like;
};

/* Each test outweighs all that follow it, and then come preference, kind and number of events. */
static uint128
merit(const struct candidate *is, const void *context)
{
	const struct subject *subject = (const struct subject *)is;
	const struct subjects *subjects = ((const struct wishes *)context)->subjects;
	const struct candidate *like = ((const struct wishes *)context)->like;
	const struct stat_options *options = subjects->options;
	const bool tests[] = {
	    like && like->kind == is->kind && text_equal(like->type, is->type) &&
		text_equal(like->unit, is->unit),
	    like && like->kind == is->kind,
	    options->subject && candidate_is_called(is, str_from(options->subject)),
	    keys_all_found(&subjects->keys, subject->keys_found),
	    is->kind != KIND_COUNTERS,
	    is->kind != KIND_SLICES || subject->has_slices || options->argument.len,
	    /* The slices on CPUs have one process, and are named after their threads. */
	    is->kind != KIND_CPUS || !options->keys.count || options->subject,
	};
	uint128 passed = 0;

	for (size_t i = 0; i < COUNT_OF(tests); i++)
		passed = 2 * passed + tests[i];
	passed = passed << 32 | is->rank;
	return (groups_count(&subject->groups) ? (passed + 1) * KINDS - is->kind : 0) << 64 |
	    is->events;
}

struct subject *
subjects_choose(struct subjects *subjects, const struct candidate *like)
{
	struct candidate *best =
	    choice_best(&subjects->choice, merit, &(struct wishes){subjects, like});

	if (!best && subjects->choice.word)
		choice_fail(&subjects->choice);
	if (subjects->choice.text.diag->stopped)
		return NULL;
	return best ? (struct subject *)best : subjects_of_kind(subjects, KIND_SLICES);
}

void
subjects_explain(struct subjects *subjects, const struct subject *chosen, size_t other_rows)
{
	struct buf *message = &subjects->choice.text;
	const struct subject *profiler = subjects_find(subjects, KIND_PROFILER);

	if (profiler && profiler != chosen)
		diag_count_note(message->diag, "stat.profiler_slices", profiler->is.events);
	text_keep(message, TEXT("measured the "));
	candidate_describe(message, &chosen->is, false);
	buf_add(message, STR("; left out "));

	size_t start = message->len;
	choice_list_others(&subjects->choice, &chosen->is, message);
	if (message->len > start)
		diag_say(message->diag, "%.*s%s", (int)message->len, message->data,
		    other_rows ? "; rows that only those have come last" : "");
}
