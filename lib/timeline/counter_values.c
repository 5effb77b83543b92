#include "timeline/counter_values.h"

#include "ev/store.h"

struct counter_values
counter_values_new(struct diag *diag)
{
	return (struct counter_values){
	    table_new(sizeof(struct buf), diag), buf_new(diag), buf_new(diag), buf_new(diag)};
}

void
counter_values_free(struct counter_values *values)
{
	table_free_bufs(&values->series);
	BUFS_FREE(&values->key, &values->attrs, &values->fields);
}

struct str
counter_series_key(struct buf *store, const struct ev *ev, struct text id, struct text key)
{
	const struct text parts[] = {ev->process, ev->track, ev->name, id, key};

	return ev_key_of(store, parts, COUNT_OF(parts));
}

static void
note_value(
    struct counter_values *values, struct ev ev, struct text id, const struct ev_field *value)
{
	struct buf *latest =
	    table_add(&values->series, counter_series_key(&values->key, &ev, id, value->key), NULL);
	struct ev known;

	if (!latest || (ev_stack_top(latest, &known, NULL) && known.time > ev.time))
		return;
	text_keep(&values->fields, text_in(&values->attrs));
	ev_add_field(&values->fields, value);
	ev.fields = text_in(&values->fields);
	latest->diag = values->key.diag;
	latest->len = 0;
	ev_stack_push(latest, &ev, 0);
}

void
counter_values_note(struct counter_values *values, const struct ev *ev)
{
	struct text id = ev_find_attr(ev->fields, TEXT("@id"));
	struct ev_field field;

	ev_attrs_only(&values->attrs, ev->fields);
	for (struct text rest = ev->fields; ev_next_field(&rest, &field);) {
		if (!ev_is_attr(&field))
			note_value(values, *ev, id, &field);
	}
}

bool
counter_values_at(const struct counter_values *values, size_t series, struct ev *ev)
{
	const struct buf *latest = table_from(&values->series, series);

	return latest && ev_stack_top(latest, ev, NULL);
}
