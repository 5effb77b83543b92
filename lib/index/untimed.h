/*
 * Names and facts on their way to frames. Every reader of an index gets all of these, so once they
 * have filled a frame, a line that has been given before is only counted.
 */
#ifndef INDEX_UNTIMED_H
#define INDEX_UNTIMED_H

#include "base/table.h"
#include "index/framer.h"

struct untimed {
	struct framer *framer;
	struct frame_batch batch;
	uint64_t size; /* of all lines so far */
	struct table seen; /* by packed event: `size` at its last coming */
	size_t seen_size;
	int64_t repeats; /* that were left out, less the lines that were given again */
	bool has_left_out; /* one of those seen */
	struct buf packed;
};

struct untimed untimed_new(struct framer *framer, struct diag *diag);
void untimed_put(struct untimed *untimed, const struct ev *ev);

/* Call this before a frame of other events, since what they mean can depend on earlier lines. */
void untimed_flush(struct untimed *untimed);

/* The same after the last line. It frees all. */
void untimed_finish(struct untimed *untimed);

#endif
