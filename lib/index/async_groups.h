/*
 * Async events on their way to frames. Which begin an end closes depends on the others with its id,
 * so those that overlap or touch are a group, and are read together or not at all. Groups go to
 * tiers by their length, as slices do.
 */
#ifndef INDEX_ASYNC_GROUPS_H
#define INDEX_ASYNC_GROUPS_H

#include "index/framer.h"
#include "store/sorter.h"

/*
 * Takes the events from a sorter of them, and widens `extent` to hold them. An end with no begin is
 * counted and dropped.
 */
void async_groups_write(struct sorter *events, struct framer *framer, struct ev_window *extent);

#endif
