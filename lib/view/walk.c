/* Down the tree of a row's pages, which view/row_writer.h describes. */
#include "view/picture.h"

struct child {
	size_t first, count; /* of the parent's bars that stand for it */
	page_place place,
	    after; /* a page comes after the sibling before it, and before its parent */
};

struct descent {
	struct picture *picture;
	struct bar_walk *walk;
	bool is_counter;
};

/* A leaf is its own one child, with no place. */
static void
read_children(struct page *page, struct child own, struct buf *children)
{
	struct child child = {.place = own.after};

	for (uint64_t left = page_number(page, page->rest.len); left && !page->is_wrong; left--) {
		child.first += child.count;
		child.count = (size_t)page_number(page, page->rest.len);
		child.after = child.place;
		child.place = page_number(page, own.place - 1);
		if (page_expect(page, child.place > child.after))
			BUF_PUSH(children, child);
	}
}

static bool
load(const struct descent *descent, struct child own, size_t level)
{
	struct picture *picture = descent->picture;
	struct buf *bars = &picture->bars[level];
	struct buf *children = &picture->children[level];
	struct page labels = page_read(&picture->pages, own.place);
	struct bar_coder coder = {
	    EV_TIME_MIN + page_length(&labels), .is_counter = descent->is_counter};

	coder.unit = (uint32_t)page_number(&labels, UINT32_MAX);
	bars->len = children->len = 0;
	read_children(&labels, own, children);
	coder.has_joined = children->len;

	struct page times = {page_bytes(&labels)};
	page_expect(
	    &times, coder.end <= EV_TIME_MAX && (!children->len || level + 1 < MOST_LEVELS));
	for (struct bar *bar; page_has_more(&times) && coder.end <= descent->walk->window.end &&
	     (bar = BUF_NEW(bars, struct bar));)
		bar_read(&coder, bar, &times, &labels);
	if (!children->len)
		BUF_PUSH(children, ((struct child){0, BUF_COUNT(bars, struct bar)}));

	/* The bars after the window were not read. */
	BUF_EACH (struct child, child, children) {
		child->first = MIN(child->first, BUF_COUNT(bars, struct bar));
		child->count = MIN(child->count, BUF_COUNT(bars, struct bar) - child->first);
	}
	page_expect(&labels, !times.is_wrong);
	return page_check(&picture->pages, own.place, &labels) && bars->len;
}

static bool
touches(const struct bar *bar, struct ev_window window)
{
	return bar->start <= window.end && bar->end >= window.start;
}

static bool
is_too_coarse(struct bar_walk *walk, const struct bar *bars, size_t count)
{
	for (const struct bar *bar = bars; bar < bars + count; bar++) {
		if (bar->count > 1 && touches(bar, walk->window) && walk->opens(walk, bar))
			return true;
	}
	return false;
}

static bool
visit_all(struct bar_walk *walk, const struct bar *bars, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct bar *bar = &bars[walk->goes_back ? count - 1 - i : i];

		if (touches(bar, walk->window) && !walk->visit(walk, bar))
			return false;
	}
	return true;
}

/* False once the walk has ended. It recurses at most MOST_LEVELS deep. */
static bool
walk_page(const struct descent *descent, struct child own, size_t level)
{
	struct bar_walk *walk = descent->walk;
	const struct buf *children = &descent->picture->children[level];
	size_t count = load(descent, own, level) ? BUF_COUNT(children, struct child) : 0;

	for (size_t i = 0; i < count; i++) {
		struct child child =
		    BUF_ITEMS(children, struct child)[walk->goes_back ? count - 1 - i : i];
		const struct bar *bars =
		    BUF_ITEMS(&descent->picture->bars[level], struct bar) + child.first;

		if (!(is_too_coarse(walk, bars, child.count) ? walk_page(descent, child, level + 1)
							     : visit_all(walk, bars, child.count)))
			return false;
	}
	return true;
}

void
picture_walk(struct picture *picture, uint32_t row, struct bar_walk *walk)
{
	const struct picture_track *track = picture_track_of(picture, row);
	struct child root = {.place = picture_row(picture, row)->root};

	if (touches(&track->all, walk->window))
		walk_page(&(struct descent){picture, walk, track->is_counter}, root, 0);
}
