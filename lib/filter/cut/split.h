/* Writing a stream as consecutive pieces, each a whole trace. */
#ifndef FILTER_CUT_SPLIT_H
#define FILTER_CUT_SPLIT_H

#include "filter/cut/cut.h"
#include "filter/cut/window.h"

/* The sink takes a stream in order, with B and E paired, and adds to *bytes what it writes. */
MUST_USE struct ev_sink *splitter_open(
    struct cut_pieces *pieces, struct window span, struct diag *diag);

#endif
