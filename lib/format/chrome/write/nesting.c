#include "format/chrome/write/nesting.h"

#define NESTING_MEMORY 16384

/* Slices are numbered from 1. Times are picoseconds modulo 2^64. */
struct recent_slice {
	uint64_t start, end;
	uint32_t before, parent; /* on its track */
};

static bool
is_before(uint64_t a, uint64_t b)
{
	return (int64_t)(a - b) < 0;
}

/* NULL for none, and for one that is forgotten. */
static const struct recent_slice *
recall(const struct nesting_check *check, uint32_t number)
{
	return number && check->count - number < NESTING_MEMORY - 1
	    ? BUF_ITEMS(&check->slices, struct recent_slice) + number % NESTING_MEMORY
	    : NULL;
}

static void
warn(struct nesting_check *check, const char *what)
{
	check->has_warned = true;
	diag_warn(check->slices.diag, "json.bad_nesting",
	    "%s. Perfetto 58 draws that rightly, but older viewers such as Perfetto 47 need -l",
	    what);
}

void
nesting_check(struct nesting_check *check, uint32_t *latest, ev_time time, ev_time duration)
{
	struct recent_slice new = {(uint64_t)time, (uint64_t)(time + duration), *latest};
	const struct recent_slice *old;

	if (check->has_warned || !duration)
		return;

	/* Its children, if they came first. Of two with the same edges, the first is the parent. */
	while ((old = recall(check, new.before)) && !is_before(old->start, new.start) &&
	    !is_before(new.end, old->end) && (old->start != new.start || old->end != new.end)) {
		if (old->start == new.start) {
			warn(check, "a slice comes after a child that starts with it");
			return;
		}
		new.before = old->before;
	}
	for (new.parent = new.before;
	     (old = recall(check, new.parent)) && !is_before(new.start, old->end);)
		new.parent = old->parent;
	if (old && !is_before(old->start, new.end))
		new.before = new.parent = 0; /* it lies earlier, where nothing is known */
	else if (old && (is_before(new.start, old->start) || is_before(old->end, new.end)))
		warn(check, "two slices of a track overlap");

	struct recent_slice *slot =
	    BUF_SLOT(&check->slices, struct recent_slice, (check->count + 1) % NESTING_MEMORY);
	if (slot) {
		*slot = new;
		*latest = ++check->count;
	}
}
