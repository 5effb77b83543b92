#include "kernel/bulk.h"

/* A group grows to the larger, since most tasks run only a few times. */
#define LEAST_LENGTHS 4
#define MOST_LENGTHS 256

struct bulk
bulk_new(const struct ev_sink *sink, struct diag *diag)
{
	bool takes = sink && sink->put_bulk;

	return (struct bulk){.is_wanted = {[SCHEDULING_ON_CPU] = takes,
				 [SCHEDULING_STATE] = takes,
				 [BULK_COUNTERS] = takes && !sink->needs.counters,
				 [BULK_FLOWS] = takes && !sink->needs.flows},
	    .latest = INT64_MIN,
	    .by_task = buf_new(diag),
	    .by_state = buf_new(diag),
	    .full = spool_new(diag)};
}

void
bulk_free(struct bulk *bulk)
{
	buf_free_bufs(&bulk->by_task);
	buf_free_bufs(&bulk->by_state);
	spool_free(&bulk->full);
}

static size_t
size_of(size_t count)
{
	return sizeof(struct bulk_group) + count * sizeof(uint32_t);
}

static void
empty_group(struct bulk *bulk, struct buf *group)
{
	if (group->len <= size_of(0))
		return;

	char *to = spool_add_record(&bulk->full, group->len);
	BUF_ITEMS(group, struct bulk_group)->count =
	    (uint32_t)((group->len - size_of(0)) / sizeof(uint32_t));
	if (to)
		memcpy(to, group->data, group->len);
	group->len = size_of(0);
}

bool
bulk_make_room(struct bulk *bulk, struct buf *group, const struct task_state *state, uint32_t task)
{
	if (group->len == size_of(MOST_LENGTHS)) {
		empty_group(bulk, group);
		return true;
	}
	if (group->len)
		return buf_resize(group, 2 * group->len - size_of(0));
	group->diag = bulk->by_task.diag;
	if (!buf_resize(group, size_of(LEAST_LENGTHS)))
		return false;
	*BUF_ITEMS(group, struct bulk_group) = (struct bulk_group){state, task};
	group->len = size_of(0);
	return true;
}

static void
empty_groups(struct bulk *bulk, struct buf *groups)
{
	BUF_EACH (struct buf, group, groups)
		empty_group(bulk, group);
	buf_free_bufs(groups);
}

const struct bulk_group *
bulk_next(struct bulk *bulk)
{
	struct str record;

	empty_groups(bulk, &bulk->by_task);
	empty_groups(bulk, &bulk->by_state);
	return spool_next_record(&bulk->full, &record) ? (const struct bulk_group *)record.ptr
						       : NULL;
}
