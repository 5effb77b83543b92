/* Events to ev text. */
#ifndef EV_WRITER_H
#define EV_WRITER_H

#include "io/output.h"
#include "ev/ev.h"

#define EV_VERSION 1

/* As the trailer spells it. */
struct str ev_status_word(enum status status);

/* Writes the header at once, and at its end a trailer with the status and counts of the run. */
MUST_USE struct ev_sink *ev_writer_open(struct output *out);

#endif
