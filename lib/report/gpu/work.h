/* A slice of device work, with what is known of its launch. */
#ifndef REPORT_GPU_WORK_H
#define REPORT_GPU_WORK_H

#include "device/classes.h"
#include "device/launches.h"

/* A sorter keeps `start` in the key, and the rest as far as it is needed. */
struct work {
	ev_time start, end;
	uint32_t device; /* its place in the list of devices.h */
	enum work_class class;
	uint64_t step; /* or NO_NUMBER */
	uint32_t stream; /* the index of its track; NO_STREAM on a TPU, whose ops may nest */
	uint32_t collective; /* its kind, or 0 if it is not compared with other devices */
	struct extent name;

	/* Only gaps need the rest. */
	const struct ev_track *launcher; /* NULL if unknown */
	ev_time launch_end;
};

#define NO_STREAM UINT32_MAX
#define WORK_SIZE_WITHOUT_GAPS offsetof(struct work, launcher)

#endif
