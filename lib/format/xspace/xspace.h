/* XLA's XSpace. xplane2ev(1) says what is shown. */
#ifndef FORMAT_XSPACE_XSPACE_H
#define FORMAT_XSPACE_XSPACE_H

#include "ev/ev.h"

struct xspace_options {
	bool as_xla; /* values become strings, and no duration is 0 */
	bool all; /* nothing is hidden */
	bool flows;
};

/* Names follow the events they belong to, so a pipe is spooled. Memory follows the metadata. */
void xspace_decode(struct input *in, const struct xspace_options *options, struct ev_sink *sink);

#endif
