/* speedscope's JSON. */
#ifndef FORMAT_SPEEDSCOPE_SPEEDSCOPE_H
#define FORMAT_SPEEDSCOPE_SPEEDSCOPE_H

#include "ev/ev.h"

format_probe speedscope_probe;

#endif
