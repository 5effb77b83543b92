/* The log of strace, with times. */
#ifndef FORMAT_STRACE_STRACE_H
#define FORMAT_STRACE_STRACE_H

#include "ev/ev.h"

format_probe strace_probe;

/* Gives a slice for each call, once it has ended. Memory follows the threads. */
ev_decoder strace_decode;

#endif
