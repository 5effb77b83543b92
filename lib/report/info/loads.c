#include "report/info/loads.h"

#include <stdlib.h>

/* Some of the processes, by indexes of their own. */
struct part {
	struct nest_visitor visitor;
	struct loads *whole;
	struct buf of_tracks, of_devices;
};

static inline void
add_slice(struct buf *loads, size_t index, const struct nest_slice *slice)
{
	struct load *load = BUF_SLOT(loads, struct load, index);

	if (load && !load->has_begun)
		*load = (struct load){slice->start, {slice->start}, true};
	if (load)
		busy_time_add(&load->busy, slice->start, slice->end);
}

static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str key,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct part *part = (struct part *)visitor;

	(void)parent;
	if (key.len && *key.ptr == PLACE_DEVICE)
		add_slice(&part->of_devices, track->process->index, slice);
	else if (!key.len || *key.ptr != PLACE_WAITING)
		add_slice(&part->of_tracks, track->home->index, slice);
}

static void
move_load(struct buf *to, size_t to_index, const struct buf *from, size_t index)
{
	const struct load *load =
	    index < BUF_COUNT(from, struct load) ? &BUF_ITEMS(from, struct load)[index] : NULL;
	struct load *slot = load && load->has_begun ? BUF_SLOT(to, struct load, to_index) : NULL;

	if (slot)
		*slot = *load;
}

static void
end(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct part *part = (struct part *)visitor;
	struct loads *whole = part->whole;

	TABLE_EACH (const struct ev_track, own, &tracks->tracks) {
		struct ev place = ev_new(EV_SLICE, own->process->id, own->id, TEXT(""));
		const struct ev_track *track =
		    own->lane ? NULL : nester_track(whole->nester, &place);

		if (!track)
			continue;
		move_load(&whole->of_tracks, track->index, &part->of_tracks, own->index);
		move_load(&whole->of_devices, track->process->index, &part->of_devices,
		    own->process->index);
	}
	BUFS_FREE(&part->of_tracks, &part->of_devices);
	free(part);
}

struct nest_visitor *
loads_watch(struct loads *loads, struct diag *diag)
{
	struct part *part = allocate(diag, sizeof *part);

	if (!part)
		return NULL;
	*part = (struct part){{.enter = enter, .end = end}, loads, buf_new(diag), buf_new(diag)};
	return &part->visitor;
}
