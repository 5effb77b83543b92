/* How a device spent its time, over all its streams. */
#ifndef REPORT_GPU_USAGE_H
#define REPORT_GPU_USAGE_H

#include "report/gpu/work.h"
#include "timeline/busy_time.h"

enum cause { CAUSE_IDLE, CAUSE_COMPUTE, CAUSE_MEMORY, CAUSES };

struct lateness {
	ev_time skew;
	ev_time extra[CAUSES]; /* beyond what the first to arrive spent; it may be negative */
};

struct usage {
	uint32_t device;
	uint64_t step; /* NO_NUMBER for a whole device, and for work that has no step */
	uint64_t count;
	ev_time start;
	ev_time idle, overlap; /* given all of the device's work */
	ev_time idle_before, earlier_idle; /* on the device: the gap up to `start`, and all gaps */
	struct lateness lateness;
	struct busy_time busy, compute_or_communication, classes[WORK_CLASSES];
};

static inline void
lateness_add(struct lateness *sum, const struct lateness *part)
{
	sum->skew += part->skew;
	for (size_t cause = 0; cause < CAUSES; cause++)
		sum->extra[cause] += part->extra[cause];
}

/* Work must come in order of start. */
static inline void
usage_add(struct usage *usage, const struct work *work)
{
	if (!usage->count++) {
		usage->device = work->device;
		usage->start = usage->busy.end = usage->compute_or_communication.end = work->start;
		for (size_t i = 0; i < WORK_CLASSES; i++)
			usage->classes[i].end = work->start;
	}
	busy_time_add(&usage->busy, work->start, work->end);
	busy_time_add(&usage->classes[work->class], work->start, work->end);
	if (work->class != WORK_MEMORY)
		busy_time_add(&usage->compute_or_communication, work->start, work->end);
}

static inline ev_time
usage_span(const struct usage *usage)
{
	return usage->busy.end - usage->start;
}

static inline ev_time
usage_time(const struct usage *usage, enum work_class class)
{
	return usage->classes[class].total;
}

/* How long there has been no work, at a time no earlier than the latest start. */
static inline ev_time
usage_gap(const struct usage *usage, ev_time time)
{
	return usage->count ? MAX(time - usage->busy.end, 0) : 0;
}

#endif
