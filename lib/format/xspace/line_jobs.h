/*
 * A long line, decoded in pieces on any thread. A job runs the same code as its owner would. If it
 * meets anything that needs a message, its piece is dropped, and the owner reads that again.
 */
#ifndef FORMAT_XSPACE_LINE_JOBS_H
#define FORMAT_XSPACE_LINE_JOBS_H

#include "base/limits.h"
#include "format/xspace/line.h"

/* Places where a piece may end should be offered about this often. */
#define XLINE_CUT_SPACING (4 * KIB)

struct xline_jobs;

/* For the lines of a plane. NULL if jobs would not help, which the next two accept. */
MUST_USE struct xline_jobs *xline_jobs_open(struct xline *line, struct input *in);
void xline_jobs_close(struct xline_jobs *jobs);

/* False if the line is not worth it. Otherwise the next two may be called. */
MUST_USE bool xline_jobs_start_line(struct xline_jobs *jobs, struct walk line);

/* An offset at which an event ends, with only sound fields before it. */
void xline_jobs_offer_cut(struct xline_jobs *jobs, uint64_t at);

/* Gives out the events up to the last cut, and moves the walk there. */
void xline_jobs_emit(struct xline_jobs *jobs, struct walk *walk);

#endif
