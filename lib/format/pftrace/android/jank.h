/* How an actual frame of the FrameTimeline fared, as arguments with Perfetto's names and words. */
#ifndef FORMAT_PFTRACE_ANDROID_JANK_H
#define FORMAT_PFTRACE_ANDROID_JANK_H

#include "base/buf.h"
#include "format/pftrace/pftrace.pb-c.h"

void pf_add_surface_jank(struct buf *fields, const Pf__SurfaceFrame *frame);
void pf_add_display_jank(struct buf *fields, const Pf__DisplayFrame *frame);

#endif
