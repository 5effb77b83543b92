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
	struct ids ids;

	if (pid.is_new && !pid.own) {
		format_ids(&ids, pid.value, 0);
		chrome_write_origin(encoder, TEXT(CHROME_PROCESS), &ids, process->id, 0);
	}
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
	struct ids ids;

	if (tid.is_new && !tid.own) {
		format_ids(&ids, pid, tid.value);
		chrome_write_origin(encoder, TEXT(CHROME_TRACK), &ids, track->id, track->lane);
	}
	return tid.value;
}
