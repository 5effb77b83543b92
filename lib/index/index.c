#include "index/index.h"

#include <inttypes.h>
#include <stdlib.h>

#include "io/frames.h"

#define LAST_FRAME_SIZE (FRAME_HEAD_SIZE + sizeof(struct index_tail))

struct directory_page {
	struct frame_reach reach;
	page_place place;
};

/* The choice of frames for a part. */
struct search {
	const struct index_part *part;
	struct buf found; /* of frame_entry */
	struct frame_entry carried; /* the one for the window's start; it has no lines if none is */
	uint64_t short_scheduling;
};

/* A file that is cut, or joined to another, has no tail of its own. */
static bool
read_tail(struct source *file, struct index_tail *tail, struct diag *diag)
{
	char last[LAST_FRAME_SIZE];
	struct frame_head head;

	if (!file->seekable || file->size < sizeof last ||
	    source_fill(file, last, sizeof last, file->size - sizeof last, NULL) < sizeof last ||
	    !frame_read(STR_OF(last), &head) || head.kind != FRAME_LAST)
		return false;
	memcpy(tail, last + FRAME_HEAD_SIZE, sizeof *tail);
	if (tail->version != INDEX_VERSION)
		diag_say(diag,
		    "the index is of version %" PRIu64 ", which this release cannot use, so the "
		    "events are read without it",
		    tail->version);
	return tail->version == INDEX_VERSION && tail->file_size == file->size && tail->pages &&
	    tail->pages <= tail->picture_pages && tail->picture_pages <= file->size;
}

static bool
is_sound(struct index *index)
{
	if (index->pages.damage)
		frame_source_doubt_index(index->frames, index->pages.damage, index->in->diag);
	return !index->pages.damage;
}

static void
read_root(struct index *index)
{
	struct page root = page_read(&index->pages, index->tail.root);

	index->timed_events = page_number(&root, MIN(index->tail.lines, INT64_MAX));
	index->extent = page_window(&root);
	index->has_samples_at_zero = page_number(&root, 1);
	index->tracks = page_number(&root, index->tail.root);
	index->names = page_number(&root, index->tail.root);
	for (struct directory_page page = {0}; page_has_more(&root);) {
		page_place before = page.place;

		page.reach = reach_read(&root);
		page.place = page_number(&root, index->tail.root);
		if (page_expect(&root, page.place > before))
			BUF_PUSH(&index->directory, page);
	}
	page_check(&index->pages, index->tail.root, &root);
}

struct index *
index_open(struct input *in)
{
	struct frame_source *frames = input_need(in, 1) ? frame_source_of(in->source) : NULL;
	struct index_tail tail;
	struct index *index;

	if (!frames || !read_tail(frame_source_file(frames), &tail, in->diag) ||
	    !(index = allocate(in->diag, sizeof *index)))
		return NULL;
	index->in = in;
	index->frames = frames;
	index->tail = tail;
	index->directory = index->plan.spans = index->plan.text = buf_new(in->diag);
	index->track_marks = index->name_marks = buf_new(in->diag);
	page_reader_open(&index->pages, frame_source_file(frames),
	    (struct page_range){tail.pages, tail.picture_pages}, in->diag);
	read_root(index);
	if (is_sound(index))
		return index;
	index_close(index);
	return NULL;
}

void
index_close(struct index *index)
{
	if (!index)
		return;
	frame_source_report(index->frames, index->in->diag);
	page_reader_free(&index->pages);
	BUFS_FREE(&index->directory, &index->plan.spans, &index->plan.text, &index->track_marks,
	    &index->name_marks);
	free(index);
}

static bool
meets_window(const struct search *search, struct frame_reach reach)
{
	const struct index_part *part = search->part;
	struct ev_window window = part->window;

	if (reach.class == CLASS_UNTIMED)
		return true;
	if (reach.class == CLASS_CARRIED)
		return part->classes & CLASS_BIT(CLASS_COUNTERS) && !part->wants_earlier_counters &&
		    reach.window.start < window.start && window.start <= reach.window.end;
	if (reach.class == CLASS_COUNTERS)
		window.start =
		    search->carried.lines ? search->carried.reach.window.start : EV_TIME_MIN;
	return part->classes & CLASS_BIT(reach.class) && reach.window.start < window.end &&
	    reach.window.end >= window.start;
}

static bool
is_long_enough(const struct index_part *part, struct frame_reach reach)
{
	return reach.longest >= part->shortest ||
	    (reach.class == CLASS_SCHEDULING && part->wants_short_scheduling);
}

static void
search_page(struct search *search, struct page *page)
{
	const struct index_part *part = search->part;

	while (page_has_more(page)) {
		struct frame_entry entry = entry_read(page);
		bool has_track = page_set_meets(page, part->tracks);
		bool has_name = page_set_meets(page, part->names);
		enum frame_class class = entry.reach.class;

		if (!has_track || !has_name || !meets_window(search, entry.reach))
			continue;
		if (class == CLASS_CARRIED)
			search->carried = entry;
		else if (!is_long_enough(part, entry.reach))
			search->short_scheduling += class == CLASS_SCHEDULING ? entry.lines : 0;
		else if (class != CLASS_COUNTERS ||
		    entry.lines_before >= search->carried.lines_before)
			BUF_PUSH(&search->found, entry);
	}
}

static int
by_start(const void *a, const void *b)
{
	ev_time first = ((const struct frame_entry *)a)->reach.window.start;
	ev_time second = ((const struct frame_entry *)b)->reach.window.start;

	return (first > second) - (first < second);
}

/* Returns the earliest start of those that go. Frames that belong together have the same start. */
static ev_time
keep_earliest(struct buf *found, size_t most)
{
	const struct frame_entry *entries = BUF_ITEMS(found, struct frame_entry);
	size_t count = BUF_COUNT(found, struct frame_entry);
	size_t kept = 0;

	BUF_SORT(found, struct frame_entry, by_start);
	while (kept < count && entries[kept].reach.window.start == EV_TIME_MIN)
		kept++;
	kept += MIN(most, count - kept);
	while (kept < count && !by_start(&entries[kept - 1], &entries[kept]))
		kept++;
	found->len = kept * sizeof *entries;
	return kept < count ? entries[kept].reach.window.start : WINDOW_OF_ALL_TIME.end;
}

/* Carried values come just before their frame. */
static int
by_line(const void *a, const void *b)
{
	const struct frame_entry *first = a;
	const struct frame_entry *second = b;

	if (first->lines_before == second->lines_before)
		return (int)first->reach.class - (int)second->reach.class;
	return first->lines_before < second->lines_before ? -1 : 1;
}

static void
add_carried(struct index *index, struct search *search)
{
	struct page page = page_read(&index->pages, search->carried.offset);

	buf_add(&index->plan.text, page.rest);
	page_check(&index->pages, search->carried.offset, &page);
	BUF_PUSH(&search->found, search->carried);
}

/* Returns how many events with times the plan has. */
static uint64_t
make_plan(struct index *index, struct buf *found)
{
	uint64_t events = 0;
	uint64_t end = 0;

	BUF_SORT(found, struct frame_entry, by_line);
	BUF_EACH (const struct frame_entry, entry, found) {
		bool is_frame = entry->reach.class != CLASS_CARRIED;
		struct frame_span span = {entry->offset, is_frame ? entry->size : 0, entry->lines};

		if (is_frame &&
		    (span.offset < end || (end = span.offset + span.size) > index->tail.pages ||
			span.size <= FRAME_HEAD_SIZE))
			index->pages.damage = index->tail.pages;
		events += entry->reach.class == CLASS_UNTIMED ? 0 : entry->lines;
		BUF_PUSH(&index->plan.spans, span);
	}
	return events;
}

static bool
is_whole(const struct index_part *part)
{
	return part->classes == EVERY_CLASS && !window_is_bounded(part->window) &&
	    !part->shortest && !part->tracks && !part->names && !part->most_frames;
}

struct index_rest
index_narrow(struct index *index, const struct index_part *part)
{
	struct search search = {part, buf_new(index->in->diag)};
	struct index_rest rest = {.start = WINDOW_OF_ALL_TIME.end};

	frame_source_restart(index->frames, NULL);
	input_restart(index->in);
	if (is_whole(part))
		return rest;
	index->plan.spans.len = index->plan.text.len = 0;
	BUF_EACH (const struct directory_page, listed, &index->directory) {
		if (!meets_window(&search, listed->reach) || index->pages.damage)
			continue;

		struct page page = page_read(&index->pages, listed->place);
		search_page(&search, &page);
		page_check(&index->pages, listed->place, &page);
	}
	if (part->most_frames)
		rest.start = keep_earliest(&search.found, part->most_frames);
	if (search.carried.lines)
		add_carried(index, &search);
	rest.events = (int64_t)(index->timed_events - make_plan(index, &search.found));
	rest.short_scheduling = search.short_scheduling;
	buf_free(&search.found);
	if (!is_sound(index))
		return (struct index_rest){.start = WINDOW_OF_ALL_TIME.end};
	frame_source_restart(index->frames, &index->plan);
	return rest;
}

static bool
next_track(struct page *page, struct ev *place, unsigned *flags)
{
	if (!page_has_more(page))
		return false;
	*place = ev_new(EV_INSTANT, page_text(page), TEXT(""), TEXT(""));
	place->track = page_text(page);
	*flags = (unsigned)page_number(page, UINT8_MAX);
	return !page->is_wrong;
}

void
index_give_extent(struct index *index, struct time_extent *extent)
{
	if (index->has_samples_at_zero) {
		struct page page = page_read(&index->pages, index->tracks);
		struct ev place;

		for (unsigned flags; next_track(&page, &place, &flags);) {
			if (flags & TRACK_HAS_TIMED_SAMPLES)
				extent_expect_times(extent, &place);
		}
		page_check(&index->pages, index->tracks, &page);
	}
	extent->events = index->extent;
}

const struct buf *
index_mark_tracks(struct index *index, track_test *test, void *context)
{
	struct page page = page_read(&index->pages, index->tracks);
	struct ev place;

	index->track_marks.len = 0;
	for (unsigned flags; next_track(&page, &place, &flags);)
		BUF_PUSH(&index->track_marks, (bool){test(context, &place, flags)});
	page_check(&index->pages, index->tracks, &page);
	return &index->track_marks;
}

const struct buf *
index_mark_names(struct index *index, name_test *test, void *context)
{
	struct name_list names = name_list_open(&index->pages, index->names);

	name_list_mark(&names, test, context, &index->name_marks);
	name_list_free(&names);
	return &index->name_marks;
}
