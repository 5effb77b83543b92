/* A frame of the FrameTimeline as an ev slice, and the way from there back to its message. */
#ifndef FORMAT_PFTRACE_ANDROID_FRAMES_H
#define FORMAT_PFTRACE_ANDROID_FRAMES_H

#include "ev/args.h"
#include "format/pftrace/pftrace.pb-c.h"

#define FRAME_EXPECTED_TRACK "Expected Timeline"
#define FRAME_ACTUAL_TRACK "Actual Timeline"
#define FRAME_DISPLAY_TOKEN "Display frame token"
#define FRAME_SURFACE_TOKEN "Surface frame token"
#define FRAME_LAYER "Layer name"
#define FRAME_FLOW_PREFIX "frame:"

/* The fields of a TimelineEvent. */
enum pf_frame_kind {
	FRAME_NONE,
	FRAME_EXPECTED_DISPLAY,
	FRAME_ACTUAL_DISPLAY,
	FRAME_EXPECTED_SURFACE,
	FRAME_ACTUAL_SURFACE,
	FRAME_END,
};

/* Field 1 of each of their messages. */
enum { FRAME_COOKIE = 1 };

static inline bool
pf_is_on_timeline(const struct ev *ev)
{
	return text_equal(ev->track, TEXT(FRAME_ACTUAL_TRACK)) ||
	    text_equal(ev->track, TEXT(FRAME_EXPECTED_TRACK));
}

/* Whether an event is one of the flows that a reader makes from the frames' tokens. */
static inline bool
pf_is_frame_flow(const struct ev *ev)
{
	return ev_is_flow(ev->kind) && pf_is_on_timeline(ev) &&
	    str_starts(text_str(ev_find_attr(ev->fields, TEXT("@id"))), STR(FRAME_FLOW_PREFIX));
}

static inline uint32_t
pf_frame_pid_field(enum pf_frame_kind kind)
{
	return kind >= FRAME_EXPECTED_SURFACE ? 4 : 3;
}

/* Appends how an actual SurfaceFrame or DisplayFrame fared. */
void pf_add_jank(struct buf *fields, const ProtobufCMessage *frame);

/*
 * Makes `message` hold the start of the frame that a slice stands for, less its cookie and pid.
 * FRAME_NONE if the event is no frame, or has a name or an argument that the message would lose.
 */
MUST_USE enum pf_frame_kind pf_frame_pack(
    const struct ev *ev, struct buf *message, struct buf *scratch);

#endif
