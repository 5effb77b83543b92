/* The slices that a kind of trace is judged by: training steps, an app's frames, and its start. */
#ifndef REPORT_INFO_LANDMARKS_H
#define REPORT_INFO_LANDMARKS_H

#include "base/table.h"
#include "report/info/findings.h"

struct landmarks {
	struct table steps; /* of ev_time, by number: the longest slice of each */
	struct table frames; /* of bool, by process and token: whether it is janky */
	struct table janks; /* of uint64_t, by Android's word for the cause */
	uint64_t janky;
	ev_time start; /* the longest of an app, whose name follows */
	struct buf app, key;
};

struct landmarks landmarks_new(struct diag *diag);

/* `is_of_steps` is for XLA's track of steps. Returns whether the slice is a landmark. */
bool landmarks_see(
    struct landmarks *landmarks, const struct ev *slice, bool is_of_xla, bool is_of_steps);

/* Adds their figures to the findings, and frees them. */
void landmarks_finish(struct landmarks *landmarks, struct findings *findings);

#endif
