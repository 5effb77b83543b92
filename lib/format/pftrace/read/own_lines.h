/* The events that ev2pftrace kept as ev text: see PACKET_OWN_LINES. */
#ifndef FORMAT_PFTRACE_READ_OWN_LINES_H
#define FORMAT_PFTRACE_READ_OWN_LINES_H

#include "store/sorter.h"

/* Adds them to a sorter of events, in which they keep their order. */
void pf_read_own_lines(struct str packed, struct sorter *events, struct diag *diag);

#endif
