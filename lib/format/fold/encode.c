#include "format/fold/fold.h"
#include "stacks/call_profile.h"

static scan_block
find_changeable(scan_block block)
{
	return (block == ';') | (block == '\\') | (block == (signed char)0xe2);
}

static scan_block
find_changeable_or_blank(scan_block block)
{
	return find_changeable(block) | (block == ' ');
}

/* Appends the first character of a name, and returns its length there. */
static size_t
add_character(struct buf *to, struct str name)
{
	static const struct {
		const char *from, *to;
	} changes[] = {
	    {";", ":"},
	    {"\\\\", "\\"},
	    /* These two end a line for a reader in JavaScript. */
	    {"\xe2\x80\xa8", "\\u2028"},
	    {"\xe2\x80\xa9", "\\u2029"},
	};

	for (size_t i = 0; i < COUNT_OF(changes); i++) {
		if (str_starts(name, str_from(changes[i].from))) {
			buf_add(to, str_from(changes[i].to));
			return strlen(changes[i].from);
		}
	}
	buf_add_byte(to, *name.ptr);
	return 1;
}

/* Readers take "step 50 1000" for "step" with two counts, and "# a" for a comment. */
static void
join_words(struct buf *frame)
{
	size_t at = frame->len;

	while (at > 0 && (is_digit(frame->data[at - 1]) || frame->data[at - 1] == '.'))
		at--;
	if (at > 0 && frame->data[at - 1] == ' ' && is_digit(frame->data[at]))
		frame->data[at - 1] = '_';
	if (str_starts(buf_str(frame), STR("# ")))
		frame->data[1] = '_';
}

static bool
is_plain(struct text name)
{
	return name.len && scan(name.ptr, name.len, find_changeable_or_blank) == name.len;
}

/* The format has no escapes, so a name is changed where a reader would take it for more. */
static struct text
spell(struct text name, struct buf *frame)
{
	if (is_plain(name))
		return name;
	frame->len = 0;
	for (struct str rest = str_trim(text_str(name)); rest.len;) {
		size_t plain = scan(rest.ptr, rest.len, find_changeable);

		text_add(frame, (struct text){rest.ptr, plain});
		rest = str_after(rest, plain);
		if (rest.len)
			rest = str_after(rest, add_character(frame, rest));
	}
	join_words(frame);
	return frame->len ? text_in(frame) : TEXT("(unnamed)");
}

static void
write_line(struct output *out, const struct buf *stack, ev_weight weight)
{
	char *to = weight ? buf_room(&out->buf, stack->len + NUMBER_SIZE + 2) : NULL;

	if (!to)
		return;
	to = put_weight(PUT(put_text(to, text_in(stack)), " "), weight);
	buf_commit(&out->buf, PUT(to, "\n"));
	output_tick(out);
}

/* Each stack that has weight, before those that continue it. Siblings go by their bytes. */
static void
write_stacks(struct call_profile *profile, struct output *out, const void *context)
{
	struct call_walk walk = call_walk_start(profile->tree, profile->root, CALL_BY_NAME);
	bool is_time = text_equal(profile->unit, EV_UNIT_TIME);
	struct buf stack = buf_new(out->diag);
	struct buf ends = buf_new(out->diag); /* by depth: the length of the stack so far */

	(void)context;
	while (call_walk_next(&walk) && BUF_SLOT(&ends, size_t, walk.depth)) {
		if (walk.leaving)
			continue;

		const struct call_tree_node *node = call_tree_node(profile->tree, walk.node);
		ev_weight self = call_tree_self(profile->tree, walk.node);
		stack.len = BUF_ITEMS(&ends, size_t)[walk.depth - 1];
		if (stack.len)
			buf_add_byte(&stack, ';');
		call_frame_add_label(&stack, call_tree_frame_at(profile->tree, node->frame));
		BUF_ITEMS(&ends, size_t)[walk.depth] = stack.len;
		if (self)
			write_line(out, &stack, is_time ? ev_round_weight(self) : self);
	}
	BUFS_FREE(&stack, &ends);
	call_walk_free(&walk);
}

struct ev_sink *
fold_open(struct output *out, const void *options)
{
	return call_profile_open(options, &(struct call_writer){write_stacks, .spell = spell}, out);
}
