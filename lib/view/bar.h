/*
 * What a picture is made of. A row holds slices that do not overlap, such as those at one depth of
 * a track, or the values of a counter. A bar is one of them, or stands for several that are close.
 */
#ifndef VIEW_BAR_H
#define VIEW_BAR_H

#include "index/page.h"

/* Stored in the index, so never renumbered. */
enum bar_style {
	BAR_SLICE,
	BAR_ASYNC,
	BAR_DRAWN, /* for samples */
	BAR_INSTANT,
	BAR_LOSS,
	BAR_CPU,
	BAR_STATE,
	BAR_ASLEEP, /* a thread's state in which it is not busy */
	BAR_STYLES
};

struct bar {
	ev_time start, end;
	ev_time busy, longest; /* the sum and the greatest of its slices' lengths, but for sleep */
	uint64_t count;
	double low, high; /* of a counter */
	uint32_t label; /* of the longest: the number of its name, and its style */
	bool is_mixed; /* so not all have that label */
	bool ends_in_point; /* so its end is part of it */
};

static inline uint32_t
label_of(uint32_t name, enum bar_style style)
{
	return name * BAR_STYLES + style;
}

static inline enum bar_style
label_style(uint32_t label)
{
	return (enum bar_style)(label % BAR_STYLES);
}

static inline uint32_t
label_name(uint32_t label)
{
	return label / BAR_STYLES;
}

static inline struct bar
bar_new(ev_time start, ev_time end, uint32_t label)
{
	ev_time busy = label_style(label) == BAR_ASLEEP ? 0 : end - start;

	return (struct bar){start, end, busy, busy, 1, 0, 0, label, false, start == end};
}

static inline struct ev_window
bar_window(const struct bar *bar)
{
	return (struct ev_window){bar->start, bar->end};
}

/* Whether any of it lies in a window. */
static inline bool
bar_meets(const struct bar *bar, struct ev_window window)
{
	return bar->start < window.end && bar->end + bar->ends_in_point > window.start;
}

/* Makes a bar stand for another too. A count of 0 stands for nothing. */
void bar_join(struct bar *bar, const struct bar *other);

/* How a run of bars is stored, and what came before the next. Times and labels may go to one place.
 */
struct bar_coder {
	ev_time end;
	double value;
	uint32_t unit; /* in picoseconds, which divides every length and gap */
	bool is_counter, has_joined;
};

void bar_write(
    struct bar_coder *coder, const struct bar *bar, struct buf *times, struct buf *labels);
void bar_read(struct bar_coder *coder, struct bar *bar, struct page *times, struct page *labels);

/* The greatest power of ten that can be the unit of an array of bars. */
uint32_t bars_unit(const struct buf *bars);

#endif
