/*
 * Samples that a later record of their thread completes. The kernel may give the callers in user
 * space only when the thread returns there, and simpleperf's sleeps last until it runs again.
 */
#ifndef FORMAT_PERF_PENDING_H
#define FORMAT_PERF_PENDING_H

#include "format/perf/sample.h"

struct perf_pending {
	/* Takes each sample once it is whole, or is known to get no more. */
	void (*put)(void *context, struct perf_sample *sample);
	void *context;
	const struct perf_attrs *attrs;
	struct table threads;
	size_t size; /* of all that waits */
};

/* The caller sets `put` and `context`. */
struct perf_pending perf_pending_new(const struct perf_attrs *attrs, struct diag *diag);

/* Puts what still waits, and frees the rest. */
void perf_pending_finish(struct perf_pending *pending);

static inline bool
perf_sample_is_pending(const struct perf_sample *sample)
{
	return sample->event->starts_sleep || perf_sample_cookie(sample);
}

/* Takes such a sample, with the record that it was parsed from. */
void perf_pending_add(
    struct perf_pending *pending, const struct perf_record *record, struct perf_sample *sample);

/* Takes a record of the type PERF_USER_CHAIN. */
void perf_pending_add_callers(struct perf_pending *pending, const struct perf_record *record);

/* Says that a thread was running at some time. */
void perf_pending_wake(struct perf_pending *pending, const struct perf_trailer *running);

void perf_pending_exit(struct perf_pending *pending, uint32_t tid);

#endif
