/* Go's execution trace, in the form that it has had since Go 1.22. */
#ifndef FORMAT_GOTRACE_GOTRACE_H
#define FORMAT_GOTRACE_GOTRACE_H

#include "ev/ev.h"

format_probe gotrace_probe;
ev_decoder gotrace_decode;

#endif
