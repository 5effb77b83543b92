/* The devices that are compared with each other: those of one step, or else all. */
#ifndef REPORT_GPU_ROUNDS_H
#define REPORT_GPU_ROUNDS_H

#include "report/gpu/devices.h"
#include "report/gpu/usage.h"

struct round {
	const struct usage *const *rows;
	size_t count;
};

/*
 * `rows` holds pointers to usage, in order of step. Moves a round, which starts as zero, to the
 * next step that two devices share. Work with no step counts only if none has.
 */
MUST_USE bool next_round(const struct buf *rows, struct round *round);

bool has_shared_step(const struct buf *rows);

/* True, with a warning, if two traces of one rank are compared; or if the job has more ranks. */
bool report_repeated_rank(const struct buf *rows, const struct devices *devices);
bool report_missing_ranks(const struct buf *wholes, const struct devices *devices);

/* Warns of the devices in `wholes` that are in no round. */
void report_lone_devices(
    const struct buf *rows, const struct buf *wholes, const struct devices *devices);

#endif
