/* The clocks of a trace, and the way from each to the trace's own through its snapshots. */
#ifndef FORMAT_PFTRACE_READ_CLOCKS_H
#define FORMAT_PFTRACE_READ_CLOCKS_H

#include "base/table.h"
#include "format/pftrace/pftrace.pb-c.h"

struct pf_clock;

struct pf_clocks {
	struct table clocks;
	uint32_t trace_id; /* 0 until a snapshot names one */
	uint64_t version; /* goes up when a new way may have opened */
	struct pf_clock *last; /* most readings are of the clock of the one before */
};

/* Nanoseconds on a clock. A NULL clock is the trace's. */
struct pf_reading {
	struct pf_clock *clock;
	int64_t ns;
	bool valid;
};

/* Word by word: a wider load of what was just stored stalls the processor. */
ALWAYS_INLINE void
pf_reading_copy(struct pf_reading *to, const struct pf_reading *from)
{
	to->clock = from->clock;
	to->ns = from->ns;
	to->valid = from->valid;
}

struct pf_clocks pf_clocks_new(struct diag *diag);
void pf_clocks_free(struct pf_clocks *clocks);

void pf_clocks_snapshot(struct pf_clocks *clocks, uint32_t sequence, const Pf__Snapshot *snapshot);

struct pf_reading pf_clocks_read_other(
    struct pf_clocks *clocks, uint32_t sequence, uint32_t id, uint64_t timestamp);

/* Advances an incremental clock. Id 0 is the trace's. Not valid past 2^63 ns. */
ALWAYS_INLINE struct pf_reading
pf_clocks_read(struct pf_clocks *clocks, uint32_t sequence, uint32_t id, uint64_t timestamp)
{
	struct pf_reading reading = {NULL, (int64_t)timestamp, timestamp <= INT64_MAX};

	if (id) {
		struct pf_reading other = pf_clocks_read_other(clocks, sequence, id, timestamp);

		pf_reading_copy(&reading, &other);
	}
	return reading;
}

/* Moves a reading to the trace's clock, if the snapshots so far give a way. */
MUST_USE bool pf_clocks_convert(struct pf_clocks *clocks, struct pf_reading *reading);

/* For a reading with no way there: moves it off a private clock, whose zero means nothing. */
void pf_clocks_approximate(struct pf_reading *reading);

/* Appends the arguments of the fact "clock", if there was a snapshot of the trace's clock. */
void pf_clocks_describe(struct pf_clocks *clocks, struct buf *fields);

#endif
