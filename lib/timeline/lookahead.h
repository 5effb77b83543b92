/*
 * Gives sorted events to the rows a little late, so that a slice knows whether a longer one crosses
 * its end. Python's `with` makes those: a step begins inside one call and ends inside another.
 */
#ifndef TIMELINE_LOOKAHEAD_H
#define TIMELINE_LOOKAHEAD_H

#include "timeline/rows.h"

/* A record in the sorter is the index of a track, and then a slice's excerpt or a packed point. */
#define RECORD_INDEX_SIZE sizeof(uint32_t)

/* Reads all of a sorter, whose keys are those of event_key.h. */
void lookahead_replay(struct sorter *sorted, struct rows *rows);

#endif
