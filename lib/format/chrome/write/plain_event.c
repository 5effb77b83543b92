#include "base/scan_first.h"
#include "format/chrome/write/encoder.h"

#define BEFORE_PHASE ",{\"ph\":\""
#define MILLISECOND ((uint32_t)EV_MS)

/* Of a text of at most SCAN_WIDTH bytes. */
static inline scan_block
block_of(struct text text)
{
	return text.len ? scan_load(text.ptr) & scan_first(text.len) : (scan_block){0};
}

static inline struct plain_track *
slot_for(struct plain_writer *plain, scan_block process, scan_block track)
{
	uint64_t hash = (load_u64(&process) * 31 + load_u64(&track)) * 0x9e3779b97f4a7c15;

	return &plain->tracks[hash >> (64 - PLAIN_TRACK_BITS)];
}

static inline bool
has_short_place(const struct ev *ev)
{
	return ev->process.len <= SCAN_WIDTH && ev->track.len <= SCAN_WIDTH;
}

void
plain_remember(struct plain_writer *plain, const struct ev *ev, const struct ids *ids)
{
	if (!has_short_place(ev))
		return;

	struct plain_track *slot = slot_for(plain, block_of(ev->process), block_of(ev->track));
	char *end = put_bytes(PUT(slot->opening, BEFORE_PHASE "X"), ids->text, ids->len);
	slot->opening_len = (uint8_t)(PUT(end, ",\"ts\":") - slot->opening);
	slot->process = block_of(ev->process);
	slot->track = block_of(ev->track);
	slot->index = ids->track->index;
}

static inline const struct plain_track *
find_track(struct plain_writer *plain, const struct ev *ev)
{
	if (!has_short_place(ev))
		return NULL;

	scan_block process = block_of(ev->process);
	scan_block track = block_of(ev->track);
	const struct plain_track *slot = slot_for(plain, process, track);
	unsigned alike = scan_bits((slot->process == process) & (slot->track == track));
	return alike == (1U << SCAN_WIDTH) - 1 && slot->opening_len ? slot : NULL;
}

/* These two give what put_microseconds() does. */
static NOINLINE char *
put_any_time(char *to, uint64_t time)
{
	return put_microseconds(to, time);
}

static inline char *
put_time(struct plain_writer *plain, char *to, uint64_t time)
{
	if (time - plain->millisecond_start >= plain->millisecond_span) {
		if (time < MILLISECOND)
			return put_any_time(to, time);
		plain->millisecond_start = time - time % MILLISECOND;
		plain->millisecond_span = MILLISECOND;
		plain->digit_count =
		    (size_t)(put_uint(plain->digits, time / MILLISECOND) - plain->digits);
	}

	uint32_t ps = (uint32_t)(time - plain->millisecond_start);
	uint32_t ns = ps / 1000;
	size_t digit_count = plain->digit_count;
	memcpy(to, plain->digits, SCAN_WIDTH);
	return put_fraction(put_triple(to + digit_count, ns / 1000), ns % 1000, ps % 1000);
}

static inline char *
put_length(char *to, uint64_t ps)
{
	uint32_t ns = (uint32_t)ps / 1000;

	if (ps >= MILLISECOND)
		return put_any_time(to, ps);
	return put_fraction(put_leading_triple(to, ns / 1000), ns % 1000, (uint32_t)ps % 1000);
}

/* NULL if it needs an escape. */
ALWAYS_INLINE char *
put_caption(char *to, struct caption caption)
{
	to = put_unless(
	    PUT(to, ",\"name\":\""), caption.name.ptr, caption.name.len, find_quote_or_backslash);
	if (to && caption.category.len)
		to = put_unless(PUT(to, "\",\"cat\":\""), caption.category.ptr,
		    caption.category.len, find_quote_or_backslash);
	return to ? PUT(to, "\"") : NULL;
}

static NOINLINE char *
put_escaped_caption(struct encoder *encoder, char *to, struct caption caption)
{
	buf_commit(encoder->to, to);
	add_caption(encoder, caption);
	return buf_room(encoder->to, encoder->plain.fields.args.len + strlen("}\n"));
}

bool
plain_write(struct encoder *encoder, const struct ev *ev)
{
	struct plain_writer *plain = &encoder->plain;
	struct output *out = encoder->out;
	const struct plain_track *track = find_track(plain, ev);
	ev_time time = ev->time - encoder->base;

	if (!track || (uint128)time >= FIRST_BLURRED_TIME || (uint128)ev->duration >> 64 ||
	    !plain_fields_take(&plain->fields, ev->fields))
		return false;

	struct thread *thread = BUF_ITEMS(&encoder->threads, struct thread) + track->index;
	struct caption caption = {ev->name, plain->fields.category};
	if (ev->kind == EV_SLICE)
		nesting_check(&encoder->nesting, &thread->latest_slice, ev);
	else if (thread->edges)
		edges_follow(
		    BUF_ITEMS(&encoder->edges, struct edges) + thread->edges - 1, ev, &caption);
	else
		return false;

	struct text args = plain->fields.args;
	char *to = buf_room(&out->buf,
	    sizeof track->opening + 3 * NUMBER_SIZE + caption.name.len + caption.category.len +
		args.len);
	if (!to)
		return true;
	memcpy(to, track->opening, sizeof track->opening);
	to[strlen(BEFORE_PHASE)] = (char)ev->kind;
	to = put_time(plain, to + track->opening_len, (uint64_t)time);
	if (ev->kind == EV_SLICE)
		to = put_length(PUT(to, ",\"dur\":"), (uint64_t)ev->duration);

	char *after = put_caption(to, caption);
	if (after || (after = put_escaped_caption(encoder, to, caption)))
		buf_commit(&out->buf, PUT(put_text(after, args), "}\n"));
	output_tick(out);
	return true;
}
