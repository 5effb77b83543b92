/* Spall's binary format, in both directions. ev2spall(1) and spall2ev(1) list the mappings. */
#ifndef FORMAT_SPALL_SPALL_H
#define FORMAT_SPALL_SPALL_H

#include "io/output.h"
#include "ev/ev.h"

enum spall_version { SPALL_V1 = 1, SPALL_V3 = 3 };

/* An ev_decoder. It streams, and holds only the slices that are open. */
void spall_decode(struct input *in, struct ev_sink *sink);

/* Takes any stream, and writes its slices at the end. The budget is order_open()'s. */
MUST_USE struct ev_sink *spall_encoder_open(
    struct output *out, enum spall_version version, size_t budget);

#endif
