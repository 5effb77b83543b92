/* The longest times that a device was idle, and what the host was doing meanwhile. */
#ifndef REPORT_GPU_GAPS_H
#define REPORT_GPU_GAPS_H

#include "report/gpu/devices.h"
#include "report/gpu/work.h"

struct gaps {
	const struct layout *layout;
	const struct devices *devices;
	struct paged_file *names;
	uint64_t most; /* 0 for all */
	struct buf longest; /* of struct gap: a heap, and then in order of start */
};

/* Takes the idle time from `start` until some work. */
void gaps_add(struct gaps *gaps, ev_time start, const struct work *next);

/* Call this between adding gaps and showing them the host. */
void gaps_settle(struct gaps *gaps);

void gaps_see_host(struct gaps *gaps, const struct site *slice, struct extent name,
    enum slice_role role, bool is_step);

/* This closes the sheet. */
void gaps_write(struct gaps *gaps, struct sheet *sheet);

#endif
