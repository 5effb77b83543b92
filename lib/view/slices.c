#include "view/slices.h"

struct finder {
	struct bar_walk walk;
	struct bar found;
	ev_time blur; /* of a sum's edges */
};

static bool
opens_always(struct bar_walk *walk, const struct bar *bar)
{
	(void)walk;
	(void)bar;
	return true;
}

static bool
take_first(struct bar_walk *walk, const struct bar *bar)
{
	bool starts_inside = bar->start >= walk->window.start;

	if (starts_inside)
		((struct finder *)walk)->found = *bar;
	return !starts_inside;
}

struct bar
slice_after(struct picture *picture, uint32_t row, ev_time time)
{
	struct finder finder = {{opens_always, take_first, {time + 1, EV_TIME_MAX}}};

	picture_walk(picture, row, &finder.walk);
	return finder.found;
}

struct bar
slice_before(struct picture *picture, uint32_t row, ev_time time)
{
	struct finder finder = {{opens_always, take_first, {EV_TIME_MIN, time - 1}, true}};

	picture_walk(picture, row, &finder.walk);
	return finder.found;
}

struct bar
slice_at(struct picture *picture, uint32_t row, ev_time time)
{
	struct bar bar = slice_before(picture, row, time + 1);

	return bar.end >= time ? bar : (struct bar){0};
}

static bool
may_be_longer(struct bar_walk *walk, const struct bar *bar)
{
	const struct bar *found = &((struct finder *)walk)->found;

	return bar_meets(bar, walk->window) && (!found->count || bar->longest > found->longest);
}

static bool
take_longer(struct bar_walk *walk, const struct bar *bar)
{
	if (bar->count == 1 && may_be_longer(walk, bar))
		((struct finder *)walk)->found = *bar;
	return true;
}

struct bar
slice_longest(struct picture *picture, uint32_t row, struct ev_window window)
{
	struct finder finder = {{may_be_longer, take_longer, window}};

	picture_walk(picture, row, &finder.walk);
	return finder.found;
}

struct placed_bar
slice_parent(struct picture *picture, struct placed_bar slice)
{
	if (!picture_row(picture, slice.row)->depth)
		return (struct placed_bar){0};
	return (struct placed_bar){
	    slice_at(picture, slice.row - 1, slice.bar.start), slice.row - 1};
}

static bool
crosses_edge(struct bar_walk *walk, const struct bar *bar)
{
	return bar_meets(bar, walk->window) &&
	    bar->end - bar->start >= ((struct finder *)walk)->blur &&
	    (bar->start < walk->window.start || bar->end > walk->window.end);
}

static bool
add_up(struct bar_walk *walk, const struct bar *bar)
{
	if (bar_meets(bar, walk->window))
		bar_join(&((struct finder *)walk)->found, bar);
	return true;
}

static struct bar
sum_of(struct picture *picture, uint32_t row, struct ev_window window, ev_time blur)
{
	struct finder finder = {{crosses_edge, add_up, window}, .blur = blur};

	picture_walk(picture, row, &finder.walk);
	return finder.found;
}

struct bar
slices_in(struct picture *picture, uint32_t row, struct ev_window window)
{
	return sum_of(picture, row, window, (window.end - window.start) / 2);
}

ev_time
slice_self(struct picture *picture, struct placed_bar slice)
{
	ev_time length = slice.bar.end - slice.bar.start;

	if (!length || !picture_has_row_below(picture, slice.row))
		return length;
	return length - sum_of(picture, slice.row + 1, bar_window(&slice.bar), 0).busy;
}

static bool
is_instant(const struct bar *bar)
{
	return label_style(bar->label) == BAR_INSTANT || label_style(bar->label) == BAR_LOSS;
}

struct placed_bar
slice_of_point(struct picture *picture, uint32_t number, ev_time time, bool binds_next)
{
	const struct picture_track *track = picture_track(picture, number);
	struct placed_bar best = {0};

	for (uint32_t row = track->first_row; row < track->first_row + track->row_count; row++) {
		struct bar bar =
		    binds_next ? slice_after(picture, row, time - 1) : slice_at(picture, row, time);
		bool is_better = binds_next ? bar.start < best.bar.start
					    : bar.start >= best.bar.start && !is_instant(&bar);

		if (bar.count && (!best.bar.count || is_better))
			best = (struct placed_bar){bar, row};
	}
	return best;
}

struct searcher {
	struct bar_walk walk;
	const struct slice_search *search;
	struct placed_bar best;
	uint32_t row;
};

/* Whether a slice of the row in hand comes after a start and a row, the way that the search goes.
 */
static bool
is_past(const struct searcher *searcher, const struct bar *bar, ev_time start, int64_t row)
{
	if (bar->start == start)
		return searcher->walk.goes_back ? searcher->row < row : searcher->row > row;
	return searcher->walk.goes_back ? bar->start < start : bar->start > start;
}

static bool
has_name(const struct searcher *searcher, const struct bar *bar)
{
	const struct buf *names = searcher->search->names;

	return label_name(bar->label) < names->len &&
	    BUF_ITEMS(names, bool)[label_name(bar->label)];
}

static bool
may_have_name(struct bar_walk *walk, const struct bar *bar)
{
	const struct searcher *searcher = (struct searcher *)walk;
	const struct bar *best = &searcher->best.bar;

	if (searcher->search->way == SEARCH_LONGEST && best->count &&
	    bar->end - bar->start <= best->end - best->start)
		return false;
	return bar->is_mixed || has_name(searcher, bar);
}

static bool
consider(struct bar_walk *walk, const struct bar *bar)
{
	struct searcher *searcher = (struct searcher *)walk;
	const struct slice_search *search = searcher->search;
	struct placed_bar *best = &searcher->best;

	if (bar->count > 1 || !may_have_name(walk, bar))
		return true;
	if (search->way == SEARCH_LONGEST) {
		if (bar_meets(bar, search->window))
			*best = (struct placed_bar){*bar, searcher->row};
		return true;
	}
	if (!is_past(searcher, bar, search->start, search->row) ||
	    (walk->goes_back && bar->start < walk->window.start))
		return true;
	if (!best->bar.count || !is_past(searcher, bar, best->bar.start, best->row))
		*best = (struct placed_bar){*bar, searcher->row};
	*(walk->goes_back ? &walk->window.start : &walk->window.end) = best->bar.start;
	return false;
}

/* It looks ever further, so that a row without the name is not read far past a slice that has it.
 */
struct placed_bar
slice_find(struct picture *picture, const struct slice_search *search)
{
	struct searcher searcher = {
	    {may_have_name, consider, .goes_back = search->way == SEARCH_BACK}, search};
	struct ev_window all = search->window;
	ev_time reach =
	    search->way == SEARCH_LONGEST ? LONGEST_TIME : (all.end - all.start) / 4096 + 1;

	for (bool is_last = false; !is_last && !searcher.best.bar.count; reach *= 8) {
		struct ev_window *window = &searcher.walk.window;

		*window = all;
		if (search->way == SEARCH_ON)
			*window =
			    (struct ev_window){search->start, MIN(search->start + reach, all.end)};
		if (search->way == SEARCH_BACK)
			*window = (struct ev_window){
			    MAX(search->start - reach, all.start), search->start};
		is_last =
		    searcher.walk.goes_back ? window->start == all.start : window->end == all.end;
		BUF_EACH (const uint32_t, row, search->rows)
			picture_walk(picture, searcher.row = *row, &searcher.walk);
	}
	return searcher.best;
}
