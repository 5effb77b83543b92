/* The parts of a sample record. */
#ifndef FORMAT_PERF_SAMPLE_H
#define FORMAT_PERF_SAMPLE_H

#include "format/perf/attrs.h"

enum perf_mode { PERF_IN_KERNEL = 1, PERF_IN_USER = 2 };

/* In a chain, these say whose addresses follow. */
#define PERF_MARK_KERNEL ((uint64_t)-128)
#define PERF_MARK_USER ((uint64_t)-512)
#define PERF_MARK_USER_LATER ((uint64_t)-640) /* a cookie follows, in their place */
#define PERF_FIRST_MARK ((uint64_t)-4095)

/* It borrows the record's bytes. What the event does not record is 0, or empty. */
struct perf_sample {
	const struct perf_event *event;
	struct perf_trailer origin;
	unsigned mode; /* enum perf_mode, of the ip */
	uint64_t ip, address, period, latency;
	struct str counts; /* for perf_next_count() */
	struct str chain; /* addresses of 8 bytes from the leaf, and markers among them */
	struct str user_chain; /* the rest of it, if a later record gave that */
	struct str branches; /* of PERF_BRANCH_SIZE, the latest first: from, to, flags */
	struct str registers, stack; /* of the thread in user space */
	bool has_64_bit_registers;
};

#define PERF_BRANCH_SIZE 24

/* False if the record is too short, or is of no known event. */
MUST_USE bool perf_sample_parse(
    const struct perf_attrs *attrs, const struct perf_record *record, struct perf_sample *sample);

/* What the record with the rest of its chain will have; or 0 if the chain is whole. */
static inline uint64_t
perf_sample_cookie(const struct perf_sample *sample)
{
	struct str chain = sample->chain;

	return chain.len >= 16 && load_u64(chain.ptr + chain.len - 16) == PERF_MARK_USER_LATER
	    ? load_u64(chain.ptr + chain.len - 8)
	    : 0;
}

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

	if (sample->event->is_off_cpu)
		return false;
	/* perf asks for the data's source with every copy of the stack. */
	return sample->event->parts & ~known &
	    ~(uint64_t)(sample->event->parts & PERF_HAS_STACK ? PERF_HAS_SOURCE : 0) ||
	    (sample->branches.len && !perf_sample_has_calls(sample));
}

/* Consumes the first of a sample's counts: an event's id, and its total so far. */
MUST_USE bool perf_next_count(struct perf_sample *sample, uint64_t *id, uint64_t *total);

#endif
