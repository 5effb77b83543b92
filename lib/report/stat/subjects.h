/*
 * A subject is a set of events whose figures may be added up: those of one kind, and for samples
 * of one type and unit. A report is about one.
 *
 * The user picks one by the word for its kind, or by a pattern for the type, the unit or the
 * "TYPE/UNIT" of some samples.
 */
#ifndef REPORT_STAT_SUBJECTS_H
#define REPORT_STAT_SUBJECTS_H

#include "base/table.h"
#include "report/stat/groups.h"
#include "report/stat/stat.h"
#include "select/kind.h"
#include "stacks/sample_types.h"

struct subject {
	enum subject_kind kind;
	struct text type, unit; /* of samples */
	bool is_gathered; /* else another was picked, and this one is only counted */
	bool is_named; /* by the user's pattern for samples */
	bool is_profile; /* samples, or slices that were drawn from samples */
	bool has_slices; /* and not only instants */
	uint64_t events, open_slices, without_argument;
	key_set keys_found;
	struct groups groups;
};

struct subjects {
	const struct stat_options *options;
	struct table all; /* of struct subject */
	struct subject *of_kind[SUBJECT_KINDS]; /* the latest to be asked for */
	struct sample_types types;
	struct buf key;
};

struct subjects subjects_new(const struct stat_options *options, struct diag *diag);
void subjects_free(struct subjects *subjects);

/* Finds a subject, or adds it. NULL without memory. */
MUST_USE struct subject *subjects_add(
    struct subjects *subjects, enum subject_kind kind, struct text type, struct text unit);

/* The same, for a kind that has no types. */
MUST_USE static inline struct subject *
subjects_of_kind(struct subjects *subjects, enum subject_kind kind)
{
	return subjects->of_kind[kind] ? subjects->of_kind[kind]
				       : subjects_add(subjects, kind, TEXT(""), TEXT(""));
}

/*
 * The subject to report on, which may be empty. One of the same kind and type as `like`, which may
 * be NULL, is preferred. NULL if the run has failed, as it does for a word that picks nothing.
 */
MUST_USE struct subject *subjects_choose(struct subjects *subjects, const struct subject *like);

/* Appends a subject for a message: "samples of cpu-clock in ns". */
void subject_describe(struct buf *to, const struct subject *subject);

/* Says what the choice left out, and how to pick that. Some rows may list it after all. */
void subjects_explain(struct subjects *subjects, const struct subject *chosen, size_t other_rows);

#endif
