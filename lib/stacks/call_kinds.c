#include "stacks/call_kinds.h"

#define MOST_LISTED 8

struct call_kinds
call_kinds_new(const struct call_options *options, struct diag *diag)
{
	enum subject_kind kind =
	    options->kind ? subject_kind_picked(options->kind) : SUBJECT_SLICES;
	bool wants_slices = !options->argument && !options->counts && kind != SUBJECT_SAMPLES;

	return (struct call_kinds){.options = options,
	    .slice_kind = kind == SUBJECT_SAMPLES ? SUBJECT_SLICES : kind,
	    .slices = {.unit = TEXT_INIT("ns"), .is_wanted = wants_slices},
	    .types = sample_types_new(options->kind, diag),
	    .samples = table_new(sizeof(struct call_kind), diag),
	    .text = buf_new(diag)};
}

void
call_kinds_free(struct call_kinds *kinds)
{
	table_free(&kinds->samples);
	buf_free(&kinds->text);
	sample_types_free(&kinds->types);
}

struct call_kind *
call_kinds_find(struct call_kinds *kinds, struct text type, struct text unit, bool is_drawn)
{
	const struct call_options *options = kinds->options;
	struct call_kind *kind = kinds->last;
	bool added;

	if (kind && text_equal(kind->type, type) && text_equal(kind->unit, unit) &&
	    kind->is_drawn == is_drawn)
		return kind;
	text_keep(&kinds->text, type);
	buf_add_byte(&kinds->text, is_drawn ? '\n' : '\t');
	text_add(&kinds->text, unit);
	if (kinds->text.diag->stopped)
		return NULL;
	kinds->last = kind = table_add(&kinds->samples, buf_str(&kinds->text), &added);
	if (!added)
		return kind;

	struct text key = text_trusted(table_key(&kinds->samples, kind));
	kind->type = (struct text){key.ptr, type.len};
	kind->unit = text_after(key, type.len + 1);
	kind->is_drawn = is_drawn;
	kind->is_wanted = kinds->types.pattern
	    ? sample_types_match(&kinds->types, kind->type, kind->unit)
	    : !options->kind || subject_kind_picked(options->kind) == SUBJECT_SAMPLES;
	return kind;
}

/* Slices come first. */
static const struct call_kind *
kind_at(const struct call_kinds *kinds, size_t index)
{
	return index ? table_at(&kinds->samples, index - 1) : &kinds->slices;
}

/* The word that chooses a kind. */
static struct str
word_for(const struct call_kinds *kinds, const struct call_kind *kind)
{
	return kind == &kinds->slices ? str_from(subject_kind_word(kinds->slice_kind))
				      : text_str(kind->type.len ? kind->type : kind->unit);
}

/* Lists the work and the samples, except one kind, and returns how many events they have. */
static uint64_t
list_kinds(struct call_kinds *kinds, const struct call_kind *except)
{
	uint64_t events = 0;
	size_t listed = 0;

	kinds->text.len = 0;
	for (size_t i = 0; i <= table_count(&kinds->samples); i++) {
		const struct call_kind *kind = kind_at(kinds, i);

		if (kind == except || !(kind->count + kind->unweighed) ||
		    (!i && kinds->slice_kind != SUBJECT_SLICES))
			continue;
		events += kind->count + kind->unweighed;
		if (++listed > MOST_LISTED)
			continue;
		buf_add(&kinds->text, listed > 1 ? STR(", ") : STR(""));
		buf_add(&kinds->text, word_for(kinds, kind));
	}
	buf_add(&kinds->text, listed > MOST_LISTED ? STR(" and more") : STR(""));
	return events;
}

static void
report_absence(struct call_kinds *kinds)
{
	const struct call_options *options = kinds->options;
	struct buf *list = &kinds->text;

	list_kinds(kinds, NULL);
	for (enum subject_kind kind = 0; kind < SUBJECT_KINDS; kind++) {
		if (kinds->slices_seen[kind] &&
		    (kind != SUBJECT_SLICES || kind != kinds->slice_kind)) {
			buf_add(list, list->len ? STR(", ") : STR(""));
			buf_add(list, str_from(subject_kind_word(kind)));
		}
	}

	bool has_any = list->len;
	sample_types_describe(&kinds->types, list);
	if (options->argument)
		diag_fail(list->diag, "no sample has a number named %s (-w)", options->argument);
	else if (options->kind && has_any)
		diag_fail(list->diag, "nothing is of the kind %s (-e); the input has %.*s",
		    options->kind, (int)list->len, list->data);
	else if (has_any)
		diag_fail(list->diag, "there are no samples to count (-c)");
}

/* It is usual for a trace to have these beside its work, so they get no message. */
static void
count_other_slices(const struct call_kinds *kinds, const struct call_kind *chosen)
{
	static const char *const names[SUBJECT_KINDS] = {
	    [SUBJECT_CPUS] = "fold.scheduling_slices",
	    [SUBJECT_STATES] = "fold.scheduling_slices",
	    [SUBJECT_GPU_ANNOTATIONS] = "fold.gpu_annotations",
	    [SUBJECT_SUMMARIES] = "fold.summaries",
	    [SUBJECT_PROFILER] = "fold.profiler_slices",
	};

	for (enum subject_kind kind = 0; kind < SUBJECT_KINDS; kind++) {
		if (kind != kinds->slice_kind || (names[kind] && chosen != &kinds->slices))
			diag_count(kinds->text.diag, names[kind] ? names[kind] : "fold.other_kinds",
			    kinds->slices_seen[kind]);
	}
}

const struct call_kind *
call_kinds_choose(struct call_kinds *kinds)
{
	struct diag *diag = kinds->text.diag;
	const struct call_kind *best = NULL;
	size_t candidates = 0;

	for (size_t i = 0; i <= table_count(&kinds->samples); i++) {
		const struct call_kind *kind = kind_at(kinds, i);

		if (!kind->is_wanted || !kind->count)
			continue;
		candidates++;
		if (!best ||
		    (best == &kinds->slices ? kinds->slice_kind != SUBJECT_SLICES
					    : kind->count > best->count))
			best = kind;
	}
	count_other_slices(kinds, best);
	if (!best) {
		report_absence(kinds);
		return &kinds->slices;
	}

	uint64_t others = list_kinds(kinds, best);
	if (others && (candidates > 1 || !kinds->options->kind)) {
		diag_warn(diag, "fold.other_kinds",
		    "took %.*s and left out %.*s, since they cannot be added up (see --kind in "
		    "ev2fold(1))",
		    STR_ARG(word_for(kinds, best)), STR_ARG(buf_str(&kinds->text)));
		diag_report(diag);
		others--;
	}
	diag_count(diag, "fold.other_kinds", others);
	if (best->unweighed) {
		diag_warn(diag, "fold.unweighed_samples", "left out a sample that has no %s (-w)",
		    kinds->options->argument);
		diag_count(diag, "fold.unweighed_samples", best->unweighed - 1);
	}
	return best;
}
