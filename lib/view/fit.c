/* Sharing out the lines of a screen: which processes are open, and which rows each track shows. */
#include "view/arrange.h"
#include "view/slices.h"

/* A track gets at least so many lines, though others must then be scrolled to. */
#define LEAST_HEIGHT 3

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

	for (uint32_t step = 1U << 30; step; step /= 2)
		height += lines_at(lineup, height + step) <= room ? step : 0;

	size_t spare = room - lines_at(lineup, height);
	BUF_EACH (struct lineup_entry, entry, &lineup->entries) {
		bool gets_more = spare && height < entry->need && !is_counter(lineup, entry);

		spare -= gets_more;
		entry->height = MAX(height_within(lineup, entry, height), 1) + gets_more;
		if (entry->track == NO_TRACK)
			entry->height = entry->need ? ALL_TRACKS : 0;
	}
}

static bool
is_of_process(const struct lineup *lineup, const struct lineup_entry *entry,
    const struct lineup_entry *process)
{
	return entry < lineup_entry(lineup, lineup_entry_count(lineup)) &&
	    entry->process == process->process;
}

/*
 * Shows as many of a process's tracks as so many lines hold, and returns the lines that it fills.
 * Unless it is the last, or has nothing else, its counters are left out.
 */
static size_t
give_lines(struct lineup *lineup, struct lineup_entry *process, size_t most, bool is_last)
{
	uint32_t height = (uint32_t)MAX(most / 2, LEAST_HEIGHT);
	size_t lines = 1;
	bool is_full = most < 2 * (size_t)LEAST_HEIGHT;
	bool lacks_cpu = false;

	process->height = 0;
	for (struct lineup_entry *entry = process + 1; is_of_process(lineup, entry, process);
	     entry++) {
		const struct picture_track *track = picture_track(lineup->picture, entry->track);

		entry->height = track->is_counter ? 1 : MAX(MIN(entry->need, height), 1);
		height = entry->need > height ? MAX(height / 2, LEAST_HEIGHT) : height;
		if (!lineup_lists(lineup, entry))
			continue;

		/* A thread's states come before its slices, and need room for those too. */
		size_t wanted =
		    entry->height + (track_has_style(track, BAR_STATE) ? LEAST_HEIGHT : 0);
		is_full |= !entry->need || lines + wanted >= most ||
		    (track->is_counter && !is_last && !is_counter(lineup, process + 1));
		lacks_cpu |= is_full && entry->need && track_has_style(track, BAR_CPU);
		process->height += !is_full;
		lines += is_full ? 0 : entry->height;
	}

	/* Some of the CPUs would mislead. */
	if (lacks_cpu)
		process->height = 0;
	return process->height ? lines + is_full : 1;
}

/* Few processes share alike. Of many, each gets most of what is left. */
static size_t
share_of(
    const struct lineup *lineup, const struct lineup_entry *process, size_t room, size_t processes)
{
	if (track_has_style(picture_track(lineup->picture, process[1].track), BAR_CPU))
		return room / 4;
	return processes <= room / 6 ? room / MAX(processes, 1) : room * 3 / 5;
}

/* Where it has not, each process gets a part of the lines that are left, and the last are folded.
 */
static void
ration_lines(struct lineup *lineup, size_t room)
{
	size_t processes = 0;
	size_t wanted = lines_at(lineup, LEAST_HEIGHT); /* by the processes after the one in hand */

	BUF_EACH (const struct lineup_entry, entry, &lineup->entries)
		processes += entry->track == NO_TRACK && entry->need;
	BUF_EACH (struct lineup_entry, entry, &lineup->entries) {
		if (entry->track != NO_TRACK)
			continue;
		for (const struct lineup_entry *own = entry; is_of_process(lineup, own, entry);
		     own++)
			wanted -= height_within(lineup, own, LEAST_HEIGHT);

		size_t most =
		    MAX(share_of(lineup, entry, room, processes), room - MIN(wanted, room));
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
	struct buf candidates = buf_new(lineup->entries.diag);

	lineup_arrange(lineup, window, room, first);
	if (lines_at(lineup, 1) <= room)
		share_lines(lineup, room);
	else
		ration_lines(lineup, room);
	BUF_EACH (struct lineup_entry, entry, &lineup->entries) {
		if (entry->track != NO_TRACK)
			choose_rows(lineup, entry, window, &candidates);
	}
	buf_free(&candidates);
	lineup_update(lineup);
}
