#include "stacks/call_shape.h"

#include "stacks/frame_marks.h"

/* The most functions that can call each other in a ring and still be merged. */
#define LONGEST_CYCLE 32

/*
 * A new stack is a chain of old nodes, whose frames it has. It is known by the last of them, and 0
 * is the empty one. So stacks share what their nodes do.
 */
struct link {
	uint32_t root;
	uint32_t stack; /* that the node has become */
	uint32_t focused; /* that, as far as the innermost frame in focus */

	/* Of the stack that ends in this node. */
	uint32_t outer, depth;
	uint32_t added; /* its new node, once it has one */
};

static struct link *
link_at(const struct call_shape *shape, uint32_t node)
{
	return &BUF_ITEMS(&shape->links, struct link)[node];
}

static uint32_t
frame_at(const struct call_shape *shape, uint32_t node)
{
	return call_tree_node(shape->tree, node)->frame;
}

bool
call_shape_has_focus(const struct call_options *options)
{
	return !options->writer_focuses && selector_has_focus(options->selector);
}

bool
call_shape_is_asked(const struct call_options *options)
{
	const struct selector *selector = options->selector;
	bool hides = false;

	for (size_t i = 0; i < selector->count; i++)
		hides |= selector->tests[i].key == KEY_NAME && selector->tests[i].drops;
	return hides || call_shape_has_focus(options) || options->inverted ||
	    options->merges_recursion;
}

static unsigned
marks_of(struct call_shape *shape, uint32_t frame)
{
	const struct selector *selector = shape->options->selector;
	uint8_t *marks = BUF_SLOT(&shape->marks, uint8_t, frame);

	if (marks && !*marks) {
		struct call_frame parts = call_tree_frame_at(shape->tree, frame);

		(void)ev_take_line(&parts.source);
		*marks = (uint8_t)frame_marks(selector, parts.name, &shape->scratch);
		if (shape->options->lines && parts.source.len)
			*marks |= (uint8_t)frame_marks(selector, parts.source, &shape->scratch);
	}
	return marks ? *marks : 0;
}

/* Unless some name matches as a whole. */
static void
focus_on_parts(struct call_shape *shape)
{
	uint32_t count = interner_count(&shape->tree->frames);

	for (uint32_t frame = 0; frame < count; frame++) {
		if (marks_of(shape, frame) & MARK_FOCUS)
			return;
	}
	for (uint32_t frame = 0; frame < BUF_COUNT(&shape->marks, uint8_t); frame++) {
		if (frame_holds_focus(shape->options->selector,
			call_tree_frame_at(shape->tree, frame).name, &shape->scratch))
			BUF_ITEMS(&shape->marks, uint8_t)[frame] |= MARK_FOCUS;
	}
}

/*
 * Drops a last run of frames that repeats the run before it: a;b;a;b becomes a;b. The leaf and the
 * set of frames stay, so no function's self or inclusive weight changes.
 */
static uint32_t
merge_recursion(const struct call_shape *shape, uint32_t stack)
{
	uint32_t longest = MIN(link_at(shape, stack)->depth / 2, LONGEST_CYCLE);
	uint32_t shorter = stack;

	for (uint32_t len = 1; len <= longest; len++) {
		uint32_t later = stack;
		uint32_t earlier = shorter = link_at(shape, shorter)->outer;
		uint32_t alike = 0;

		for (; alike < len && frame_at(shape, later) == frame_at(shape, earlier); alike++) {
			later = link_at(shape, later)->outer;
			earlier = link_at(shape, earlier)->outer;
		}
		if (alike == len)
			return shorter;
	}
	return stack;
}

static void
follow_parent(struct call_shape *shape, uint32_t node, const struct link *parent)
{
	const struct call_options *options = shape->options;
	unsigned marks = marks_of(shape, frame_at(shape, node));
	bool awaits_focus = shape->has_focus && !options->inverted && !parent->stack;
	struct link *link = link_at(shape, node);

	*link = (struct link){parent->root, parent->stack, parent->focused};
	if (marks & MARK_HIDDEN || (awaits_focus && !(marks & MARK_FOCUS)))
		return;
	link->outer = parent->stack;
	link->depth = link_at(shape, parent->stack)->depth + 1;
	link->stack = options->merges_recursion ? merge_recursion(shape, node) : node;
	if (marks & MARK_FOCUS)
		link->focused = link->stack;
}

struct call_shape
call_shape_new(const struct call_options *options, struct call_tree *tree)
{
	struct buf empty = buf_new(tree->diag);
	struct call_shape shape = {
	    options, tree, call_shape_has_focus(options), empty, empty, 0, empty, empty};

	if (!BUF_SLOT(&shape.links, struct link, call_tree_size(tree) - 1))
		return shape;
	if (shape.has_focus && options->takes_parts)
		focus_on_parts(&shape);
	for (uint32_t node = 1; node < call_tree_size(tree); node++) {
		uint32_t parent = call_tree_node(tree, node)->parent;

		if (parent)
			follow_parent(&shape, node, link_at(&shape, parent));
		else
			link_at(&shape, node)->root = node;
	}
	return shape;
}

void
call_shape_free(struct call_shape *shape)
{
	BUFS_FREE(&shape->marks, &shape->links, &shape->path, &shape->scratch);
}

uint32_t
call_shape_root(const struct call_shape *shape, uint32_t node)
{
	return link_at(shape, node)->root;
}

bool
call_shape_take(struct call_shape *shape, uint32_t node)
{
	const struct link *link = link_at(shape, node);

	shape->taken = shape->has_focus && shape->options->inverted ? link->focused : link->stack;
	return shape->taken || !shape->has_focus;
}

static uint32_t
put_inverted(const struct call_shape *shape, uint32_t under)
{
	uint32_t stack = shape->taken;

	for (uint64_t depth = 0; stack && depth < shape->options->depth; depth++) {
		under = call_tree_child(shape->tree, under, frame_at(shape, stack));
		stack = link_at(shape, stack)->outer;
	}
	return under;
}

static uint32_t
put_upright(struct call_shape *shape, uint32_t under, uint64_t most_depth)
{
	uint32_t stack = shape->taken;

	for (; stack && !link_at(shape, stack)->added; stack = link_at(shape, stack)->outer)
		BUF_PUSH(&shape->path, stack);
	if (stack)
		under = link_at(shape, stack)->added;
	for (; shape->path.len; BUF_POP(&shape->path, uint32_t)) {
		stack = *BUF_LAST(&shape->path, uint32_t);
		if (link_at(shape, stack)->depth <= most_depth)
			under = call_tree_child(shape->tree, under, frame_at(shape, stack));
		link_at(shape, stack)->added = under;
	}
	return under;
}

uint32_t
call_shape_put(struct call_shape *shape, uint32_t under, bool *is_shortened)
{
	const struct call_options *options = shape->options;

	*is_shortened = link_at(shape, shape->taken)->depth > options->depth;
	if (!shape->taken)
		return call_tree_child(
		    shape->tree, under, call_tree_frame(shape->tree, HIDDEN_STACK, TEXT("")));
	if (options->inverted && options->writer_inverts)
		return put_upright(shape, under, UINT64_MAX);
	return options->inverted ? put_inverted(shape, under)
				 : put_upright(shape, under, options->depth);
}
