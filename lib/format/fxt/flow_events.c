/*
 * A flow's id is sought in its own process first. So where a second process starts a flow with an
 * id that is still open, its flow gets the pid as part of the id, and is called private here.
 *
 * What is open depends on time, and each provider's records follow the last one's whatever their
 * times. So flows go out as they come only while they are of one provider and no id is in doubt.
 * The others wait for the end, when the tracker gives back each id's points in time order.
 */
#include "format/fxt/decoder.h"
#include "store/ev_sorter.h"

/* A point's data. Unless it has been given out, its fields and then its name follow. */
struct head {
	uint64_t pid, tid;
	uint32_t fields_len;
	char kind;
	bool has_thread, is_given;
} __attribute__((packed, may_alias));

struct fxt_flows
fxt_flows_new(struct diag *diag)
{
	return (struct fxt_flows){.open = open_flows_new(sizeof(uint64_t), FLOWS_MOST_OPEN, diag),
	    .points = flows_new(SHARE_SMALL, true, diag)};
}

static bool
is_beyond_doubt(struct fxt_decoder *decoder, enum ev_kind kind, uint64_t id, uint64_t pid)
{
	struct fxt_flows *flows = &decoder->flows;
	size_t open_before = table_count(&flows->open.by_id);
	bool starts;

	if (!flows->count)
		flows->provider = decoder->providers.current;
	if (flows->provider != decoder->providers.current)
		return false;
	if (kind == EV_FLOW_STEP)
		return true;

	uint64_t *starter = open_flows_find(&flows->open, STR_OF(id), kind, &starts);
	if (table_count(&flows->open.by_id) > open_before)
		*starter = pid;
	if (starter && !starts)
		table_remove(&flows->open.by_id, starter);
	return !starts || (starter && *starter == pid);
}

void
fxt_read_flow(
    struct fxt_decoder *decoder, struct ev *ev, uint64_t id, const struct fxt_thread *thread)
{
	struct fxt_flows *flows = &decoder->flows;

	flows->waits = flows->waits || !is_beyond_doubt(decoder, ev->kind, id, thread->pid);
	ev->time = ev_round_ns(ev->time) * EV_NS;

	struct head head = {thread->pid, thread->tid, (uint32_t)decoder->fields.len, (char)ev->kind,
	    thread->process.len > 0, !flows->waits};
	if (head.is_given) {
		ev_add_attr_uint(&decoder->fields, TEXT("id"), id);
		fxt_emit(decoder, ev);
		decoder->fields.len = 0;
	} else {
		text_add(&decoder->fields, ev->name);
	}

	char *to = flows_add(&flows->points,
	    (struct flow_point){ev->time, id, 0, flow_role_of(ev->kind), flows->count++},
	    sizeof head + decoder->fields.len);
	if (to)
		put_text(put_bytes(to, &head, sizeof head), text_in(&decoder->fields));
}

/* The flows of one id. The tracker follows the one that is not private. */
struct player {
	struct fxt_decoder *decoder;
	struct sorter *by_time;
	uint64_t id, starter; /* the pid that started that one */
	struct table private; /* the pids of those that are open */
};

static const struct head *
head_of(const struct flow_point *point)
{
	return (const struct head *)point->data.ptr;
}

/* `rest` is what follows the head. `owner` is NULL unless the flow is private. */
static void
give(struct player *player, const struct flow_point *point, enum ev_kind kind, struct text rest,
    const uint64_t *owner)
{
	const struct head *head = head_of(point);
	struct buf *fields = &player->decoder->fields;
	size_t fields_len = MIN(head->fields_len, rest.len);
	struct ev ev = {.kind = kind, .time = point->time, .name = text_after(rest, fields_len)};
	struct ev_digits digits[2];

	if (head->has_thread) {
		ev.process = ev_id(&digits[0], head->pid);
		ev.track = ev_id(&digits[1], head->tid);
	}
	text_keep(fields, (struct text){rest.ptr, fields_len});
	ev_add_attr_uint(fields, TEXT("id"), point->id);
	if (owner) {
		text_add(fields, TEXT("/"));
		text_add_uint(fields, *owner);
	}
	ev.fields = text_in(fields);
	sorter_add_ev(player->by_time, &ev, point->serial);
}

/* The entry of the private flow that a point is of, or NULL. `last` is of the other, if open. */
static void *
find_private(struct player *player, const struct flow_point *point, const struct flow_point *last)
{
	struct table *private = &player->private;
	uint64_t pid = head_of(point)->pid;
	bool is_taken = point->role == FLOW_STARTS && last && player->starter != pid;

	/* A start that has gone out takes the id from the flow that had it, which goes on. */
	if (head_of(point)->is_given) {
		if (is_taken && !head_of(last)->is_given &&
		    table_add(private, STR_OF(player->starter), NULL))
			give(player, last, EV_FLOW_START, TEXT(""), &player->starter);
		return NULL;
	}

	void *own =
	    is_taken ? table_add(private, STR_OF(pid), NULL) : table_find(private, STR_OF(pid));
	if (!own && point->role != FLOW_STARTS && !last && table_count(private) == 1)
		return table_at(private, 0);
	return own;
}

static void
play(struct player *player, const struct flow_point *point)
{
	struct flows *points = &player->decoder->flows.points;
	const struct head *head = head_of(point);
	const struct flow_point *last = flows_source(points, point);

	if (point->id != player->id)
		table_free(&player->private);
	player->id = point->id;

	void *private = find_private(player, point, last);
	uint64_t owner = private ? load_u64(table_key(&player->private, private).ptr) : 0;
	if (!head->is_given)
		give(player, point, (enum ev_kind)head->kind,
		    text_trusted(str_after(point->data, sizeof *head)), private ? &owner : NULL);
	if (private && point->role == FLOW_FINISHES)
		table_remove(&player->private, private);
	if (!private && point->role == FLOW_STARTS)
		player->starter = head->pid;
	if (!private && (last || point->role == FLOW_STARTS))
		flows_follow(points, point);
}

void
fxt_finish_flows(struct fxt_decoder *decoder)
{
	struct fxt_flows *flows = &decoder->flows;
	struct player player = {decoder,
	    flows->waits ? sorter_open(SHARE_SMALL, decoder->diag) : NULL,
	    .private = table_new(0, decoder->diag)};
	struct ev ev;

	table_free(&flows->open.by_id);
	for (struct flow_point point; player.by_time && flows_take(&flows->points, &point);)
		play(&player, &point);
	flows_free(&flows->points);
	table_free(&player.private);
	for (uint64_t serial; player.by_time && sorter_next_ev(player.by_time, &ev, &serial);)
		ev_put(decoder->sink, &ev);
	sorter_close(player.by_time);
}
