/* Any thread finds the sites of a block's slices, and reads and hashes its samples. */
#include "ev/block.h"
#include "stacks/call_builder.h"

/* The block's result is an array of these. */
struct hashed_sample {
	struct ev_sample sample;
	struct long_hash hash;
	size_t index; /* of its event */
};

/* Its scratch is an array of these, each filled in at the first slice of a site. */
struct site {
	const struct ev_track *track;
	uint32_t frame;
	enum kind kind;
	bool has_frame;
};

/* Whether it is not like the others of its site. */
static bool
stands_apart(const struct builder *builder, const struct ev *slice)
{
	return is_llvm_total(slice) ||
	    (slice->fields.len && call_tree_wants_source(builder->tree, slice->name) &&
		ev_file_of_slice(slice).len);
}

static void
hash_sample(
    const struct builder *builder, struct ev_block *block, const struct ev *ev, size_t index)
{
	struct hashed_sample *hashed = BUF_NEW(&block->result, struct hashed_sample);

	if (!hashed)
		return;
	if (!ev_peek_sample(ev, &hashed->sample) || hashed->sample.has_bad_weight ||
	    ev_lane_of(ev)) {
		BUF_POP(&block->result, struct hashed_sample);
		return;
	}
	if (hashed->sample.is_spe)
		hashed->sample.stack = ev_spe_frame(ev->fields, &block->scratch);
	hashed->hash = call_tree_hash(builder->tree, &hashed->sample);
	hashed->index = index;
}

void
builder_prepare(const struct ev_sink *sink, struct ev_block *block)
{
	const struct builder *builder = (const struct builder *)sink;
	struct block_event *events = BUF_ITEMS(&block->events, struct block_event);
	size_t last_site = ev_block_intern(block);

	for (size_t i = 0; i < ev_block_count(block); i++) {
		struct ev ev = ev_block_at(block, i);

		if (ev.kind == EV_INSTANT)
			hash_sample(builder, block, &ev, i);
		else if (events[i].site && stands_apart(builder, &ev))
			events[i].site = 0;
	}
	block->scratch.len = 0;
	if (!BUF_SLOT(&block->scratch, struct site, last_site))
		block->events.len = 0;
}

static NOINLINE void
put_whole(struct builder *builder, const struct ev_block *block, size_t index)
{
	struct ev ev = ev_block_visit(block, index);

	ev_put(builder->next, &ev);
}

static void
take_sample(struct builder *builder, const struct ev_block *block, struct hashed_sample *hashed)
{
	struct ev ev = ev_block_visit(block, hashed->index);
	struct ev place = ev_new(EV_INSTANT, ev.process, ev.track, ev.name);

	builder_add_sample(builder, &ev, &hashed->sample, hashed->hash);
	nester_observe(builder->nester, &place, ev.time);
}

/* False if its slices must be put whole. */
static NOINLINE bool
open_site(struct builder *builder, struct site *site, const struct ev_block *block, size_t index)
{
	struct ev slice = ev_block_visit(block, index);

	site->kind = builder_classify(builder, &slice, slice_category(&slice));
	site->track = site->kind == KIND_DRAWN ? NULL : nester_track(builder->nester, &slice);
	return site->track != NULL;
}

static void
take_slice(struct builder *builder, struct site *site, const struct ev_block *block, size_t index)
{
	const struct block_event *event = BUF_ITEMS(&block->events, struct block_event) + index;
	bool is_taken = event->duration && builder_takes(builder, site->kind);

	if (is_taken && !site->has_frame) {
		site->frame =
		    call_tree_frame(builder->tree, ev_block_at(block, index).name, TEXT(""));
		site->has_frame = true;
	}
	nester_add(builder->nester, site->track, event->time, event->duration,
	    is_taken ? builder_excerpt(builder, site->frame, site->kind) : (struct str){0});
}

void
builder_take(struct ev_sink *sink, const struct ev_block *block)
{
	struct builder *builder = (struct builder *)sink;
	const struct block_event *events = BUF_ITEMS(&block->events, struct block_event);
	struct hashed_sample *samples = BUF_ITEMS(&block->result, struct hashed_sample);
	size_t next = 0;

	for (size_t i = 0; i < ev_block_count(block) && !builder->diag->stopped; i++) {
		struct site *site = &BUF_ITEMS(&block->scratch, struct site)[events[i].site];
		bool is_sample = next < BUF_COUNT(&block->result, struct hashed_sample) &&
		    samples[next].index == i;

		if (builder->has_put_stack && is_sample) {
			take_sample(builder, block, &samples[next]);
		} else if (builder->has_put_stack && events[i].site &&
		    (site->track || open_site(builder, site, block, i))) {
			take_slice(builder, site, block, i);
		} else {
			put_whole(builder, block, i);
			builder->has_put_stack |= is_sample || events[i].site;
		}
		next += is_sample;
	}
}
