/* SurfaceFlinger's buffer events, and the phases of each frame that follow from them. */
#ifndef FORMAT_PFTRACE_ANDROID_GRAPHICS_FRAMES_H
#define FORMAT_PFTRACE_ANDROID_GRAPHICS_FRAMES_H

#include "format/pftrace/read/replay.h"

struct pf_graphics {
	struct pf_replay *replay;
	struct table buffers; /* by id and layer */
	struct table displays; /* by layer */
	struct buf key;
};

struct pf_graphics pf_graphics_new(struct pf_replay *replay);

/* Takes a GraphicsFrame. */
void pf_graphics_play(struct pf_graphics *graphics, int64_t time, struct str message);

/* Gives out the phases that never ended, and frees all. */
void pf_graphics_finish(struct pf_graphics *graphics);

#endif
