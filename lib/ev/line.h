/* One line of ev text, without its newline. Both functions return NULL, or what is wrong. */
#ifndef EV_LINE_H
#define EV_LINE_H

#include "ev/ev.h"

#define EV_LONE_RETURN "there is a carriage return with no newline"

/* Parses in place a line spelled as texts are, tabs apart. A newline or a NUL must follow it. */
MUST_USE const char *ev_parse_line(struct text line, struct ev *ev);

/* Makes `to` hold any line in that spelling, with no empty fields. */
MUST_USE const char *ev_respell_line(struct str line, struct buf *to, struct buf *scratch);

/* Whether a byte, or -1, is the letter of a kind. */
bool ev_is_kind(int byte);

#endif
