/* XLA's XSpace. xplane2ev(1) says what is shown. */
#ifndef FORMAT_XSPACE_XSPACE_H
#define FORMAT_XSPACE_XSPACE_H

#include "ev/ev.h"

struct xspace_options {
	bool as_xla; /* values become strings, and no duration is 0 */
	bool all; /* nothing is hidden */
	bool all_stats;
	bool flows;
	bool op_names; /* each op gets its framework name and scope */
};

format_probe xspace_probe;

/*
 * Gives what the options ask for, and what the sink needs. Names follow the events they belong to,
 * so a pipe is spooled. Memory follows the metadata.
 */
ev_decoder xspace_decode;

#endif
