/*
 * The choice of what a report adds up: the events of one kind, and of samples one type and unit.
 * The user picks by the word for a kind, or by a pattern for a type, a unit or "TYPE/UNIT".
 */
#ifndef SELECT_CHOICE_H
#define SELECT_CHOICE_H

#include "select/kind.h"
#include "select/sample_types.h"

/* Events whose figures may be added up. It may be the first member of the report's own struct. */
struct candidate {
	enum kind kind;
	struct text type, unit; /* of samples, and of the slices drawn for them */
	bool is_wanted; /* else its events need only be counted */
	uint32_t rank; /* from sample_types_rank(); above 0 it goes before any kind */
	uint64_t events, without_argument; /* the report counts these */
};

struct choice {
	const char *word; /* the user's, or NULL */
	kind_set wanted;
	enum kind slice_kind; /* the best so far of those that were picked */
	struct table all; /* of candidates, which never move */
	struct candidate *latest[KINDS]; /* to be asked for; NULL for a kind that never was */
	struct sample_types types;
	struct buf text;
};

/* `size` is that of the report's struct. It can measure only the `possible` kinds. */
struct choice choice_new(const char *word, kind_set possible, size_t size, struct diag *diag);
void choice_free(struct choice *choice);

/* Finds a candidate, or adds it with the rest of its struct zeroed. NULL without memory. */
MUST_USE struct candidate *choice_add(
    struct choice *choice, enum kind kind, struct text type, struct text unit);

/* The same, for a kind that has no types. */
MUST_USE static inline struct candidate *
choice_of_kind(struct choice *choice, enum kind kind)
{
	return choice->latest[kind] ? choice->latest[kind]
				    : choice_add(choice, kind, TEXT(""), TEXT(""));
}

/* For a report that keeps the slices of just one kind: counts one, and says whether to keep it. */
static inline bool
choice_takes_slice(struct choice *choice, enum kind kind)
{
	struct candidate *slices = choice_of_kind(choice, kind);

	if (!slices)
		return false;
	slices->events++;
	if (kind != choice->slice_kind && slices->is_wanted &&
	    (kind < choice->slice_kind || !choice->latest[choice->slice_kind]))
		choice->slice_kind = kind;
	return kind == choice->slice_kind && slices->is_wanted;
}

static inline uint64_t
candidate_size(const struct candidate *candidate)
{
	return candidate->events - candidate->without_argument;
}

/* Whether the type or the unit is just this word. */
bool candidate_is_called(const struct candidate *candidate, struct str word);

/* The wanted candidate with the greatest merit, or the first of several; NULL if none is wanted. */
struct candidate *choice_best(const struct choice *choice,
    uint128 (*merit)(const struct candidate *candidate, const void *context), const void *context);

/* Appends a candidate for a message: "samples of cpu-clock in ns". */
void candidate_describe(struct buf *to, const struct candidate *candidate, bool is_one);

/*
 * Appends the others that might have been chosen, or with NULL all, and how to pick each:
 * "2 thread states (-e states)".
 */
void choice_list_others(
    const struct choice *choice, const struct candidate *chosen, struct buf *to);

/* Fails the run for a word that picks nothing, and says what there is. */
void choice_fail(struct choice *choice);

#endif
