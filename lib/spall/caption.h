/* The two texts that Spall shows of a slice. */
#ifndef SPALL_CAPTION_H
#define SPALL_CAPTION_H

#include "base/table.h"
#include "ev/ev.h"

/* A profile's frame reads "function: path" and "Location: line:column". */
struct caption {
	struct str name, args;
};

struct captions {
	struct table known; /* by name and fields */
	struct buf bytes; /* of the known ones */
	size_t room; /* for more of them */
	struct buf key, fields, name, args, name_bytes, args_bytes;
};

struct captions captions_new(size_t budget, struct diag *diag);
void captions_free(struct captions *captions);

/*
 * Most slices share their name and fields with many others. While the budget lasts, this swaps
 * them for a number that only caption_of() reads, and so leaves far less to sort.
 */
void captions_abbreviate(struct captions *captions, struct ev *slice);

/* It lasts until the next call. */
struct caption caption_of(struct captions *captions, const struct ev *slice);

/* The bytes of a text, cut to Spall's limit. A cut is counted. */
struct str spall_text(struct text text, struct buf *scratch);

#endif
