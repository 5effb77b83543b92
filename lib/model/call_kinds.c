#include "model/call_kinds.h"

#include "ev/pattern.h"

#define MOST_LISTED 8

static bool
asks_for(const struct call_options *options, const char *kind)
{
	return options->kind && strcmp(options->kind, kind) == 0;
}

struct call_kinds
call_kinds_new(const struct call_options *options, struct diag *diag)
{
	bool wants_slices = !options->argument && !options->counts &&
	    (!options->kind || asks_for(options, "slices"));

	return (struct call_kinds){.options = options,
	    .slices = {.unit = TEXT_INIT("ns"), .is_wanted = wants_slices},
	    .samples = table_new(sizeof(struct call_kind), diag),
	    .text = buf_new(diag),
	    .scratch = buf_new(diag)};
}

void
call_kinds_free(struct call_kinds *kinds)
{
	table_free(&kinds->samples);
	buf_free(&kinds->text);
	buf_free(&kinds->scratch);
}

struct call_kind *
call_kinds_find(struct call_kinds *kinds, const struct ev_sample *sample)
{
	const struct call_options *options = kinds->options;
	struct call_kind *kind = kinds->last;
	bool added;

	if (kind && text_equal(kind->type, sample->type) && text_equal(kind->unit, sample->unit))
		return kind;
	text_keep(&kinds->text, sample->type);
	buf_add_byte(&kinds->text, '\t');
	text_add(&kinds->text, sample->unit);
	if (kinds->text.diag->stopped)
		return NULL;
	kinds->last = kind = table_add(&kinds->samples, buf_str(&kinds->text), &added);
	if (!added)
		return kind;

	struct text key = text_trusted(table_key(&kinds->samples, kind));
	kind->type = (struct text){key.ptr, sample->type.len};
	kind->unit = text_after(key, sample->type.len + 1);
	kinds->text.data[sample->type.len] = '/';
	kind->is_wanted = !options->kind || asks_for(options, "samples") ||
	    text_matches(text_in(&kinds->text), options->kind, &kinds->scratch) ||
	    text_matches(kind->type, options->kind, &kinds->scratch) ||
	    text_matches(kind->unit, options->kind, &kinds->scratch);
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
	return kind == &kinds->slices ? STR("slices")
				      : text_str(kind->type.len ? kind->type : kind->unit);
}

/* Lists the kinds that the stream has, except one, and returns how many events they have. */
static uint64_t
list_kinds(struct call_kinds *kinds, const struct call_kind *except)
{
	uint64_t events = 0;
	size_t listed = 0;

	kinds->text.len = 0;
	for (size_t i = 0; i <= table_count(&kinds->samples); i++) {
		const struct call_kind *kind = kind_at(kinds, i);

		if (kind == except || !(kind->count + kind->unweighed))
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
	struct diag *diag = kinds->text.diag;
	bool has_any = list_kinds(kinds, NULL) > 0;

	if (options->argument)
		diag_fail(diag, "no sample has a number named %s (-w)", options->argument);
	else if (options->kind && has_any)
		diag_fail(diag,
		    "nothing is of the kind %s (-e); the input has %.*s. To weigh samples by "
		    "another of their values, use -w",
		    options->kind, STR_ARG(buf_str(&kinds->text)));
	else if (has_any)
		diag_fail(diag, "there are no samples to count (-c)");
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
		if (!best || (best != &kinds->slices && kind->count > best->count))
			best = kind;
	}
	if (!best) {
		report_absence(kinds);
		return &kinds->slices;
	}

	uint64_t others = list_kinds(kinds, best);
	if (others && (candidates > 1 || !kinds->options->kind)) {
		diag_warn(diag, "fold.other_kinds",
		    "took %.*s and left out %.*s, since they cannot be added up; -e chooses",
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
