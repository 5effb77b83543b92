#include "format/pftrace/read/flows.h"

#include "ev/fields.h"
#include "ev/store.h"
#include "format/pftrace/numbers.h"

/* A use is this, and then its packed event. */
struct use {
	int64_t time;
	uint64_t id, serial;
	uint32_t lane;
	enum pf_flow_role role;
};

void
pf_flows_add(struct pf_replay *replay, struct sorter *uses, struct str flows,
    const struct ev *bearer, uint32_t lane)
{
	struct ev ev = {.process = bearer->process, .track = bearer->track, .name = bearer->name};
	struct pf_flow flow;

	for (; flows.len; flows = str_after(flows, sizeof flow)) {
		memcpy(&flow, flows.ptr, sizeof flow);

		struct use use = {ev_round_ns(bearer->time), flow.id, ++replay->serial, lane,
		    (enum pf_flow_role)flow.role};
		char *to = sorter_add(uses, (struct sort_key){.major = (int64_t)flow.id},
		    sizeof use + ev_packed_size(&ev));
		if (to)
			put_packed_ev(put_bytes(to, &use, sizeof use), &ev);
	}
}

static struct use
use_of(struct str record)
{
	struct use use;

	memcpy(&use, record.ptr, sizeof use);
	return use;
}

/* `again` is 0, or tells apart the further arrows that leave one slice. */
static void
give(struct pf_replay *replay, enum ev_kind kind, struct str record, uint64_t again)
{
	struct use use = use_of(record);
	struct ev ev;

	ev_unpack(str_after(record, sizeof use), &ev);
	ev.kind = kind;
	ev.time = use.time * EV_NS;
	ev.duration = 0;
	replay->fields.len = 0;
	ev_add_attr_uint(&replay->fields, TEXT("id"), use.id);
	if (again) {
		buf_add_byte(&replay->fields, '.');
		text_add_uint(&replay->fields, again);
	}
	pf_give(replay, &ev, use.lane, use.serial);
}

/* A legacy FLOW_IN leaves its id alive, where ev's finish frees it: what follows starts anew. */
void
pf_flows_join(struct pf_replay *replay, struct sorter *uses)
{
	struct buf source = buf_new(replay->diag); /* the use that the next arrow leaves */
	bool finished = false;
	uint64_t again = 0;
	struct sort_key key;
	struct str record;

	while (sorter_next(uses, &key, &record)) {
		struct use use = use_of(record);
		bool ends = use.role == FLOW_IN || use.role == FLOW_TERMINATING;

		if (!source.len || use_of(buf_str(&source)).id != use.id) {
			source.len = 0;
			again = 0;
		}
		if (use.role == FLOW_OUT)
			source.len = 0;
		if (use.role == FLOW_THROUGH && !source.len) {
			diag_warn(replay->diag, "pftrace.lone_flow_steps",
			    "a step of a legacy flow has no start; dropped it");
			continue;
		}
		if (source.len && finished)
			give(replay, EV_FLOW_START, buf_str(&source), ++again);
		if (ends)
			give(replay, EV_FLOW_FINISH, record, again);
		else
			give(replay, source.len ? EV_FLOW_STEP : EV_FLOW_START, record, again);
		finished = ends;
		if (use.role != FLOW_IN)
			source.len = 0;
		if (!ends)
			buf_add(&source, record);
	}
	buf_free(&source);
}
