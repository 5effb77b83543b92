/* The shell's patterns, and plain searches, on texts. */
#ifndef SELECT_PATTERN_H
#define SELECT_PATTERN_H

#include "ev/text.h"

/* A text also matches a pattern that is the same as it, such as "[unknown]". */
bool text_matches(struct text text, const char *pattern, struct buf *scratch);

/* Whether a text holds another, whatever the case of their ASCII letters. */
bool text_holds(struct text text, struct text part);

#endif
