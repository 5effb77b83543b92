/*
 * A flow's id is sought in its own process first. So where a second process starts a flow with an
 * id that is still open, its flow gets the pid as part of the id.
 *
 * What is open depends on time, and each provider's records follow the last one's whatever their
 * times. So flows go out as they come only while they are of one provider and no id is in doubt.
 * The others wait for the end, when all are gone through in time order.
 */
#include "format/fxt/decoder.h"

/* Flows that never finish must not fill the memory. */
#define MOST_OPEN_FLOWS 100000

/* A flow event as it waits. Its fields, and then its name, follow. */
struct point {
	uint64_t id, pid, tid;
	uint32_t fields_len;
	char kind;
	bool has_thread, is_given;
} __attribute__((packed));

/* The open flows of one id. Those with a pid in theirs also have an entry of their own. */
struct open_id {
	bool is_plain_open;
	uint64_t plain_pid;
	struct point last; /* of the plain one */
	int64_t last_time;
	uint64_t private_count, private_pids; /* the pids xored, which tells the only one */
};

static void
give(struct fxt_decoder *decoder, const struct point *point, int64_t time, struct text name,
    const uint64_t *owner)
{
	struct ev_digits digits[2];
	struct ev ev = {.kind = (enum ev_kind)point->kind, .time = time * EV_NS, .name = name};

	if (point->has_thread) {
		ev.process = ev_id(&digits[0], point->pid);
		ev.track = ev_id(&digits[1], point->tid);
	}
	ev_add_attr_uint(&decoder->fields, TEXT("id"), point->id);
	if (owner) {
		text_add(&decoder->fields, TEXT("/"));
		text_add_uint(&decoder->fields, *owner);
	}
	fxt_emit(decoder, &ev);
}

static bool
is_beyond_doubt(struct fxt_decoder *decoder, enum ev_kind kind, uint64_t id, uint64_t pid)
{
	struct fxt_flows *flows = &decoder->flows;
	struct open_id *open = table_find(&flows->open, STR_OF(id));

	if (!flows->points)
		flows->provider = decoder->providers.current;
	if (flows->provider != decoder->providers.current ||
	    table_count(&flows->open) == MOST_OPEN_FLOWS)
		return false;
	if (kind == EV_FLOW_FINISH && open)
		table_remove(&flows->open, open);
	if (kind != EV_FLOW_START)
		return true;
	if (!open && (open = table_add(&flows->open, STR_OF(id), NULL)))
		open->plain_pid = pid;
	return open && open->plain_pid == pid;
}

void
fxt_read_flow(
    struct fxt_decoder *decoder, struct ev *ev, uint64_t id, const struct fxt_thread *thread)
{
	struct fxt_flows *flows = &decoder->flows;

	flows->waits = flows->waits || !is_beyond_doubt(decoder, ev->kind, id, thread->pid);

	struct point point = {id, thread->pid, thread->tid, (uint32_t)decoder->fields.len,
	    (char)ev->kind, thread->process.len > 0, !flows->waits};
	if (point.is_given) {
		give(decoder, &point, ev_round_ns(ev->time), ev->name, NULL);
		decoder->fields.len = point.fields_len = 0;
	} else {
		text_add(&decoder->fields, ev->name);
	}
	fxt_hold(decoder, &flows->points, ev->time, STR_OF(point));
}

static void
set_private(struct table *table, struct open_id *open, uint64_t id, uint64_t pid, bool is_open)
{
	uint64_t key[] = {id, pid};
	void *entry = table_find(table, STR_OF(key));

	if (is_open == (entry != NULL) || (is_open && !table_add(table, STR_OF(key), NULL)))
		return;
	if (entry)
		table_remove(table, entry);
	open->private_count += is_open ? 1 : UINT64_MAX;
	open->private_pids ^= pid;
}

/* A start that has gone out with a plain id takes it from the flow that had it, which goes on. */
static void
make_private(struct fxt_decoder *decoder, struct open_id *open)
{
	set_private(&decoder->flows.open, open, open->last.id, open->plain_pid, true);
	open->last.kind = EV_FLOW_START;
	decoder->fields.len = 0;
	give(decoder, &open->last, open->last_time, TEXT(""), &open->plain_pid);
}

/* Whether a point is of a flow with a pid in its id, which is then *owner. */
static bool
follow(
    struct fxt_decoder *decoder, struct open_id *open, const struct point *point, uint64_t *owner)
{
	uint64_t key[] = {point->id, *owner = point->pid};
	bool is_taken = open->is_plain_open && open->plain_pid != point->pid;

	if (point->is_given && point->kind == EV_FLOW_START && is_taken && !open->last.is_given)
		make_private(decoder, open);
	if (point->is_given)
		return false;
	if (table_find(&decoder->flows.open, STR_OF(key)))
		return true;
	if (point->kind == EV_FLOW_START)
		return is_taken;
	*owner = open->private_pids;
	return !open->is_plain_open && open->private_count == 1;
}

static bool
play_point(struct fxt_decoder *decoder, const struct point *point, int64_t time, uint64_t *owner)
{
	struct table *table = &decoder->flows.open;
	uint64_t id = point->id;
	struct open_id *open = table_count(table) < MOST_OPEN_FLOWS
	    ? table_add(table, STR_OF(id), NULL)
	    : table_find(table, STR_OF(id));

	if (!open)
		return false;

	bool is_private = follow(decoder, open, point, owner);
	if (is_private) {
		set_private(table, open, id, *owner, point->kind != EV_FLOW_FINISH);
	} else {
		if (point->kind == EV_FLOW_START)
			open->plain_pid = point->pid;
		if (point->kind != EV_FLOW_STEP)
			open->is_plain_open = point->kind == EV_FLOW_START;
		open->last = *point;
		open->last_time = time;
	}
	if (!open->is_plain_open && !open->private_count)
		table_remove(table, open);
	return is_private;
}

struct fxt_flows
fxt_flows_new(struct diag *diag)
{
	return (struct fxt_flows){.open = table_new(sizeof(struct open_id), diag)};
}

void
fxt_finish_flows(struct fxt_decoder *decoder)
{
	struct fxt_flows *flows = &decoder->flows;
	struct sort_key key;
	struct str record;

	table_free(&flows->open);
	while (flows->waits && flows->points && sorter_next(flows->points, &key, &record)) {
		struct point point;
		struct text rest = text_trusted(str_after(record, sizeof point));
		uint64_t owner;

		memcpy(&point, record.ptr, sizeof point);

		bool is_private = play_point(decoder, &point, key.major, &owner);
		text_keep(&decoder->fields, (struct text){rest.ptr, point.fields_len});
		if (!point.is_given)
			give(decoder, &point, key.major, text_after(rest, point.fields_len),
			    is_private ? &owner : NULL);
	}
	table_free(&flows->open);
	sorter_close(flows->points);
}
