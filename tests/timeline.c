/* The flow tracker and the interval index find what plain searches do. */
#include "support/check.h"
#include "timeline/flows.h"
#include "timeline/intervals.h"

#define COUNT 1000

static bool
precedes(const struct flow_point *a, const struct flow_point *b)
{
	return a->id == b->id && a->scope == b->scope &&
	    (a->time < b->time || (a->time == b->time && a->serial < b->serial));
}

/* The last point before one that is no branch, unless that finished the flow. */
static const struct flow_point *
plain_source(const struct flow_point *points, const struct flow_point *to)
{
	const struct flow_point *last = NULL;

	for (const struct flow_point *point = points; point < points + COUNT; point++) {
		if (point->role != FLOW_BRANCHES && precedes(point, to) &&
		    (!last || precedes(last, point)))
			last = point;
	}
	return to->role != FLOW_STARTS && last && last->role != FLOW_FINISHES ? last : NULL;
}

static void
check_flows(uint64_t seed, bool sorts_late, struct diag *diag)
{
	static struct flow_point points[COUNT];
	const ev_time times[] = {EV_TIME_MIN, -1, 0, 1, EV_SECOND, EV_TIME_MAX};
	struct flows flows = flows_new(SHARE_SMALL, sorts_late, diag);
	size_t taken = 0;

	for (uint32_t i = 0; i < COUNT; i++) {
		points[i].time = times[random_below(&seed, COUNT_OF(times))];
		points[i].id = random_below(&seed, 40) - 20;
		points[i].scope = random_below(&seed, 2) ? (1 << FLOW_SCOPE_BITS) - 1 : 0;
		points[i].role = (enum flow_role)random_below(&seed, 4);
		points[i].serial = (uint64_t)KEY_MASK(KEY_SERIAL_BITS) - i;

		char *to = flows_add(&flows, points[i], sizeof i);
		CHECK(to);
		memcpy(to, &i, sizeof i);
	}
	for (struct flow_point point; flows_take(&flows, &point); taken++) {
		const struct flow_point *added = &points[load_u32(point.data.ptr)];
		const struct flow_point *from = flows_follow(&flows, &point).from;

		CHECK(point.time == added->time && point.serial == added->serial);
		CHECK((from ? &points[load_u32(from->data.ptr)] : NULL) ==
		    plain_source(points, added));
	}
	CHECK(taken == COUNT);
	flows_free(&flows);
}

/* The number of the innermost on its track that something starts in and is not the parent of. */
static uint64_t
plain_around(const struct interval *all, const struct interval *query)
{
	const struct interval *best = NULL;

	for (const struct interval *it = all; it < all + COUNT; it++) {
		ev_time needed =
		    it->start == query->start ? query->end : MIN(query->start + 1, query->end);

		if (it->track == query->track && it->start <= query->start && it->end >= needed &&
		    (!best || it->start > best->start ||
			(it->start == best->start && it->end <= best->end)))
			best = it;
	}
	return best ? best->number : 0;
}

static struct interval
random_interval(uint64_t *seed, ev_time start, uint64_t longest)
{
	ev_time end = start + (ev_time)random_below(seed, longest);

	return (struct interval){start, end, .track = (uint32_t)random_below(seed, 3)};
}

static void
check_intervals(uint64_t seed, uint64_t longest, struct diag *diag)
{
	static struct interval all[COUNT];
	struct intervals filed, swept;

	CHECK(
	    intervals_open(&filed, SHARE_SMALL, diag) && intervals_open(&swept, SHARE_SMALL, diag));
	for (size_t i = 0; i < COUNT; i++) {
		all[i] = random_interval(&seed, (ev_time)random_below(&seed, COUNT / 2), longest);
		all[i].number = i + 1;
		intervals_add(&filed, &all[i], STR(""), i);
		intervals_add(&swept, &all[i], STR(""), i);
	}
	for (struct interval next; intervals_take(&filed, &next);)
		intervals_file(&filed, next.track, &next);
	for (ev_time time = -1; time < COUNT; time += (ev_time)random_below(&seed, 3)) {
		struct interval query = random_interval(&seed, time, longest);
		const struct interval *found =
		    intervals_sweep(&swept, time, query.end, query.track);

		CHECK((found ? found->number : 0) == plain_around(all, &query));
		query = random_interval(&seed, (ev_time)random_below(&seed, COUNT), longest);
		found = intervals_around(&filed, query.track, query.start, query.end, query.track);
		CHECK((found ? found->number : 0) == plain_around(all, &query));
	}
	intervals_free(&filed);
	intervals_free(&swept);
}

int
main(void)
{
	static struct diag diag = {.program = "timeline", .host = &process_host};

	for (uint64_t seed = 1; seed <= 8; seed++) {
		check_flows(seed, seed % 2, &diag);
		check_intervals(seed, 2U << seed, &diag);
	}
	CHECK(diag.status == STATUS_OK);
	return 0;
}
