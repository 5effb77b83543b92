/* What perf's records mean for the samples. perf_data.c finds them in the input. */
#ifndef FORMAT_SPE_RECORDING_H
#define FORMAT_SPE_RECORDING_H

#include "format/spe/attrs.h"
#include "format/spe/backlog.h"

enum perf_type {
	PERF_MMAP = 1,
	PERF_LOST = 2,
	PERF_COMM = 3,
	PERF_FORK = 7,
	PERF_SAMPLE = 9,
	PERF_MMAP2 = 10,
	PERF_AUX = 11,
	PERF_ITRACE_START = 12,
	PERF_SWITCH = 14,
	PERF_SWITCH_CPU_WIDE = 15,
	/* From here on perf writes them, not the kernel, and they have no trailer. */
	PERF_ATTR = 64,
	PERF_TRACING_DATA = 66,
	PERF_BUILD_ID = 67,
	PERF_FINISHED_ROUND = 68,
	PERF_AUXTRACE_INFO = 70,
	PERF_AUXTRACE = 71,
	PERF_TIME_CONV = 79,
	PERF_FEATURE = 80,
	PERF_COMPRESSED = 81,
	PERF_COMPRESSED2 = 83,
};

enum perf_feature { PERF_BUILD_IDS = 2, PERF_CPUID = 9 };

struct perf_record {
	uint32_t type;
	uint16_t misc;
	struct str body;
	struct perf_trailer trailer;
};

struct spe_recording {
	struct spe_context *context;
	struct perf_attrs attrs;
	struct spe_backlog backlog;
	struct table streams;
	uint64_t midr; /* for CPUs that have none of their own */
	uint64_t latest; /* time */
	size_t unchecked; /* records since the size of what waits was checked */
	bool is_spe, is_per_thread, has_data, is_in_round;
};

struct spe_recording spe_recording_new(struct spe_context *context, struct input *in, bool is_live);

/* Takes any record but those that frame other bytes. Its trailer need not be set. */
void spe_recording_take(struct spe_recording *recording, struct perf_record *record);

/* Takes an AUXTRACE record, and its bytes from the input. False if they are cut. */
MUST_USE bool spe_recording_take_buffer(
    struct spe_recording *recording, struct str body, uint64_t available);

#define PERF_AUXTRACE_SIZE 40

void spe_recording_set_cpuid(struct spe_recording *recording, struct str feature);

/* Decodes what still waits, and frees the recording. */
void spe_recording_finish(struct spe_recording *recording);

#endif
