/* The Fuchsia trace format. fxt2ev(1) says what each record becomes. */
#ifndef FORMAT_FXT_FXT_H
#define FORMAT_FXT_FXT_H

#include "ev/ev.h"

/* An ev_decoder. It streams, and memory follows the tables of strings and threads. */
void fxt_decode(struct input *in, struct ev_sink *sink);

#endif
