/* Whether the slices of a stream are the frames of a CPU profile, and nothing else. */
#ifndef REPORT_STAT_PROFILE_EVIDENCE_H
#define REPORT_STAT_PROFILE_EVIDENCE_H

#include "ev/args.h"

/* The zero value is none either way. */
struct profile_evidence {
	bool has_frames, has_traced;
};

/* Whether a slice has the arguments that V8 gives a function, or is one of its own frames. */
static inline bool
is_v8_frame(const struct ev *slice)
{
	struct str name = text_str(slice->name);
	struct str fields = text_str(slice->fields);

	if (str_starts(fields, STR("\turl=")))
		return ev_find_field(slice->fields, TEXT("line")).ptr;
	if (str_starts(fields, STR("\tline=")))
		return ev_find_field(slice->fields, TEXT("column")).ptr;
	return str_equal(name, STR("(program)")) || str_equal(name, STR("(anonymous)")) ||
	    str_equal(name, STR("(garbage collector)"));
}

/* Frames have no category, except on the tracks that the reader of JSON makes for samples. */
static inline void
profile_evidence_add(
    struct profile_evidence *evidence, const struct ev *slice, struct text category)
{
	if (evidence->has_traced || (evidence->has_frames && !category.len))
		return;
	if (str_starts(text_str(slice->track), STR("samples of ")))
		evidence->has_frames = true;
	else if (category.len)
		evidence->has_traced = true;
	else
		evidence->has_frames = is_v8_frame(slice);
}

static inline bool
profile_evidence_holds(struct profile_evidence evidence)
{
	return evidence.has_frames && !evidence.has_traced;
}

#endif
