#include "kernel/bulk.h"

struct bulk
bulk_new(const struct ev_sink *sink, bool nests_work, struct diag *diag)
{
	bool takes = sink && sink->put_bulk;

	return (struct bulk){.is_wanted = {[SCHEDULING_ON_CPU] = takes,
				 [SCHEDULING_STATE] = takes,
				 [BULK_WORK] = takes && nests_work && sink->needs.takes_nested,
				 [BULK_COUNTERS] = takes && !sink->needs.counters,
				 [BULK_FLOWS] = takes && !sink->needs.flows},
	    .awaits_work = takes && sink->needs.scheduling_alone,
	    .latest = INT64_MIN,
	    .by_task = buf_new(diag),
	    .by_state = buf_new(diag),
	    .full = spool_new(diag),
	    .work = nested_bulk_new(diag)};
}

void
bulk_free(struct bulk *bulk)
{
	BUFS_FREE(&bulk->by_task, &bulk->by_state);
	spool_free(&bulk->full);
	nested_bulk_free(&bulk->work);
}

void
bulk_empty_group(struct bulk *bulk, struct bulk_group *group)
{
	size_t size = sizeof *group + group->count * sizeof *group->lengths;
	char *to = group->count ? spool_add_record(&bulk->full, size) : NULL;

	if (to)
		memcpy(to, group, size);
	group->count = 0;
}

static void
empty_groups(struct bulk *bulk, struct buf *groups, size_t size)
{
	for (size_t at = 0; at < groups->len; at += size)
		bulk_empty_group(bulk, (struct bulk_group *)(void *)(groups->data + at));
	buf_free(groups);
}

const struct bulk_group *
bulk_next(struct bulk *bulk)
{
	struct str record;

	empty_groups(bulk, &bulk->by_task, BULK_TASK_GROUP);
	empty_groups(bulk, &bulk->by_state, BULK_STATE_GROUP);
	return spool_next_record(&bulk->full, &record) ? (const struct bulk_group *)record.ptr
						       : NULL;
}
