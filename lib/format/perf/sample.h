/* The parts of a sample record. */
#ifndef FORMAT_PERF_SAMPLE_H
#define FORMAT_PERF_SAMPLE_H

#include "format/perf/attrs.h"

/* It borrows the record's bytes. What the event does not record is 0, or empty. */
struct perf_sample {
	const struct perf_event *event;
	struct perf_trailer origin;
	uint64_t ip, address, period, latency;
	struct str counts; /* for perf_next_count() */
	struct str chain; /* addresses of 8 bytes from the leaf, and markers among them */
	struct str branches; /* of PERF_BRANCH_SIZE, the latest first: from, to, flags */
	struct str registers, stack; /* of the thread in user space */
	bool has_64_bit_registers;
};

#define PERF_BRANCH_SIZE 24

/* False if the record is too short, or is of no known event. */
MUST_USE bool perf_sample_parse(
    const struct perf_attrs *attrs, struct str body, struct perf_sample *sample);

/* Whether its branches are the calls that have not returned, which some processors keep. */
static inline bool
perf_sample_has_calls(const struct perf_sample *sample)
{
	return sample->branches.len && sample->event->branch_format & 1 << 11;
}

/* Whether it has parts that are not read here. */
static inline bool
perf_sample_has_more(const struct perf_sample *sample)
{
	const uint64_t known =
	    ((PERF_HAS_LATENCY << 1) - 1 - PERF_HAS_RAW) | PERF_HAS_IDENTIFIER | PERF_HAS_LATENCIES;

	/* perf asks for the data's source with every copy of the stack. */
	return sample->event->parts & ~known &
	    ~(uint64_t)(sample->event->parts & PERF_HAS_STACK ? PERF_HAS_SOURCE : 0) ||
	    (sample->branches.len && !perf_sample_has_calls(sample));
}

/* Consumes the first of a sample's counts: an event's id, and its total so far. */
MUST_USE bool perf_next_count(struct perf_sample *sample, uint64_t *id, uint64_t *total);

#endif
