/* The text of Linux's ftrace, and of Android's atrace and systrace. */
#ifndef FORMAT_FTRACE_FTRACE_H
#define FORMAT_FTRACE_FTRACE_H

#include "ev/ev.h"

format_probe ftrace_probe;

#endif
