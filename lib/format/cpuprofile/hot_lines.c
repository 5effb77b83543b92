#include "format/cpuprofile/hot_lines.h"

#include "ev/fields.h"
#include "ev/sample.h"
#include "format/cpuprofile/node.h"

/* Those of a node are in a row. Line 0 has its hits that V8 gave no line. */
struct line_ticks {
	uint32_t node, line, ticks;
};

/* 0 if the object has no such count. */
static uint32_t
count_in(struct profile *profile, const struct json *json, json_token *object, struct str key)
{
	if (object->type != JSMN_OBJECT)
		return 0;
	JSON_EACH (member, object) {
		if (str_equal(json_bytes(json, member, &profile->bytes), key))
			return node_position(json_span(json, member + 1), 1);
	}
	return 0;
}

void
hot_lines_read(struct profile *profile, uint32_t node, const struct json *json, json_token *record)
{
	struct line_ticks rest = {node, 0, count_in(profile, json, record, STR("hitCount"))};
	size_t len = profile->ticks.len;

	JSON_EACH (member, record) {
		if (member[1].type != JSMN_ARRAY ||
		    !str_equal(json_bytes(json, member, &profile->bytes), STR("positionTicks")))
			continue;
		JSON_EACH (item, member + 1) {
			struct line_ticks own = {node, count_in(profile, json, item, STR("line")),
			    count_in(profile, json, item, STR("ticks"))};

			if (own.ticks)
				BUF_PUSH(&profile->ticks, own);
			rest.ticks -= MIN(rest.ticks, own.ticks);
		}
	}
	if (rest.ticks && profile->ticks.len > len)
		BUF_PUSH(&profile->ticks, rest);
}

struct speller {
	const struct node_tree *tree;
	struct ev_sink *sink;
	struct text process, track;
	struct ev_stack callers, stack;
	struct buf path; /* of the callers: where each one's frame ends, and its node */
	struct buf missing, name, source;
};

struct caller {
	size_t end;
	uint32_t node;
};

static const struct tree_frame *
frame_of(const struct speller *speller, uint32_t node)
{
	return node_tree_frame(speller->tree, node_tree_at(speller->tree, node)->frame);
}

/* The line of a sample is the one that ran, so it no longer tells anonymous functions apart. */
static struct text
name_of(struct speller *speller, const struct tree_frame *frame)
{
	return node_tree_sample_name(speller->tree, frame, &speller->name, &speller->source);
}

/* Makes `callers` the stack of a node. It mostly shares all but its end with the one before. */
static void
move_to(struct speller *speller, uint32_t node)
{
	const struct caller *path = BUF_ITEMS(&speller->path, struct caller);
	size_t depth = node ? node_tree_at(speller->tree, node)->depth : 0;

	for (; depth &&
	     (depth > BUF_COUNT(&speller->path, struct caller) || path[depth - 1].node != node);
	     depth--) {
		BUF_PUSH(&speller->missing, node);
		node = node_tree_at(speller->tree, node)->parent;
	}
	speller->callers.fields.len = depth ? path[depth - 1].end : 0;
	speller->callers.depth = depth;
	speller->path.len = depth * sizeof *path;
	for (; speller->missing.len; BUF_POP(&speller->missing, uint32_t)) {
		struct caller caller = {.node = *BUF_LAST(&speller->missing, uint32_t)};

		ev_stack_add(&speller->callers, name_of(speller, frame_of(speller, caller.node)),
		    TEXT(""), 0);
		caller.end = speller->callers.fields.len;
		BUF_PUSH(&speller->path, caller);
	}
}

static void
put_sample(struct speller *speller, struct line_ticks leaf, uint64_t ns)
{
	const struct tree_frame *frame = frame_of(speller, leaf.node);
	struct ev_frames callers = ev_stack_frames(&speller->callers);
	struct ev_stack *stack = &speller->stack;

	ev_stack_clear(stack);
	ev_stack_add_frames(stack, &callers);
	ev_stack_add(stack, name_of(speller, frame), node_tree_url(speller->tree, frame),
	    frame->fields ? leaf.line : 0);
	ev_stack_finish(stack, TEXT(""), ns * EV_NS, EV_UNIT_TIME);
	if (leaf.ticks)
		ev_add_uint(&stack->fields, EV_UNIT_SAMPLES, leaf.ticks);

	struct ev ev = ev_stack_event(stack, 0, speller->process, speller->track);
	if (!speller->tree->diag->stopped)
		ev_put(speller->sink, &ev);
}

static void
move_to_caller(struct speller *speller, uint32_t node)
{
	const struct tree_node *callee = node_tree_at(speller->tree, node);

	move_to(speller, callee->depth > 1 ? callee->parent : 0);
}

/* Shares out a node's time among its lines, exactly. Returns the lines of the next node. */
static const struct line_ticks *
put_lines(struct speller *speller, const struct line_ticks *first, const struct line_ticks *end,
    uint64_t ns)
{
	const struct line_ticks *next = first;
	uint64_t ticks = 0;

	for (; next < end && next->node == first->node; next++)
		ticks += next->ticks;
	if (ns)
		move_to_caller(speller, first->node);
	for (const struct line_ticks *line = first; line < next && ns; line++) {
		uint64_t part = (uint64_t)((uint128)ns * line->ticks / ticks);

		put_sample(speller, *line, part);
		ns -= part;
		ticks -= line->ticks;
	}
	return next;
}

static int
by_node(const void *a, const void *b)
{
	const struct line_ticks *left = a;
	const struct line_ticks *right = b;

	if (left->node != right->node)
		return left->node < right->node ? -1 : 1;
	return (left->line > right->line) - (left->line < right->line);
}

void
hot_lines_put(struct profile *profile, const struct buf *times, struct text process,
    struct text track, struct ev_sink *sink)
{
	struct diag *diag = profile->tree.diag;
	struct speller speller = {&profile->tree, sink, process, track, ev_stack_new(diag),
	    ev_stack_new(diag), buf_new(diag), buf_new(diag), buf_new(diag), buf_new(diag)};
	const struct line_ticks *ticks = BUF_ITEMS(&profile->ticks, struct line_ticks);
	const struct line_ticks *end = ticks + BUF_COUNT(&profile->ticks, struct line_ticks);

	BUF_SORT(&profile->ticks, struct line_ticks, by_node);
	ev_put(sink,
	    &(struct ev){
		.kind = EV_FACT, .name = EV_UNITS_FACT, .fields = TEXT("\tsamples=samples")});
	for (uint32_t node = 0; node < BUF_COUNT(times, struct node_time) && !diag->stopped;
	     node++) {
		struct node_time time = BUF_ITEMS(times, struct node_time)[node];

		if (ticks < end && ticks->node == node) {
			ticks = put_lines(&speller, ticks, end, time.self);
		} else if (time.self) {
			move_to_caller(&speller, node);
			put_sample(&speller, (struct line_ticks){node}, time.self);
		}
		if (time.collecting) {
			move_to(&speller, node);
			put_sample(&speller, (struct line_ticks){profile->tree.collector},
			    time.collecting);
		}
	}
	ev_stack_free(&speller.callers);
	ev_stack_free(&speller.stack);
	BUFS_FREE(&speller.path, &speller.missing, &speller.name, &speller.source);
}
