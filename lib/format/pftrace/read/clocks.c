#include "format/pftrace/read/clocks.h"

#include "ev/fields.h"
#include "format/pftrace/numbers.h"

/* Real traces have about ten clocks, at most two steps apart. These bound the work on others. */
#define MOST_LINKS 32
#define MOST_SEARCHED 64
#define MOST_STEPS 8

struct pair {
	int64_t from, to;
};

struct link {
	struct pf_clock *to;
	struct buf pairs; /* in the order of the snapshots */
	bool goes_back; /* so they are not in the order of time */
	size_t recent; /* the pair that was last used */
};

struct pf_clock {
	uint32_t id, sequence; /* 0 for a shared one */
	bool incremental;
	uint64_t unit;
	int64_t last;
	struct buf links;
	struct link *way; /* the first step to the trace's clock, or NULL */
	uint64_t version; /* of the clocks, when `way` was found */
};

struct pf_clocks
pf_clocks_new(struct diag *diag)
{
	return (struct pf_clocks){.clocks = table_new(sizeof(struct pf_clock), diag), .version = 1};
}

void
pf_clocks_free(struct pf_clocks *clocks)
{
	TABLE_EACH (struct pf_clock, clock, &clocks->clocks) {
		BUF_EACH (struct link, link, &clock->links)
			buf_free(&link->pairs);
		buf_free(&clock->links);
	}
	table_free(&clocks->clocks);
}

static bool
is_private(uint32_t id)
{
	return id >= FIRST_PRIVATE_CLOCK && id <= LAST_PRIVATE_CLOCK;
}

static uint32_t
trace_id(const struct pf_clocks *clocks)
{
	return clocks->trace_id ? clocks->trace_id : BOOTTIME_CLOCK;
}

static inline struct pf_clock *
find_clock(struct pf_clocks *clocks, uint32_t sequence, uint32_t id)
{
	uint32_t key[] = {is_private(id) ? sequence : 0, id};
	bool added;

	if (clocks->last && clocks->last->id == id && clocks->last->sequence == key[0])
		return clocks->last;
	clocks->last = table_add(&clocks->clocks, STR_OF(key), &added);
	if (added)
		*clocks->last = (struct pf_clock){
		    id, key[0], .unit = 1, .links = buf_new(clocks->clocks.entries.diag)};
	return clocks->last;
}

static struct link *
find_link(const struct pf_clock *from, const struct pf_clock *to)
{
	BUF_EACH (struct link, link, &from->links) {
		if (link->to == to)
			return link;
	}
	return NULL;
}

static void
add_pair(struct pf_clocks *clocks, struct pf_clock *from, struct pf_clock *to)
{
	struct pair pair = {from->last, to->last};

	if (!find_link(from, to) && BUF_COUNT(&from->links, struct link) < MOST_LINKS) {
		struct link link = {to, buf_new(from->links.diag)};

		BUF_PUSH(&from->links, link);
		clocks->version++;
	}

	struct link *link = find_link(from, to);
	const struct pair *last =
	    link && link->pairs.len ? BUF_LAST(&link->pairs, struct pair) : NULL;
	if (link && (!last || last->to - last->from != pair.to - pair.from)) {
		link->goes_back |= last && pair.from < last->from;
		BUF_PUSH(&link->pairs, pair);
	}
}

void
pf_clocks_snapshot(struct pf_clocks *clocks, uint32_t sequence, const Pf__Snapshot *snapshot)
{
	struct pf_clock *seen[MOST_LINKS];
	size_t count = 0;

	if (!clocks->trace_id && snapshot->primary_trace_clock) {
		clocks->trace_id = snapshot->primary_trace_clock;
		clocks->version++;
	}
	for (size_t i = 0; i < snapshot->n_clocks && count < MOST_LINKS; i++) {
		const Pf__Clock *given = snapshot->clocks[i];
		struct pf_clock *clock = find_clock(clocks, sequence, given->clock_id);
		uint64_t unit = MAX(given->unit_multiplier_ns, 1);
		int64_t ns;

		if (!clock || __builtin_mul_overflow(given->timestamp, unit, &ns))
			continue;
		clock->unit = unit;
		clock->incremental = given->is_incremental;
		clock->last = ns;
		seen[count++] = clock;
	}
	/* No shared clock leads to a private one, of which there is one for each thread. */
	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < count; j++) {
			if (seen[i] != seen[j] &&
			    (is_private(seen[i]->id) || !is_private(seen[j]->id)))
				add_pair(clocks, seen[i], seen[j]);
		}
	}
}

struct pf_reading
pf_clocks_read_other(struct pf_clocks *clocks, uint32_t sequence, uint32_t id, uint64_t timestamp)
{
	struct pf_reading reading = {find_clock(clocks, sequence, id)};
	struct pf_clock *clock = reading.clock;

	reading.valid = !__builtin_mul_overflow(timestamp, clock ? clock->unit : 1, &reading.ns);
	if (reading.valid && clock && clock->incremental) {
		reading.valid = !__builtin_add_overflow(reading.ns, clock->last, &reading.ns);
		if (reading.valid)
			clock->last = reading.ns;
	}
	return reading;
}

/* Breadth first, so that the way is a shortest one. */
static struct link *
find_way(const struct pf_clock *start, uint32_t goal)
{
	struct {
		const struct pf_clock *clock;
		struct link *first;
	} queue[MOST_SEARCHED] = {{start, NULL}};
	size_t count = 1;

	for (size_t next = 0; next < count; next++) {
		const struct buf *links = &queue[next].clock->links;

		BUF_EACH (struct link, link, links) {
			struct link *first = next ? queue[next].first : link;
			size_t place = 0;

			if (link->to->id == goal)
				return first;
			while (place < count && queue[place].clock != link->to)
				place++;
			if (place == count && count < MOST_SEARCHED) {
				queue[count].clock = link->to;
				queue[count++].first = first;
			}
		}
	}
	return NULL;
}

/* The last snapshot that is not after a time, else the first. */
static inline size_t
find_pair(struct link *link, int64_t ns)
{
	const struct pair *pairs = BUF_ITEMS(&link->pairs, struct pair);
	size_t high = BUF_COUNT(&link->pairs, struct pair);
	size_t low = link->recent;

	if (high && !link->goes_back && pairs[low].from <= ns &&
	    (low + 1 == high || ns < pairs[low + 1].from))
		return low;
	for (low = 0; high - low > 1;) {
		size_t middle = low + (high - low) / 2;

		*(pairs[middle].from <= ns ? &low : &high) = middle;
	}
	return link->recent = low;
}

static inline void
follow(struct link *link, struct pf_reading *reading)
{
	const struct pair *pairs = BUF_ITEMS(&link->pairs, struct pair);
	size_t at = find_pair(link, reading->ns);

	if (!link->pairs.len ||
	    __builtin_add_overflow(reading->ns, pairs[at].to - pairs[at].from, &reading->ns))
		reading->valid = false;
	reading->clock = link->to;
}

bool
pf_clocks_convert(struct pf_clocks *clocks, struct pf_reading *reading)
{
	for (int steps = 0; reading->clock && reading->clock->id != trace_id(clocks); steps++) {
		struct pf_clock *clock = reading->clock;

		if (clock->version != clocks->version)
			clock->way = find_way(clock, trace_id(clocks));
		clock->version = clocks->version;
		if (!clock->way || steps == MOST_STEPS)
			return false;
		follow(clock->way, reading);
	}
	reading->clock = NULL;
	return true;
}

void
pf_clocks_approximate(struct pf_reading *reading)
{
	const struct pf_clock *clock = reading->clock;

	for (size_t i = 0; is_private(clock->id) && i < BUF_COUNT(&clock->links, struct link);
	     i++) {
		struct link *link = &BUF_ITEMS(&clock->links, struct link)[i];

		if (!is_private(link->to->id)) {
			follow(link, reading);
			return;
		}
	}
}

void
pf_clocks_describe(struct pf_clocks *clocks, struct buf *fields)
{
	static const char *const kinds[] = {[REALTIME_CLOCK] = "realtime",
	    [MONOTONIC_CLOCK] = "monotonic",
	    [MONOTONIC_RAW_CLOCK] = "monotonic_raw",
	    [BOOTTIME_CLOCK] = "boottime"};
	const struct pf_clock *clock = find_clock(clocks, 0, trace_id(clocks));

	if (!clock || !clock->links.len)
		return;
	ev_add_string(fields, TEXT("kind"),
	    str_from(
		clock->id < COUNT_OF(kinds) && kinds[clock->id] ? kinds[clock->id] : "unknown"));

	const struct link *link = find_link(clock, find_clock(clocks, 0, REALTIME_CLOCK));
	const struct pair *first = link ? BUF_ITEMS(&link->pairs, struct pair) : NULL;
	if (first || clock->id == REALTIME_CLOCK)
		ev_add_int(fields, TEXT("epoch"), first ? first->to - first->from : 0);
}
