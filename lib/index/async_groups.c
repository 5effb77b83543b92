#include "index/async_groups.h"

#include "ev/store.h"
#include "index/directory.h"
#include "store/ev_sorter.h"

struct group {
	struct ev_window window;
	uint64_t number, depth, size;
	bool may_end;
};

struct grouper {
	struct sorter *sorted; /* by start: each group, and then its events */
	struct table open; /* of groups, by key */
	struct buf ending; /* of pointers to those that end now, unless more of their events come */
	struct buf key;
	uint64_t count;
};

static struct sort_key
key_of(const struct group *group, bool is_event)
{
	return sort_key_of_time(group->window.start, 2 * group->number + is_event);
}

static void
end_groups(struct grouper *grouper)
{
	BUF_EACH (struct group *, ending, &grouper->ending) {
		struct group *group = *ending;

		group->may_end = false;
		if (group->depth)
			continue;
		sorter_add_bytes(grouper->sorted, key_of(group, false), STR_OF(*group));
		table_remove(&grouper->open, group);
	}
	grouper->ending.len = 0;
}

static void
add_to_group(struct grouper *grouper, const struct ev *ev)
{
	struct ev_attrs attrs;
	bool is_new;

	ev_attrs_of(ev, &attrs);

	struct str key = ev_async_key(&grouper->key, ev, &attrs);
	struct group *group = table_find(&grouper->open, key);
	if (ev->kind == EV_ASYNC_END && (!group || !group->depth)) {
		ev_count_lone_end(grouper->key.diag, ev->name);
		return;
	}
	if (!(group = table_add(&grouper->open, key, &is_new)))
		return;
	if (is_new)
		*group = (struct group){.window.start = ev->time, .number = grouper->count++};
	group->window.end = ev->time;
	group->size += frame_line_size(ev);
	group->depth += ev->kind == EV_ASYNC_BEGIN;
	group->depth -= ev->kind == EV_ASYNC_END;
	if (!group->depth && !group->may_end)
		BUF_PUSH(&grouper->ending, (void *){group});
	group->may_end |= !group->depth;

	char *to =
	    sorter_add(grouper->sorted, key_of(group, true), sizeof ev->time + ev_packed_size(ev));
	if (to)
		put_packed_ev(put_bytes(to, &ev->time, sizeof ev->time), ev);
}

static void
find_groups(struct sorter *events, struct sorter *sorted, struct diag *diag)
{
	struct grouper grouper = {
	    sorted, table_new(sizeof(struct group), diag), buf_new(diag), buf_new(diag)};
	ev_time now = EV_TIME_MIN;
	struct ev ev;

	for (uint64_t serial; sorter_next_ev(events, &ev, &serial); now = ev.time) {
		if (ev.time > now)
			end_groups(&grouper);
		add_to_group(&grouper, &ev);
	}
	end_groups(&grouper);
	TABLE_EACH (struct group, unended, &grouper.open) {
		unended->window.end = EV_TIME_MAX;
		sorter_add_bytes(sorted, key_of(unended, false), STR_OF(*unended));
	}
	table_free(&grouper.open);
	BUFS_FREE(&grouper.ending, &grouper.key);
}

/* A group that needs several frames has them to itself, and any other lies in one. */
static void
add_event(struct framer *framer, struct frame_batch *batch, const struct group *group,
    const struct ev *ev)
{
	if (batch->is_tied && frame_batch_is_full(batch))
		framer_add(framer, CLASS_ASYNC, batch);
	ev_block_add(&batch->block, ev, 0, 0);
	batch->is_tied = group->size > FRAME_SIZE;
	batch->window = ev_window_hull(batch->window, group->window);
	batch->longest = group->depth || batch->is_tied
	    ? LONGEST_TIME
	    : MAX(batch->longest, group->window.end - group->window.start);
}

void
async_groups_write(struct sorter *events, struct framer *framer, struct ev_window *extent)
{
	struct diag *diag = framer->out->diag;
	struct sorter *sorted = sorter_open(SHARE_MEDIUM, diag);
	struct frame_batch tiers[TIERS];
	struct frame_batch *batch = tiers;
	struct group group = {0};
	struct sort_key key;

	if (!sorted)
		return;
	find_groups(events, sorted, diag);
	for (size_t i = 0; i < TIERS; i++)
		tiers[i] = frame_batch_new(diag);
	for (struct str record; sorter_next(sorted, &key, &record);) {
		if (key.minor[1] % 2) {
			struct ev ev = {0};

			memcpy(&ev.time, record.ptr, sizeof ev.time);
			ev_unpack(str_after(record, sizeof ev.time), &ev);
			ev_window_include(extent, &ev);
			add_event(framer, batch, &group, &ev);
			continue;
		}
		memcpy(&group, record.ptr, sizeof group);
		batch = &tiers[tier_of(group.window.end - group.window.start)];
		if (batch->is_tied || frame_batch_size(batch) + group.size > FRAME_SIZE)
			framer_add(framer, CLASS_ASYNC, batch);
	}
	for (size_t i = 0; i < TIERS; i++) {
		framer_add(framer, CLASS_ASYNC, &tiers[i]);
		frame_batch_free(&tiers[i]);
	}
	sorter_close(sorted);
}
