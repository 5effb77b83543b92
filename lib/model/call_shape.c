#include "model/call_shape.h"

#include "ev/pattern.h"

/* The most functions that can call each other in a ring and still be merged. */
#define LONGEST_CYCLE 32

enum { MARK_KNOWN = 1, MARK_HIDDEN = 2, MARK_FOCUS = 4 };

struct call_shape
call_shape_new(const struct call_options *options, struct call_tree *tree)
{
	struct buf empty = buf_new(tree->diag);

	return (struct call_shape){options, tree, empty, empty, empty};
}

void
call_shape_free(struct call_shape *shape)
{
	buf_free(&shape->marks);
	buf_free(&shape->frames);
	buf_free(&shape->scratch);
}

bool
call_shape_is_asked(const struct call_options *options)
{
	return options->hidden.count || options->focus.count || options->inverted ||
	    options->merges_recursion;
}

static bool
matches(struct call_shape *shape, const struct call_patterns *patterns, struct call_frame frame)
{
	(void)ev_take_line(&frame.source);
	for (size_t i = 0; i < patterns->count; i++) {
		if (text_matches(frame.name, patterns->items[i], &shape->scratch) ||
		    (shape->options->lines && frame.source.len &&
			text_matches(frame.source, patterns->items[i], &shape->scratch)))
			return true;
	}
	return false;
}

static unsigned
marks_of(struct call_shape *shape, uint32_t frame)
{
	uint8_t *marks = BUF_SLOT(&shape->marks, uint8_t, frame);

	if (marks && !*marks) {
		struct call_frame parts = call_tree_frame_at(shape->tree, frame);

		*marks = MARK_KNOWN;
		*marks |= matches(shape, &shape->options->hidden, parts) ? MARK_HIDDEN : 0;
		*marks |= matches(shape, &shape->options->focus, parts) ? MARK_FOCUS : 0;
	}
	return marks ? *marks : 0;
}

static void
reverse(uint32_t *frames, size_t count)
{
	for (size_t i = 0; i < count / 2; i++) {
		uint32_t first = frames[i];

		frames[i] = frames[count - 1 - i];
		frames[count - 1 - i] = first;
	}
}

/*
 * Drops each run of frames that repeats the run before it: a;b;a;b;c becomes a;b;c. The leaf and
 * the set of frames stay, so no function's self or inclusive weight changes. Returns the new count.
 */
static size_t
merge_recursion(uint32_t *frames, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		frames[kept++] = frames[i];
		for (size_t len = 1; len <= MIN(kept / 2, LONGEST_CYCLE); len++) {
			const uint32_t *run = frames + kept - len;

			if (run[-1] == run[len - 1] &&
			    memcmp(run - len, run, len * sizeof *run) == 0) {
				kept -= len;
				break;
			}
		}
	}
	return kept;
}

bool
call_shape_take(struct call_shape *shape, uint32_t node)
{
	const struct call_options *options = shape->options;
	const struct call_tree_node *at = call_tree_node(shape->tree, node);

	for (shape->frames.len = 0; at->parent; at = call_tree_node(shape->tree, at->parent)) {
		uint32_t frame = at->frame;

		if (!(marks_of(shape, frame) & MARK_HIDDEN))
			BUF_PUSH(&shape->frames, frame);
	}

	uint32_t *frames = BUF_ITEMS(&shape->frames, uint32_t);
	size_t count = BUF_COUNT(&shape->frames, uint32_t);
	size_t first = 0;
	if (!options->inverted)
		reverse(frames, count);
	while (
	    options->focus.count && first < count && !(marks_of(shape, frames[first]) & MARK_FOCUS))
		first++;
	if (options->focus.count && first == count)
		return false;
	if (first)
		memmove(frames, frames + first, (count -= first) * sizeof *frames);
	if (options->merges_recursion)
		count = merge_recursion(frames, count);
	shape->frames.len = count * sizeof *frames;
	return true;
}

uint32_t
call_shape_put(struct call_shape *shape, uint32_t under, bool *is_shortened)
{
	size_t count = BUF_COUNT(&shape->frames, uint32_t);

	*is_shortened = count > shape->options->depth;
	if (!count)
		return call_tree_child(
		    shape->tree, under, call_tree_frame(shape->tree, TEXT("(hidden)"), TEXT("")));
	for (size_t i = 0; i < MIN(count, shape->options->depth); i++)
		under = call_tree_child(shape->tree, under, BUF_ITEMS(&shape->frames, uint32_t)[i]);
	return under;
}
