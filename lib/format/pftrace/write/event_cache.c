#include "format/pftrace/write/event_cache.h"

#include <stdlib.h>

#include "ev/quick_hash.h"

#define SLOT_BITS 11
#define MOST_FIELDS 15
#define MOST_TEXT 255

/* So that each annotation starts with a tag and a length of one byte. */
#define MOST_BYTES 127
#define ANNOTATION_HEAD_SIZE 2

/* Where a field starts, in both forms. */
struct part {
	uint8_t text_at, bytes_at;
	uint8_t name_size; /* as pf_add_field() returned it */
};

/* The name comes first in both forms. Each key is there once. */
struct cached {
	bool is_set;
	uint8_t count;
	struct part parts[MOST_FIELDS + 1]; /* and one more, for where the last ends */
	char text[MOST_TEXT + SCAN_SLACK];
	char bytes[MOST_BYTES + SCAN_SLACK];
};

struct pf_event_cache
pf_event_cache_new(struct pf_writer *writer)
{
	struct diag *diag = writer->list.diag;

	return (struct pf_event_cache){
	    writer, allocate(diag, sizeof(struct cached) << SLOT_BITS), buf_new(diag)};
}

void
pf_event_cache_free(struct pf_event_cache *cache)
{
	free(cache->slots);
	buf_free(&cache->bytes);
}

static struct text
text_between(const struct cached *cached, const struct part *first, const struct part *end)
{
	return text_trusted(
	    str_between(cached->text + first->text_at, cached->text + end->text_at));
}

static void
add_bytes(struct buf *to, const struct cached *cached, size_t from, size_t end)
{
	text_add(to, (struct text){cached->bytes + from, end - from});
}

/* Appends a field that stands where a part does, unless its key is another. */
static bool
add_in_place_of(struct pf_event_cache *cache, const struct cached *cached, const struct part *part,
    const struct ev_field *field)
{
	struct str name = {cached->bytes + part->bytes_at + ANNOTATION_HEAD_SIZE, part->name_size};

	if (text_common_length(ev_field_text(field), text_between(cached, part, part + 1)) <
	    field->key.len + strlen("\t="))
		return false;
	if (name.len)
		pf_add_value(cache->writer, &cache->bytes, name, field);
	else
		pf_add_field(cache->writer, &cache->bytes, EVENT_ANNOTATION, field);
	return true;
}

/* `alike` bytes of the fields are known to be the cached event's. False if the keys are not. */
static NOINLINE bool
follow(struct pf_event_cache *cache, const struct cached *cached, struct text fields, size_t alike)
{
	const struct part *end = cached->parts + cached->count;
	const struct part *first = cached->parts;
	struct ev_field field;

	cache->bytes.len = 0;
	for (size_t copied = 0;; copied = first->bytes_at) {
		const struct part *other = end;

		/* A value may go on where the cached event's stops. */
		alike += alike == fields.len || fields.ptr[alike] == '\t';
		while (other > first && text_between(cached, first, other).len >= alike)
			other--;
		add_bytes(&cache->bytes, cached, copied, other->bytes_at);
		fields = text_after(fields, text_between(cached, first, other).len);
		if (other == end)
			return !fields.len;
		if (!ev_next_field(&fields, &field) ||
		    !add_in_place_of(cache, cached, other, &field))
			return false;
		if ((first = other + 1) == end)
			return !fields.len;
		alike = text_common_length(fields, text_between(cached, first, end));
	}
}

/* Encodes all of an event, which is cached if it fits. */
static NOINLINE void
encode_anew(struct pf_event_cache *cache, struct cached *cached, const struct ev *ev)
{
	struct pf_writer *writer = cache->writer;
	struct buf *bytes = &cache->bytes;

	bytes->len = 0;
	pf_add_text(writer, bytes, TEXT_EVENT_NAME, ev->name);
	ev_split_fields(ev->fields, NULL, &writer->list);

	/* An open slice is not cached, so that each of them comes this way. */
	struct ev_attrs attrs = {.open = ev_find_attr(ev->fields, TEXT("@open"))};
	cache->saw_open_end = attrs.open.len && ev_open_of(&attrs) & EV_OPEN_END;

	size_t count = BUF_COUNT(&writer->list, struct ev_field);
	bool fits =
	    !attrs.open.ptr && count <= MOST_FIELDS && ev->name.len + ev->fields.len <= MOST_TEXT;
	char *text = fits ? put_text(cached->text, ev->name) : NULL;
	for (size_t i = 0; i < count; i++) {
		const struct ev_field *field = &BUF_ITEMS(&writer->list, struct ev_field)[i];
		size_t at = bytes->len;
		size_t name_size = pf_add_field(writer, bytes, EVENT_ANNOTATION, field);

		if (fits) {
			cached->parts[i] = (struct part){
			    (uint8_t)(text - cached->text), (uint8_t)at, (uint8_t)name_size};
			text = put_text(text, ev_field_text(field));
		}
	}
	if (!fits || !(cached->is_set = bytes->len <= MOST_BYTES))
		return;
	cached->count = (uint8_t)count;
	cached->parts[count] = (struct part){(uint8_t)(text - cached->text), (uint8_t)bytes->len};
	put_padded(cached->bytes, bytes->data, bytes->len);
}

static bool
has_name(const struct cached *cached, struct text name)
{
	return cached->is_set &&
	    text_equal(name, (struct text){cached->text, cached->parts->text_at});
}

/* A name whose slot another has taken uses the one beside it. */
struct str
pf_describe_event(struct pf_event_cache *cache, const struct ev *ev)
{
	size_t slot = (size_t)(quick_hash(ev->name, 0) >> (64 - SLOT_BITS));
	struct cached *cached = &cache->slots[slot];
	bool is_known = has_name(cached, ev->name);

	if (!is_known && cached->is_set)
		is_known = has_name(cached = &cache->slots[slot ^ 1], ev->name);
	if (is_known) {
		const struct part *end = cached->parts + cached->count;
		struct text known = text_between(cached, cached->parts, end);
		size_t alike = text_common_length(ev->fields, known);

		if (alike == known.len && alike == ev->fields.len)
			return (struct str){cached->bytes, end->bytes_at};
		if (follow(cache, cached, ev->fields, alike))
			return buf_str(&cache->bytes);
	}
	encode_anew(cache, cached, ev);
	return buf_str(&cache->bytes);
}
