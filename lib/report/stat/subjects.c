#include "report/stat/subjects.h"

#define MOST_LISTED 6

struct subjects
subjects_new(const struct stat_options *options, struct diag *diag)
{
	return (struct subjects){options, table_new(sizeof(struct subject), diag), {0},
	    sample_types_new(options->subject, diag), buf_new(diag)};
}

void
subjects_free(struct subjects *subjects)
{
	for (size_t i = 0; i < table_count(&subjects->all); i++)
		groups_free(&((struct subject *)table_at(&subjects->all, i))->groups);
	table_free(&subjects->all);
	sample_types_free(&subjects->types);
	buf_free(&subjects->key);
}

static bool
is_picked(const struct subjects *subjects, const struct subject *subject)
{
	const struct stat_options *options = subjects->options;

	if (subjects->types.pattern)
		return subject->is_named;
	if (options->subject)
		return stat_picks(
		    options, subject_is_sampled(subject->kind) ? SUBJECT_SAMPLES : subject->kind);

	/* Whoever asks for a column is thinking of time. */
	return subject->kind != SUBJECT_COUNTERS ||
	    (!options->columns.count && options->column == STAT_DEFAULT);
}

struct subject *
subjects_add(struct subjects *subjects, enum subject_kind kind, struct text type, struct text unit)
{
	const struct stat_options *options = subjects->options;
	struct subject *subject = subjects->of_kind[kind];
	bool added;

	if (subject && text_equal(subject->type, type) && text_equal(subject->unit, unit))
		return subject;
	text_keep(&subjects->key, type);
	buf_add_byte(&subjects->key, (char)kind); /* which no text holds */
	text_add(&subjects->key, unit);
	if (subjects->key.len != type.len + 1 + unit.len ||
	    !(subject = table_add(&subjects->all, buf_str(&subjects->key), &added)))
		return NULL;
	if (added) {
		const char *key = table_key(&subjects->all, subject).ptr;

		*subject = (struct subject){kind, {key, type.len}, {key + type.len + 1, unit.len},
		    .groups = groups_new(subjects->key.diag)};
		subject->is_profile = subject_is_sampled(kind);
		subject->is_named = subject_is_sampled(kind) &&
		    sample_types_match(&subjects->types, subject->type, subject->unit);
		subject->is_gathered = is_picked(subjects, subject);
		subject->groups.rounds_down = options->histograms;
	}
	return subjects->of_kind[kind] = subject;
}

static bool
is_called(const struct subject *samples, struct str word)
{
	return str_equal(word, text_str(samples->type)) || str_equal(word, text_str(samples->unit));
}

/* Each test outweighs all that follow it. 0 for a subject with nothing to report. */
static unsigned
merit(const struct stat_options *options, const struct subject *subject, const struct subject *like)
{
	const bool tests[] = {
	    like && like->kind == subject->kind && text_equal(like->type, subject->type) &&
		text_equal(like->unit, subject->unit),
	    like && like->kind == subject->kind,
	    options->subject && is_called(subject, str_from(options->subject)),
	    keys_all_found(&options->keys, subject->keys_found),
	    subject->kind != SUBJECT_COUNTERS,
	    subject->kind != SUBJECT_SLICES || subject->has_slices || options->argument.len,
	    /* The slices on CPUs have one process, and are named after their threads. */
	    subject->kind != SUBJECT_CPUS || !options->keys.count,
	};
	unsigned passed = 0;

	for (size_t i = 0; i < COUNT_OF(tests); i++)
		passed = 2 * passed + tests[i];
	return groups_count(&subject->groups) ? (passed + 1) * SUBJECT_KINDS - subject->kind : 0;
}

static void
describe(struct buf *to, const struct subject *subject, bool is_one)
{
	buf_add(
	    to, str_from((is_one ? subject_kind_singular : subject_kind_plural)(subject->kind)));
	if (subject->type.len) {
		buf_add(to, STR(" of "));
		text_add(to, subject->type);
	}
	if (subject->kind == SUBJECT_SAMPLES && !text_equal(subject->unit, TEXT("samples"))) {
		buf_add(to, STR(" in "));
		text_add(to, subject->unit);
	}
}

void
subject_describe(struct buf *to, const struct subject *subject)
{
	describe(to, subject, false);
}

/* The shortest word that picks only this subject. */
static void
add_word(struct buf *to, const struct subjects *subjects, const struct subject *subject)
{
	size_t samples = 0, of_type = 0, of_unit = 0;

	for (size_t i = 0; i < table_count(&subjects->all); i++) {
		const struct subject *other = table_at(&subjects->all, i);

		if (subject_is_sampled(other->kind)) {
			samples++;
			of_type += is_called(other, text_str(subject->type));
			of_unit += is_called(other, text_str(subject->unit));
		}
	}
	if (!subject_is_sampled(subject->kind) || samples == 1) {
		buf_add(to, str_from(subject_kind_word(subject->kind)));
	} else if (subject->type.len && of_type == 1) {
		text_add(to, subject->type);
	} else {
		if (of_unit > 1) {
			text_add(to, subject->type);
			buf_add_byte(to, '/');
		}
		text_add(to, subject->unit);
	}
}

/* Appends to subjects->key the other subjects that might have been chosen, or with NULL all. */
static void
list_others(struct subjects *subjects, const struct subject *chosen)
{
	struct buf *list = &subjects->key;
	size_t listed = 0;

	for (size_t i = 0; i < table_count(&subjects->all) && listed < MOST_LISTED; i++) {
		const struct subject *other = table_at(&subjects->all, i);
		uint64_t count = other->events - other->without_argument;

		if (other == chosen || !count ||
		    (chosen &&
			(!other->is_gathered || other->kind == SUBJECT_PROFILER ||
			    other->kind == SUBJECT_COUNTERS)))
			continue;
		buf_add(list, listed++ ? STR(", ") : STR(""));
		text_add_uint(list, count);
		buf_add_byte(list, ' ');
		describe(list, other, count == 1);
		buf_add(list, STR(" (-e "));
		add_word(list, subjects, other);
		buf_add_byte(list, ')');
	}
}

struct subject *
subjects_choose(struct subjects *subjects, const struct subject *like)
{
	const char *word = subjects->options->subject;
	struct subject *best = NULL;
	unsigned best_merit = 0;

	for (size_t i = 0; i < table_count(&subjects->all); i++) {
		struct subject *subject = table_at(&subjects->all, i);
		unsigned its_merit = merit(subjects->options, subject, like);

		if (subject->is_gathered &&
		    (!best || its_merit > best_merit ||
			(its_merit == best_merit && subject->events > best->events))) {
			best = subject;
			best_merit = its_merit;
		}
	}
	if (subjects->key.diag->stopped)
		return NULL;
	if (best || !word)
		return best ? best : subjects_of_kind(subjects, SUBJECT_SLICES);
	subjects->key.len = 0;
	list_others(subjects, NULL);
	buf_add(&subjects->key, subjects->key.len ? STR("") : STR("no samples or slices"));
	sample_types_describe(&subjects->types, &subjects->key);
	diag_fail(subjects->key.diag, "-e %s matches nothing; the stream has %.*s", word,
	    (int)subjects->key.len, subjects->key.data);
	return NULL;
}

void
subjects_explain(struct subjects *subjects, const struct subject *chosen, size_t other_rows)
{
	struct buf *message = &subjects->key;
	const struct subject *profiler = subjects->of_kind[SUBJECT_PROFILER];

	if (profiler && profiler != chosen)
		diag_count_note(message->diag, "stat.profiler_slices", profiler->events);
	text_keep(message, TEXT("measured the "));
	subject_describe(message, chosen);
	buf_add(message, STR("; left out "));

	size_t start = message->len;
	list_others(subjects, chosen);
	if (message->len > start)
		diag_say(message->diag, "%.*s%s", (int)message->len, message->data,
		    other_rows ? "; rows that only those have come last" : "");
}
