/*
 * A filter for the writers of stacks. The time of async slices overlaps that of the threads, so
 * they are passed on only if the stream has no other slices and no samples, and else are counted.
 */
#ifndef STACKS_LONE_ASYNC_H
#define STACKS_LONE_ASYNC_H

#include "ev/ev.h"

MUST_USE struct ev_sink *lone_async_open(struct ev_sink *next, struct diag *diag);

#endif
