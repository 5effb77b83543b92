/* Whether a file holds certain bytes, once it is unpacked. These never say anything. */
#ifndef CLI_SAME_BYTES_H
#define CLI_SAME_BYTES_H

#include "ev/ev.h"

bool same_bytes(const char *path, const char *other, const struct diag *diag);

/* Whether it is what an encoder makes of the trace `original`. Stops at the first difference. */
bool same_as_conversion(const char *path, const char *original, ev_encoder *encode,
    const void *options, const struct diag *diag);

#endif
