/* Whether one trace is an index of another, in which the lines have a new order. */
#ifndef CLI_FOLDER_SAME_EVENTS_H
#define CLI_FOLDER_SAME_EVENTS_H

#include "base/diag.h"

/* Whether both have events of the same names at the same places and times. It says nothing. */
bool same_events(const char *path, const char *other, const struct diag *diag);

#endif
