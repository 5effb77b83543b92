/*
 * Which processes are devices, which tracks hold their work, and which input of evmerge each came
 * from. Names may come last in a stream, so this is known only at its end.
 */
#ifndef MODEL_DEVICE_LAYOUT_H
#define MODEL_DEVICE_LAYOUT_H

#include "base/interner.h"
#include "ev/tracks.h"
#include "model/device/roles.h"

struct process_layout {
	uint32_t input; /* the number of its label */
	bool is_device;
};

struct layout {
	const struct ev_tracks *tracks;
	struct interner labels; /* of the inputs; "" in a stream that evmerge did not make */
	struct buf processes; /* of process_layout */
	struct buf work_tracks; /* of bool */
	bool has_device;
};

struct layout layout_new(const struct ev_tracks *tracks, struct diag *diag);
void layout_free(struct layout *layout);

/* For each slice, while the stream lasts. */
static inline void
layout_observe(struct layout *layout, const struct ev_track *track, enum slice_role role)
{
	struct process_layout *process = role != ROLE_UNKNOWN && role <= ROLE_DEVICE_MARKER
	    ? BUF_SLOT(&layout->processes, struct process_layout, track->process->index)
	    : NULL;

	if (process)
		process->is_device = true;
}

/* Call this at the end of the stream. The rest is of use only if it is true. */
MUST_USE bool layout_finish(struct layout *layout);

static inline const struct process_layout *
layout_of(const struct layout *layout, const struct ev_process *process)
{
	return &BUF_ITEMS(&layout->processes, struct process_layout)[process->index];
}

static inline bool
layout_is_work(const struct layout *layout, const struct ev_track *track, enum slice_role role)
{
	return role == ROLE_UNKNOWN ? BUF_ITEMS(&layout->work_tracks, bool)[track->index]
				    : may_be_work(role);
}

/* Appends a device's short name, such as "GPU:0". */
void layout_add_device_title(
    const struct layout *layout, const struct ev_process *process, struct buf *to);

#endif
