#include "ev/block.h"

#include "ev/args.h"
#include "ev/quick_hash.h"

#define SLOT_BITS 10

/* The latest site with some hash. A collision only costs a second number for one site. */
struct slot {
	uint32_t start, len; /* of its text */
	uint16_t site;
};

/* A slice's texts to the end of any category and lane; or nothing, if it has another attribute. */
static struct text
site_text(const struct ev *slice)
{
	const struct str lane = STR("\t@lane=");
	struct text rest = slice->fields;

	ev_take_leading_category(&rest);
	if (str_starts(text_str(rest), lane))
		rest = text_after(rest, 1 + scan(rest.ptr + 1, rest.len - 1, find_tab));
	if (scan(rest.ptr, rest.len, find_at) < rest.len)
		return (struct text){0};
	return text_trusted(str_between(slice->process.ptr, rest.ptr));
}

size_t
ev_block_intern(struct ev_block *block)
{
	struct slot slots[1 << SLOT_BITS] = {0};
	struct block_event *events = BUF_ITEMS(&block->events, struct block_event);
	uint16_t count = 0;
	uint16_t outdated = 0; /* sites up to this one came before an untimed event */

	for (size_t i = 0; i < ev_block_count(block) && count < UINT16_MAX; i++) {
		struct ev ev = ev_block_at(block, i);
		struct text text = ev.kind == EV_SLICE ? site_text(&ev) : (struct text){0};

		if (!ev_is_timed(ev.kind))
			outdated = count;
		if (!text.len)
			continue;

		struct slot *slot =
		    &slots[quick_hash(ev.name, quick_hash(ev.track, 0)) >> (64 - SLOT_BITS)];
		if (slot->site <= outdated ||
		    !text_equal(text, (struct text){block->text.data + slot->start, slot->len}))
			*slot = (struct slot){events[i].start, (uint32_t)text.len, ++count};
		events[i].site = slot->site;
	}
	return count;
}
