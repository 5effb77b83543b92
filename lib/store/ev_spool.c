/* A record is a head, and then either a whole event or patches to the recent one in a slot. */
#include "store/ev_spool.h"

#include "ev/store.h"
#include "store/short_time.h"

/* When this much is full, all recent events are forgotten. */
#define RECENT_SIZE (512 * KIB)

/* A longer event is not remembered. */
#define MOST_RECENT_EVENT (16 * KIB)

struct head {
	struct short_time time, duration;
	uint16_t slot : EV_SPOOL_SLOT_BITS, is_whole : 1;
} __attribute__((packed, may_alias));

/* The texts are the process, track and name; slack; the fields; and slack. */
struct recent {
	uint64_t note;
	uint16_t process_len, track_len, name_len, fields_len;
	char kind;
	char texts[];
} __attribute__((packed, may_alias));

struct patch {
	uint16_t offset; /* in the texts. The bytes may reach into slack */
	uint32_t bytes;
} __attribute__((packed, may_alias));

void
ev_spool_start(struct ev_spool *spool, struct diag *diag)
{
	*spool = (struct ev_spool){spool_new(diag), false, buf_new(diag)};
}

void
ev_spool_free(struct ev_spool *spool)
{
	spool_free(&spool->records);
	buf_free(&spool->recent);
}

static void
forget_all(struct ev_spool *spool)
{
	memset(spool->slots, 0, sizeof spool->slots);
	spool->recent.len = 0;
}

static void
remember(struct ev_spool *spool, size_t slot, const struct ev *ev, uint64_t note)
{
	size_t size = sizeof(struct recent) + ev->process.len + ev->track.len + ev->name.len +
	    SCAN_SLACK + ev->fields.len + SCAN_SLACK;

	if (size > MOST_RECENT_EVENT)
		return;
	if (spool->recent.len + size >= RECENT_SIZE)
		forget_all(spool);

	struct recent *recent = buf_new_item(&spool->recent, size);
	if (!recent)
		return;
	*recent = (struct recent){note, (uint16_t)ev->process.len, (uint16_t)ev->track.len,
	    (uint16_t)ev->name.len, (uint16_t)ev->fields.len, (char)ev->kind};

	char *to = put_text(put_text(put_text(recent->texts, ev->process), ev->track), ev->name);
	put_text(to + SCAN_SLACK, ev->fields);
	spool->slots[slot] = (uint32_t)((char *)recent - spool->recent.data) + 1;
}

/* NULL for an empty slot. */
static inline struct recent *
recent_in(const struct ev_spool *spool, size_t slot)
{
	return spool->slots[slot] ? (struct recent *)(spool->recent.data + spool->slots[slot] - 1)
				  : NULL;
}

/* Sets all but time and duration. */
static inline void
recall(const struct recent *recent, struct ev *ev)
{
	ev->kind = (enum ev_kind)recent->kind;
	ev->process = (struct text){recent->texts, recent->process_len};
	ev->track = (struct text){ev->process.ptr + ev->process.len, recent->track_len};
	ev->name = (struct text){ev->track.ptr + ev->track.len, recent->name_len};
	ev->fields = (struct text){ev->name.ptr + ev->name.len + SCAN_SLACK, recent->fields_len};
}

/* Lengths tell events apart nearly as well as their texts do, and far sooner. */
static inline size_t
slot_of(const struct ev *ev, uint64_t note)
{
	uint64_t shape = (uint64_t)ev->fields.len << 32 ^ (uint64_t)ev->name.len << 8 ^ ev->kind;

	return (size_t)((shape * 0x9e3779b97f4a7c15 + note * 0xc4ceb9fe1a85ec53) >>
	    (64 - EV_SPOOL_SLOT_BITS));
}

static inline bool
can_patch(const struct recent *recent, const struct ev *ev, uint64_t note)
{
	struct ev old;

	recall(recent, &old);
	return recent->note == note && old.kind == ev->kind && old.name.len == ev->name.len &&
	    old.fields.len == ev->fields.len &&
	    (note || (text_equal(old.track, ev->track) && text_equal(old.process, ev->process)));
}

/* Puts a text in place of the one at an offset, and writes the patches that do the same. */
ALWAYS_INLINE char *
put_patches(char *to, struct recent *recent, size_t offset, struct text text)
{
	for (size_t done = 0; done < text.len; done += SCAN_WIDTH) {
		scan_block block = scan_load(text.ptr + done);
		char *old = recent->texts + offset + done;
		unsigned changed = scan_bits(block != scan_load(old)) &
		    ((1U << MIN(text.len - done, SCAN_WIDTH)) - 1);

		memcpy(old, &block, sizeof block);
		while (changed) {
			unsigned at = (unsigned)__builtin_ctz(changed);
			struct patch *patch = (struct patch *)to;

			patch->offset = (uint16_t)(offset + done + at);
			patch->bytes = load_u32(text.ptr + done + at);
			changed &= ~0U << (at + sizeof patch->bytes);
			to += sizeof *patch;
		}
	}
	return to;
}

void
ev_spool_add(struct ev_spool *spool, const struct ev *ev, uint64_t note)
{
	size_t slot = slot_of(ev, note);
	struct recent *recent = recent_in(spool, slot);
	bool is_whole = !recent || !can_patch(recent, ev, note);

	/* Patches can take half again as much as the texts. */
	struct head *head = (struct head *)spool_record_room(&spool->records,
	    sizeof *head + (is_whole ? sizeof note + ev_packed_size(ev) : 2 * ev_packed_size(ev)));
	if (!head)
		return;
	*head = (struct head){shorten_time(ev->time), shorten_time(ev->duration),
	    slot % (1 << EV_SPOOL_SLOT_BITS), is_whole};

	char *to = (char *)(head + 1);
	if (is_whole) {
		to = put_packed_ev(put_bytes(to, &note, sizeof note), ev);
		remember(spool, slot, ev, note);
	} else {
		size_t name_at = ev->process.len + ev->track.len;

		to = put_patches(to, recent, name_at, ev->name);
		to = put_patches(to, recent, name_at + ev->name.len + SCAN_SLACK, ev->fields);
	}
	spool_commit_record(&spool->records, to);
}

bool
ev_spool_next(struct ev_spool *spool, struct ev *ev, uint64_t *note)
{
	struct str record;

	if (!spool->is_reading)
		forget_all(spool);
	spool->is_reading = true;
	if (!spool_next_record(&spool->records, &record))
		return false;

	const struct head *head = (const struct head *)record.ptr;
	ev->time = whole_time(head->time);
	ev->duration = whole_time(head->duration);
	if (head->is_whole) {
		*note = load_u64(head + 1);
		ev_unpack(str_after(record, sizeof *head + sizeof *note), ev);
		remember(spool, head->slot, ev, *note);
		return true;
	}

	struct recent *recent = recent_in(spool, head->slot);
	const struct patch *end = (const struct patch *)(record.ptr + record.len);
	for (const struct patch *patch = (const struct patch *)(head + 1); patch < end; patch++)
		memcpy(recent->texts + patch->offset, &patch->bytes, sizeof patch->bytes);
	recall(recent, ev);
	*note = recent->note;
	return true;
}
