#include "base/utf8.h"
#include "ev/sample.h"
#include "format/heapprofile/heapprofile.h"
#include "format/heapprofile/tree.h"
#include "json/probe.h"

/* An old CPU profile has a "head" too, but no sizes. */
enum evidence
heapprofile_probe(struct input *in)
{
	struct json_probe probe;
	bool has_head = false;

	if (!json_probe_start(&probe, in))
		return EVIDENCE_NONE;
	while (json_probe_next(&probe)) {
		has_head |= json_probe_is(&probe, probe.depth, "head");
		if ((has_head && json_probe_is(&probe, probe.depth, "selfSize")) ||
		    (json_probe_is(&probe, probe.depth, "ordinal") && probe.depth == 3 &&
			probe_has(in, probe_skip_blanks(in, probe_text_start(in) + 1),
			    STR("\"samples\""))))
			return EVIDENCE_STRONG;
	}
	return EVIDENCE_WEAK;
}

/* The inspector's protocol wraps a profile. Its "samples" only repeat the sizes, one by one. */
static void
read_profile(struct json_walk *walk, struct profile *profile, struct buf *nodes)
{
	size_t depth = json_accept(walk->in, '{');

	while (depth && !walk->lost) {
		if (!json_walk_key(walk))
			depth--;
		else if (json_walk_enter(walk, STR("head"), '{'))
			heap_read_tree(walk, profile, nodes);
		else if (json_walk_enter(walk, STR("result"), '{') ||
		    json_walk_enter(walk, STR("profile"), '{'))
			depth++;
		else
			json_walk_skip(walk);
	}
	if (!walk->lost && json_peek(walk->in) >= 0)
		json_walk_lose(walk, "nothing after the profile");
}

struct speller {
	const struct node_tree *tree;
	struct ev_sink *sink;
	struct ev_stack stack;
	struct buf marks; /* by depth */
	struct buf name, scratch;
	uint64_t count;
};

static void
mark(struct speller *speller)
{
	struct ev_stack_mark *mark =
	    BUF_SLOT(&speller->marks, struct ev_stack_mark, speller->stack.depth);

	if (mark)
		*mark = ev_stack_mark(&speller->stack);
}

static void
return_to(struct speller *speller, size_t depth)
{
	if (depth)
		ev_stack_return_to(
		    &speller->stack, &BUF_ITEMS(&speller->marks, struct ev_stack_mark)[depth]);
	else
		ev_stack_clear(&speller->stack);
}

/* The head is V8's "(root)", which is in no stack but its own. */
static void
put_node(struct speller *speller, const struct heap_node *node)
{
	const struct tree_frame *frame =
	    node->frame ? node_tree_frame(speller->tree, node->frame) : NULL;
	struct text name = frame
	    ? node_tree_sample_name(speller->tree, frame, &speller->name, &speller->scratch)
	    : EV_UNKNOWN_FRAME;
	struct text url = frame && !speller->sink->needs.ignores_slice_arguments
	    ? node_tree_url(speller->tree, frame)
	    : TEXT("");

	return_to(speller, node->depth ? node->depth - 1 : 0);
	ev_stack_add(&speller->stack, name, url, url.len ? frame->line : 0);
	mark(speller);
	if (!node->bytes)
		return;
	ev_stack_finish(&speller->stack, TEXT(""), node->bytes * EV_WEIGHT_ONE, EV_UNIT_BYTES);

	struct ev sample = ev_stack_event(&speller->stack, 0, TEXT(""), TEXT(""));
	if (!speller->tree->diag->stopped)
		ev_put(speller->sink, &sample);
	speller->count++;
}

void
heapprofile_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct diag *diag = in->diag;
	struct json_walk walk = json_walk_new(in);
	struct profile profile = profile_new(diag);
	struct buf nodes = buf_new(diag);
	struct speller speller = {
	    &profile.tree, sink, ev_stack_new(diag), buf_new(diag), buf_new(diag), buf_new(diag)};

	(void)options;
	input_accept(in, STR(UTF8_BOM));
	read_profile(&walk, &profile, &nodes);
	input_nowhere(in);
	BUF_EACH (const struct heap_node, node, &nodes) {
		if (!diag->stopped)
			put_node(&speller, node);
	}
	if (!walk.lost && !nodes.len)
		diag_fail(diag, "this is not a V8 heap profile: it has no \"head\"");
	else if (!walk.lost && !speller.count)
		diag_warn(diag, "heapprofile.empty", "the profile has no allocations");
	ev_stack_free(&speller.stack);
	BUFS_FREE(&speller.marks, &speller.name, &speller.scratch, &nodes);
	profile_free(&profile);
	json_walk_free(&walk);
}
