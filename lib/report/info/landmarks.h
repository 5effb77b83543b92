/* The slices that a kind of trace is judged by: training steps, an app's frames, and its start. */
#ifndef REPORT_INFO_LANDMARKS_H
#define REPORT_INFO_LANDMARKS_H

#include "base/table.h"
#include "format/pftrace/android/frames.h"
#include "report/info/findings.h"
#include "select/roles.h"

struct landmarks {
	struct table steps; /* of ev_time, by number: the longest slice of each */
	struct table frames; /* of bool, by process and token: whether it is janky */
	struct table janks; /* of uint64_t, by Android's word for the cause */
	uint64_t janky;
	ev_time start; /* the longest of an app, whose name follows */
	struct buf app, key;
};

struct landmarks landmarks_new(struct diag *diag);

/* By its name and its track alone. */
static inline bool
is_landmark(const struct ev *slice)
{
	return str_starts(text_str(slice->name), STR(PYTORCH_STEP)) ||
	    str_starts(text_str(slice->name), STR(APP_START)) ||
	    text_equal(slice->track, TEXT(FRAME_ACTUAL_TRACK));
}

void landmarks_see(struct landmarks *landmarks, const struct ev *slice);

/* XLA marks a step with "step_num" or "step_name". This is false for nearly all other slices. */
static inline bool
may_name_step(struct text fields)
{
	const size_t distance = strlen("tep_");

	for (size_t at = 0; at + distance < fields.len; at += SCAN_WIDTH) {
		if (scan_bits((scan_load(fields.ptr + at) == 't') &
			(scan_load(fields.ptr + at + distance - 2) == 'p') &
			(scan_load(fields.ptr + at + distance) == 'n')))
			return true;
	}
	return false;
}

/* For such a slice, or one that is on XLA's track of steps. */
void landmarks_see_step(struct landmarks *landmarks, const struct ev *slice, bool is_of_steps);

/* Adds their figures to the findings, and frees them. */
void landmarks_finish(struct landmarks *landmarks, struct findings *findings);

#endif
