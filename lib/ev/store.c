#include "ev/store.h"

/* Follows each event on a stack. */
struct footer {
	ev_time time, duration;
	uint64_t tag, packed_size;
};

void
ev_stack_push(struct buf *stack, const struct ev *ev, uint64_t tag)
{
	struct footer footer = {ev->time, ev->duration, tag, ev_packed_size(ev)};
	char *to = buf_room(stack, footer.packed_size + sizeof footer);

	if (to)
		buf_commit(stack, put_bytes(put_packed_ev(to, ev), &footer, sizeof footer));
}

bool
ev_stack_top(const struct buf *stack, struct ev *ev, uint64_t *tag)
{
	struct footer footer;

	if (!stack->len)
		return false;

	const char *end = stack->data + stack->len - sizeof footer;
	memcpy(&footer, end, sizeof footer);
	ev_unpack(str_between(end - footer.packed_size, end), ev);
	ev->time = footer.time;
	ev->duration = footer.duration;
	if (tag)
		*tag = footer.tag;
	return true;
}

bool
ev_stack_pop(struct buf *stack, struct ev *ev, uint64_t *tag)
{
	if (!ev_stack_top(stack, ev, tag))
		return false;
	stack->len -= ev_packed_size(ev) + sizeof(struct footer);
	return true;
}

/* Moves the bytes from `start` to `end` of a stack to its top. */
static void
move_to_top(struct buf *stack, size_t start, size_t end)
{
	char *spare = buf_room(stack, end - start);

	if (!spare)
		return;
	memcpy(spare, stack->data + start, end - start);
	memmove(stack->data + start, stack->data + end, stack->len - start);
}

static void
raise_named(struct buf *stack, struct text name)
{
	struct buf rest = *stack;
	struct ev begin;

	for (int searched = 0; searched < EV_MOST_BEGINS_SEARCHED; searched++) {
		size_t end = rest.len;

		if (!ev_stack_pop(&rest, &begin, NULL))
			return;
		if (text_equal(begin.name, name)) {
			if (searched)
				move_to_top(stack, rest.len, end);
			return;
		}
	}
}

bool
ev_stack_close(struct buf *stack, const struct ev *end, struct ev *begin, uint64_t *tag)
{
	if (end->kind == EV_ASYNC_END && end->name.len)
		raise_named(stack, end->name);
	return ev_stack_pop(stack, begin, tag);
}

void
ev_count_lone_end(struct diag *diag, struct text name)
{
	if (name.len)
		diag_warn(diag, "order.lone_ends", "the end of \"%.*s\" has no begin; dropped it",
		    STR_ARG(name));
	else
		diag_warn(diag, "order.lone_ends", "an end has no begin; dropped it");
}

struct ev_asyncs
ev_asyncs_new(struct diag *diag)
{
	return (struct ev_asyncs){
	    table_new(sizeof(struct buf), diag), buf_new(diag), buf_new(diag)};
}

void
ev_asyncs_free(struct ev_asyncs *asyncs)
{
	for (size_t i = 0; i < BUF_COUNT(&asyncs->spare_stacks, struct buf); i++)
		buf_free(&BUF_ITEMS(&asyncs->spare_stacks, struct buf)[i]);
	table_free_bufs(&asyncs->stacks);
	buf_free(&asyncs->spare_stacks);
	buf_free(&asyncs->key);
}

struct buf *
ev_asyncs_stack(struct ev_asyncs *asyncs, const struct ev *ev, const struct ev_attrs *attrs)
{
	struct buf *key = &asyncs->key;
	bool added;

	text_keep(key, attrs->id);
	buf_add_byte(key, '\t');
	text_add(key, attrs->cat);
	if (!text_equal(attrs->scope, TEXT("global"))) {
		buf_add_byte(key, '\t');
		text_add(key, ev->process);
	}

	struct buf *stack = table_add(&asyncs->stacks, buf_str(key), &added);
	if (added && asyncs->spare_stacks.len) {
		*stack = *BUF_LAST(&asyncs->spare_stacks, struct buf);
		BUF_POP(&asyncs->spare_stacks, struct buf);
	} else if (added) {
		*stack = buf_new(key->diag);
	}
	return stack;
}

void
ev_asyncs_release(struct ev_asyncs *asyncs, struct buf *stack)
{
	if (stack->len)
		return;
	BUF_PUSH(&asyncs->spare_stacks, *stack);
	table_remove(&asyncs->stacks, stack);
}

void
ev_asyncs_begin(
    struct ev_asyncs *asyncs, const struct ev *begin, const struct ev_attrs *attrs, uint64_t tag)
{
	struct buf *stack = ev_asyncs_stack(asyncs, begin, attrs);

	if (stack)
		ev_stack_push(stack, begin, tag);
}

bool
ev_asyncs_end(struct ev_asyncs *asyncs, const struct ev *end, const struct ev_attrs *attrs,
    struct ev *begin, uint64_t *tag)
{
	struct buf *stack = ev_asyncs_stack(asyncs, end, attrs);
	bool closed = stack && ev_stack_close(stack, end, begin, tag);

	if (stack)
		ev_asyncs_release(asyncs, stack);
	return closed && !asyncs->key.diag->stopped;
}
