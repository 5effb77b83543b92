/* The pid of each process and the tid of each track. */
#include "format/chrome/chrome.h"
#include "format/chrome/write/encoder.h"

/* Older viewers order threads by tid, so lanes are numbered in the order of their tracks. */
#define FIRST_LANE_TID 1100000000
#define TIDS_PER_TRACK 100

uint32_t
chrome_pid(struct encoder *encoder, const struct ev_process *process)
{
	struct ev_number pid = ev_pid(&encoder->numbering, process);

	if (pid.is_new && !pid.own)
		chrome_write_origin(encoder, TEXT(CHROME_PROCESS), (struct ids){pid.value, 0},
		    process->id, 0, false);
	return pid.value;
}

static struct ev_number
choose_tid(struct encoder *encoder, const struct ev_track *track)
{
	struct ev_numbering *numbering = &encoder->numbering;
	uint64_t wanted =
	    FIRST_LANE_TID + (uint64_t)track->home->index * TIDS_PER_TRACK + track->lane;

	if (track->lane && wanted <= INT32_MAX)
		return ev_new_tid(numbering, track, (uint32_t)wanted);
	/* Perfetto 47 shows no name for tid 0, and 58 shows the pid in its place. */
	if (encoder->is_sorted && text_equal(track->id, TEXT("0")))
		return ev_new_tid(numbering, track, 0);
	return ev_tid(numbering, track);
}

uint32_t
chrome_tid(struct encoder *encoder, const struct ev_track *track)
{
	uint32_t pid = chrome_pid(encoder, track->process);
	struct ev_number tid = choose_tid(encoder, track);

	if (tid.is_new && !tid.own) {
		const struct thread *thread =
		    BUF_SLOT(&encoder->threads, struct thread, track->index);
		const struct ev_track *origin = thread && thread->tier_of ? thread->tier_of : track;

		chrome_write_origin(encoder, TEXT(CHROME_TRACK), (struct ids){pid, tid.value},
		    origin->id, origin->lane, origin != track);
	}
	return tid.value;
}

const struct ev_track *
chrome_find_tier(struct encoder *encoder, struct ev_track *track, size_t depth)
{
	struct buf *text = &encoder->scratch;

	/* No id has a tab, so this is no other track's. */
	text_keep(text, track->id);
	buf_add_byte(text, '\t');
	text_add_uint(text, track->lane);
	buf_add_byte(text, '\t');
	text_add_uint(text, depth);

	struct ev_track *tier =
	    ev_tracks_add(&encoder->tracks, track->process->id, text_in(text), 0);
	struct thread *thread =
	    tier ? BUF_SLOT(&encoder->threads, struct thread, tier->index) : NULL;
	if (thread && !thread->tier_of) {
		thread->tier_of = track;
		tier->parent = track->home;
		text->len = 0;
		ev_add_track_title(text, track, true);
		buf_printf(text, " from depth %zu", depth);
		ev_naming_rename(&tier->naming, text_in(text), text->diag);
	}
	return tier;
}
