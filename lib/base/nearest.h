/* The right word that is nearest to a wrong one, for a message to offer. */
#ifndef BASE_NEAREST_H
#define BASE_NEAREST_H

#include "base/str.h"

/* Start with {.wrong = WORD}, and offer each right word. */
struct nearest {
	struct str wrong;
	struct str word; /* borrowed from its offer; empty while none was near enough */
	size_t distance;
};

/*
 * A word is near if one slip in three letters explains it, or if either word begins the other.
 * Case does not count, nor "-" for "_". Of two that are as near, the first stays.
 * True if this one became `word`.
 */
bool nearest_offer(struct nearest *nearest, struct str word);

/* For the end of a message: "; did you mean WORD?", or nothing. */
#define NEAREST_FORMAT "%s%.*s%s"
#define NEAREST_ARG(nearest) \
	(nearest).word.len ? "; did you mean " : "", STR_ARG((nearest).word), \
	    (nearest).word.len ? "?" : ""

#endif
