/*
 * An event's name and fields as part of a TrackEvent. Events of one name mostly have the same keys,
 * and many of the same values. So one of each is kept, as text and as bytes, and what comes again
 * is copied, with no parsing and no interning.
 */
#ifndef FORMAT_PFTRACE_WRITE_EVENT_CACHE_H
#define FORMAT_PFTRACE_WRITE_EVENT_CACHE_H

#include "format/pftrace/write/args.h"

struct pf_event_cache {
	struct pf_writer *writer;
	uint32_t *slots; /* by a hash: an offset in the store plus 1, or 0 */
	struct buf store, bytes;
	bool saw_open_end; /* by an event whose end was not seen; the caller clears it */
};

/* `slots` is NULL with the run failed. */
struct pf_event_cache pf_event_cache_new(struct pf_writer *writer);
void pf_event_cache_free(struct pf_event_cache *cache);

/* The bytes have slack, and last until the next call. */
struct str pf_describe_event(struct pf_event_cache *cache, const struct ev *ev);

#endif
