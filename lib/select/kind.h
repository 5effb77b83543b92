/* Telling which kind an event is of. */
#ifndef SELECT_KIND_H
#define SELECT_KIND_H

#include "ev/args.h"
#include "ev/tracks.h"
#include "select/words.h"

/* The sum of all the slices of one name, which -ftime-trace draws on a track of its own. */
static inline bool
is_llvm_total(const struct ev *slice)
{
	return str_starts(text_str(slice->name), STR("Total ")) &&
	    ev_find_field(slice->fields, TEXT(LLVM_TOTAL_KEY)).ptr;
}

/* Readers put @cat first, and the arguments after it are then not searched for another. */
static inline struct text
slice_category(const struct ev *slice)
{
	struct text rest = slice->fields;
	struct text category = ev_take_leading_category(&rest);

	return category.ptr ? category : ev_find_attr(slice->fields, TEXT("@cat"));
}

static inline bool
is_wait(const struct ev *slice)
{
	struct text rest = slice->fields;

	return text_equal(ev_take_leading_category(&rest), TEXT(EV_WAIT_CATEGORY));
}

/* The type of the samples that a drawn slice stands for, which may be empty. */
struct text drawn_slice_type(struct text category);

/*
 * What an event shows by itself, so XLA's summaries are still KIND_SLICES. The name of a track of
 * states is KIND_STATES; other names, and facts, are KINDS.
 */
enum kind kind_of_event(const struct ev *ev);

/* Whether the names of a track and its process show that its slices are XLA's summaries. */
bool is_summary_track(const struct ev_track *track);

/* Tells the kinds of slices in one pass, if the names of XLA's tracks come before them. */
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

/* `category` is from slice_category(). */
enum kind slice_classify(
    struct slice_classifier *classifier, const struct ev *slice, struct text category);

#endif
