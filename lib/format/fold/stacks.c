#include "format/fold/stacks.h"

/* Stacks are numbered from 1, so that 0 is the parent of those at the top. */
struct key {
	uint32_t parent, frame;
};

struct branch {
	struct str frame;
	uint32_t parent, number;
};

/* A stack whose children are being written. */
struct level {
	size_t next; /* of the branches */
	size_t path_len;
	uint32_t number;
};

struct stack *
stacks_add(struct table *stacks, const struct stack *parent, uint32_t frame)
{
	struct key key = {parent ? (uint32_t)table_index(parent) + 1 : 0, frame};

	return table_add(stacks, STR_OF(key), NULL);
}

static int
by_parent_then_frame(const void *a, const void *b)
{
	const struct branch *left = a;
	const struct branch *right = b;

	if (left->parent != right->parent)
		return left->parent < right->parent ? -1 : 1;
	return str_compare(left->frame, right->frame);
}

static void
list_branches(struct table *stacks, const struct frames *frames, struct buf *branches)
{
	for (uint32_t i = 0; i < table_count(stacks); i++) {
		struct key key;

		memcpy(&key, table_key(stacks, table_at(stacks, i)).ptr, sizeof key);

		struct branch branch = {frames_spelling(frames, key.frame), key.parent, i + 1};
		BUF_PUSH(branches, branch);
	}
	BUF_SORT(branches, struct branch, by_parent_then_frame);
	for (uint32_t i = (uint32_t)BUF_COUNT(branches, struct branch); i-- > 0;) {
		uint32_t parent = BUF_ITEMS(branches, struct branch)[i].parent;

		if (parent)
			((struct stack *)table_at(stacks, parent - 1))->first_child = i;
	}
}

static void
write_line(struct output *out, struct str path, ev_time self)
{
	char digits[NUMBER_SIZE];
	int128 nanoseconds = (self + EV_NS / 2) / EV_NS;

	if (!nanoseconds)
		return;
	buf_add(&out->buf, path);
	buf_add_byte(&out->buf, ' ');
	buf_add(&out->buf, str_between(digits, put_scaled(digits, nanoseconds, 0)));
	buf_add_byte(&out->buf, '\n');
	output_tick(out);
}

void
stacks_write(struct table *stacks, const struct frames *frames, struct output *out)
{
	struct buf branches = buf_new(out->diag);
	struct buf levels = buf_new(out->diag);
	struct buf path = buf_new(out->diag);
	struct level top = {0};

	list_branches(stacks, frames, &branches);
	BUF_PUSH(&levels, top);
	while (levels.len && !out->diag->stopped) {
		struct level *level = BUF_LAST(&levels, struct level);

		if (level->next == BUF_COUNT(&branches, struct branch) ||
		    BUF_ITEMS(&branches, struct branch)[level->next].parent != level->number) {
			BUF_POP(&levels, struct level);
			continue;
		}

		const struct branch *branch = &BUF_ITEMS(&branches, struct branch)[level->next++];
		const struct stack *stack = table_at(stacks, branch->number - 1);
		path.len = level->path_len;
		buf_add(&path, branch->frame);
		if (path.data)
			write_line(out, buf_str(&path), stack->self);
		buf_add_byte(&path, ';');

		struct level below = {stack->first_child, path.len, branch->number};
		BUF_PUSH(&levels, below);
	}
	buf_free(&branches);
	buf_free(&levels);
	buf_free(&path);
}
