/* The two texts that Spall shows of a slice. */
#ifndef FORMAT_SPALL_CAPTION_H
#define FORMAT_SPALL_CAPTION_H

#include "base/table.h"
#include "ev/ev.h"
#include "run/budget.h"

/* A profile's frame reads "function: path" and "Location: line:column". */
struct caption {
	const char *bytes; /* the name and then the arguments, with slack */
	uint8_t name_len, args_len;
};

struct captions {
	struct table known; /* by name and fields */
	struct buf bytes; /* of the known ones */
	struct claim claim; /* for them */
	struct buf recent, key, excerpt, fields, name, args, name_bytes, args_bytes;
};

struct captions captions_new(struct diag *diag);
void captions_free(struct captions *captions);

/*
 * A slice's caption, as bytes for the nester that last until the next call. Most slices share their
 * name and fields with many others: while the budget lasts, the bytes only say where the texts are.
 */
struct str caption_excerpt(struct captions *captions, const struct ev *slice);

/* The size of an excerpt that only says where the texts are, or has none. */
#define CAPTION_PLACE_SIZE 6

struct caption caption_of(const struct captions *captions, struct str excerpt);

/* The bytes of a text, cut to Spall's limit. A cut is counted. */
struct str spall_text(struct text text, struct buf *scratch);

#endif
