#include "filter/cut/counters.h"

#include "ev/store.h"

struct counters
counters_new(struct diag *diag)
{
	return (struct counters){
	    table_new(sizeof(struct buf), diag), buf_new(diag), buf_new(diag), buf_new(diag)};
}

void
counters_free(struct counters *counters)
{
	table_free_bufs(&counters->series);
	BUFS_FREE(&counters->key, &counters->attrs, &counters->fields);
}

static void
note_value(struct counters *counters, struct ev ev, struct text id, const struct ev_field *value)
{
	const struct text parts[] = {ev.process, ev.track, ev.name, id, value->key};
	struct buf *latest =
	    table_add(&counters->series, ev_key_of(&counters->key, parts, COUNT_OF(parts)), NULL);
	struct ev known;

	if (!latest || (ev_stack_top(latest, &known, NULL) && known.time > ev.time))
		return;
	text_keep(&counters->fields, text_in(&counters->attrs));
	ev_add_field(&counters->fields, value);
	ev.fields = text_in(&counters->fields);
	latest->diag = counters->key.diag;
	latest->len = 0;
	ev_stack_push(latest, &ev, 0);
}

void
counters_note(struct counters *counters, const struct ev *ev)
{
	struct text id = ev_find_attr(ev->fields, TEXT("@id"));
	struct ev_field field;

	ev_attrs_only(&counters->attrs, ev->fields);
	for (struct text rest = ev->fields; ev_next_field(&rest, &field);) {
		if (!ev_is_attr(&field))
			note_value(counters, *ev, id, &field);
	}
}

void
counters_replay(const struct counters *counters, ev_time time, struct receiver *receiver)
{
	struct ev ev;

	for (size_t i = 0; i < table_count(&counters->series); i++) {
		if (ev_stack_top(table_at(&counters->series, i), &ev, NULL)) {
			ev.time = time;
			receiver->put(receiver, &ev, PRIORITY_ALWAYS);
		}
	}
}
