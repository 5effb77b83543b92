#include "select/selection.h"

#include "select/kind.h"

enum verdict { UNJUDGED, KEPT, DROPPED, KEPT_BUT_SLICES };

struct selection
selection_new(const struct selector *selector, struct ev_tracks *tracks, struct diag *diag)
{
	return (struct selection){
	    selector, tracks, selector_needs_names(selector), buf_new(diag), buf_new(diag)};
}

void
selection_free(struct selection *selection)
{
	BUFS_FREE(&selection->verdicts, &selection->scratch);
}

COLD static enum verdict
judge(struct selection *selection, const struct ev_track *track)
{
	if (!selector_passes_place(selection->selector, PLACE_KEYS, track, &selection->scratch))
		return DROPPED;
	return selector_keeps_slices_of(selection->selector, track) ? KEPT : KEPT_BUT_SLICES;
}

bool
selection_keeps_place(struct selection *selection, const struct ev *ev)
{
	const struct ev_track *track = ev_tracks_find(selection->tracks, ev, 0);
	char *verdict = track ? BUF_SLOT(&selection->verdicts, char, track->index) : NULL;

	if (!verdict)
		return false;
	if (ev->kind == EV_PROCESS_NAME || ev->kind == EV_FACT)
		return !ev->process.len ||
		    selector_passes_place(
			selection->selector, SET_OF(KEY_PROCESS), track, &selection->scratch);
	if (*verdict == UNJUDGED)
		*verdict = (char)judge(selection, track);
	return *verdict == KEPT ||
	    (*verdict == KEPT_BUT_SLICES && kind_of_event(ev) != KIND_SLICES);
}
