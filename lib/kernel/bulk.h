/*
 * The events of tasks that a sink takes in bulk, which are most of a system's. Counters and flows
 * are only counted. The lengths of scheduling slices wait in a spool, in groups that share a name.
 */
#ifndef KERNEL_BULK_H
#define KERNEL_BULK_H

#include "ev/scheduling.h"
#include "kernel/nested_bulk.h"
#include "store/spool.h"

/* The first two are the kinds of scheduling slice. */
enum bulk_kind { BULK_WORK = SCHEDULING_STATE + 1, BULK_COUNTERS, BULK_FLOWS, BULK_KINDS };

/* Slices of one task on CPUs, or of any tasks in states of one name. */
struct bulk_group {
	const struct task_state *state; /* NULL on CPUs */
	uint32_t task; /* the index of one of them */
	uint32_t count;
	uint32_t lengths[]; /* in ns */
} __attribute__((packed, aligned(4)));

struct bulk {
	bool is_wanted[BULK_KINDS]; /* by the sink */
	bool is_on[BULK_KINDS]; /* the sink will first have had what it must */
	bool has_slice;
	bool awaits_work; /* before it wants scheduling */
	int64_t latest; /* of their ends */
	uint64_t counts[BULK_KINDS]; /* of counters and flows */
	struct buf by_task, by_state; /* of groups */
	struct spool full;
	struct nested_bulk work;
};

/*
 * It is never on if the sink is NULL, or takes no bulk. Work may be in bulk only if its times never
 * go back, and the sink gets no other slice on its tracks.
 */
struct bulk bulk_new(const struct ev_sink *sink, bool nests_work, struct diag *diag);
void bulk_free(struct bulk *bulk);

/* Says that the sink is to have one event of a kind, before all that begin later. */
static inline void
bulk_note(struct bulk *bulk, unsigned kind)
{
	bulk->has_slice |= kind < BULK_COUNTERS;
	bulk->is_on[kind] =
	    bulk->is_wanted[kind] && (kind < BULK_WORK ? !bulk->awaits_work : bulk->has_slice);
}

/* A name that starts with "$" may be that of a profiler's own call, which reports keep apart. */
static inline bool
bulk_is_name_of_work(struct text name)
{
	return !str_starts(text_str(name), STR("$"));
}

/* As bulk_note(), for a slice that has a length and is not of scheduling. */
static inline void
bulk_note_work(struct bulk *bulk, struct text name)
{
	bulk->has_slice = true;
	bulk->awaits_work &= !bulk_is_name_of_work(name);
}

static inline void
bulk_count(struct bulk *bulk, enum bulk_kind kind, int64_t time)
{
	bulk->counts[kind]++;
	bulk->latest = MAX(bulk->latest, time);
}

/* In bytes. There are many tasks, and few states. */
#define BULK_TASK_GROUP (2 * CACHE_LINE)
#define BULK_STATE_GROUP (4 * KIB)

void bulk_empty_group(struct bulk *bulk, struct bulk_group *group);

/* For one of the two arrays of groups, with the size of those. */
ALWAYS_INLINE void
bulk_add_to(struct bulk *bulk, struct buf *groups, size_t size, uint32_t index,
    const struct task_state *state, uint32_t task, uint32_t length)
{
	struct bulk_group *group = buf_slot(groups, index, size);

	if (!group)
		return;
	group->state = state;
	group->task = task;
	group->lengths[group->count++] = length;
	if (group->count == (size - sizeof *group) / sizeof length)
		bulk_empty_group(bulk, group);
}

/* Ends adding. The next group, which lasts until the next call; NULL at the end. */
MUST_USE const struct bulk_group *bulk_next(struct bulk *bulk);

#endif
