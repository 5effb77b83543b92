#include "select/choice.h"

#define MOST_LISTED 6

struct choice
choice_new(const char *word, kind_set possible, size_t size, struct diag *diag)
{
	kind_set picked = word ? kinds_picked(word) : EVERY_KIND;
	kind_set unsampled = picked & ~(SAMPLED_KINDS | SET_OF(KIND_SPE));

	return (struct choice){word, possible & picked,
	    unsampled ? (enum kind)__builtin_ctz(unsampled) : KIND_SLICES, table_new(size, diag),
	    {0}, sample_types_new(word, diag), buf_new(diag)};
}

void
choice_free(struct choice *choice)
{
	table_free(&choice->all);
	sample_types_free(&choice->types);
	buf_free(&choice->text);
}

struct candidate *
choice_add(struct choice *choice, enum kind kind, struct text type, struct text unit)
{
	struct candidate *candidate = choice->latest[kind];
	bool added;

	if (candidate && text_equal(candidate->type, type) && text_equal(candidate->unit, unit))
		return candidate;
	text_keep(&choice->text, type);
	buf_add_byte(&choice->text, (char)kind); /* which no text holds */
	text_add(&choice->text, unit);
	if (choice->text.len != type.len + 1 + unit.len ||
	    !(candidate = table_add(&choice->all, buf_str(&choice->text), &added)))
		return NULL;
	if (added) {
		const char *key = table_key(&choice->all, candidate).ptr;

		*candidate = (struct candidate){kind, {key, type.len},
		    {key + type.len + 1, unit.len},
		    set_has(choice->wanted, kind) &&
			(!choice->types.pattern || sample_types_match(&choice->types, type, unit)),
		    sample_types_rank(&choice->types, type)};
	}
	return choice->latest[kind] = candidate;
}

bool
candidate_is_called(const struct candidate *candidate, struct str word)
{
	return str_equal(word, text_str(candidate->type)) ||
	    str_equal(word, text_str(candidate->unit));
}

struct candidate *
choice_best(const struct choice *choice,
    uint128 (*merit)(const struct candidate *candidate, const void *context), const void *context)
{
	struct candidate *best = NULL;

	TABLE_EACH (struct candidate, candidate, &choice->all) {
		if (candidate->is_wanted &&
		    (!best || merit(candidate, context) > merit(best, context)))
			best = candidate;
	}
	return best;
}

void
candidate_describe(struct buf *to, const struct candidate *candidate, bool is_one)
{
	buf_add(to, str_from(kind_noun(candidate->kind, is_one)));
	if (candidate->type.len) {
		buf_add(to, STR(" of "));
		text_add(to, candidate->type);
	}
	if (candidate->kind == KIND_SAMPLES && !text_equal(candidate->unit, EV_UNIT_SAMPLES)) {
		buf_add(to, STR(" in "));
		text_add(to, candidate->unit);
	}
}

/* The shortest word that picks only this candidate. */
static void
add_word(struct buf *to, const struct choice *choice, const struct candidate *candidate)
{
	size_t samples = 0, of_type = 0, of_unit = 0;

	TABLE_EACH (const struct candidate, other, &choice->all) {
		if (set_has(SAMPLED_KINDS, other->kind)) {
			samples++;
			of_type += candidate_is_called(other, text_str(candidate->type));
			of_unit += candidate_is_called(other, text_str(candidate->unit));
		}
	}
	if (!set_has(SAMPLED_KINDS, candidate->kind) || samples == 1) {
		buf_add(to, str_from(kind_word(candidate->kind)));
	} else if (candidate->type.len && of_type == 1) {
		text_add(to, candidate->type);
	} else {
		if (of_unit > 1) {
			text_add(to, candidate->type);
			buf_add_byte(to, '/');
		}
		text_add(to, candidate->unit);
	}
}

void
choice_list_others(const struct choice *choice, const struct candidate *chosen, struct buf *to)
{
	size_t listed = 0;

	for (size_t i = 0; i < table_count(&choice->all) && listed < MOST_LISTED; i++) {
		const struct candidate *other = table_at(&choice->all, i);
		uint64_t count = candidate_size(other);

		if (other == chosen || !count ||
		    (chosen && (!other->is_wanted || other->kind >= KIND_PROFILER)))
			continue;
		buf_add(to, listed++ ? STR(", ") : STR(""));
		text_add_uint(to, count);
		buf_add_byte(to, ' ');
		candidate_describe(to, other, count == 1);
		buf_add(to, STR(" (-e "));
		add_word(to, choice, other);
		buf_add_byte(to, ')');
	}
}

void
choice_fail(struct choice *choice)
{
	struct nearest nearest = nearest_kind(choice->word);
	struct buf *list = &choice->text;

	TABLE_EACH (const struct candidate, candidate, &choice->all) {
		nearest_offer(&nearest, text_str(candidate->type));
		nearest_offer(&nearest, text_str(candidate->unit));
	}
	list->len = 0;
	choice_list_others(choice, NULL, list);
	buf_add(list, list->len ? STR("") : STR("no samples or slices"));
	sample_types_describe(&choice->types, list, &nearest);
	diag_fail(list->diag, "-e %s matches nothing; the stream has %.*s" NEAREST_FORMAT,
	    choice->word, (int)list->len, list->data, NEAREST_ARG(nearest));
}
