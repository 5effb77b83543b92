/* Events to ev text. */
#ifndef EV_WRITER_H
#define EV_WRITER_H

#include "ev/ev.h"
#include "io/output.h"

#define EV_VERSION 1

/* As the trailer spells it. */
struct str ev_status_word(enum status status);

/* Writes the header at once, and at its end a trailer with the status and counts of the run. */
MUST_USE ev_encoder ev_writer_open;

bool ev_is_writer(const struct ev_sink *sink);

/* The writer's parts. The first two append a line, and tell of the buf's diag. */
void ev_add_header(struct buf *to, const char *fields);
void ev_add_trailer(struct buf *to);
void ev_spell_block(struct ev_block *block); /* appends its lines to its `result` */

/* Keeps the line that was written after the contents of the buf. */
ALWAYS_INLINE void
ev_end_line(struct buf *buf, char *to)
{
	if ((size_t)(to - buf->data) - buf->len <= LIMIT_LINE)
		buf_commit(buf, PUT(to, "\n"));
	else
		diag_fail_limit(buf->diag, "an event's line", LIMIT_LINE);
}

#endif
