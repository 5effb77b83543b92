/* The records of perf.data. */
#ifndef FORMAT_PERF_RECORD_H
#define FORMAT_PERF_RECORD_H

#include "timeline/history.h"

enum perf_type {
	PERF_MMAP = 1,
	PERF_LOST = 2,
	PERF_COMM = 3,
	PERF_EXIT = 4,
	PERF_THROTTLE = 5,
	PERF_FORK = 7,
	PERF_SAMPLE = 9,
	PERF_MMAP2 = 10,
	PERF_AUX = 11,
	PERF_ITRACE_START = 12,
	PERF_LOST_SAMPLES = 13,
	PERF_SWITCH = 14,
	PERF_SWITCH_CPU_WIDE = 15,
	PERF_KSYMBOL = 17,
	PERF_USER_CHAIN = 22,
	PERF_FIRST_UNKNOWN = 23,
	/* From here on perf writes them, not the kernel, and they have no trailer. */
	PERF_ATTR = 64,
	PERF_TRACING_DATA = 66,
	PERF_BUILD_ID = 67,
	PERF_FINISHED_ROUND = 68,
	PERF_AUXTRACE_INFO = 70,
	PERF_AUXTRACE = 71,
	PERF_EVENT_UPDATE = 78,
	PERF_TIME_CONV = 79,
	PERF_FEATURE = 80,
	PERF_COMPRESSED = 81,
	PERF_COMPRESSED2 = 83,
	SIMPLEPERF_EVENT_IDS = 32774,
	SIMPLEPERF_TRACING_DATA = 32777,
};

/* What a bit of `misc` means depends on the record's type. */
enum perf_misc {
	PERF_MISC_MODE = 7,
	PERF_MISC_EXEC = 0x2000,
	PERF_MISC_SWITCH_OUT = 0x2000,
	PERF_MISC_PREEMPTED = 0x4000,
	PERF_MISC_HAS_BUILD_ID = 0x4000,
	PERF_MISC_HAS_BUILD_ID_SIZE = 0x8000,
	PERF_MISC_FILTERED = 0x8000,
};

/* Where a record comes from, and when. What it lacks is NO_ID, or for the time, 0. */
struct perf_trailer {
	uint32_t pid, tid, cpu;
	uint64_t time;
};

struct perf_record {
	uint32_t type;
	uint16_t misc;
	struct str body; /* less the trailer */
	struct perf_trailer trailer;
	uint64_t offset; /* at which the input has the body to be read again, or 0 */
};

static inline uint32_t
perf_u32(const struct perf_record *record, size_t offset)
{
	return load_u32(record->body.ptr + offset);
}

static inline uint64_t
perf_u64(const struct perf_record *record, size_t offset)
{
	return load_u64(record->body.ptr + offset);
}

/* From an offset to the first NUL. */
static inline struct str
perf_string(struct str body, size_t offset)
{
	return (struct str){body.ptr + offset, strnlen(body.ptr + offset, body.len - offset)};
}

/* Takes a body apart from the front. Past the end it gives zeros, and sets `is_short`. */
struct perf_cursor {
	struct str left;
	bool is_short;
};

static inline struct str
perf_take(struct perf_cursor *cursor, uint64_t count, size_t size)
{
	if (count > cursor->left.len / size) {
		cursor->is_short = true;
		return (struct str){0};
	}

	struct str taken = {cursor->left.ptr, (size_t)count * size};
	cursor->left = (struct str){taken.ptr + taken.len, cursor->left.len - taken.len};
	return taken;
}

static inline uint64_t
perf_take_u64(struct perf_cursor *cursor)
{
	struct str bytes = perf_take(cursor, 1, sizeof(uint64_t));

	return bytes.len ? load_u64(bytes.ptr) : 0;
}

static inline uint32_t
perf_take_u32(struct perf_cursor *cursor)
{
	struct str bytes = perf_take(cursor, 1, sizeof(uint32_t));

	return bytes.len ? load_u32(bytes.ptr) : 0;
}

/* A string, and the NUL after it. */
static inline struct str
perf_take_string(struct perf_cursor *cursor)
{
	struct str taken =
	    perf_take(cursor, (cursor->left.len ? perf_string(cursor->left, 0).len : 0) + 1, 1);

	return (struct str){taken.ptr, taken.len - (taken.len > 0)};
}

#endif
