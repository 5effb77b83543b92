#include "ev/flow_ids.h"

/* The latest flow of an id. Times are in nanoseconds. */
struct use {
	int64_t start, finish;
	uint32_t earlier_uses;
	bool started, finished;
};

struct flow_ids
flow_ids_new(struct diag *diag)
{
	return (struct flow_ids){table_new(sizeof(struct use), diag), 0};
}

void
flow_ids_free(struct flow_ids *ids)
{
	table_free(&ids->recent);
}

/* A removal moves the newest entry into the gap, so the one after it is then the oldest. */
static struct use *
find_use(struct flow_ids *ids, uint64_t number)
{
	struct use *use = table_add(&ids->recent, STR_OF(number), NULL);

	if (table_count(&ids->recent) > FLOW_IDS_REMEMBERED) {
		table_remove(&ids->recent, table_at(&ids->recent, ids->oldest));
		ids->oldest = (ids->oldest + 1) % FLOW_IDS_REMEMBERED;
	}
	return use;
}

uint64_t
flow_ids_number(struct flow_ids *ids, const struct ev *ev, struct text id)
{
	int64_t time = ev_round_ns(ev->time);
	uint64_t number;

	if (!ev_is_id(id, &number))
		number = stable_hash(text_str(id), 0);

	struct use *use = find_use(ids, number);
	if (!use)
		return number;

	bool follows_finish = use->finished &&
	    (time > use->finish || (time == use->finish && ev->kind == EV_FLOW_FINISH));
	if ((use->earlier_uses && use->started && time < use->start) ||
	    (ev->kind == EV_FLOW_FINISH && use->finished && !follows_finish))
		diag_warn(ids->recent.entries.diag, "ev.unordered_flows",
		    "a reused flow id goes back in time, so arrows may be wrong; -l sorts the "
		    "events first");

	/* The start may be yet to come, and then the first finish is the one that it leads to. */
	if (ev->kind == EV_FLOW_FINISH && follows_finish && !use->started)
		return stable_hash(STR_OF(number), ~(uint64_t)time);
	if (use->started && (ev->kind == EV_FLOW_START || follows_finish))
		*use = (struct use){.earlier_uses = use->earlier_uses + 1};
	if (ev->kind == EV_FLOW_START) {
		use->started = true;
		use->start = time;
		use->finished &= time <= use->finish;
	} else if (ev->kind == EV_FLOW_FINISH) {
		use->finished = true;
		use->finish = time;
	}
	return use->earlier_uses ? stable_hash(STR_OF(number), use->earlier_uses) : number;
}
