/* perf's event attributes, which say how the trailer of each kernel record is laid out. */
#ifndef FORMAT_SPE_ATTRS_H
#define FORMAT_SPE_ATTRS_H

#include "base/table.h"
#include "ev/text.h"

/* The first version of an attr, which has all that is needed but the clock. */
#define PERF_ATTR_SIZE 64

struct perf_attrs {
	size_t count;
	uint64_t first_layout, last_layout;
	struct table layouts; /* by event id, where it is not the first */
	struct text clock;
};

/* Who wrote a record, and when. What it lacks is SPE_NONE, or for the time, 0. */
struct perf_trailer {
	uint32_t pid, tid, cpu;
	uint64_t time;
};

struct perf_attrs perf_attrs_new(struct diag *diag);
void perf_attrs_free(struct perf_attrs *attrs);

/* `attr` has PERF_ATTR_SIZE bytes at least. */
void perf_attrs_add(struct perf_attrs *attrs, struct str attr);

/* An id of the last attr. */
void perf_attrs_add_id(struct perf_attrs *attrs, uint64_t id);

/* Takes the trailer off a record's body. False if the body is too short. */
MUST_USE bool perf_take_trailer(
    const struct perf_attrs *attrs, struct str *body, struct perf_trailer *trailer);

#endif
