/* A record is a head, and then either a whole event or patches to the recent one in a slot. */
#include "order/ev_queue.h"

#include "ev/quick_hash.h"
#include "ev/store.h"
#include "order/short_time.h"

/* When this much is full, all recent events are forgotten. */
#define RECENT_SIZE MIB

/* A longer event is not remembered. */
#define MOST_RECENT_EVENT (16 * KIB)

struct head {
	struct short_time time, duration;
	uint16_t slot : 15, is_whole : 1;
} __attribute__((packed, may_alias));

/* An event without its time. */
struct whole {
	uint64_t note;
	uint32_t size;
	char packed[];
} __attribute__((packed, may_alias));

struct patch {
	uint16_t offset; /* in the fields. The last may reach into their slack */
	uint32_t bytes;
} __attribute__((packed, may_alias));

void
ev_queue_start(struct ev_queue *queue, struct diag *diag)
{
	*queue = (struct ev_queue){spill_queue_new(diag), buf_new(diag)};
}

void
ev_queue_free(struct ev_queue *queue)
{
	spill_queue_free(&queue->records);
	buf_free(&queue->recent);
}

static void
forget_all(struct ev_queue *queue)
{
	memset(queue->slots, 0, sizeof queue->slots);
	queue->recent.len = 0;
}

static void
remember(struct ev_queue *queue, size_t slot, const struct whole *whole)
{
	size_t size = sizeof *whole + whole->size;

	if (size > MOST_RECENT_EVENT)
		return;
	if (queue->recent.len + size + SCAN_SLACK >= RECENT_SIZE)
		forget_all(queue);

	char *to = buf_new_item(&queue->recent, size + SCAN_SLACK);
	if (to) {
		put_padded(to, (const char *)whole, size);
		queue->slots[slot] = (uint32_t)(to - queue->recent.data) + 1;
	}
}

static inline struct whole *
recent_in(const struct ev_queue *queue, size_t slot)
{
	return (struct whole *)(queue->recent.data + queue->slots[slot] - 1);
}

static inline void
unpack(const struct whole *whole, struct ev *ev)
{
	ev_unpack((struct str){whole->packed, whole->size}, ev);
}

/* The fields come last in a packed event. */
static inline char *
fields_in(struct whole *whole, size_t len)
{
	return whole->packed + whole->size - len;
}

static inline bool
differs_only_in_fields(const struct whole *whole, const struct ev *ev, uint64_t note)
{
	struct ev old;

	unpack(whole, &old);
	return whole->note == note && old.kind == ev->kind && old.fields.len == ev->fields.len &&
	    text_equal(old.name, ev->name) && text_equal(old.track, ev->track) &&
	    text_equal(old.process, ev->process);
}

/* Writes the patches that turn `old` into the fields, and makes it so. */
static inline char *
put_patches(char *to, char *old, struct text fields)
{
	for (size_t done = 0; done < fields.len; done += SCAN_WIDTH) {
		scan_block block = scan_load(fields.ptr + done);
		unsigned changed = scan_bits(block != scan_load(old + done)) &
		    ((1U << MIN(fields.len - done, SCAN_WIDTH)) - 1);

		memcpy(old + done, &block, sizeof block);
		while (changed) {
			unsigned at = (unsigned)__builtin_ctz(changed);
			struct patch *patch = (struct patch *)to;

			patch->offset = (uint16_t)(done + at);
			patch->bytes = load_u32(fields.ptr + done + at);
			changed &= ~0U << (at + sizeof patch->bytes);
			to += sizeof *patch;
		}
	}
	return to;
}

void
ev_queue_add(struct ev_queue *queue, const struct ev *ev, uint64_t note)
{
	uint64_t seed = note + ((uint64_t)ev->fields.len << 40) + ((uint64_t)ev->kind << 20);
	size_t slot = quick_hash(ev->name, seed) >> (64 - EV_QUEUE_SLOT_BITS);
	size_t size = ev_packed_size(ev);

	/* Patches can take half again as much as the fields. */
	struct head *head = (struct head *)spill_queue_room(&queue->records,
	    sizeof *head + sizeof(struct whole) + size + MIN(size, MOST_RECENT_EVENT));
	if (!head)
		return;

	bool is_whole =
	    !queue->slots[slot] || !differs_only_in_fields(recent_in(queue, slot), ev, note);
	*head = (struct head){
	    shorten_time(ev->time), shorten_time(ev->duration), slot & 0x7fff, is_whole};
	if (!is_whole) {
		char *old = fields_in(recent_in(queue, slot), ev->fields.len);

		spill_queue_commit(
		    &queue->records, put_patches((char *)(head + 1), old, ev->fields));
		return;
	}

	struct whole *whole = (struct whole *)(head + 1);
	whole->note = note;
	whole->size = (uint32_t)size;
	spill_queue_commit(&queue->records, put_packed_ev(whole->packed, ev));
	remember(queue, slot, whole);
}

void
ev_queue_rewind(struct ev_queue *queue)
{
	forget_all(queue);
}

/* Has the processor fetch what the next record will need. */
static inline void
fetch_ahead(const struct ev_queue *queue)
{
	const struct head *next = (const struct head *)spill_queue_peek(&queue->records);

	if (next && !next->is_whole) {
		const char *recent = (const char *)recent_in(queue, next->slot);

		__builtin_prefetch(recent);
		__builtin_prefetch(recent + 64);
	}
}

bool
ev_queue_next(struct ev_queue *queue, struct ev *ev, uint64_t *note)
{
	struct str record;

	if (!spill_queue_next(&queue->records, &record))
		return false;

	const struct head *head = (const struct head *)record.ptr;
	fetch_ahead(queue);
	ev->time = whole_time(head->time);
	ev->duration = whole_time(head->duration);
	if (head->is_whole) {
		const struct whole *whole = (const struct whole *)(head + 1);

		remember(queue, head->slot, whole);
		unpack(whole, ev);
		*note = whole->note;
		return true;
	}

	struct whole *recent = recent_in(queue, head->slot);
	const struct patch *end = (const struct patch *)(record.ptr + record.len);
	unpack(recent, ev);
	*note = recent->note;

	char *fields = fields_in(recent, ev->fields.len);
	for (const struct patch *patch = (const struct patch *)(head + 1); patch < end; patch++)
		memcpy(fields + patch->offset, &patch->bytes, sizeof patch->bytes);
	return true;
}
