/* The second pass: records in time order, to events. */
#ifndef FORMAT_PFTRACE_READ_REPLAY_H
#define FORMAT_PFTRACE_READ_REPLAY_H

#include "format/pftrace/read/reader.h"
#include "timeline/flows.h"

/* A table of bufs that forgets its oldest keys, so that it does not grow with the trace. */
struct pf_recent {
	struct table newer, older;
};

struct pf_replay {
	struct pf_reader *reader;
	struct diag *diag;
	struct pf_tracks *tracks;
	uint64_t serial; /* of the last event */
	struct buf fields, scratch;

	struct flows uses; /* of flow ids */
	struct buf ended; /* uses on the ends at the time `now` */
	int64_t now;

	struct table buffers; /* of graphics, by id and layer */
	struct table displays; /* by layer */

	struct table frames; /* of the timeline that have not ended, by cookie */
	struct pf_recent expected; /* tokens of each process */
	struct pf_recent surfaces; /* that await each display frame */
	uint64_t frame_flows;
};

/* Adds the events of all the reader's records to its output. */
void pf_replay(struct pf_reader *reader);

/* Adds an event of any time, with the replay's fields. A slice has its begin's serial number. */
void pf_give(struct pf_replay *replay, struct ev *ev, uint32_t lane, uint64_t serial);

static inline struct ev
pf_event_at(enum ev_kind kind, const struct ev_track *place, int64_t time, struct text name)
{
	return (struct ev){.kind = kind,
	    .time = time * EV_NS,
	    .process = place->process->id,
	    .track = place->id,
	    .name = name};
}

/* Each part's finish gives out what is left or never ended, and frees its state. */

/* flow_uses.c: every event of a track, with its pf_flow list, if any record has one. */
void pf_flow_uses_take(struct pf_replay *replay, struct pf_track *track, enum ev_kind kind,
    struct text name, int64_t time, struct str ids);
void pf_flow_uses_finish(struct pf_replay *replay);

/* android/graphics_frames.c: each GraphicsFrame. */
void pf_graphics_start(struct pf_replay *replay);
void pf_graphics_play(struct pf_replay *replay, int64_t time, struct str message);
void pf_graphics_finish(struct pf_replay *replay);

/* android/frame_timeline.c: each TimelineEvent. */
void pf_timeline_start(struct pf_replay *replay);
void pf_timeline_play(struct pf_replay *replay, int64_t time, struct str message);
void pf_timeline_finish(struct pf_replay *replay);

#endif
