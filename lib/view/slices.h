/* Questions about single slices of a picture. Each reads only a few pages, but for the search. */
#ifndef VIEW_SLICES_H
#define VIEW_SLICES_H

#include "view/picture.h"

/* A slice, an instant or a counter's value. Its count is 0 for none. */
struct placed_bar {
	struct bar bar;
	uint32_t row;
};

/* The first in a row that starts after a time, or the last that starts before it. */
struct bar slice_after(struct picture *picture, uint32_t row, ev_time time);
struct bar slice_before(struct picture *picture, uint32_t row, ev_time time);

/* The last that starts at a time or before, if it lasts until then. */
struct bar slice_at(struct picture *picture, uint32_t row, ev_time time);

/* The longest that meets a window; the first of several. */
struct bar slice_longest(struct picture *picture, uint32_t row, struct ev_window window);

/* The parent of a slice, which has a count of 0 at the top. */
struct placed_bar slice_parent(struct picture *picture, struct placed_bar slice);

/* Its length less that of its children. */
ev_time slice_self(struct picture *picture, struct placed_bar slice);

/* All of a row that meets a window, as one bar. Unless that is none, it may take in some beside it.
 */
struct bar slices_in(struct picture *picture, uint32_t row, struct ev_window window);

/* The slice, of the track with this number, that a flow's point is attached to, by the rule of
 * ev(5). */
struct placed_bar slice_of_point(
    struct picture *picture, uint32_t number, ev_time time, bool binds_next);

struct slice_search {
	const struct buf *names; /* of bool, by number */
	const struct buf *rows; /* of uint32_t: where to look */
	struct ev_window window;
	enum { SEARCH_ON, SEARCH_BACK, SEARCH_LONGEST } way;

	/* For the first two. Slices go by start and then by row, and the search begins past these.
	 */
	ev_time start;
	int64_t row;
};

/* It reads every slice that it passes. */
struct placed_bar slice_find(struct picture *picture, const struct slice_search *search);

#endif
