/* What the patterns for names say of a frame. */
#ifndef STACKS_FRAME_MARKS_H
#define STACKS_FRAME_MARKS_H

#include "select/selector.h"

/* Names are for frames, and the tests of the other keys choose events. */
#define EVENT_KEYS (EVERY_KEY & ~SET_OF(KEY_NAME))

enum { MARK_KNOWN = 1, MARK_HIDDEN = 2, MARK_FOCUS = 4 };

#define HIDDEN_STACK TEXT("(hidden)")

bool selector_has_focus(const struct selector *selector);

/* Never 0. A name that carries its line, as py-spy's do, also matches without that. */
unsigned frame_marks(const struct selector *selector, struct text name, struct buf *scratch);

/* Whether a pattern to focus on is a name to the letter; or some part of it, in any case. */
bool frame_is_focus(const struct selector *selector, struct text name, struct buf *scratch);
bool frame_holds_focus(const struct selector *selector, struct text name, struct buf *scratch);

#endif
