/* The two texts that Spall shows of a slice. */
#ifndef SPALL_CAPTION_H
#define SPALL_CAPTION_H

#include "ev/ev.h"

struct caption {
	struct buf name, args; /* texts */
	struct buf fields;
};

struct caption caption_new(struct diag *diag);
void caption_free(struct caption *caption);

/* A profile's frame reads "function: path" and "Location: line:column". */
void caption_make(struct caption *caption, const struct ev *slice);

#endif
