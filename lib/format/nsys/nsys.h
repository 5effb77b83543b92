/* The SQLite export of Nsight Systems. nsys2ev(1) lists the mappings. */
#ifndef FORMAT_NSYS_NSYS_H
#define FORMAT_NSYS_NSYS_H

#include "ev/ev.h"

/* Any SQLite database is fair evidence, since its list of tables may lie anywhere in it. */
format_probe nsys_probe;

/* It reads one table after another, and first saves an input that is not seekable. */
ev_decoder nsys_decode;

#endif
