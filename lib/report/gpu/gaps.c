#include "report/gpu/gaps.h"

#include "base/heap.h"

/* A host slice that a gap might be put down to. */
struct suspect {
	const struct ev_track *track; /* NULL for none yet */
	struct extent name;
	int standing;
	ev_time overlap, duration;
};

/* The parts of a suspect's standing, from the weakest. */
enum { ON_LAUNCHING_THREAD = 1, COVERS_HALF = 2, IS_NO_STEP = 4 };

struct gap {
	ev_time start;
	ev_time latest_end; /* of this gap and all that start before it */
	struct work next;
	struct suspect host;
};

/* Of two that are as long, the later one counts as shorter. */
static bool
is_shorter(const void *a, const void *b)
{
	const struct gap *left = a;
	const struct gap *right = b;
	ev_time difference = (left->next.start - left->start) - (right->next.start - right->start);

	if (difference)
		return difference < 0;
	return left->start != right->start ? left->start > right->start
					   : left->next.device > right->next.device;
}

void
gaps_add(struct gaps *gaps, ev_time start, const struct work *next)
{
	struct gap gap = {start, 0, *next};

	if (!gaps->most || BUF_COUNT(&gaps->longest, struct gap) < gaps->most)
		heap_push(&gaps->longest, &gap, sizeof gap, is_shorter);
	else if (is_shorter(gaps->longest.data, &gap))
		heap_replace(&gaps->longest, &gap, sizeof gap, is_shorter);
}

static int
by_start(const void *a, const void *b)
{
	ev_time difference = ((const struct gap *)a)->start - ((const struct gap *)b)->start;

	return (difference > 0) - (difference < 0);
}

void
gaps_settle(struct gaps *gaps)
{
	struct gap *all = BUF_ITEMS(&gaps->longest, struct gap);

	BUF_SORT(&gaps->longest, struct gap, by_start);
	for (size_t i = 0; i < BUF_COUNT(&gaps->longest, struct gap); i++)
		all[i].latest_end = MAX(all[i].next.start, i ? all[i - 1].latest_end : EV_TIME_MIN);
}

/* Of those that cover half of the gap the innermost tells most; of the rest, the largest part. */
static bool
tells_more(const struct suspect *one, const struct suspect *other)
{
	if (!other->track || one->standing != other->standing)
		return !other->track || one->standing > other->standing;
	if (!(one->standing & COVERS_HALF) && one->overlap != other->overlap)
		return one->overlap > other->overlap;
	return one->duration <= other->duration;
}

static bool
is_on_launcher(const struct gap *gap, const struct site *slice)
{
	return gap->next.launcher && gap->next.launcher->home == slice->track->home;
}

static void
consider(struct gap *gap, const struct site *slice, struct extent name, bool is_step)
{
	ev_time overlap = MIN(slice->end, gap->next.start) - MAX(slice->start, gap->start);
	ev_time length = gap->next.start - gap->start;
	struct suspect suspect = {slice->track, name,
	    (is_on_launcher(gap, slice) ? ON_LAUNCHING_THREAD : 0) |
		(2 * overlap >= length ? COVERS_HALF : 0) | (is_step ? 0 : IS_NO_STEP),
	    overlap, slice->end - slice->start};

	if (overlap > 0 && tells_more(&suspect, &gap->host))
		gap->host = suspect;
}

/* Other threads sleep in system calls all the time, which explains nothing. */
void
gaps_see_host(struct gaps *gaps, const struct site *slice, struct extent name, enum slice_role role,
    bool is_step)
{
	struct gap *all = BUF_ITEMS(&gaps->longest, struct gap);
	uint32_t input = layout_of(gaps->layout, slice->track->process)->input;
	size_t started = 0;

	for (size_t high = BUF_COUNT(&gaps->longest, struct gap); started < high;) {
		size_t middle = started + (high - started) / 2;

		if (all[middle].start < slice->end)
			started = middle + 1;
		else
			high = middle;
	}
	for (; started && all[started - 1].latest_end > slice->start; started--) {
		struct gap *gap = &all[started - 1];

		if (devices_at(gaps->devices, gap->next.device)->input == input &&
		    (role != ROLE_SYSTEM_CALL || is_on_launcher(gap, slice)))
			consider(gap, slice, name, is_step);
	}
}

static int
by_length(const void *a, const void *b)
{
	return is_shorter(a, b) - is_shorter(b, a);
}

static void
add_row(struct gaps *gaps, const struct gap *gap, struct sheet *sheet)
{
	const struct work *next = &gap->next;

	devices_add_cells(gaps->devices, next->device, sheet);
	add_number_cell(sheet, next->step);
	if (!sheet_is_aligned(sheet))
		sheet_figure(sheet, gap->start, UNIT_TIME);
	sheet_figure(sheet, next->start - gap->start, UNIT_TIME);
	if (next->launcher)
		sheet_text(sheet, next->launch_end > gap->start ? TEXT("host") : TEXT("device"));
	else
		sheet_none(sheet);
	if (gap->host.track) {
		paged_file_read(gaps->names, gap->host.name, sheet_cell(sheet));
		sheet_figure(sheet, gap->host.overlap, UNIT_TIME);
	} else {
		sheet_none(sheet);
		sheet_none(sheet);
	}
	if (!sheet_is_aligned(sheet) && gap->host.track)
		ev_add_track_title(sheet_cell(sheet), gap->host.track, false);
	else if (!sheet_is_aligned(sheet))
		sheet_none(sheet);
	paged_file_read(gaps->names, next->name, sheet_cell(sheet));
	sheet_end_row(sheet);
}

void
gaps_write(struct gaps *gaps, struct sheet *sheet)
{
	devices_add_headings(gaps->devices, sheet);
	sheet_heading(sheet, "step", UNIT_COUNT);
	sheet_heading(sheet, sheet_is_aligned(sheet) ? "idle" : "start\tidle", UNIT_TIME);
	sheet_text(sheet, TEXT("waited_for\thost"));
	sheet_heading(sheet, sheet_is_aligned(sheet) ? "for" : "host", UNIT_TIME);
	sheet_text(sheet, sheet_is_aligned(sheet) ? TEXT("next") : TEXT("thread\tnext"));
	sheet_spare(sheet, 1);
	sheet_end_row(sheet);
	BUF_SORT(&gaps->longest, struct gap, by_length);
	BUF_EACH (const struct gap, gap, &gaps->longest)
		add_row(gaps, gap, sheet);
	sheet_close(sheet, BUF_COUNT(&gaps->longest, struct gap));
}
