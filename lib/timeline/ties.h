/*
 * Keeps parents before their children where X is mixed with B and E that stay unpaired.
 *
 * In the order of event_key.h a B comes before any X of its time. That would make it the parent of
 * an X with the same edges that came first in the input. So such a B is sorted again, as a slice
 * that lasts until its E.
 */
#ifndef TIMELINE_TIES_H
#define TIMELINE_TIES_H

#include "store/sorter.h"

/* Closes a sorter as in ev_sorter.h, and returns another with its events. NULL without memory. */
MUST_USE struct sorter *ties_resort(struct sorter *from, struct diag *diag);

#endif
