/* Writing a stream as consecutive pieces, each a whole trace. */
#ifndef FILTER_CUT_SPLIT_H
#define FILTER_CUT_SPLIT_H

#include "filter/cut/cut.h"
#include "filter/cut/window.h"

/* The sink sorts a stream in any order, within the budget. NULL with the run failed. */
MUST_USE struct ev_sink *splitter_open(
    struct cut_pieces *pieces, struct ev_window span, struct diag *diag);

#endif
