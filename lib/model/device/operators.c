/* A record is the index of a track, and then an operator's name or a question's note. */
#include "model/device/operators.h"

#include "order/event_key.h"
#include "order/intervals.h"

#define LEAST_DEPTH_TO_THIN 64

struct open_operator {
	ev_time start, end;
	size_t name_at, name_len;
};

/* The one that began last is on top. */
struct stack {
	struct buf operators, names;
	size_t thinned_depth;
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

static inline void
pop_ended(struct stack *stack, ev_time time)
{
	while (depth_of(stack) && BUF_LAST(&stack->operators, struct open_operator)->end < time) {
		stack->names.len = BUF_LAST(&stack->operators, struct open_operator)->name_at;
		BUF_POP(&stack->operators, struct open_operator);
	}
}

/* Where slices overlap without nesting, ended ones lie under open ones. */
static NOINLINE void
thin_out(struct stack *stack, ev_time time)
{
	struct open_operator *all = BUF_ITEMS(&stack->operators, struct open_operator);
	size_t kept = 0;

	stack->names.len = 0;
	for (size_t i = 0; i < depth_of(stack); i++) {
		if (all[i].end < time)
			continue;
		memmove(stack->names.data + stack->names.len, stack->names.data + all[i].name_at,
		    all[i].name_len);
		all[i].name_at = stack->names.len;
		stack->names.len += all[i].name_len;
		all[kept++] = all[i];
	}
	stack->operators.len = kept * sizeof *all;
	stack->thinned_depth = kept;
}

static inline void
push(struct stack *stack, const struct site *site, struct text name, struct diag *diag)
{
	stack->operators.diag = stack->names.diag = diag;
	if (depth_of(stack) >= 2 * stack->thinned_depth + LEAST_DEPTH_TO_THIN)
		thin_out(stack, site->start);

	struct open_operator *top = BUF_NEW(&stack->operators, struct open_operator);
	if (top)
		*top = (struct open_operator){site->start, site->end, stack->names.len, name.len};
	text_add(&stack->names, name);
}

static inline struct text
find_around(const struct stack *stack, const struct site *site)
{
	for (size_t i = depth_of(stack); i--;) {
		const struct open_operator *open =
		    &BUF_ITEMS(&stack->operators, struct open_operator)[i];

		if (interval_holds(open->end, open->start == site->start, site->start, site->end))
			return (struct text){stack->names.data + open->name_at, open->name_len};
	}
	return (struct text){0};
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
		pop_ended(stack, site->start);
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
