#include "filter/cut/track_ends.h"

#include "ev/quick_hash.h"

#define SLOT_BITS 8

static struct text
place_of(const struct ev_block *block, const struct block_event *event)
{
	return (struct text){block->text.data + event->start,
	    MAX(event->process_len, 1) + 1 + MAX(event->track_len, 1)};
}

void
track_ends_prepare(struct ev_block *block)
{
	const struct block_event *slots[1 << SLOT_BITS] = {0};
	const struct block_event **slot = slots;

	BUF_EACH (const struct block_event, event, &block->events) {
		struct text place = place_of(block, event);

		if (event->kind != EV_SLICE)
			continue;
		if (!*slot || !text_equal(place, place_of(block, *slot))) {
			slot = &slots[quick_hash(place, 0) >> (64 - SLOT_BITS)];
			if (*slot && !text_equal(place, place_of(block, *slot))) {
				BUF_PUSH(&block->result, **slot);
				*slot = NULL;
			}
		}
		if (!*slot || event->time + event->duration > (*slot)->time + (*slot)->duration)
			*slot = event;
	}
	for (size_t i = 0; i < COUNT_OF(slots); i++) {
		if (slots[i])
			BUF_PUSH(&block->result, *slots[i]);
	}
}

void
track_ends_take(struct track_ends *ends, const struct ev_block *block, struct str prepared)
{
	struct block_event event;
	struct ev_block one = {.events = {(char *)&event, sizeof event}, block->text};

	for (; prepared.len >= sizeof event; prepared = str_after(prepared, sizeof event)) {
		memcpy(&event, prepared.ptr, sizeof event);

		struct ev slice = ev_block_at(&one, 0);
		track_ends_note(ends, &slice);
	}
}

void
track_ends_put(const struct track_ends *ends, struct ev_sink *sink)
{
	for (size_t i = 0; i < BUF_COUNT(&ends->ends, ev_time); i++) {
		const struct ev_track *track = table_at(&ends->tracks->tracks, i);
		struct ev point = ev_new(EV_FLOW_STEP, track->process->id, track->id, TEXT(""));

		point.time = BUF_ITEMS(&ends->ends, ev_time)[i] + EV_TIME_MIN - 1;
		if (point.time >= EV_TIME_MIN)
			ev_put(sink, &point);
	}
}
