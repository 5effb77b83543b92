#include "ev/flow_ids.h"

#define MOST_REMEMBERED 100000

struct reuse {
	ev_time since;
	uint64_t count;
};

struct flow_ids
flow_ids_new(struct diag *diag)
{
	return (struct flow_ids){table_new(0, diag), table_new(sizeof(struct reuse), diag)};
}

void
flow_ids_free(struct flow_ids *ids)
{
	table_free(&ids->started);
	table_free(&ids->reused);
}

static bool
started_before(struct flow_ids *ids, uint64_t number)
{
	size_t count = table_count(&ids->started);
	bool added;

	if (table_find(&ids->started, STR_OF(number)))
		return true;
	if (count == MOST_REMEMBERED)
		table_remove(
		    &ids->started, table_at(&ids->started, stable_hash(STR_OF(number), 0) % count));
	return table_add(&ids->started, STR_OF(number), &added) && !added;
}

uint64_t
flow_ids_number(struct flow_ids *ids, const struct ev *ev, struct text id)
{
	uint64_t number;

	if (!ev_is_id(id, &number))
		number = stable_hash(text_str(id), 0);

	struct reuse *reuse = table_find(&ids->reused, STR_OF(number));
	if (reuse && ev->time < reuse->since)
		diag_warn(ids->reused.entries.diag, "ev.unordered_flows",
		    "a reused flow id goes back in time, so arrows may be wrong; use evsort");
	if (ev->kind == EV_FLOW_START && (reuse || started_before(ids, number)) &&
	    (reuse = table_add(&ids->reused, STR_OF(number), NULL)))
		*reuse = (struct reuse){ev->time, reuse->count + 1};
	return reuse ? stable_hash(STR_OF(number), reuse->count) : number;
}
