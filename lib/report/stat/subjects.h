/* The figures of each candidate that a report might be about, and the choice among them. */
#ifndef REPORT_STAT_SUBJECTS_H
#define REPORT_STAT_SUBJECTS_H

#include "report/stat/groups.h"
#include "report/stat/stat.h"
#include "select/choice.h"

struct subject {
	struct candidate is;
	bool is_profile; /* samples, or slices that were drawn from samples */
	bool has_slices; /* and not only instants */
	bool counts_calls; /* its samples do */
	uint64_t open_slices;
	uint64_t unmeasured; /* open slices of which no time was seen */
	keys_found keys_found;
	struct groups groups;
	struct buf loads; /* int128 by track, with NEED_LOADS */
};

/* Then its times say little, and reports go by counts. */
static inline bool
subject_lacks_lengths(const struct subject *subject)
{
	return subject->unmeasured > subject->is.events / 2;
}

struct subjects {
	const struct stat_options *options;
	struct choice choice; /* of struct subject */
	struct keys keys; /* the options', which are settled once all events are in */
	struct key_search search;
};

struct subjects subjects_new(const struct stat_options *options, struct diag *diag);
void subjects_free(struct subjects *subjects);

/* Finds a subject, or adds it. NULL without memory. */
MUST_USE struct subject *subjects_add(
    struct subjects *subjects, enum kind kind, struct text type, struct text unit);

/* Of a kind that has no types, or NULL if the stream has none. */
static inline struct subject *
subjects_find(const struct subjects *subjects, enum kind kind)
{
	return (struct subject *)subjects->choice.latest[kind];
}

/* The same, but it is added. NULL without memory. */
MUST_USE static inline struct subject *
subjects_of_kind(struct subjects *subjects, enum kind kind)
{
	struct subject *subject = subjects_find(subjects, kind);

	return subject ? subject : subjects_add(subjects, kind, TEXT(""), TEXT(""));
}

/*
 * The subject to report on, which may be empty. One of the same kind and type as `like`, which may
 * be NULL, is preferred. NULL if the run has failed, as it does for a word that picks nothing.
 */
MUST_USE struct subject *subjects_choose(struct subjects *subjects, const struct candidate *like);

/* Says what the choice left out, and how to pick that. Some rows may list it after all. */
void subjects_explain(struct subjects *subjects, const struct subject *chosen, size_t other_rows);

#endif
