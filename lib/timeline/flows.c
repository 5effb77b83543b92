#include "timeline/flows.h"

struct flows
flows_new(enum budget_share share, bool sorts_late, struct diag *diag)
{
	return (struct flows){.unsorted = spool_new(diag),
	    .share = share,
	    .sorts_late = sorts_late,
	    .sources = {{.data = buf_new(diag)}, {.data = buf_new(diag)}}};
}

void
flows_free(struct flows *flows)
{
	sorter_close(flows->sorted);
	spool_free(&flows->unsorted);
	BUFS_FREE(&flows->sources[0].data, &flows->sources[1].data);
	flows->sorted = NULL;
	flows->source = NULL;
}

static NOINLINE bool
start_sorting(struct flows *flows)
{
	struct sort_key key;

	if (!(flows->sorted = sorter_open(flows->share, flows->sources->data.diag)))
		return false;
	for (struct str record; spool_next_record(&flows->unsorted, &record);) {
		memcpy(&key, record.ptr, sizeof key);
		sorter_add_bytes(flows->sorted, key, str_after(record, sizeof key));
	}
	spool_free(&flows->unsorted);
	return true;
}

char *
flows_add_words(struct flows *flows, uint64_t id, uint64_t high, uint64_t low, size_t len)
{
	if (flows->sorts_late) {
		char *to = spool_add_record(&flows->unsorted, sizeof(struct sort_key) + len);

		if (!to)
			return NULL;
		to = put_bytes(put_bytes(to, &id, sizeof id), &high, sizeof high);
		return put_bytes(to, &low, sizeof low);
	}
	if (!flows->sorted && !start_sorting(flows))
		return NULL;
	return sorter_add_words(flows->sorted, (int64_t)id, high, low, len);
}

bool
flows_take(struct flows *flows, struct flow_point *point)
{
	struct sort_key key;

	if ((!flows->sorted && !start_sorting(flows)) ||
	    !sorter_next(flows->sorted, &key, &point->data))
		return false;

	uint128 rest = (uint128)key.minor[0] << 64 | key.minor[1];
	point->id = (uint64_t)key.major;
	point->role = (enum flow_role)(rest & KEY_MASK(FLOW_ROLE_BITS));
	rest >>= FLOW_ROLE_BITS;
	point->serial = (uint64_t)(rest & KEY_MASK(KEY_SERIAL_BITS));
	rest >>= KEY_SERIAL_BITS;
	point->time = (ev_time)(rest & KEY_MASK(FLOW_TIME_BITS)) + EV_TIME_MIN;
	point->scope = (uint32_t)(rest >> FLOW_TIME_BITS);
	return true;
}

static void
keep_source(struct flows *flows, const struct flow_point *point)
{
	struct flow_source *source = &flows->sources[flows->source == flows->sources];

	source->data.len = 0;
	buf_add(&source->data, point->data);
	source->point = *point;
	source->point.data = buf_str(&source->data);
	flows->source = source->data.len == point->data.len ? source : NULL;
}

struct flow_arrow
flows_follow(struct flows *flows, const struct flow_point *point)
{
	const struct flow_point *source = flows_source(flows, point);
	const struct flow_point *from = point->role == FLOW_STARTS ? NULL : source;
	bool repeats_start = from && flows->has_finished;

	flows->branch = source ? flows->branch + repeats_start : 0;
	flows->has_finished = point->role == FLOW_BRANCHES;
	if (point->role == FLOW_STARTS || point->role == FLOW_STEPS)
		keep_source(flows, point);
	else if (point->role == FLOW_FINISHES)
		flows->source = NULL;
	return (struct flow_arrow){from, repeats_start, flows->branch};
}

void
flow_add_branch(struct buf *fields, uint64_t branch)
{
	if (branch) {
		buf_add_byte(fields, '.');
		text_add_uint(fields, branch);
	}
}

void *
open_flows_find(struct open_flows *open, struct str id, enum ev_kind kind, bool *starts)
{
	bool is_full = table_count(&open->by_id) >= open->most;

	/* Once a start has found no room, a t may well be a step of that flow. */
	bool may_start = kind == EV_FLOW_START || (kind == EV_FLOW_STEP && !open->has_overflowed);
	bool is_new = false;
	void *state = may_start && !is_full ? table_add(&open->by_id, id, &is_new)
					    : table_find(&open->by_id, id);

	open->has_overflowed |= may_start && !state;
	*starts = may_start && (kind == EV_FLOW_START || is_new || !state);
	return state;
}
