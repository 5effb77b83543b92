/* Keeping events beyond the call that lent them: as bytes, on a stack, or by async id. */
#ifndef EV_STORE_H
#define EV_STORE_H

#include "base/table.h"
#include "ev/args.h"

/* An event's kind and texts, without its time. */
struct ev_packed_head {
	uint32_t process_len, track_len, name_len;
	char kind;
} __attribute__((packed, may_alias));

static inline size_t
ev_packed_size(const struct ev *ev)
{
	return sizeof(struct ev_packed_head) + ev->process.len + ev->track.len + ev->name.len +
	    ev->fields.len;
}

/* `to` needs slack. */
static inline char *
put_packed_ev(char *to, const struct ev *ev)
{
	struct ev_packed_head *head = (struct ev_packed_head *)to;

	head->process_len = (uint32_t)ev->process.len;
	head->track_len = (uint32_t)ev->track.len;
	head->name_len = (uint32_t)ev->name.len;
	head->kind = (char)ev->kind;
	to = put_text(put_text(to + sizeof *head, ev->process), ev->track);
	return put_text(put_text(to, ev->name), ev->fields);
}

/* Sets all but time and duration. The texts lie in `packed`, which needs slack. */
static inline void
ev_unpack(struct str packed, struct ev *ev)
{
	const struct ev_packed_head *head = (const struct ev_packed_head *)packed.ptr;

	ev->kind = (enum ev_kind)head->kind;
	ev->process = (struct text){packed.ptr + sizeof *head, head->process_len};
	ev->track = (struct text){ev->process.ptr + ev->process.len, head->track_len};
	ev->name = (struct text){ev->track.ptr + ev->track.len, head->name_len};
	ev->fields =
	    text_trusted(str_between(ev->name.ptr + ev->name.len, packed.ptr + packed.len));
}

/* A stack is a buf. Each event on it has a tag for the caller's use. */
void ev_stack_push(struct buf *stack, const struct ev *ev, uint64_t tag);

/* False if the stack is empty. The texts last until the next push. `tag` may be NULL. */
MUST_USE bool ev_stack_pop(struct buf *stack, struct ev *ev, uint64_t *tag);

/* The same, leaving the event there. */
MUST_USE bool ev_stack_top(const struct buf *stack, struct ev *ev, uint64_t *tag);

/* Stacks that come and go are kept in an array of empty ones, so that few are allocated. */
struct buf ev_stack_take_spare(struct buf *spares);

/* Makes `store` hold a key for a table, from several texts, and returns it. */
struct str ev_key_of(struct buf *store, const struct text *parts, size_t count);

/* An async end looks for its name among this many of the innermost begins. */
#define EV_MOST_BEGINS_SEARCHED 1000

/*
 * Pops the begin that an end closes, by the rule of ev(5): the innermost, unless the end is async
 * and an open begin has its name. False if the stack is empty. The rest is as for ev_stack_pop().
 */
MUST_USE bool ev_stack_close(
    struct buf *stack, const struct ev *end, struct ev *begin, uint64_t *tag);

/* Counts and reports an end that was dropped for want of a begin. Its name may be empty. */
COLD void ev_count_lone_end(struct diag *diag, struct text name);

/* As ev_key_of(). Only async events with the same key are paired. */
struct str ev_async_key(struct buf *store, const struct ev *ev, const struct ev_attrs *attrs);

/* The async begins that await their ends, a stack for each process, category and id. */
struct ev_asyncs {
	struct table stacks; /* of struct buf */
	struct buf spare_stacks;
	struct buf key;
};

struct ev_asyncs ev_asyncs_new(struct diag *diag);
void ev_asyncs_free(struct ev_asyncs *asyncs);

/* The stack that an async event belongs to, perhaps empty. NULL without memory. */
MUST_USE struct buf *ev_asyncs_stack(
    struct ev_asyncs *asyncs, const struct ev *ev, const struct ev_attrs *attrs);

/* Forgets a stack if it is empty, so that memory follows only what is open. */
void ev_asyncs_release(struct ev_asyncs *asyncs, struct buf *stack);

/* Those steps together, for a b and for an e. The begin's texts last until the next b. */
void ev_asyncs_begin(
    struct ev_asyncs *asyncs, const struct ev *begin, const struct ev_attrs *attrs, uint64_t tag);
MUST_USE bool ev_asyncs_end(struct ev_asyncs *asyncs, const struct ev *end,
    const struct ev_attrs *attrs, struct ev *begin, uint64_t *tag);

#endif
