/*
 * The first look at a window. Where there is room for all, tracks keep the order that the trace
 * gives them. Where there is not, the busiest come first, and the rest are folded.
 */
#include <float.h>

#include "view/lineup.h"
#include "view/slices.h"

/* A track gets at least so many lines, though others must then be scrolled to. */
#define LEAST_HEIGHT 3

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
	if (entry->is_filtered_out || label_style(track->all.label) == BAR_ASLEEP)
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

static bool
is_of_style(const struct picture_track *track, enum bar_style style)
{
	return !track->is_counter && label_style(track->all.label) == style;
}

static void
weigh(struct weight *weight, const struct picture_track *track, const struct bar *all)
{
	if (is_of_style(track, BAR_STATE))
		weight->running += all->busy;
	else if (track->is_counter || is_of_style(track, BAR_INSTANT))
		weight->others += all->count;
	else
		weight->slices += all->count;
	weight->has_cpus |= all->count && is_of_style(track, BAR_CPU);
	weight->tracks += all->count > 0;
}

/* A tracer runs long and has few slices, and some threads have many and hardly run. So both count.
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

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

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
arrange(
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
		has_states |= is_of_style(track, BAR_STATE);
		weigh(process, track, &measured);
		weigh(thread, track, &measured);
		most_slices = MAX(most_slices, process->slices);
		process->is_first |= entry->track == first;
		thread->is_first |= entry->track == first;
		BUF_PUSH(all,
		    ((struct fitted){*entry, order_of(&owner->naming, owner->id, entry->process),
			order_of(&picture_track(picture, top)->naming,
			    picture_track(picture, top)->id, top),
			label_style(track->all.label) >= BAR_STATE ? -1 : top != entry->track,
			track->is_counter}));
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

static bool
is_counter(const struct lineup *lineup, const struct lineup_entry *entry)
{
	return entry->track != NO_TRACK && picture_track(lineup->picture, entry->track)->is_counter;
}

/* What it is given if no track gets more than `height`. */
static uint32_t
height_within(const struct lineup *lineup, const struct lineup_entry *entry, uint32_t height)
{
	return MIN(entry->need, is_counter(lineup, entry) ? (height + 1) / 2 : height);
}

static size_t
lines_at(const struct lineup *lineup, uint32_t height)
{
	size_t lines = 0;

	BUF_EACH (const struct lineup_entry, entry, &lineup->entries)
		lines += height_within(lineup, entry, height);
	return lines;
}

/* For when all that is not idle has room. The deepest tracks are cut to one height. */
static void
share_lines(struct lineup *lineup, size_t room)
{
	uint32_t height = 1;

	while (lines_at(lineup, height) < lines_at(lineup, height + 2) &&
	    lines_at(lineup, height + 1) <= room)
		height++;

	size_t spare = room - lines_at(lineup, height);
	BUF_EACH (struct lineup_entry, entry, &lineup->entries) {
		bool gets_more = spare && height < entry->need && !is_counter(lineup, entry);

		spare -= gets_more;
		entry->height = MAX(height_within(lineup, entry, height), 1) + gets_more;
		if (entry->track == NO_TRACK)
			entry->height = entry->need ? ALL_TRACKS : 0;
	}
}

/*
 * Shows as many of a process's tracks as so many lines hold, and returns the lines that it fills.
 * Unless it is the last, or has nothing else, its counters are left out.
 */
static size_t
give_lines(struct lineup *lineup, struct lineup_entry *process, size_t most, bool is_last)
{
	const struct lineup_entry *end = lineup_entry(lineup, lineup_entry_count(lineup));
	uint32_t height = (uint32_t)MAX(most / 2, LEAST_HEIGHT);
	size_t lines = 1;
	bool is_full = most < 2 * (size_t)LEAST_HEIGHT;
	bool lacks_cpu = false;

	process->height = 0;
	for (struct lineup_entry *entry = process + 1; entry < end && entry->track != NO_TRACK;
	     entry++) {
		const struct picture_track *track = picture_track(lineup->picture, entry->track);

		entry->height = track->is_counter ? 1 : MAX(MIN(entry->need, height), 1);
		height = entry->need > height ? MAX(height / 2, LEAST_HEIGHT) : height;
		if (!lineup_lists(lineup, entry))
			continue;

		/* A thread's states come before its slices, and need room for those too. */
		size_t wanted = entry->height + (is_of_style(track, BAR_STATE) ? LEAST_HEIGHT : 0);
		is_full |= !entry->need || lines + wanted >= most ||
		    (track->is_counter && !is_last && !is_counter(lineup, process + 1));
		lacks_cpu |= is_full && entry->need && is_of_style(track, BAR_CPU);
		process->height += !is_full;
		lines += is_full ? 0 : entry->height;
	}

	/* Some of the CPUs would mislead. */
	if (lacks_cpu)
		process->height = 0;
	return process->height ? lines + is_full : 1;
}

/* Else each process gets a part of the lines that are left, and the last are folded. */
static void
ration_lines(struct lineup *lineup, size_t room)
{
	size_t processes = 0;

	BUF_EACH (const struct lineup_entry, entry, &lineup->entries)
		processes += entry->track == NO_TRACK && entry->need;
	BUF_EACH (struct lineup_entry, entry, &lineup->entries) {
		if (entry->track != NO_TRACK)
			continue;

		bool has_cpus =
		    is_of_style(picture_track(lineup->picture, entry[1].track), BAR_CPU);
		size_t most = processes <= 1 ? room
		    : has_cpus		     ? room / 4
		    : processes <= room / 6  ? room / processes
					     : room * 3 / 5;
		size_t lines = give_lines(lineup, entry, most, processes <= 1);

		room -= MIN(lines, room);
		processes -= entry->need;
	}
}

struct candidate_row {
	ev_time merit;
	uint32_t row;
};

static int
by_merit(const void *first, const void *second)
{
	const struct candidate_row *a = first;
	const struct candidate_row *b = second;

	return a->merit == b->merit ? COMPARE(a->row, b->row) : COMPARE(b->merit, a->merit);
}

/*
 * Adds the rows of a lane that might be shown, and returns the row after the lane. A row merits its
 * busy time, but for the trunk of a deep stack: one slice with one child says little, and the
 * outer ones least.
 */
static uint32_t
add_candidates(struct picture *picture, uint32_t row, struct ev_window window, uint32_t most,
    struct buf *candidates)
{
	struct bar own = slices_in(picture, row, window);
	ev_time merit = window.end - window.start;

	for (bool has_next = true; has_next; row++) {
		has_next = picture_has_row_below(picture, row);
		if (!own.count || !most)
			continue;

		struct bar next = has_next ? slices_in(picture, row + 1, window) : (struct bar){0};
		bool is_trunk =
		    picture_row(picture, row)->depth && own.count == 1 && next.count == 1;
		merit = MIN(merit, own.busy);
		BUF_PUSH(candidates,
		    ((struct candidate_row){is_trunk ? (ev_time)row - UINT32_MAX : merit, row}));
		most -= !is_trunk;
		own = next;
	}
	return row;
}

static void
choose_rows(struct lineup *lineup, struct lineup_entry *entry, struct ev_window window,
    struct buf *candidates)
{
	const struct picture_track *track = picture_track(lineup->picture, entry->track);
	bool *shown = BUF_ITEMS(&lineup->shown, bool);
	uint32_t height = entry->height;

	if (track->is_counter)
		return;
	lineup_unfold(lineup, entry, height == track->row_count);
	if (!entry->need || height == track->row_count)
		return;
	candidates->len = 0;
	for (uint32_t row = track->first_row; row < track->first_row + track->row_count;)
		row = add_candidates(lineup->picture, row, window, height, candidates);
	BUF_SORT(candidates, struct candidate_row, by_merit);
	height = (uint32_t)MIN(height, BUF_COUNT(candidates, struct candidate_row));
	shown[track->first_row] = !height;
	for (uint32_t i = 0; i < height; i++)
		shown[BUF_ITEMS(candidates, struct candidate_row)[i].row] = true;
	entry->height = MAX(height, 1);
}

void
lineup_fit(struct lineup *lineup, struct ev_window window, size_t room, uint32_t first)
{
	struct buf all = buf_new(lineup->entries.diag);
	size_t process = 0;

	arrange(lineup, window, room, first, &all);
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

	if (lines_at(lineup, 1) <= room)
		share_lines(lineup, room);
	else
		ration_lines(lineup, room);
	BUF_EACH (struct lineup_entry, entry, &lineup->entries) {
		if (entry->track != NO_TRACK)
			choose_rows(lineup, entry, window, &all);
	}
	buf_free(&all);
	lineup_update(lineup);
}
