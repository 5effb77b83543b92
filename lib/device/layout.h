/*
 * Which processes are devices, which tracks hold their work, and which input each came from: a
 * file that evmerge took, or one of several traces in a row. Names may come last in a stream, so
 * this is known only at its end.
 */
#ifndef DEVICE_LAYOUT_H
#define DEVICE_LAYOUT_H

#include "base/interner.h"
#include "device/classes.h"
#include "ev/tracks.h"

/*
 * PyTorch makes a GPU's number its pid. In a container the host can have that pid too, and then
 * only some of a device's tracks are on the device.
 */
struct process_layout {
	uint32_t input; /* the number of its label */
	bool is_device, is_host, is_tpu;
};

/* Which of a track's slices with no category are work. */
enum track_work { HOLDS_NO_WORK, HOLDS_COMMUNICATION, HOLDS_ANY_WORK };

struct track_layout {
	bool on_device;
	uint8_t work; /* enum track_work */
};

struct layout {
	const struct ev_tracks *tracks;
	struct interner labels; /* of the inputs: evmerge's or "", and any suffix from traces.h */
	struct buf processes; /* of process_layout */
	struct buf lanes; /* of track_layout */
	bool has_device, has_tpu; /* with any track */
};

struct layout layout_new(const struct ev_tracks *tracks, struct diag *diag);
void layout_free(struct layout *layout);

/* For each slice, while the stream lasts. */
static inline void
layout_observe(struct layout *layout, const struct ev_track *track, enum slice_role role)
{
	if (role == ROLE_UNKNOWN || role == ROLE_PROFILER)
		return;

	struct process_layout *process =
	    BUF_SLOT(&layout->processes, struct process_layout, track->process->index);
	struct track_layout *lane = BUF_SLOT(&layout->lanes, struct track_layout, track->index);
	if (process && lane && role <= ROLE_DEVICE_MARKER)
		process->is_device = lane->on_device = true;
	else if (process)
		process->is_host = true;
}

/* Call this at the end of the stream. The rest is of use only if it is true. */
MUST_USE bool layout_finish(struct layout *layout);

static inline const struct process_layout *
layout_of(const struct layout *layout, const struct ev_process *process)
{
	return &BUF_ITEMS(&layout->processes, struct process_layout)[process->index];
}

static inline bool
layout_on_device(const struct layout *layout, const struct ev_track *track)
{
	return BUF_ITEMS(&layout->lanes, struct track_layout)[track->index].on_device;
}

static inline enum track_work
layout_work_on(const struct layout *layout, const struct ev_track *track)
{
	return BUF_ITEMS(&layout->lanes, struct track_layout)[track->index].work;
}

/* By the names so far. */
enum track_work work_by_name_of(const struct ev_track *track);

static inline bool
is_work(enum track_work holds, enum slice_role role, enum work_class class)
{
	if (class == WORK_NONE || role != ROLE_UNKNOWN)
		return class != WORK_NONE && may_be_work(role);
	return holds == HOLDS_ANY_WORK ||
	    (holds == HOLDS_COMMUNICATION && class == WORK_COMMUNICATION);
}

static inline bool
layout_is_work(const struct layout *layout, const struct ev_track *track, enum slice_role role,
    enum work_class class)
{
	return is_work(layout_work_on(layout, track), role, class);
}

/* Appends the label of a process's input, for people. It is empty if there is only one input. */
void layout_add_label(
    const struct layout *layout, const struct ev_process *process, struct buf *to);

/* Appends a device's short name, such as "GPU:0". */
void layout_add_device_title(
    const struct layout *layout, const struct ev_process *process, struct buf *to);

#endif
