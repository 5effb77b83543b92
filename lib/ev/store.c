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
	char *to = buf_room(stack, (size_t)footer.packed_size + sizeof footer);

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

struct buf
ev_stack_take_spare(struct buf *spares)
{
	if (!spares->len)
		return buf_new(spares->diag);

	struct buf stack = *BUF_LAST(spares, struct buf);
	BUF_POP(spares, struct buf);
	return stack;
}

struct str
ev_key_of(struct buf *store, const struct text *parts, size_t count)
{
	store->len = 0;
	for (size_t i = 0; i < count; i++) {
		text_add(store, parts[i]);
		buf_add_byte(store, '\t');
	}
	return buf_str(store);
}

/* Moves the innermost begin with a name to the top of its stack. */
static void
raise_named(struct buf *stack, struct text name)
{
	struct buf rest = *stack;
	struct ev begin;

	for (int searched = 0; searched < EV_MOST_BEGINS_SEARCHED; searched++) {
		size_t end = rest.len;

		if (!ev_stack_pop(&rest, &begin, NULL))
			return;
		if (!text_equal(begin.name, name))
			continue;
		if (searched && buf_room(stack, end - rest.len)) {
			memcpy(stack->data + stack->len, stack->data + rest.len, end - rest.len);
			memmove(stack->data + rest.len, stack->data + end, stack->len - rest.len);
		}
		return;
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
		diag_skip(diag, "order.lone_ends", 1,
		    "the end of \"%.*s\" has no begin; dropped it", STR_ARG(name));
	else
		diag_skip(diag, "order.lone_ends", 1, "an end has no begin; dropped it");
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
	table_free_bufs(&asyncs->stacks);
	buf_free_bufs(&asyncs->spare_stacks);
	buf_free(&asyncs->key);
}

struct str
ev_async_key(struct buf *store, const struct ev *ev, const struct ev_attrs *attrs)
{
	const struct text parts[] = {attrs->id, attrs->cat, ev->process};

	return ev_key_of(store, parts, COUNT_OF(parts) - text_equal(attrs->scope, TEXT("global")));
}

struct buf *
ev_asyncs_stack(struct ev_asyncs *asyncs, const struct ev *ev, const struct ev_attrs *attrs)
{
	bool added;
	struct buf *stack =
	    table_add(&asyncs->stacks, ev_async_key(&asyncs->key, ev, attrs), &added);

	if (added)
		*stack = ev_stack_take_spare(&asyncs->spare_stacks);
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
