/* XLA's XSpace. xplane2ev(1) says what is shown. */
#ifndef FORMAT_XSPACE_XSPACE_H
#define FORMAT_XSPACE_XSPACE_H

#include "ev/ev.h"
#include "ev/reader_options.h"

format_probe xspace_probe;

/*
 * Gives what the options ask for, and what the sink needs. Names follow the events they belong to,
 * so a pipe is spooled. Memory follows the metadata.
 */
ev_decoder xspace_decode;

#endif
