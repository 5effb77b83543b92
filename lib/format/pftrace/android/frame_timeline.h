/* SurfaceFlinger's FrameTimeline: the expected and actual frames of apps and of the display. */
#ifndef FORMAT_PFTRACE_ANDROID_FRAME_TIMELINE_H
#define FORMAT_PFTRACE_ANDROID_FRAME_TIMELINE_H

#include "format/pftrace/read/replay.h"

/* A table of bufs that forgets its oldest keys, so that it does not grow with the trace. */
struct pf_recent {
	struct table newer, older;
};

struct pf_timeline {
	struct pf_replay *replay;
	struct table frames; /* that have not ended, by cookie */
	struct pf_recent expected; /* tokens of each process */
	struct pf_recent surfaces; /* that await each display frame */
	uint64_t flow_count;
};

struct pf_timeline pf_timeline_new(struct pf_replay *replay);

/* Takes a TimelineEvent. */
void pf_timeline_play(struct pf_timeline *timeline, int64_t time, struct str message);

/* Gives out the frames that never ended, and frees all. */
void pf_timeline_finish(struct pf_timeline *timeline);

#endif
