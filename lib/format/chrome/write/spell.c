#include "format/chrome/write/spell.h"

#include "format/chrome/chrome.h"

void
speller_set_ids(struct speller *speller, struct ids ids)
{
	char *to = put_uint(PUT(speller->ids_text, "\",\"pid\":"), ids.pid);

	speller->ids = ids;
	speller->ids_len = (size_t)(put_uint(PUT(to, ",\"tid\":"), ids.tid) - speller->ids_text);
}

void
speller_start(struct speller *speller, struct buf *to)
{
	struct args_writer *writer = &speller->writer;

	speller->to = to;
	speller_set_ids(speller, speller->ids);
	speller->picked = speller->scratch = buf_new(to->diag);
	writer->bytes = writer->inner = buf_new(to->diag);
}

void
speller_free(struct speller *speller)
{
	BUFS_FREE(
	    &speller->writer.bytes, &speller->writer.inner, &speller->picked, &speller->scratch);
}

void
speller_warn(struct speller *speller)
{
	for (; speller->writer.bad_texts; speller->writer.bad_texts--)
		diag_warn(speller->to->diag, "json.not_utf8",
		    "a text is not UTF-8; wrote U+FFFD in its place");
}

void
chrome_spell_metadata(struct speller *speller, struct ids ids)
{
	char *to = buf_room(speller->to, CHROME_FIXED_SIZE);

	if (to)
		chrome_commit(speller, chrome_put_opening(speller, to, EV_FACT, ids));
}

void
chrome_spell_member(struct speller *speller, struct str comma_and_key, struct text value)
{
	char *to = buf_room(speller->to, CHROME_FIXED_SIZE + CHROME_MOST_GROWTH * value.len);

	if (!to)
		return;
	to = put_bytes(to, comma_and_key.ptr, comma_and_key.len);
	chrome_commit(speller, chrome_put_string(&speller->writer, to, value));
}

char *
chrome_put_any_time(char *to, ev_time time)
{
	return put_microseconds(to, time);
}

static char *
put_instant_scope(char *to, struct text scope)
{
	if (text_equal(scope, TEXT("global")))
		return PUT(to, ",\"s\":\"g\"");
	return text_equal(scope, TEXT("process")) ? PUT(to, ",\"s\":\"p\"")
						  : PUT(to, ",\"s\":\"t\"");
}

/* JSON counters belong to a process, so the track becomes part of the id. */
static char *
put_counter_id(struct speller *speller, char *to, struct text track, struct text id)
{
	struct buf *both = &speller->scratch;

	text_keep(both, track);
	if (track.len && id.len)
		buf_add_byte(both, ' ');
	text_add(both, id);
	return both->len ? chrome_put_string(&speller->writer, PUT(to, ",\"id\":"), text_in(both))
			 : to;
}

static char *
put_async_id(struct speller *speller, char *to, const struct ev_attrs *attrs)
{
	to = text_equal(attrs->scope, TEXT("global")) ? PUT(to, ",\"id2\":{\"global\":")
						      : PUT(to, ",\"id2\":{\"local\":");
	return PUT(
	    chrome_put_string(&speller->writer, to, attrs->id.len ? attrs->id : TEXT("-")), "}");
}

/* The members that only some kinds have, and then the caption. */
static char *
put_own_members(struct speller *speller, char *to, const struct chrome_event *event,
    const struct ev_attrs *attrs)
{
	struct caption caption = event->caption;

	if (event->ev->kind == EV_INSTANT) {
		to = put_instant_scope(to, attrs->scope);
	} else if (event->ev->kind == EV_COUNTER) {
		to = put_counter_id(speller, to, event->ev->track, attrs->id);
	} else if (ev_is_async(event->ev->kind)) {
		to = put_async_id(speller, to, attrs);
		if (!caption.category.len)
			caption.category = TEXT("async");
	} else if (ev_is_flow(event->ev->kind)) {
		to = PUT(put_hex(PUT(to, ",\"id\":\""), event->flow), "\"");
		if (event->ev->kind == EV_FLOW_FINISH && !text_equal(attrs->bind, TEXT("next")))
			to = PUT(to, ",\"bp\":\"e\"");
		caption = (struct caption){TEXT("flow"), TEXT(CHROME_FLOW_CATEGORY)};
	}
	return chrome_put_caption(speller, to, caption);
}

/* Any argument would be a series, so there is no place for @unit and its like. */
static void
keep_only_series(struct buf *list, const struct ev_attrs *attrs)
{
	diag_count(
	    list->diag, "json.counter_attributes", ev_drop_attrs(list) + (attrs->open.len > 0));
	ev_keep_series(list, "json.counter_texts");
}

/* What JSON has no place for goes among the arguments. */
ALWAYS_INLINE char *
put_as_arg(struct speller *speller, char *to, struct str key, struct text value)
{
	if (!value.len)
		return to;
	to = PUT(put_bytes(PUT(to, "\""), key.ptr, key.len), "\":");
	return PUT(chrome_put_string(&speller->writer, to, value), ",");
}

static char *
put_picked_args(struct speller *speller, char *to, const struct chrome_event *event,
    const struct ev_attrs *attrs)
{
	struct buf *picked = &speller->picked;

	if (event->ev->kind == EV_COUNTER)
		keep_only_series(picked, attrs);
	for (size_t i = 0; i < BUF_COUNT(picked, struct ev_field); i++)
		to = chrome_put_field(&speller->writer, to, BUF_ITEMS(picked, struct ev_field) + i);
	if (event->ev->kind != EV_COUNTER && event->ev->kind != EV_FACT)
		to = put_as_arg(speller, to, STR("@open"), attrs->open);
	if (!ev_is_flow(event->ev->kind))
		return to;
	if (event->ev->kind != EV_FLOW_FINISH)
		to = put_as_arg(speller, to, STR("@bind"), attrs->bind);
	to = put_as_arg(speller, to, STR("@name"), event->caption.name);
	return put_as_arg(speller, to, STR("@cat"), event->caption.category);
}

char *
chrome_put_members(struct speller *speller, char *to, const struct chrome_event *event)
{
	struct ev_attrs attrs;

	ev_split_fields(event->fields, &attrs, &speller->picked);
	to = put_own_members(speller, to, event, &attrs);

	char *start = PUT(to, CHROME_ARGS);
	char *end = put_picked_args(speller, start, event, &attrs);
	return end > start ? PUT(end - 1, "}") : to;
}
