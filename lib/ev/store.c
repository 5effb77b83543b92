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
