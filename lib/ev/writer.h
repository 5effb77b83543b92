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

#endif
