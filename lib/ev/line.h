/* One line of ev text, without its newline. Both functions return NULL, or what is wrong. */
#ifndef EV_LINE_H
#define EV_LINE_H

#include <limits.h>

#include "ev/ev.h"

#define EV_PLACES_OF_NANOSECONDS 3

#define EV_LONE_RETURN "there is a carriage return with no newline"

/* Parses in place a line spelled as texts are, tabs apart. */
MUST_USE const char *ev_parse_line(struct text line, struct ev *ev);

/* Makes `to` hold any line in that spelling, with no empty fields. It may clear *is_utf8. */
MUST_USE const char *ev_respell_line(
    struct str line, struct buf *to, struct buf *scratch, bool *is_utf8);

/* Whether a byte, or -1, is the letter of a kind. */
static inline bool
ev_is_kind(int byte)
{
	static const bool is_kind[UCHAR_MAX + 1] = {[EV_SLICE] = true,
	    [EV_BEGIN] = true,
	    [EV_END] = true,
	    [EV_INSTANT] = true,
	    [EV_COUNTER] = true,
	    [EV_ASYNC_BEGIN] = true,
	    [EV_ASYNC_INSTANT] = true,
	    [EV_ASYNC_END] = true,
	    [EV_FLOW_START] = true,
	    [EV_FLOW_STEP] = true,
	    [EV_FLOW_FINISH] = true,
	    [EV_PROCESS_NAME] = true,
	    [EV_TRACK_NAME] = true,
	    [EV_FACT] = true};

	return byte >= 0 && is_kind[byte];
}

#endif
