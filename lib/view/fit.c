/*
 * The first look at a window. Where there is room for all, tracks keep the order that the trace
 * gives them. Where there is not, those with the most slices come first, and the rest are folded.
 */
#include "view/lineup.h"
#include "view/slices.h"

/* A track gets at least so many lines, though others must then be scrolled to. */
#define LEAST_HEIGHT 3

/* Lesser comes first. */
struct order {
	int64_t rank; /* the negative of its weight, or 0 while all have room */
	bool lacks_sort;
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
	uint64_t slices, scheduling, others;
	size_t tracks;
	bool is_first, has_cpus;
};

/* Sets the lines that it needs, and returns how many bars it has. */
static uint64_t
measure(struct picture *picture, struct lineup_entry *entry, struct ev_window window)
{
	const struct picture_track *track = picture_track(picture, entry->track);
	bool is_inside = window.start <= track->all.start &&
	    track->all.end + track->all.ends_in_point <= window.end;
	uint64_t count = 0;

	entry->need = 0;
	if (entry->is_filtered_out || label_style(track->all.label) == BAR_ASLEEP)
		return 0;
	if (is_inside) {
		entry->need = lineup_full_height(track);
		return track->all.count;
	}
	for (uint32_t i = 0; i < track->row_count; i++) {
		bool has_parent =
		    !picture_row(picture, track->first_row + i)->depth || entry->need == i;
		uint64_t in_row = has_parent ? slices_in(picture, track->first_row + i, window) : 0;

		if (in_row)
			entry->need = track->is_counter ? lineup_full_height(track) : i + 1;
		count += in_row;
	}
	return count;
}

static void
weigh(struct weight *weight, const struct picture_track *track, uint64_t count)
{
	enum bar_style style = label_style(track->all.label);

	*(track->is_counter || style == BAR_INSTANT	 ? &weight->others
		: style == BAR_CPU || style == BAR_STATE ? &weight->scheduling
							 : &weight->slices) += count;
	weight->has_cpus |= count && !track->is_counter && style == BAR_CPU;
	weight->tracks += count > 0;
}

static int64_t
rank_of(const struct weight *weight, bool is_crowded)
{
	const uint64_t most = 1ULL << 40;

	if (!weight->tracks || !is_crowded)
		return !weight->tracks;
	if (weight->has_cpus || weight->is_first)
		return -(int64_t)((weight->has_cpus ? 5 : 4) * most);
	if (weight->slices)
		return -(int64_t)(2 * most + MIN(weight->slices, most));
	return -(int64_t)(weight->scheduling ? most + MIN(weight->scheduling, most)
					     : MIN(weight->others, most));
}

static struct order
order_of(const struct ev_naming *naming, struct text id, uint32_t number)
{
	return (struct order){0, !naming->has_sort, naming->has_sort ? naming->sort : 0,
	    id.len ? id : naming->name, number};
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

	order = order ? order : COMPARE(a->lacks_sort, b->lacks_sort);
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

	BUF_EACH (struct lineup_entry, entry, &lineup->entries) {
		if (entry->track == NO_TRACK)
			continue;

		const struct picture_track *track = picture_track(picture, entry->track);
		uint32_t top = track->is_counter ? entry->track : thread_of(picture, entry->track);
		const struct picture_process *owner = picture_process(picture, entry->process);
		struct weight *process = BUF_SLOT(&processes, struct weight, entry->process);
		struct weight *thread = BUF_SLOT(&threads, struct weight, top);
		uint64_t count = measure(picture, entry, window);

		if (!process || !thread)
			break;
		lines += count ? 1U + !process->tracks : 0;
		weigh(process, track, count);
		weigh(thread, track, count);
		process->is_first |= entry->track == first;
		thread->is_first |= entry->track == first;
		BUF_PUSH(all,
		    ((struct fitted){*entry, order_of(&owner->naming, owner->id, entry->process),
			order_of(&picture_track(picture, top)->naming,
			    picture_track(picture, top)->id, top),
			label_style(track->all.label) >= BAR_STATE ? -1 : top != entry->track,
			track->is_counter}));
	}
	BUF_EACH (struct fitted, fitted, all) {
		const struct weight *process =
		    &BUF_ITEMS(&processes, struct weight)[fitted->entry.process];

		fitted->process.rank =
		    rank_of(process, lines > room && BUF_COUNT(&processes, *process) > room);
		fitted->thread.rank =
		    rank_of(&BUF_ITEMS(&threads, struct weight)[fitted->thread.number],
			lines > room && process->tracks > room / 2 && !process->has_cpus);
	}
	BUF_SORT(all, struct fitted, by_place);
	BUFS_FREE(&processes, &threads);
}

/* The lines of all that has something to show, if no track gets more than `height`. */
static size_t
lines_at(const struct lineup *lineup, uint32_t height)
{
	size_t lines = 0;

	BUF_EACH (const struct lineup_entry, entry, &lineup->entries) {
		bool is_counter = entry->track != NO_TRACK &&
		    picture_track(lineup->picture, entry->track)->is_counter;

		lines += MIN(entry->need, is_counter ? (height + 1) / 2 : height);
	}
	return lines;
}

static void
share_lines(struct lineup *lineup, size_t room)
{
	uint32_t height = 1;

	while (height < room && lines_at(lineup, height + 1) <= room)
		height++;

	size_t lines = lines_at(lineup, height);
	size_t spare = lines < room ? room - lines : 0;
	BUF_EACH (struct lineup_entry, entry, &lineup->entries) {
		if (entry->track == NO_TRACK)
			continue;

		bool is_counter = picture_track(lineup->picture, entry->track)->is_counter;
		entry->height = MAX(MIN(entry->need,
					is_counter	   ? (height + 1) / 2
					    : lines > room ? LEAST_HEIGHT
							   : height),
		    1);
		if (spare && !is_counter && entry->height < entry->need) {
			entry->height++;
			spare--;
		}
	}
}

/* Where processes are many, those that start out of sight are folded, and so are the CPUs. */
static void
fold_the_rest(struct lineup *lineup, size_t room)
{
	size_t processes = 0;
	size_t lines = 0;
	bool is_open = true;

	BUF_EACH (const struct lineup_entry, entry, &lineup->entries)
		processes += entry->track == NO_TRACK && entry->need;
	BUF_EACH (struct lineup_entry, entry, &lineup->entries) {
		if (entry->track != NO_TRACK) {
			lines += is_open && entry->need ? entry->height : 0;
			continue;
		}

		const struct picture_track *next = picture_track(lineup->picture, entry[1].track);
		bool has_cpus = !next->is_counter && label_style(next->all.label) == BAR_CPU;
		is_open = entry->need && (processes <= room / 2 || (lines < room && !has_cpus));
		entry->height = is_open;
		lines++;
	}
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
	buf_free(&all);
	share_lines(lineup, room);
	fold_the_rest(lineup, room);
	lineup_update(lineup);
}
