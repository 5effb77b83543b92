#include "format/pftrace/write/event_cache.h"

#include <stdlib.h>

#include "ev/quick_hash.h"

#define SLOT_BITS 11

/* A longer event is not cached. When the store is full, all are forgotten. */
#define MOST_SIZE (8 * KIB)
#define STORE_SIZE (512 * KIB)

/* Where a field starts, in both forms, counted from the start of its event in the store. */
struct part {
	uint16_t text_at, bytes_at;
	uint16_t key_len;
	uint16_t name_size; /* as pf_add_field() returned it */
};

/* Its text and its bytes follow, each with the name first. Each key is there once. */
struct cached {
	uint16_t count, name_at, start_of_bytes;
	struct part parts[]; /* and one more, for where the last ends */
};

struct pf_event_cache
pf_event_cache_new(struct pf_writer *writer)
{
	struct diag *diag = writer->list.diag;

	return (struct pf_event_cache){
	    writer, allocate(diag, sizeof(uint32_t) << SLOT_BITS), buf_new(diag), buf_new(diag)};
}

void
pf_event_cache_free(struct pf_event_cache *cache)
{
	free(cache->slots);
	BUFS_FREE(&cache->store, &cache->bytes);
}

static struct text
piece(const struct cached *cached, size_t from, size_t end)
{
	return (struct text){(const char *)cached + from, end - from};
}

static struct text
text_between(const struct cached *cached, const struct part *first, const struct part *end)
{
	return piece(cached, first->text_at, end->text_at);
}

/* It follows a tag of one byte, and a length. */
static struct str
annotation_name(const struct cached *cached, const struct part *part)
{
	const char *at = (const char *)cached + part->bytes_at;

	return (struct str){at + 2 + ((unsigned char)at[1] >> 7), part->name_size};
}

/* Consumes and appends a field that has the key of a part. */
static void
add_in_place_of(struct pf_event_cache *cache, const struct cached *cached, const struct part *part,
    struct text *fields)
{
	struct text key = {fields->ptr + 1, part->key_len};
	struct text value = text_after(*fields, key.len + strlen("\t="));

	value.len = scan(value.ptr, value.len, find_tab);
	*fields = text_after(*fields, key.len + strlen("\t=") + value.len);
	if (part->name_size)
		pf_add_value(cache->writer, &cache->bytes, annotation_name(cached, part), value);
	else
		pf_add_field(
		    cache->writer, &cache->bytes, EVENT_ANNOTATION, &(struct ev_field){key, value});
}

/* `alike` bytes of the fields are known to be the cached event's. False if the keys are not. */
static NOINLINE bool
follow(struct pf_event_cache *cache, const struct cached *cached, struct text fields, size_t alike)
{
	const struct part *end = cached->parts + cached->count;
	const struct part *first = cached->parts;

	cache->bytes.len = 0;
	for (size_t copied = cached->start_of_bytes;; copied = first->bytes_at) {
		const struct part *other = first;

		/* A value may go on where the cached event's stops. */
		alike += alike == fields.len || fields.ptr[alike] == '\t';
		while (other < end && text_between(cached, first, other + 1).len < alike)
			other++;
		text_add(&cache->bytes, piece(cached, copied, other->bytes_at));
		fields = text_after(fields, text_between(cached, first, other).len);
		if (other == end)
			return !fields.len;
		if (alike - text_between(cached, first, other).len < other->key_len + strlen("\t="))
			return false;
		add_in_place_of(cache, cached, other, &fields);
		if ((first = other + 1) == end)
			return !fields.len;
		alike = text_common_length(fields, text_between(cached, first, end));
	}
}

/* Room for an event whose bytes are not yet known, which the caller keeps or not; or NULL. */
static struct cached *
make_room(struct pf_event_cache *cache, size_t text_at, const struct ev *ev)
{
	if (text_at + ev->name.len + ev->fields.len > MOST_SIZE)
		return NULL;
	if (cache->store.len > STORE_SIZE) {
		memset(cache->slots, 0, sizeof *cache->slots << SLOT_BITS);
		cache->store.len = 0;
	}
	return (struct cached *)(void *)buf_room(&cache->store, 2 * MOST_SIZE);
}

/* Encodes all of an event, which is cached if it fits. */
static NOINLINE void
encode_anew(struct pf_event_cache *cache, uint32_t *slot, const struct ev *ev)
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
	size_t name_at = sizeof(struct cached) + (count + 1) * sizeof(struct part);
	size_t start_of_bytes = name_at + ev->name.len + ev->fields.len;
	struct cached *cached = attrs.open.ptr ? NULL : make_room(cache, name_at, ev);
	char *text = cached ? put_text((char *)cached + name_at, ev->name) : NULL;
	for (size_t i = 0; i < count; i++) {
		const struct ev_field *field = &BUF_ITEMS(&writer->list, struct ev_field)[i];
		size_t at = start_of_bytes + bytes->len;
		size_t name_size = pf_add_field(writer, bytes, EVENT_ANNOTATION, field);

		if (cached) {
			cached->parts[i] = (struct part){(uint16_t)(text - (char *)cached),
			    (uint16_t)at, (uint16_t)field->key.len, (uint16_t)name_size};
			text = put_text(text, ev_field_text(field));
		}
	}
	if (!cached || bytes->len > MOST_SIZE)
		return;

	size_t size = start_of_bytes + bytes->len;
	*cached = (struct cached){(uint16_t)count, (uint16_t)name_at, (uint16_t)start_of_bytes};
	cached->parts[count] = (struct part){(uint16_t)(text - (char *)cached), (uint16_t)size};
	put_padded((char *)cached + start_of_bytes, bytes->data, bytes->len);
	*slot = (uint32_t)cache->store.len + 1;
	cache->store.len += size + size % 2;
}

/* NULL unless a slot holds an event of this name. */
ALWAYS_INLINE const struct cached *
find_named(const struct pf_event_cache *cache, uint32_t slot, struct text name)
{
	if (!slot)
		return NULL;

	const struct cached *cached = (const void *)(cache->store.data + slot - 1);
	return text_equal(name, piece(cached, cached->name_at, cached->parts->text_at)) ? cached
											: NULL;
}

/* Events of one name may have several sets of keys, which mostly differ in their number. */
static uint64_t
count_fields(struct text fields)
{
	typedef uint8_t counters __attribute__((vector_size(SCAN_WIDTH)));
	counters counts = {0};

	for (size_t at = 0; at < fields.len; at += SCAN_WIDTH)
		counts -= (counters)(find_tab(scan_load(fields.ptr + at)) &
		    scan_first(MIN(fields.len - at, SCAN_WIDTH)));
	return (load_u64(&counts) + load_u64((char *)&counts + 8)) * 0x0101010101010101 >> 56;
}

/* A name whose slot another has taken uses the one beside it. */
struct str
pf_describe_event(struct pf_event_cache *cache, const struct ev *ev)
{
	size_t slot = (size_t)(quick_hash(ev->name, count_fields(ev->fields)) >> (64 - SLOT_BITS));
	const struct cached *cached = find_named(cache, cache->slots[slot], ev->name);

	if (!cached && cache->slots[slot])
		cached = find_named(cache, cache->slots[slot ^= 1], ev->name);
	if (cached) {
		const struct part *end = cached->parts + cached->count;
		struct text known = text_between(cached, cached->parts, end);
		size_t alike = text_common_length(ev->fields, known);

		if (alike == known.len && alike == ev->fields.len)
			return text_str(piece(cached, cached->start_of_bytes, end->bytes_at));
		if (follow(cache, cached, ev->fields, alike))
			return buf_str(&cache->bytes);
	}
	encode_anew(cache, &cache->slots[slot], ev);
	return buf_str(&cache->bytes);
}
