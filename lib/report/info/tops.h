/* From the sums of evstat and of evgpu to their first rows, and the figures that go with those. */
#ifndef REPORT_INFO_TOPS_H
#define REPORT_INFO_TOPS_H

#include "report/gpu/gpu.h"
#include "report/info/findings.h"
#include "report/stat/gather.h"

/*
 * The first byte of a group of slices. A request or a frame that lasts long has not taken that
 * time from a thread, and a kernel is no part of the host's time.
 */
enum { PLACE_THREAD = 't', PLACE_DEVICE = 'd', PLACE_OTHER = 'o' };

/* A thread has an id, such as "42" or "42/2", where other tracks have labels. */
static inline bool
is_thread_track(struct text track)
{
	return !track.len || is_digit(*track.ptr);
}

void tops_of_devices(struct findings *findings, const struct gpu_summary *summary);

/* Call this after the other, if there are devices. */
void tops_of_subjects(struct findings *findings, const struct gathered *gathered);

#endif
