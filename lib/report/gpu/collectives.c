/* One sort numbers each device's collectives of a kind; another brings equal numbers together. */
#include "report/gpu/collectives.h"

#include "store/sorter.h"

#define UNMATCHED 0 /* a number that sorts before the collectives of its kind, and voids them */

struct progress {
	ev_time spent[CAUSES];
	bool has_begun;
};

struct arrival {
	ev_time end, duration;
	struct progress since_previous;
	uint64_t step;
	uint32_t device, kind;
};

/* How much later a collective ends on a device than on another: the difference of their clocks. */
struct offset {
	ev_time time, change;
	uint32_t from; /* the other device, plus 1 */
};

struct collectives
collectives_new(struct diag *diag)
{
	return (struct collectives){spool_new(diag), buf_new(diag), buf_new(diag)};
}

void
collectives_free(struct collectives *collectives)
{
	spool_free(&collectives->arrivals);
	BUFS_FREE(&collectives->progress, &collectives->offsets);
}

/* One NCCL kernel serves many collectives, which PyTorch tells apart in its arguments. */
uint32_t
collective_kind(const struct ev *slice, uint64_t name_hash)
{
	struct text collective = ev_find_field(slice->fields, TEXT("Collective name"));
	struct text group = ev_find_field(slice->fields, TEXT("Process Group Name"));

	return (uint32_t)stable_hash(
		   text_str(group), stable_hash(text_str(collective), name_hash)) |
	    1;
}

void
collectives_add(struct collectives *collectives, const struct work *work, const struct usage *whole)
{
	struct progress *previous = BUF_SLOT(&collectives->progress, struct progress, work->device);
	struct progress now = {.has_begun = true};
	struct arrival arrival = {
	    work->end, work->end - work->start, .step = work->step, work->device, work->collective};

	if (!previous)
		return;
	if (whole->count) {
		now.spent[CAUSE_IDLE] = whole->idle + usage_gap(whole, work->start);
		now.spent[CAUSE_COMPUTE] =
		    busy_time_until(&whole->classes[WORK_COMPUTE], work->start);
		now.spent[CAUSE_MEMORY] = busy_time_until(&whole->busy, work->start) -
		    busy_time_until(&whole->compute_or_communication, work->start);
	}
	for (size_t cause = 0; cause < CAUSES; cause++)
		arrival.since_previous.spent[cause] = now.spent[cause] - previous->spent[cause];
	arrival.since_previous.has_begun = previous->has_begun;
	*previous = now;
	SPOOL_ADD(&collectives->arrivals, arrival);
}

static bool
is_same_kind(struct sort_key a, struct sort_key b)
{
	return a.major == b.major && a.minor[0] == b.minor[0];
}

static void
sort_by_device(struct collectives *collectives, bool by_step, struct sorter *by_device)
{
	for (const struct arrival *next;
	     (next = SPOOL_TAKE(&collectives->arrivals, struct arrival));) {
		struct arrival arrival = *next;

		if (!by_step)
			arrival.step = NO_NUMBER;
		else if (arrival.step == NO_NUMBER)
			continue;
		sorter_add_bytes(by_device,
		    (struct sort_key){(int64_t)arrival.step, {arrival.kind, arrival.device}},
		    STR_OF(arrival));
	}
}

/*
 * A step starts with the same collective everywhere, but whole traces need not. So there the Nth is
 * taken for the same one only if the devices have equally many.
 */
static void
sort_by_number(struct sorter *by_device, bool by_step, struct sorter *by_number)
{
	struct sort_key key;
	struct str record;
	struct sort_key kind = {0};
	uint64_t previous_count = 0;

	for (bool more = sorter_next(by_device, &key, &record); more;) {
		uint64_t device = key.minor[1];
		uint64_t count = 0;

		if (!is_same_kind(key, kind))
			previous_count = 0;
		kind = key;
		while (more && is_same_kind(key, kind) && key.minor[1] == device) {
			kind.minor[1] = ++count;
			sorter_add_bytes(by_number, kind, record);
			more = sorter_next(by_device, &key, &record);
		}
		kind.minor[1] = UNMATCHED;
		if (!by_step && previous_count && count != previous_count)
			sorter_add_bytes(by_number, kind, STR(""));
		previous_count = count;
	}
}

static void
add_lateness(struct lateness *sum, const struct arrival *late, const struct arrival *first)
{
	ev_time skew = first->duration - late->duration;
	ev_time extra[CAUSES];

	if (!skew)
		return;
	for (size_t cause = 0; cause < CAUSES; cause++)
		extra[cause] =
		    late->since_previous.spent[cause] - first->since_previous.spent[cause];

	/* Nothing shows how long a device was idle before its first work. */
	if (!late->since_previous.has_begun)
		extra[CAUSE_IDLE] = skew - extra[CAUSE_COMPUTE] - extra[CAUSE_MEMORY];
	lateness_add(sum, &(struct lateness){skew, {extra[0], extra[1], extra[2]}});
}

/* Clocks differ by a steady amount, so ends that drift apart are not those of one collective. */
static void
check_ends(struct collectives *collectives, const struct arrival *all, size_t count,
    const struct arrival *first)
{
	for (size_t i = 0; i < count; i++) {
		struct offset *offset =
		    BUF_SLOT(&collectives->offsets, struct offset, all[i].device);
		ev_time time = all[i].end - all->end;
		uint32_t from = all->device + 1;

		if (!offset)
			return;
		*offset =
		    (struct offset){time, offset->from == from ? time - offset->time : 0, from};
	}

	const struct offset *offsets = BUF_ITEMS(&collectives->offsets, struct offset);
	for (size_t i = 0; i < count; i++) {
		ev_time drift = offsets[all[i].device].change - offsets[first->device].change;
		ev_time skew = first->duration - all[i].duration;

		collectives->skew += skew;
		collectives->doubtful_skew += MIN(MAX(drift, -drift), skew);
	}
}

/* Takes all arrivals at one collective, and empties the list. */
static void
compare(struct collectives *collectives, struct totals *totals, struct buf *list)
{
	const struct arrival *all = BUF_ITEMS(list, struct arrival);
	size_t count = BUF_COUNT(list, struct arrival);
	const struct arrival *first = all;

	list->len = 0;
	if (count < 2)
		return;
	for (size_t i = 1; i < count; i++) {
		if (all[i].duration > first->duration)
			first = &all[i];
	}
	for (size_t i = 0; i < count; i++)
		add_lateness(
		    &totals_find(totals, all[i].device, all[i].step)->lateness, &all[i], first);
	check_ends(collectives, all, count, first);
	collectives->matched++;
}

static void
compare_all(struct collectives *collectives, struct totals *totals, struct sorter *by_number)
{
	struct buf list = buf_new(collectives->progress.diag);
	struct sort_key key;
	struct sort_key previous = {0};
	struct sort_key voided = {0};

	for (struct str record; sorter_next(by_number, &key, &record); previous = key) {
		if (key_before(previous, key) || key_before(key, previous))
			compare(collectives, totals, &list);
		if (is_same_kind(key, voided))
			continue;
		if (key.minor[1] == UNMATCHED) {
			voided = key;
			collectives->unmatched++;
		} else {
			buf_add(&list, record);
		}
	}
	if (!list.diag->stopped)
		compare(collectives, totals, &list);
	buf_free(&list);
}

void
collectives_match(struct collectives *collectives, struct totals *totals, bool by_step)
{
	struct diag *diag = collectives->progress.diag;
	struct sorter *by_device = sorter_open(SHARE_MEDIUM, diag);
	struct sorter *by_number = sorter_open(SHARE_MEDIUM, diag);

	if (by_device && by_number) {
		sort_by_device(collectives, by_step, by_device);
		sort_by_number(by_device, by_step, by_number);
		compare_all(collectives, totals, by_number);
	}
	sorter_close(by_device);
	sorter_close(by_number);
}
