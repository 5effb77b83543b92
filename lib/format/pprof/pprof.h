/* pprof's profiles, as Go and many others write them. */
#ifndef FORMAT_PPROF_PPROF_H
#define FORMAT_PPROF_PPROF_H

#include "ev/ev.h"
#include "ev/reader_options.h"

format_probe pprof_probe;

/* Reads the input twice, since samples may come before their names. Only the names are held. */
ev_decoder pprof_decode;

/* Its options are a struct call_options. */
MUST_USE ev_encoder pprof_open;

#endif
