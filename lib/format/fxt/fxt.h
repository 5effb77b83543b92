/* The Fuchsia trace format. fxt2ev(1) says what each record becomes. */
#ifndef FORMAT_FXT_FXT_H
#define FORMAT_FXT_FXT_H

#include "ev/ev.h"

format_probe fxt_probe;

/* It streams, and memory follows the tables of strings and threads. */
ev_decoder fxt_decode;

#endif
