/* Telling a format from its first bytes, to read it or to name the program that does. */
#ifndef FORMAT_FORMAT_H
#define FORMAT_FORMAT_H

#include "io/input.h"

enum format {
	FORMAT_UNKNOWN,
	FORMAT_EV,
	FORMAT_XSPACE,
	FORMAT_FXT,
	FORMAT_CPUPROFILE,
	FORMAT_TRACE_JSON,
	FORMAT_SPALL,
	FORMAT_PERFETTO,
	FORMAT_PERF_DATA,
	FORMAT_RAW_SPE,

	/* One of two, and the first bytes do not say which. */
	FORMAT_SOME_JSON,
	FORMAT_SOME_PROTOBUF,

	/* Only ever named. */
	FORMAT_EMPTY,
	FORMAT_UTF16,
	FORMAT_FXT_BIG_ENDIAN,
	FORMAT_PERF_BIG_ENDIAN,
	FORMAT_SPALL_AUTO,
	FORMAT_RIEGELI,
	FORMAT_ZIP,
	FORMAT_TAR,
	FORMAT_OTHER_COMPRESSION,
	FORMAT_PACKED_TWICE,
	FORMAT_LFS_POINTER,
	FORMAT_HTML,
};

/* Consumes nothing, and waits only for the bytes that it needs. */
enum format format_detect(struct input *in);

/* Fails the run with what the input is and what to do about it. `wanted` may be unknown. */
void format_refuse(struct input *in, enum format found, enum format wanted);

/* Every decoder starts with this: true if the input may be `wanted`, else format_refuse(). */
MUST_USE bool format_expect(struct input *in, enum format wanted);

#endif
