/* A record is the index of a track, and then an operator's name or a question's note. */
#include "device/operators.h"

#include "store/event_key.h"

struct open_operator {
	ev_time start, end;
	size_t name_at, name_len;
};

/*
 * The one that began last is on top. The fresh ones, above the rest, start at the latest time seen.
 * In each part the ends never rise, so it is searched by halves.
 */
struct stack {
	struct buf operators, names;
	size_t first_fresh;
};

bool
operators_open(
    struct operators *operators, const struct layout *layout, size_t budget, struct diag *diag)
{
	*operators = (struct operators){layout, sorter_open(budget, diag), buf_new(diag)};
	return operators->by_time != NULL;
}

void
operators_free(struct operators *operators)
{
	for (size_t i = 0; i < BUF_COUNT(&operators->stacks, struct stack); i++) {
		buf_free(&BUF_ITEMS(&operators->stacks, struct stack)[i].operators);
		buf_free(&BUF_ITEMS(&operators->stacks, struct stack)[i].names);
	}
	buf_free(&operators->stacks);
	sorter_close(operators->by_time);
	operators->by_time = NULL;
}

/* Where the `len` bytes after the track go; NULL with the run failed. */
ALWAYS_INLINE char *
add_record(struct operators *operators, enum ev_kind kind, const struct site *site, uint64_t serial,
    size_t len)
{
	struct ev ev = ev_new(kind, TEXT(""), TEXT(""), TEXT(""));
	uint32_t track = site->track->index;

	ev.time = site->start;
	ev.duration = site->end - site->start;

	char *to = sorter_add(operators->by_time, event_key(&ev, serial), sizeof track + len);
	return to ? put_bytes(to, &track, sizeof track) : NULL;
}

void
operators_add(
    struct operators *operators, const struct site *site, struct text name, uint64_t serial)
{
	char *to = add_record(operators, EV_SLICE, site, serial, name.len);

	if (to)
		put_text(to, name);
	operators->has_any = true;
}

/* An instant is sorted after the slices that start with it. */
void
operators_ask(
    struct operators *operators, const struct site *launch, uint64_t serial, struct str note)
{
	char *to = add_record(operators, EV_INSTANT, launch, serial, note.len);

	if (to)
		put_bytes(to, note.ptr, note.len);
}

static inline size_t
depth_of(const struct stack *stack)
{
	return BUF_COUNT(&stack->operators, struct open_operator);
}

/* Drops the older ones that end no later than a fresh one, which hides them from then on. */
static NOINLINE void
drop_hidden(struct stack *stack)
{
	struct open_operator *all = BUF_ITEMS(&stack->operators, struct open_operator);
	const struct open_operator *fresh = &all[stack->first_fresh];
	size_t count = depth_of(stack) - stack->first_fresh;
	size_t kept = stack->first_fresh;

	while (kept && all[kept - 1].end <= fresh->end)
		kept--;

	size_t freed = fresh->name_at - all[kept].name_at;
	memmove(stack->names.data + all[kept].name_at, stack->names.data + fresh->name_at,
	    stack->names.len - fresh->name_at);
	stack->names.len -= freed;
	for (size_t i = 0; i < count; i++) {
		all[kept + i] = fresh[i];
		all[kept + i].name_at -= freed;
	}
	stack->operators.len = (kept + count) * sizeof *all;
}

static inline void
advance(struct stack *stack, ev_time time)
{
	const struct open_operator *all = BUF_ITEMS(&stack->operators, struct open_operator);
	size_t fresh = stack->first_fresh;

	if (fresh < depth_of(stack) && all[fresh].start == time)
		return;
	if (fresh && fresh < depth_of(stack) && all[fresh - 1].end <= all[fresh].end)
		drop_hidden(stack);
	while (depth_of(stack) && BUF_LAST(&stack->operators, struct open_operator)->end < time) {
		stack->names.len = BUF_LAST(&stack->operators, struct open_operator)->name_at;
		BUF_POP(&stack->operators, struct open_operator);
	}
	stack->first_fresh = depth_of(stack);
}

static inline void
push(struct stack *stack, const struct site *site, struct text name, struct diag *diag)
{
	stack->operators.diag = stack->names.diag = diag;

	struct open_operator *top = BUF_NEW(&stack->operators, struct open_operator);
	if (top)
		*top = (struct open_operator){site->start, site->end, stack->names.len, name.len};
	text_add(&stack->names, name);
}

/* The name of the topmost in a part of the stack that lasts until a time. */
static inline struct text
last_reaching(const struct stack *stack, size_t first, size_t end, ev_time time)
{
	const struct open_operator *all = BUF_ITEMS(&stack->operators, struct open_operator);
	size_t low = end > first && all[end - 1].end >= time ? end : first;

	while (low < end) {
		size_t middle = low + (end - low) / 2;

		if (all[middle].end >= time)
			low = middle + 1;
		else
			end = middle;
	}
	if (low == first)
		return (struct text){0};
	return (struct text){stack->names.data + all[low - 1].name_at, all[low - 1].name_len};
}

/* By the rule of intervals_around(): a shorter one that starts with the launch is its child. */
static inline struct text
find_around(const struct stack *stack, const struct site *site)
{
	struct text name = last_reaching(stack, stack->first_fresh, depth_of(stack), site->end);

	return name.ptr
	    ? name
	    : last_reaching(stack, 0, stack->first_fresh, MIN(site->start + 1, site->end));
}

bool
operators_answer(
    struct operators *operators, struct launch *launch, uint64_t *serial, struct str *note)
{
	const struct layout *layout = operators->layout;
	struct site *site = &launch->site;
	struct sort_key key;

	for (struct str record; sorter_next(operators->by_time, &key, &record);) {
		struct event_place place = event_place_of(key);
		struct str rest = str_after(record, sizeof(uint32_t));

		site->start = place.time;
		site->end = place.time + place.duration;
		site->track = table_at(&layout->tracks->tracks, load_u32(record.ptr));

		struct stack *stack =
		    BUF_SLOT(&operators->stacks, struct stack, site->track->home->index);
		if (!stack)
			break;
		advance(stack, site->start);
		if (place.rank != RANK_SLICE) {
			launch->operator_name = find_around(stack, site);
			*serial = place.serial;
			*note = rest;
			return true;
		}
		if (!layout_on_device(layout, site->track->home))
			push(stack, site, text_trusted(rest), operators->stacks.diag);
	}
	return false;
}
