/* What perf.data says of the whole recording: its events, and the machine that it was made on. */
#ifndef FORMAT_PERF_HEADER_H
#define FORMAT_PERF_HEADER_H

#include "base/limits.h"
#include "format/perf/attrs.h"
#include "format/perf/simpleperf.h"

/* More than the names, ids or formats of all events need. The rest of a feature is not read. */
#define PERF_FEATURE_LIMIT (16 * MIB)

enum perf_feature {
	PERF_FORMATS = 1, /* of tracepoints */
	PERF_BUILD_IDS = 2,
	PERF_HOST = 3,
	PERF_RELEASE = 4,
	PERF_ARCHITECTURE = 6,
	PERF_CPUID = 9,
	PERF_EVENT_NAMES = 12,
	PERF_HAS_AUXTRACE = 18,
	PERF_FOLDER = 24,
	PERF_CLOCK = 29,
	SIMPLEPERF_FILES = 128,
	SIMPLEPERF_FACTS = 129,
	SIMPLEPERF_FILES2 = 132,
	SIMPLEPERF_FIRST_MAPS = 134,
};

struct perf_header {
	struct perf_attrs attrs;
	struct buf host, release, architecture, cpuid; /* each is empty if not known */
	struct recorded_machine machine; /* borrows from them */
	struct simpleperf simpleperf;
	bool has_epoch;
	int64_t epoch; /* the Unix time in nanoseconds of time 0 */
};

struct perf_header perf_header_new(struct diag *diag);
void perf_header_free(struct perf_header *header);

/* Whether perf_header_take_feature() has any use for one. */
bool perf_header_wants(uint64_t feature);

void perf_header_take_feature(struct perf_header *header, uint64_t feature, struct str body);

/* Takes a record by which the pipe form gives these. False for any other record. */
bool perf_header_take_record(struct perf_header *header, const struct perf_record *record);

#endif
