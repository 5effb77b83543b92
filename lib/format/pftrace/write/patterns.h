/*
 * An event's name and fields as part of a TrackEvent. Events of one name mostly have the same keys,
 * and many of the same values. So one of each is kept, as text and as bytes, and what comes again
 * is copied, with no parsing and no interning.
 */
#ifndef FORMAT_PFTRACE_WRITE_PATTERNS_H
#define FORMAT_PFTRACE_WRITE_PATTERNS_H

#include "format/pftrace/write/args.h"

struct pf_patterns {
	struct pf_args *args;
	struct pattern *slots;
	struct buf bytes;
	bool saw_open_end; /* by an event whose end was not seen; the caller clears it */
};

/* `slots` is NULL with the run failed. */
struct pf_patterns pf_patterns_new(struct pf_args *args);
void pf_patterns_free(struct pf_patterns *patterns);

/* The bytes have slack, and last until the next call. */
struct str pf_describe_event(struct pf_patterns *patterns, const struct ev *ev);

#endif
