/* Spall's binary format, in both directions. ev2spall(1) and spall2ev(1) list the mappings. */
#ifndef FORMAT_SPALL_SPALL_H
#define FORMAT_SPALL_SPALL_H

#include "ev/ev.h"

enum spall_version { SPALL_V1 = 1, SPALL_V3 = 3 };

format_probe spall_probe;

/* It streams, and holds only the slices that are open. */
ev_decoder spall_decode;

struct spall_options {
	bool version_1; /* for older viewers */
};

/* Takes any stream, and writes its slices at the end. */
MUST_USE ev_encoder spall_encoder_open;

#endif
