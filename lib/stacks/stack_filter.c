#include "stacks/stack_filter.h"

#include <stdlib.h>

#include "base/interner.h"
#include "ev/sample.h"
#include "ev/store.h"
#include "select/kind.h"
#include "stacks/frame_marks.h"
#include "timeline/nester.h"

static const struct text list_keys[] = {
    TEXT_INIT("@stack"), TEXT_INIT("@source"), TEXT_INIT("@library")};

struct filter {
	struct ev_sink sink;
	struct nest_visitor visitor;
	const struct selector *selector;
	struct ev_sink *next, *nester;
	bool has_focus, has_places, saw_focus;

	struct interner names;
	struct buf marks; /* a byte by name */
	struct buf kept; /* a byte for each frame of the sample in hand */
	struct buf rows; /* kind_set by track: the kinds that have a slice in focus under way */
	struct buf fields, name, scratch;
};

static unsigned
marks_of(struct filter *filter, struct text name)
{
	uint32_t number = interner_add(&filter->names, text_str(name));
	uint8_t *marks = number == INTERNER_NONE ? NULL : BUF_SLOT(&filter->marks, uint8_t, number);

	if (marks && !*marks) {
		*marks = (uint8_t)frame_marks(filter->selector, name, &filter->scratch);
		filter->saw_focus |= *marks == (MARK_KNOWN | MARK_FOCUS);
	}
	return marks ? *marks : MARK_HIDDEN;
}

/* Fills in `kept`, and returns the last frame that is; its ptr is NULL if there is none. */
static struct text
choose_frames(struct filter *filter, struct text stack)
{
	bool is_in_focus = !filter->has_focus;
	struct text leaf = {0};

	filter->kept.len = 0;
	for (struct text frame; ev_next_frame(&stack, &frame);) {
		unsigned marks = marks_of(filter, ev_frame_text(frame, &filter->name));
		bool is_kept = !(marks & MARK_HIDDEN) && (is_in_focus || marks & MARK_FOCUS);

		BUF_PUSH(&filter->kept, is_kept);
		is_in_focus |= is_kept;
		leaf = is_kept ? frame : leaf;
	}
	return leaf;
}

static void
add_kept_items(struct filter *filter, struct ev_field list)
{
	char separator = '=';
	struct text item;

	buf_add_byte(&filter->fields, '\t');
	text_add(&filter->fields, list.key);
	BUF_EACH (const bool, is_kept, &filter->kept) {
		if (!ev_next_frame(&list.value, &item))
			item.len = 0;
		if (!*is_kept)
			continue;
		buf_add_byte(&filter->fields, separator);
		text_add(&filter->fields, item);
		separator = ';';
	}
	if (separator == '=') {
		buf_add_byte(&filter->fields, separator);
		text_add(
		    &filter->fields, text_equal(list.key, list_keys[0]) ? HIDDEN_STACK : TEXT(""));
	}
}

static bool
is_list(struct text key)
{
	for (size_t i = 0; i < COUNT_OF(list_keys); i++) {
		if (text_equal(key, list_keys[i]))
			return true;
	}
	return false;
}

static void
put_sample(struct filter *filter, struct ev ev)
{
	struct text leaf = choose_frames(filter, ev_find_attr(ev.fields, list_keys[0]));

	if (!leaf.ptr && filter->has_focus)
		return;
	filter->fields.len = 0;
	for (struct ev_field field; ev_next_field(&ev.fields, &field);) {
		if (is_list(field.key))
			add_kept_items(filter, field);
		else
			ev_add_field(&filter->fields, &field);
	}
	ev.name = leaf.ptr ? ev_frame_text(leaf, &filter->name) : HIDDEN_STACK;
	ev.fields = text_in(&filter->fields);
	if (!filter->fields.diag->stopped)
		ev_put(filter->next, &ev);
}

/* An SPE record has its function for a frame. */
static struct text
frame_of(struct filter *filter, const struct ev *ev)
{
	return ev_is_spe_record(ev)
	    ? ev_frame_text(ev_spe_frame(ev->fields, &filter->fields), &filter->name)
	    : ev->name;
}

/* `is_inside` says whether the event lies in a slice in focus. */
static void
put_point(struct filter *filter, const struct ev *ev, bool is_inside)
{
	if (!selector_passes(filter->selector, EVENT_KEYS, ev, &filter->scratch))
		return;
	if (ev_has_stack(ev)) {
		put_sample(filter, *ev);
		return;
	}

	unsigned marks = marks_of(filter, frame_of(filter, ev));
	if (!(marks & MARK_HIDDEN) && (is_inside || !filter->has_focus || marks & MARK_FOCUS))
		ev_put(filter->next, ev);
}

static bool
is_on_selected_track(struct filter *filter, const struct ev_track *track)
{
	return !filter->has_places ||
	    selector_passes_place(filter->selector, PLACE_KEYS, track->home, &filter->scratch);
}

static void
note(struct nest_visitor *visitor, const struct ev *ev)
{
	if (!ev_is_timed(ev->kind))
		ev_put(OWNER_OF(visitor, struct filter, visitor)->next, ev);
}

/* The profiler's own slices stay, as their time is not their callers'. */
static struct str
excerpt(struct nest_visitor *visitor, const struct ev *slice)
{
	struct filter *filter = OWNER_OF(visitor, struct filter, visitor);

	if (kind_of_event(slice) != KIND_PROFILER &&
	    (marks_of(filter, slice->name) & MARK_HIDDEN ||
		!selector_passes(filter->selector, EVENT_KEYS, slice, &filter->scratch)))
		return (struct str){0};
	filter->fields.len = 0;

	char *to = buf_room(&filter->fields, ev_packed_size(slice));
	return to ? str_between(to, put_packed_ev(to, slice)) : (struct str){0};
}

/* A slice's tag is what its row had before it. */
static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str packed,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct filter *filter = OWNER_OF(visitor, struct filter, visitor);
	kind_set *row = BUF_SLOT(&filter->rows, kind_set, track->index);
	struct ev ev;

	(void)parent;
	if (!row)
		return;
	ev_unpack(packed, &ev);
	ev.time = slice->start;
	ev.duration = slice->end - slice->start;
	slice->tag = *row;

	enum kind kind = kind_of_event(&ev);
	if (!filter->has_focus || marks_of(filter, ev.name) & MARK_FOCUS ||
	    choose_frames(filter, ev_find_attr(ev.fields, TEXT("@callers"))).ptr)
		*row |= SET_OF(kind);
	if (kind == KIND_WAITS && set_has(*row, KIND_SLICES))
		*row |= SET_OF(kind);
	if (set_has(*row, kind == KIND_PROFILER ? KIND_SLICES : kind) &&
	    is_on_selected_track(filter, track))
		ev_put(filter->next, &ev);
}

static void
leave(struct nest_visitor *visitor, const struct ev_track *track, const struct nest_slice *slice)
{
	struct filter *filter = OWNER_OF(visitor, struct filter, visitor);
	kind_set *row = BUF_SLOT(&filter->rows, kind_set, track->index);

	if (row)
		*row = (kind_set)slice->tag;
}

static void
point(struct nest_visitor *visitor, const struct ev_track *track, const struct ev *ev)
{
	struct filter *filter = OWNER_OF(visitor, struct filter, visitor);
	const kind_set *row = BUF_SLOT(&filter->rows, kind_set, track->index);

	if (row && is_on_selected_track(filter, track))
		put_point(filter, ev, set_has(*row, KIND_SLICES));
}

static void
end(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct filter *filter = OWNER_OF(visitor, struct filter, visitor);
	struct nearest nearest = selector_nearest_key(filter->selector);

	(void)tracks;
	if (filter->has_focus && !filter->saw_focus)
		diag_warn(filter->marks.diag, "stat.empty_results",
		    "no stack has a frame to focus on" NEAREST_FORMAT, NEAREST_ARG(nearest));
	interner_free(&filter->names);
	BUFS_FREE(&filter->marks, &filter->kept, &filter->rows, &filter->fields, &filter->name,
	    &filter->scratch);
	filter->next->end(filter->next);
	free(filter);
}

/* A sample needs no order, but its track must last until it for a slice that has no end. */
static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct filter *filter = (struct filter *)sink;

	if (!filter->has_places && ev_has_stack(ev)) {
		nester_observe(filter->nester, ev, ev->time);
		put_point(filter, ev, false);
	} else {
		ev_put(filter->nester, ev);
	}
}

static void
end_input(struct ev_sink *sink)
{
	struct ev_sink *nester = ((struct filter *)sink)->nester;

	nester->end(nester);
}

struct ev_sink *
stack_filter_open(const struct selector *selector, struct ev_sink *next, struct diag *diag)
{
	if (!selector || !selector->count)
		return next;

	struct filter *filter = ev_filter_allocate(sizeof *filter, next, diag);
	if (!filter)
		return NULL;
	*filter = (struct filter){{put, end_input, next->needs},
	    {note, excerpt, enter, leave, point, end}, selector, next,
	    .has_focus = selector_has_focus(selector), .has_places = selector->keys & PLACE_KEYS,
	    .names = interner_new(diag)};
	filter->marks = filter->kept = filter->rows = buf_new(diag);
	filter->fields = filter->name = filter->scratch = buf_new(diag);

	struct ev_sink *nester = nester_open(PAIR_ASYNC_TOO, &filter->visitor, diag);
	if (!nester)
		return NULL;
	filter->nester = nester;
	return &filter->sink;
}
