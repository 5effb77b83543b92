/*
 * A subject is a set of events whose figures may be added up: a stream's slices and instants, its
 * samples of one type and unit, its thread states, or its slices on CPUs. A report is about one.
 *
 * The user picks one by "slices", "samples", "states" or "cpus", or by the type, the unit or the
 * "TYPE/UNIT" of some samples. SPE records are instants, unless samples are picked.
 */
#ifndef REPORT_STAT_SUBJECTS_H
#define REPORT_STAT_SUBJECTS_H

#include "base/table.h"
#include "model/sched.h"
#include "report/stat/groups.h"
#include "report/stat/stat.h"

/* In order of preference. */
enum subject_kind { SUBJECT_SLICES, SUBJECT_SAMPLES, SUBJECT_STATES, SUBJECT_CPUS, SUBJECT_KINDS };

struct subject {
	enum subject_kind kind;
	struct text type, unit; /* of samples */
	bool is_gathered; /* else another was picked, and this one is only counted */
	bool has_slices; /* and not only instants */
	uint64_t events, open_slices, without_argument;
	key_set keys_found;
	struct groups groups;
};

struct subjects {
	const struct stat_options *options;
	struct table all; /* of struct subject */
	struct subject *of_kind[SUBJECT_KINDS]; /* the latest to be asked for */
	struct buf key;
};

struct subjects subjects_new(const struct stat_options *options, struct diag *diag);
void subjects_free(struct subjects *subjects);

static inline enum subject_kind
subject_kind_of_slice(const struct ev *slice)
{
	enum sched_kind kind = sched_kind_of(slice);

	if (kind == SCHED_NONE)
		return SUBJECT_SLICES;
	return kind == SCHED_STATE ? SUBJECT_STATES : SUBJECT_CPUS;
}

/* The kind that a user's word picks. Any unknown word may be a type or a unit of samples. */
enum subject_kind subject_kind_picked(const char *word);

/* For messages: "thread states". */
const char *subject_kind_name(enum subject_kind kind);

/* Finds a subject, or adds it. NULL without memory. */
MUST_USE struct subject *subjects_add(
    struct subjects *subjects, enum subject_kind kind, struct text type, struct text unit);

/* The same, for anything but samples. */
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

/* Says what the choice left out, and how to pick that. Some scheduling may be listed after all. */
void subjects_explain(
    struct subjects *subjects, const struct subject *chosen, bool lists_scheduling);

#endif
