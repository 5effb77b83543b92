#include "report/stat/subjects.h"

#define MOST_LISTED 6

static const struct {
	const char *word, *category, *singular, *plural;
} kinds[SUBJECT_KINDS] = {
    [SUBJECT_SLICES] = {"slices", "slices", "slice or instant", "slices and instants"},
    [SUBJECT_SAMPLES] = {"samples", "samples", "sample", "samples"},
    [SUBJECT_STATES] = {"states", SCHED_STATE_CATEGORY, "thread state", "thread states"},
    [SUBJECT_CPUS] = {"cpus", SCHED_CPU_CATEGORY, "slice on a CPU", "slices on CPUs"},
};

struct subjects
subjects_new(const struct stat_options *options, struct diag *diag)
{
	return (struct subjects){
	    options, table_new(sizeof(struct subject), diag), {0}, buf_new(diag)};
}

void
subjects_free(struct subjects *subjects)
{
	for (size_t i = 0; i < table_count(&subjects->all); i++)
		groups_free(&((struct subject *)table_at(&subjects->all, i))->groups);
	table_free(&subjects->all);
	buf_free(&subjects->key);
}

enum subject_kind
subject_kind_picked(const char *word)
{
	for (enum subject_kind kind = 0; kind < SUBJECT_KINDS; kind++) {
		if (strcmp(word, kinds[kind].word) == 0 || strcmp(word, kinds[kind].category) == 0)
			return kind;
	}
	return SUBJECT_SAMPLES;
}

const char *
subject_kind_name(enum subject_kind kind)
{
	return kinds[kind].plural;
}

static bool
is_named(const struct subject *samples, struct str word)
{
	struct str type = text_str(samples->type);
	struct str unit = text_str(samples->unit);

	return str_equal(word, type) || str_equal(word, unit) ||
	    (word.len == type.len + 1 + unit.len && str_starts(word, type) &&
		word.ptr[type.len] == '/' && str_ends(word, unit));
}

static bool
is_picked(const struct subject *subject, const char *word)
{
	return subject->kind == subject_kind_picked(word) &&
	    (subject->kind != SUBJECT_SAMPLES || strcmp(word, kinds[SUBJECT_SAMPLES].word) == 0 ||
		is_named(subject, str_from(word)));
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
		subject->is_gathered = !options->subject || is_picked(subject, options->subject);
		subject->groups.rounds_down = options->histograms;
	}
	return subjects->of_kind[kind] = subject;
}

/* Each test outweighs all that follow it. 0 for a subject with nothing to report. */
static unsigned
merit(const struct stat_options *options, const struct subject *subject, const struct subject *like)
{
	const bool tests[] = {
	    like && like->kind == subject->kind && text_equal(like->type, subject->type) &&
		text_equal(like->unit, subject->unit),
	    like && like->kind == subject->kind,
	    options->subject && is_named(subject, str_from(options->subject)),
	    keys_all_found(&options->keys, subject->keys_found),
	    subject->kind != SUBJECT_SLICES || subject->has_slices || options->argument.len,
	};
	unsigned passed = 0;

	for (size_t i = 0; i < COUNT_OF(tests); i++)
		passed = 2 * passed + tests[i];
	return groups_count(&subject->groups) ? (passed + 1) * SUBJECT_KINDS - subject->kind : 0;
}

static void
describe(struct buf *to, const struct subject *subject, bool is_one)
{
	buf_add(to, str_from(is_one ? kinds[subject->kind].singular : kinds[subject->kind].plural));
	if (subject->type.len) {
		buf_add(to, STR(" of "));
		text_add(to, subject->type);
	}
	if (subject->unit.len && !text_equal(subject->unit, TEXT("samples"))) {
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

		if (other->kind == SUBJECT_SAMPLES) {
			samples++;
			of_type += is_named(other, text_str(subject->type));
			of_unit += is_named(other, text_str(subject->unit));
		}
	}
	if (subject->kind != SUBJECT_SAMPLES || samples == 1) {
		buf_add(to, str_from(kinds[subject->kind].word));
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

static bool
is_scheduling_subject(const struct subject *subject)
{
	return subject->kind == SUBJECT_STATES || subject->kind == SUBJECT_CPUS;
}

/* Lists the other subjects that have something to report, in subjects->key. */
static struct str
list_others(struct subjects *subjects, const struct subject *chosen, bool only_samples)
{
	struct buf *list = &subjects->key;
	size_t listed = 0;

	for (size_t i = 0; i < table_count(&subjects->all) && listed < MOST_LISTED; i++) {
		const struct subject *other = table_at(&subjects->all, i);
		uint64_t count = other->events - other->without_argument;

		if (other == chosen || !count || (only_samples && other->kind != SUBJECT_SAMPLES))
			continue;
		buf_add(list, listed++ ? STR(", ") : STR(""));
		text_add_uint(list, count);
		buf_add_byte(list, ' ');
		describe(list, other, count == 1);
		buf_add(list, STR(" (-e "));
		add_word(list, subjects, other);
		buf_add_byte(list, ')');
	}
	return buf_str(list);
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

	struct str others = list_others(subjects, NULL, false);
	diag_fail(subjects->key.diag, "-e %s matches nothing; the stream has %.*s", word,
	    others.len ? (int)others.len : INT32_MAX,
	    others.len ? others.ptr : "no slice or sample");
	return NULL;
}

void
subjects_explain(struct subjects *subjects, const struct subject *chosen, bool lists_scheduling)
{
	struct buf *message = &subjects->key;
	const char *word = subjects->options->subject;
	bool has_scheduling = false;

	for (size_t i = 0; i < table_count(&subjects->all); i++) {
		const struct subject *other = table_at(&subjects->all, i);

		has_scheduling |= other != chosen && is_scheduling_subject(other);
	}
	if (lists_scheduling && has_scheduling)
		diag_say(message->diag,
		    "the rows of scheduling come last; -e states or -e cpus gives them alone");
	if (word && (chosen->kind != SUBJECT_SAMPLES || strcmp(word, "samples") != 0))
		return;
	text_keep(message, TEXT("measured the "));
	subject_describe(message, chosen);
	buf_add(message, STR("; left out "));

	size_t start = message->len;
	if (list_others(subjects, chosen, word || lists_scheduling).len > start)
		diag_say(message->diag, "%.*s", (int)message->len, message->data);
}
