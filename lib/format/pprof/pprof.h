/* pprof's profiles, as Go and many others write them. */
#ifndef FORMAT_PPROF_PPROF_H
#define FORMAT_PPROF_PPROF_H

#include "ev/ev.h"

format_probe pprof_probe;

#endif
