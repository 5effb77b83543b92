/*
 * The nester's sorted events, on their way to its rows. The caller's thread merges them into
 * blocks, and other threads nest those: one for each part of the tracks, if the visitor can be
 * divided.
 *
 * A slice is told whether a longer one crosses its end. Python's `with` makes those: a step begins
 * inside one call and ends inside another.
 */
#ifndef TIMELINE_REPLAY_H
#define TIMELINE_REPLAY_H

#include "timeline/collector.h"
#include "timeline/nester.h"

/* A record in the sorter is the index of a track, and then a slice's excerpt or a packed point. */
#define RECORD_INDEX_SIZE sizeof(uint32_t)

/*
 * Shows the visitor all that a finished collector has kept, and uses up that sorter. `loads` has a
 * uint64_t by track, in proportion to its events, and may stop short.
 */
void replay_nested(
    struct collector *collector, const struct buf *loads, struct nest_visitor *visitor);

#endif
