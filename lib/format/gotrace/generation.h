/* One generation. Its names come last and its threads in any order, so its events must wait. */
#ifndef FORMAT_GOTRACE_GENERATION_H
#define FORMAT_GOTRACE_GENERATION_H

#include "format/gotrace/layout.h"
#include "format/gotrace/tables.h"
#include "store/paged_file.h"

/* Of events, or of CPU samples. */
struct go_batch {
	uint64_t thread, ticks;
	uint64_t offset; /* of its records in the input */
	struct extent records; /* in the generation's file */
	bool has_samples;
};

struct go_generation {
	struct input *in;
	uint64_t version;
	bool is_last; /* nothing more can be read */

	uint64_t number, size;
	uint64_t first_ticks;
	uint64_t tick; /* in ns, with 32 bits after the point */
	bool has_tick; /* of its own */
	bool has_strings, has_epoch;
	int64_t epoch; /* the Unix time of time 0, in ns */

	struct go_tables tables;
	struct buf batches;
	struct paged_file file;
};

/* The input is past its header. */
struct go_generation go_generation_new(struct input *in, uint64_t version);
void go_generation_free(struct go_generation *generation);

/* Reads the next one, or as much of it as there is. False if there is none. */
MUST_USE bool go_generation_read(struct go_generation *generation);

/* Negative if it is out of range. */
static inline int64_t
go_time(const struct go_generation *generation, uint64_t ticks)
{
	uint128 ns = (uint128)ticks * generation->tick >> 32;

	return ns <= INT64_MAX ? (int64_t)ns : -1;
}

#endif
