/* How an actual frame of the FrameTimeline fared, as arguments with Perfetto's names and words. */
#ifndef PFTRACE_JANK_H
#define PFTRACE_JANK_H

#include "base/buf.h"
#include "pftrace/pftrace.pb-c.h"

void pf_add_surface_jank(struct buf *fields, const Pf__SurfaceFrame *frame);
void pf_add_display_jank(struct buf *fields, const Pf__DisplayFrame *frame);

#endif
