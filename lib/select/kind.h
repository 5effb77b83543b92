/* The kinds of event whose figures must not be added up, which -e chooses among. */
#ifndef SELECT_KIND_H
#define SELECT_KIND_H

#include "ev/args.h"
#include "ev/tracks.h"

/* In order of preference. */
enum subject_kind {
	SUBJECT_SLICES,
	SUBJECT_SAMPLES,
	SUBJECT_DRAWN, /* the slices that a writer of timelines drew for samples */
	SUBJECT_CPUS,
	SUBJECT_STATES,
	SUBJECT_GPU_ANNOTATIONS,
	SUBJECT_SUMMARIES, /* of time that other slices have: XLA's modules, LLVM's totals */
	SUBJECT_PROFILER, /* the span of the recording, and the calls that start and stop it */
	SUBJECT_COUNTERS,
	SUBJECT_KINDS
};

/* The argument by which LLVM's totals are known. A decoder never leaves it out. */
#define LLVM_TOTAL_KEY "avg ms"

static inline bool
subject_is_scheduling(enum subject_kind kind)
{
	return kind == SUBJECT_CPUS || kind == SUBJECT_STATES;
}

/* These are kept apart by their type, and are picked by the same words. */
static inline bool
subject_is_sampled(enum subject_kind kind)
{
	return kind == SUBJECT_SAMPLES || kind == SUBJECT_DRAWN;
}

static inline bool
subject_is_no_work(enum subject_kind kind)
{
	return kind >= SUBJECT_GPU_ANNOTATIONS;
}

/* The word that picks a kind. */
const char *subject_kind_word(enum subject_kind kind);

/* The kind that a user's word picks. Any unknown word may be a type or a unit of samples. */
enum subject_kind subject_kind_picked(const char *word);

/* For messages: "thread state", and "thread states". */
const char *subject_kind_singular(enum subject_kind kind);
const char *subject_kind_plural(enum subject_kind kind);

/* Tells the kinds of slices. XLA's summaries are known by names that come before them. */
struct slice_classifier {
	struct ev_tracks tracks;
	bool has_summary_tracks;
};

static inline struct slice_classifier
slice_classifier_new(struct diag *diag)
{
	return (struct slice_classifier){ev_tracks_new(diag), false};
}

static inline void
slice_classifier_free(struct slice_classifier *classifier)
{
	ev_tracks_free(&classifier->tracks);
}

/* Takes in a P or T event, and ignores other kinds. */
void slice_classifier_name(struct slice_classifier *classifier, const struct ev *ev);

/* Readers put @cat first, and the arguments after it are then not searched for another. */
static inline struct text
slice_category(const struct ev *slice)
{
	if (!str_starts(text_str(slice->fields), STR("\t@cat=")))
		return ev_find_attr(slice->fields, TEXT("@cat"));

	struct text rest = text_after(slice->fields, strlen("\t@cat="));
	return (struct text){rest.ptr, scan(rest.ptr, rest.len, find_tab)};
}

/* The type of the samples that a drawn slice stands for, which may be empty. */
struct text drawn_slice_type(struct text category);

/* `category` is from slice_category(). */
enum subject_kind slice_classify(
    struct slice_classifier *classifier, const struct ev *slice, struct text category);

#endif
