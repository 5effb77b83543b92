/*
 * Noticing slices that a viewer will nest wrongly, as they stream by. It sees those that come
 * parents first or children first, and looks back over a fixed number.
 */
#ifndef FORMAT_CHROME_WRITE_NESTING_H
#define FORMAT_CHROME_WRITE_NESTING_H

#include "ev/ev.h"

struct nesting_check {
	struct buf slices; /* a ring of the latest */
	uint32_t count;
	bool has_warned;
};

/* Warns once. `latest` is kept by the caller for each track, and starts at 0. */
void nesting_check(struct nesting_check *check, uint32_t *latest, ev_time time, ev_time duration);

#endif
