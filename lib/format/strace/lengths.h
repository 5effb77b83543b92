/* For a sink that takes slices in bulk. Calls never nest, so it needs only their lengths by name.
 */
#ifndef FORMAT_STRACE_LENGTHS_H
#define FORMAT_STRACE_LENGTHS_H

#include "base/table.h"
#include "ev/ev.h"
#include "store/spool.h"

struct call_lengths {
	struct ev_sink *sink; /* NULL if it takes no bulk */
	struct table groups; /* by name and fields */
	struct length_group *recent[256];
	struct spool full;
	struct buf key;
	ev_time latest;
};

void call_lengths_init(struct call_lengths *lengths, struct ev_sink *sink, struct diag *diag);

/* For a slice that is not open, and has only its category. If false, put it as usual. */
MUST_USE bool call_lengths_add(struct call_lengths *lengths, const struct ev *slice);

/* Gives the sink all of them. It must have had every other event. */
void call_lengths_close(struct call_lengths *lengths);

#endif
