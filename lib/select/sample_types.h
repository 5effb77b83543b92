/*
 * The values that samples have besides their weight, as the fact "units" lists them. Any of them
 * can take the weight's place, and one of them may say how many samples a record stands for.
 */
#ifndef SELECT_SAMPLE_TYPES_H
#define SELECT_SAMPLE_TYPES_H

#include "base/table.h"
#include "ev/sample.h"
#include "select/words.h"

struct sample_type;

struct sample_types {
	const char *pattern; /* that the user gave, or NULL */
	struct table all; /* of struct sample_type, by name */
	const struct sample_type *picked; /* the last that the pattern matches */
	struct buf preferred; /* the list in the fact "prefer" */
	struct buf text, scratch;
};

/* `word` is what -e was given, or NULL. It must outlast the result. */
struct sample_types sample_types_new(const char *word, struct diag *diag);
void sample_types_free(struct sample_types *types);

/* Takes in that fact and "prefer", and ignores other events. */
void sample_types_note(struct sample_types *types, const struct ev *ev);

/* Whether the word is a pattern that matches a type, its unit, or "TYPE/UNIT". */
bool sample_types_match(struct sample_types *types, struct text type, struct text unit);

/* 0 unless the stream prefers this type of samples to slices. It is the higher for a better one. */
uint32_t sample_types_rank(const struct sample_types *types, struct text type);

/* Gives a sample the value that the word picks, unless the word also matches its own. */
void sample_types_reweigh(
    struct sample_types *types, const struct ev *ev, struct ev_sample *sample);

/* The unit of a value, or an empty text. It lasts until the next fact. */
struct text sample_types_unit(const struct sample_types *types, struct text name);

/*
 * How many samples, calls or objects a record stands for, as a weight. `value` names the argument
 * that is measured, or is empty for the sample's weight.
 */
ev_weight sample_types_count(const struct sample_types *types, const struct ev *ev,
    const struct ev_sample *sample, struct text value);

/* For a message: appends "; its samples have A, B", if they have several, and offers each. */
void sample_types_describe(
    const struct sample_types *types, struct buf *to, struct nearest *nearest);

#endif
