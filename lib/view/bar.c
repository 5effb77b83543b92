#include "view/bar.h"

#include <math.h>

#define LARGEST_UNIT 1000000000

/* These are stored below a bar's count. */
enum { IS_MIXED = 1, ENDS_IN_POINT = 2, FLAG_BITS = 2 };

/* Up to here a double holds every whole number. */
#define LARGEST_WHOLE 0x1p53

/* A mark of lost data must show at every scale, and sleep only where there is nothing else. */
static bool
outranks(const struct bar *bar, const struct bar *other)
{
	enum bar_style style = label_style(bar->label);
	enum bar_style other_style = label_style(other->label);

	if (style == BAR_LOSS || other_style == BAR_LOSS)
		return other_style != BAR_LOSS;
	return other_style == BAR_ASLEEP || bar->longest > other->longest;
}

void
bar_join(struct bar *bar, const struct bar *other)
{
	if (!bar->count || !other->count) {
		*bar = bar->count ? *bar : *other;
		return;
	}
	bar->is_mixed |= other->is_mixed || bar->label != other->label;
	if (outranks(other, bar))
		bar->label = other->label;
	bar->start = MIN(bar->start, other->start);
	if (other->end >= bar->end)
		bar->ends_in_point =
		    other->ends_in_point || (other->end == bar->end && bar->ends_in_point);
	bar->end = MAX(bar->end, other->end);
	bar->busy += other->busy;
	bar->longest = MAX(bar->longest, other->longest);
	bar->count += other->count;
	bar->low = MIN(bar->low, other->low);
	bar->high = MAX(bar->high, other->high);
}

/* Dividing 128 bits is slow. */
ALWAYS_INLINE uint128
in_units(ev_time length, uint32_t unit)
{
	if (unit == 1)
		return (uint128)length;
	return length >> 64 ? (uint128)length / unit : (uint64_t)length / unit;
}

ALWAYS_INLINE uint32_t
unit_within(uint32_t unit, ev_time length)
{
	while (in_units(length, unit) * unit != (uint128)length)
		unit /= 10;
	return unit;
}

uint32_t
bars_unit(const struct buf *bars)
{
	uint32_t unit = LARGEST_UNIT;
	ev_time end = bars->len ? BUF_ITEMS(bars, struct bar)->start : 0;

	BUF_EACH (const struct bar, bar, bars) {
		unit = unit_within(unit_within(unit, bar->start - end), bar->end - bar->start);
		if (bar->count > 1)
			unit = unit_within(unit_within(unit, bar->busy), bar->longest);
		end = bar->end;
	}
	return unit;
}

static bool
is_whole(double value)
{
	return fabs(value) < LARGEST_WHOLE && value == (double)(int64_t)value;
}

/* A whole number after another is 1 more than their difference, in zigzag. 0 leads any other. */
static void
write_value(struct bar_coder *coder, double value, struct buf *to)
{
	if (is_whole(value) && is_whole(coder->value)) {
		int64_t step = (int64_t)value - (int64_t)coder->value;

		page_add(to, (uint64_t)(step < 0 ? -2 * step : 2 * step + 1));
	} else {
		page_add(to, 0);
		buf_add(to, STR_OF(value));
	}
	coder->value = value;
}

static double
read_value(struct bar_coder *coder, struct page *from)
{
	int64_t step = (int64_t)page_number(from, INT64_MAX / 2);

	if (step && page_expect(from, is_whole(coder->value))) {
		coder->value = (double)((int64_t)coder->value + (step % 2 ? step / 2 : -step / 2));
	} else if (page_expect(from,
		       from->rest.len >= sizeof(double) && isfinite(load_double(from->rest.ptr)))) {
		coder->value = load_double(from->rest.ptr);
		from->rest = str_after(from->rest, sizeof(double));
	}
	return coder->value;
}

void
bar_write(struct bar_coder *coder, const struct bar *bar, struct buf *times, struct buf *labels)
{
	page_add(times, in_units(bar->start - coder->end, coder->unit));
	page_add(times, in_units(bar->end - bar->start, coder->unit));
	coder->end = bar->end;
	if (coder->has_joined)
		page_add(labels,
		    (uint128)bar->count << FLAG_BITS | (bar->ends_in_point ? ENDS_IN_POINT : 0) |
			(bar->is_mixed ? IS_MIXED : 0));
	if (bar->count > 1) {
		page_add(times, in_units(bar->busy, coder->unit));
		page_add(times, in_units(bar->longest, coder->unit));
	}
	if (!coder->is_counter) {
		page_add(labels, bar->label);
		return;
	}
	write_value(coder, bar->low, labels);
	if (bar->count > 1)
		write_value(coder, bar->high, labels);
}

void
bar_read(struct bar_coder *coder, struct bar *bar, struct page *times, struct page *labels)
{
	ev_time start = coder->end + page_length(times) * coder->unit;
	ev_time end = start + page_length(times) * coder->unit;
	uint64_t flags = coder->has_joined ? page_number(labels, INT64_MAX) : 1 << FLAG_BITS;
	uint64_t count = flags >> FLAG_BITS;
	ev_time busy = count > 1 ? page_length(times) * coder->unit : 0;
	ev_time longest = count > 1 ? page_length(times) * coder->unit : 0;

	if (!page_expect(times, end <= EV_TIME_MAX && count && MAX(busy, longest) <= end - start))
		start = end = coder->end;
	coder->end = end;
	*bar =
	    bar_new(start, end, coder->is_counter ? 0 : (uint32_t)page_number(labels, UINT32_MAX));
	if (coder->is_counter) {
		bar->low = read_value(coder, labels);
		bar->high = count > 1 ? read_value(coder, labels) : bar->low;
	}
	if (count > 1) {
		bar->busy = busy;
		bar->longest = longest;
		bar->count = count;
		bar->is_mixed = flags & IS_MIXED;
		bar->ends_in_point = flags & ENDS_IN_POINT;
	}
}
