/* From the sums to their first rows, and the figures that go with those. */
#ifndef REPORT_INFO_TOPS_H
#define REPORT_INFO_TOPS_H

#include "report/info/findings.h"
#include "report/info/loads.h"
#include "report/stat/gather.h"

/* A thread has an id, such as "42" or "42/2", where other tracks have labels. */
static inline bool
is_thread_track(struct text track)
{
	return !track.len || is_digit(*track.ptr);
}

void tops_find(
    struct findings *findings, const struct gathered *gathered, const struct loads *loads);

#endif
