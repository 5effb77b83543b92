#include "view/arrange.h"

#include <float.h>

#include "view/slices.h"

/* In a crowd, a process comes late if another has so many times its slices. */
#define MINOR 50

/* Lesser comes first. */
struct order {
	double rank; /* from rank_of() */
	int lack; /* 1 without a @sort, and 2 without even a title */
	int64_t sort;
	struct text title;
	uint32_t number;
};

struct fitted {
	struct lineup_entry entry;
	struct order process, thread; /* a thread's states and samples go with it */
	int part; /* its place among those; counters come last of all */
	bool is_counter;
};

/* How much a process or a thread has in the window. */
struct weight {
	uint64_t slices, others; /* the second counts instants and counters' values */
	ev_time running; /* or wanting to, by its states */
	size_t tracks;
	bool is_first, has_cpus;
};

/* Sets the lines that it needs, and returns what it has, as `all` does for the whole track. */
static struct bar
measure(struct picture *picture, struct lineup_entry *entry, struct ev_window window)
{
	const struct picture_track *track = picture_track(picture, entry->track);
	struct bar all = {0};

	entry->need = 0;
	if (entry->is_filtered_out || track_has_style(track, BAR_ASLEEP))
		return all;
	if (window.start <= track->all.start &&
	    track->all.end + track->all.ends_in_point <= window.end) {
		entry->need = lineup_full_height(track);
		return track->all;
	}

	bool is_busy = true;
	for (uint32_t row = track->first_row; row < track->first_row + track->row_count; row++) {
		struct bar own = is_busy || !picture_row(picture, row)->depth
		    ? slices_in(picture, row, window)
		    : (struct bar){0};

		is_busy = own.count && label_style(own.label) != BAR_ASLEEP;
		if (is_busy) {
			entry->need += track->is_counter ? lineup_full_height(track) : 1;
			all.busy += MIN(own.busy, window.end - window.start);
			all.count += own.count;
		}
	}
	return all;
}

static void
weigh(struct weight *weight, const struct picture_track *track, const struct bar *all)
{
	if (track_has_style(track, BAR_STATE))
		weight->running += all->busy;
	else if (track->is_counter || track_has_style(track, BAR_INSTANT))
		weight->others += all->count;
	else
		weight->slices += all->count;
	weight->has_cpus |= all->count && track_has_style(track, BAR_CPU);
	weight->tracks += all->count > 0;
}

/*
 * Lesser is first, and the idle are last. A weight is slices times running time, since a tracer
 * runs long and has few slices, and some threads have many and hardly run.
 */
static double
rank_of(const struct weight *weight, bool goes_by_weight, uint64_t most_slices)
{
	if (!weight->tracks)
		return 2;
	if (!goes_by_weight)
		return weight->slices < most_slices / MINOR && !weight->is_first;
	if (weight->has_cpus || weight->is_first)
		return weight->has_cpus ? -DBL_MAX : -DBL_MAX / 2;

	double slices = (double)weight->slices;
	return -(weight->slices ? slices * (double)(weight->running + 1)
				: 1 - 1 / (2 + (double)(weight->running + weight->others)));
}

static struct order
order_of(const struct ev_naming *naming, struct text id, uint32_t number)
{
	return (struct order){0, naming->has_sort ? 0 : 1 + !(id.len || naming->name.len),
	    naming->has_sort ? naming->sort : 0, id.len ? id : naming->name, number};
}

/* Runs of digits go by their value, so that "CPU 2" is before "CPU 10". */
static int
compare_titles(struct str a, struct str b)
{
	for (; a.len && b.len; a = str_after(a, 1), b = str_after(b, 1)) {
		size_t a_digits = str_digits(a).len;
		size_t b_digits = str_digits(b).len;

		if (a_digits && b_digits && a_digits != b_digits)
			return a_digits < b_digits ? -1 : 1;
		if (*a.ptr != *b.ptr)
			return (uint8_t)*a.ptr - (uint8_t)*b.ptr;
	}
	return (a.len > 0) - (b.len > 0);
}

static int
compare_orders(const struct order *a, const struct order *b)
{
	int order = COMPARE(a->rank, b->rank);

	order = order ? order : COMPARE(a->lack, b->lack);
	order = order ? order : COMPARE(a->sort, b->sort);
	order = order ? order : compare_titles(text_str(a->title), text_str(b->title));
	return order ? order : COMPARE(a->number, b->number);
}

static int
by_place(const void *first, const void *second)
{
	const struct fitted *a = first;
	const struct fitted *b = second;
	int order = compare_orders(&a->process, &b->process);

	order = order ? order : COMPARE(a->is_counter, b->is_counter);
	order = order ? order : compare_orders(&a->thread, &b->thread);
	order = order ? order : COMPARE(a->part, b->part);
	return order ? order : COMPARE(a->entry.track, b->entry.track);
}

/* The track that it is shown with: the one at the top of its parents, or itself. */
static uint32_t
thread_of(const struct picture *picture, uint32_t number)
{
	const unsigned most_parents = 16; /* they may be a cycle */

	for (unsigned i = 0; i < most_parents && picture_track(picture, number)->parent; i++)
		number = picture_track(picture, number)->parent - 1;
	return number;
}

/* Fills `all` with the tracks, in order. */
static void
sort_tracks(
    struct lineup *lineup, struct ev_window window, size_t room, uint32_t first, struct buf *all)
{
	struct picture *picture = lineup->picture;
	struct buf processes = buf_new(all->diag);
	struct buf threads = buf_new(all->diag);
	size_t lines = 0;
	size_t busy_processes = 0;
	uint64_t most_slices = 0;
	bool has_states = false;

	BUF_EACH (struct lineup_entry, entry, &lineup->entries) {
		if (entry->track == NO_TRACK)
			continue;

		const struct picture_track *track = picture_track(picture, entry->track);
		uint32_t top = track->is_counter ? entry->track : thread_of(picture, entry->track);
		const struct picture_process *owner = picture_process(picture, entry->process);
		struct weight *process = BUF_SLOT(&processes, struct weight, entry->process);
		struct weight *thread = BUF_SLOT(&threads, struct weight, top);
		struct bar measured = measure(picture, entry, window);

		if (!process || !thread)
			break;
		busy_processes += measured.count && !process->tracks;
		lines += measured.count > 0;
		has_states |= track_has_style(track, BAR_STATE);
		weigh(process, track, &measured);
		weigh(thread, track, &measured);
		most_slices = MAX(most_slices, process->slices);
		process->is_first |= entry->track == first;
		thread->is_first |= entry->track == first;
		BUF_PUSH(all,
		    ((struct fitted){*entry, order_of(&owner->naming, owner->id, entry->process),
			order_of(&picture_track(picture, top)->naming,
			    picture_track(picture, top)->id, top),
			track_has_states(track) ? -1 : top != entry->track, track->is_counter}));
	}

	bool is_crowded = lines + busy_processes > room;
	BUF_EACH (struct fitted, fitted, all) {
		const struct weight *process =
		    &BUF_ITEMS(&processes, struct weight)[fitted->entry.process];

		fitted->process.rank =
		    rank_of(process, is_crowded && (has_states || busy_processes > room),
			is_crowded ? most_slices : 0);
		fitted->thread.rank = rank_of(
		    &BUF_ITEMS(&threads, struct weight)[fitted->thread.number],
		    is_crowded && (has_states || process->tracks > room / 2) && !process->has_cpus,
		    0);
	}
	BUF_SORT(all, struct fitted, by_place);
	BUFS_FREE(&processes, &threads);
}

void
lineup_arrange(struct lineup *lineup, struct ev_window window, size_t room, uint32_t first)
{
	struct buf all = buf_new(lineup->entries.diag);
	size_t process = 0;

	sort_tracks(lineup, window, room, first, &all);
	lineup->entries.len = 0;
	if (!buf_room(
		&lineup->entries, 2 * BUF_COUNT(&all, struct fitted) * sizeof(struct lineup_entry)))
		all.len = 0;
	BUF_EACH (const struct fitted, fitted, &all) {
		if (!lineup->entries.len ||
		    lineup_entry(lineup, process)->process != fitted->entry.process) {
			process = lineup_entry_count(lineup);
			BUF_PUSH(&lineup->entries,
			    ((struct lineup_entry){fitted->entry.process, NO_TRACK}));
		}
		lineup_entry(lineup, process)->need |= fitted->entry.need > 0;
		BUF_PUSH(&lineup->entries, fitted->entry);
	}
	buf_free(&all);
}
