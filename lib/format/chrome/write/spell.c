#include "format/chrome/write/spell.h"

#include "format/chrome/chrome.h"

/* For all of a line but its texts. */
#define FIXED_SIZE 512

void
speller_start(struct speller *speller, struct buf *to)
{
	struct args_writer *writer = &speller->writer;

	speller->to = to;
	speller->picked = speller->scratch = buf_new(to->diag);
	writer->bytes = writer->inner = buf_new(to->diag);
}

void
speller_free(struct speller *speller)
{
	buf_free(&speller->writer.bytes);
	buf_free(&speller->writer.inner);
	buf_free(&speller->picked);
	buf_free(&speller->scratch);
}

static inline void
commit(struct speller *speller, const char *end)
{
	buf_commit(speller->to, end);
	for (; speller->writer.bad_texts; speller->writer.bad_texts--)
		diag_warn(speller->to->diag, "json.not_utf8",
		    "a text is not UTF-8; wrote U+FFFD in its place");
}

static NOINLINE void
spell_ids(struct spelled_ids *slot, struct ids ids)
{
	char text[sizeof slot->text + NUMBER_SIZE] = {0};
	char *end =
	    put_uint(PUT(put_uint(PUT(text, "\",\"pid\":"), ids.pid), ",\"tid\":"), ids.tid);

	slot->ids = ids;
	memcpy(slot->text, text, sizeof slot->text);
	slot->len = (uint8_t)(end - text);
}

/* The comma leads, so that each line is whole as soon as it is written. */
ALWAYS_INLINE char *
put_opening(struct speller *speller, char *to, char phase, struct ids ids, bool is_first)
{
	struct spelled_ids *slot = &speller->recent_ids[(ids.pid * 31 + ids.tid) % RECENT_IDS];

	if (!slot->len || slot->ids.pid != ids.pid || slot->ids.tid != ids.tid)
		spell_ids(slot, ids);

	size_t len = slot->len;
	*to = ',';
	to = PUT(to + !is_first, "{\"ph\":\"");
	*to++ = phase;
	memcpy(to, slot->text, sizeof slot->text);
	return to + len;
}

void
chrome_spell_metadata(struct speller *speller, struct ids ids, bool is_first)
{
	char *to = buf_room(speller->to, FIXED_SIZE);

	if (to)
		commit(speller, put_opening(speller, to, 'M', ids, is_first));
}

void
chrome_spell_member(struct speller *speller, struct str comma_and_key, struct text value)
{
	char *to = buf_room(speller->to, FIXED_SIZE + CHROME_MOST_GROWTH * value.len);

	if (to)
		commit(speller,
		    chrome_put_string(&speller->writer,
			put_bytes(to, comma_and_key.ptr, comma_and_key.len), value));
}

static NOINLINE char *
put_any_time(char *to, ev_time time)
{
	return put_microseconds(to, time);
}

/* These two give what put_microseconds() does. */
ALWAYS_INLINE char *
put_time(struct speller *speller, char *to, ev_time time)
{
	uint32_t ps;
	char *end = put_whole_microseconds(&speller->millisecond, to, time, &ps);

	return end ? put_fraction(end, ps / 1000, ps % 1000) : put_any_time(to, time);
}

ALWAYS_INLINE char *
put_length(char *to, ev_time length)
{
	uint32_t ps = (uint32_t)length;

	if ((uint128)length >= EV_MS)
		return put_any_time(to, length);
	return put_fraction(put_leading_triple(to, ps / 1000000), ps / 1000 % 1000, ps % 1000);
}

ALWAYS_INLINE char *
put_caption(struct speller *speller, char *to, struct caption caption)
{
	to = chrome_put_string(&speller->writer, PUT(to, ",\"name\":"), caption.name);
	if (caption.category.len)
		to = chrome_put_string(&speller->writer, PUT(to, ",\"cat\":"), caption.category);
	return to;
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
put_members(struct speller *speller, char *to, const struct chrome_event *event,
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
	return put_caption(speller, to, caption);
}

/* Any argument would be a series, so there is no place for @unit and its like. */
static void
keep_only_series(struct buf *list, const struct ev_attrs *attrs)
{
	struct ev_field *fields = BUF_ITEMS(list, struct ev_field);
	size_t count = BUF_COUNT(list, struct ev_field);
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		if (!ev_is_attr(&fields[i]))
			fields[kept++] = fields[i];
	}
	list->len = kept * sizeof *fields;
	diag_count(list->diag, "json.counter_attributes", count - kept + (attrs->open.len > 0));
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

/* The room for a line, with its members up to the duration. NULL without memory. */
ALWAYS_INLINE char *
start_line(struct speller *speller, const struct chrome_event *event, char phase)
{
	const struct ev *ev = event->ev;
	size_t texts = event->caption.name.len + event->caption.category.len + ev->track.len;
	char *to = buf_room(
	    speller->to, FIXED_SIZE + CHROME_MOST_GROWTH * texts + chrome_room_for(event->fields));

	if (!to)
		return NULL;
	to = put_opening(speller, to, phase, event->ids, event->is_first);
	if (phase != EV_FACT)
		to = put_time(speller, PUT(to, ",\"ts\":"), ev->time - event->base);
	return phase == EV_SLICE ? put_length(PUT(to, ",\"dur\":"), ev->duration) : to;
}

/* The member "args", unless it would be empty. Given attrs, it has the fields that were picked. */
ALWAYS_INLINE char *
put_args(struct speller *speller, char *to, const struct chrome_event *event,
    const struct ev_attrs *attrs)
{
	static const struct ev_attrs no_attrs;
	char *start = PUT(to, ",\"args\":{");
	char *end = attrs ? NULL : chrome_put_args(&speller->writer, start, event->fields);

	if (!end && !attrs)
		ev_split_fields(event->fields, NULL, &speller->picked);
	if (!end)
		end = put_picked_args(speller, start, event, attrs ? attrs : &no_attrs);
	return end > start ? PUT(end - 1, "}") : to;
}

/* All that follows the duration, for an event whose attributes matter. */
static NOINLINE char *
put_rest(struct speller *speller, char *to, const struct chrome_event *event)
{
	struct ev_attrs attrs;

	ev_split_fields(event->fields, &attrs, &speller->picked);
	return put_args(speller, put_members(speller, to, event, &attrs), event, &attrs);
}

void
chrome_spell(struct speller *speller, const struct chrome_event *event)
{
	enum ev_kind kind = event->ev->kind;
	char *to = start_line(speller, event, (char)(kind == EV_INSTANT ? 'i' : kind));

	if (!to)
		return;
	if (event->may_have_attrs || (kind != EV_SLICE && kind != EV_BEGIN && kind != EV_END)) {
		to = put_rest(speller, to, event);
	} else {
		to = put_caption(speller, to, event->caption);
		if (event->fields.len)
			to = put_args(speller, to, event, NULL);
	}
	commit(speller, PUT(to, "}\n"));
}
