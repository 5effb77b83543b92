/* How an actual frame of the FrameTimeline fared, as arguments with Perfetto's names and words. */
#ifndef FORMAT_PFTRACE_ANDROID_JANK_H
#define FORMAT_PFTRACE_ANDROID_JANK_H

#include "ev/args.h"
#include "format/pftrace/pftrace.pb-c.h"

/* Appends the arguments of a SurfaceFrame or a DisplayFrame. */
void pf_add_jank(struct buf *fields, const ProtobufCMessage *frame);

/* The way back: appends one of them as a field of such a message. False if it is none of them. */
MUST_USE bool pf_pack_jank(struct buf *to, const struct ev_field *field, bool is_surface);

#endif
