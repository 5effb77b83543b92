/* The events that were recorded. Their attributes say how samples and trailers are laid out. */
#ifndef FORMAT_PERF_ATTRS_H
#define FORMAT_PERF_ATTRS_H

#include "base/table.h"
#include "ev/text.h"
#include "format/perf/record.h"

/* The size of the first version of an attr. */
#define PERF_ATTR_SIZE 64

/* The parts that a sample may have. */
enum perf_part {
	PERF_HAS_IP = 1 << 0,
	PERF_HAS_TID = 1 << 1,
	PERF_HAS_TIME = 1 << 2,
	PERF_HAS_ADDRESS = 1 << 3,
	PERF_HAS_COUNTS = 1 << 4,
	PERF_HAS_CHAIN = 1 << 5,
	PERF_HAS_ID = 1 << 6,
	PERF_HAS_CPU = 1 << 7,
	PERF_HAS_PERIOD = 1 << 8,
	PERF_HAS_STREAM_ID = 1 << 9,
	PERF_HAS_RAW = 1 << 10,
	PERF_HAS_BRANCHES = 1 << 11,
	PERF_HAS_REGISTERS = 1 << 12,
	PERF_HAS_STACK = 1 << 13,
	PERF_HAS_LATENCY = 1 << 14,
	PERF_HAS_SOURCE = 1 << 15,
	PERF_HAS_IDENTIFIER = 1 << 16,
	PERF_HAS_LATENCIES = 1 << 24,
};

enum { PERF_HARDWARE, PERF_SOFTWARE, PERF_TRACEPOINT };

/* What an event counts. */
struct perf_kind {
	uint64_t type, config;
};

struct perf_event {
	struct buf name; /* as text */
	size_t earlier; /* 1 more than the index of the last event of its kind, or 0 */
	bool is_named; /* by the recording, and not just by its kind */
	bool is_off_cpu; /* that of perf record --off-cpu */
	bool starts_sleep; /* that of simpleperf record --trace-offcpu */
	bool is_time; /* it counts nanoseconds */
	bool is_inherited; /* by new threads, each of which counts for itself */
	uint64_t period; /* 0 if it varies */
	uint64_t parts, trailer_parts;
	uint64_t count_format, branch_format, register_mask;
};

struct perf_attrs {
	struct buf events;
	struct table by_id; /* of indexes */
	struct table by_kind; /* of what the next event's `earlier` will be */
	uint64_t all_parts;
	bool trailers_differ;
	struct text clock;
};

struct perf_attrs perf_attrs_new(struct diag *diag);
void perf_attrs_free(struct perf_attrs *attrs);

/* Adds an event, from an attr of PERF_ATTR_SIZE bytes at least. */
void perf_attrs_add(struct perf_attrs *attrs, struct str given);

/* An id of the event with an index. */
void perf_attrs_add_id(struct perf_attrs *attrs, size_t index, uint64_t id);

static inline size_t
perf_event_count(const struct perf_attrs *attrs)
{
	return BUF_COUNT(&attrs->events, struct perf_event);
}

/* These give NULL for none. An event lasts until the next is added. */
struct perf_event *perf_event_at(const struct perf_attrs *attrs, size_t index);
struct perf_event *perf_event_with_id(const struct perf_attrs *attrs, uint64_t id);
struct perf_event *perf_event_of_sample(const struct perf_attrs *attrs, struct str body);

/* The event may be NULL. */
void perf_event_rename(struct perf_event *event, struct str name);

/* Names the events of a kind, but for those that have a name. */
void perf_attrs_name_kind(struct perf_attrs *attrs, struct perf_kind kind, struct str name);

/* Takes the trailer off a record's body. False if the body is too short. */
MUST_USE bool perf_take_trailer(const struct perf_attrs *attrs, struct perf_record *record);

#endif
