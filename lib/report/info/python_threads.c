#include "report/info/python_threads.h"

#include "report/info/loads.h"

/* The index of the track follows it. */
#define PLACE_IN_DOUBT 'p'

static bool
is_at_work(const struct python_threads *threads, uint32_t track)
{
	return track < BUF_COUNT(&threads->at_work, bool) &&
	    BUF_ITEMS(&threads->at_work, bool)[track];
}

void
python_threads_place(
    struct python_threads *threads, const struct ev *slice, enum slice_role role, struct buf *key)
{
	bool is_work = role == ROLE_OPERATOR || role == ROLE_RUNTIME_CALL;
	const struct ev_track *track =
	    is_work || role == ROLE_PYTHON_CALL ? ev_tracks_find(&threads->tracks, slice, 0) : NULL;
	bool *at_work = track && is_work ? BUF_SLOT(&threads->at_work, bool, track->index) : NULL;

	if (at_work)
		*at_work = true;
	if (!track || is_at_work(threads, track->index)) {
		buf_add_byte(key, PLACE_THREAD);
		return;
	}
	buf_add_byte(key, PLACE_IN_DOUBT);
	buf_add(key, STR_OF(track->index));
}

void
python_threads_settle(const struct python_threads *threads, struct groups *groups)
{
	struct buf key = buf_new(threads->at_work.diag);

	for (uint32_t group = 0; group < groups_count(groups) && !key.diag->stopped; group++) {
		struct text apart = groups_key(groups, group);

		if (*apart.ptr != PLACE_IN_DOUBT ||
		    (threads->at_work.len && !is_at_work(threads, load_u32(apart.ptr + 1))))
			continue;
		key.len = 0;
		buf_add_byte(&key, PLACE_THREAD);
		text_add(&key, text_after(apart, 1 + sizeof(uint32_t)));

		int128 self = groups_figures(groups, group).self;
		uint32_t joined = groups_find(groups, text_in(&key));
		if (joined != NO_GROUP)
			groups_add_to(&groups->in_children, joined, -self);
	}
	buf_free(&key);
}

void
python_threads_free(struct python_threads *threads)
{
	ev_tracks_free(&threads->tracks);
	buf_free(&threads->at_work);
}
