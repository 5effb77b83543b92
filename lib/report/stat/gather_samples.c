/* A sample adds to the group of its leaf, and to the inclusive figure of each of its callers. */
#include "report/stat/gatherer.h"

/* A histogram's cell has room for no more. */
#define MOST_SAMPLES ((uint64_t)1 << 47)

/* The next item of a list that may have ended. */
static struct text
next_item(struct text *list, struct buf *scratch)
{
	struct text item;

	return ev_next_frame(list, &item) ? ev_frame_text(item, scratch) : TEXT("");
}

/* A frame is grouped as an event of its name would be. It consumes the frame's other parts. */
static NOINLINE uint32_t
group_of_parts(struct gatherer *gatherer, struct subject *subject, struct ev *ev,
    struct ev_sample *sample, struct text name)
{
	struct ev_frame frame = {ev_frame_text(name, &gatherer->frame),
	    next_item(&sample->sources, &gatherer->source),
	    next_item(&sample->libraries, &gatherer->library)};

	ev_split_label(&frame);
	ev->name = frame.name;
	return group_of_frame(gatherer, subject, ev, sample->is_spe ? NULL : &frame);
}

ALWAYS_INLINE uint32_t
group_of_name(
    struct gatherer *gatherer, struct subject *subject, struct text name, bool has_escapes)
{
	if (has_escapes)
		name = ev_frame_text(name, &gatherer->frame);
	return groups_find(&subject->groups, ev_function_of(name));
}

/* Recursion counts once, and the leaf has the weight in its sum. False without memory. */
ALWAYS_INLINE bool
add_to_frame(
    struct gatherer *gatherer, struct subject *subject, uint32_t group, bool is_leaf, int128 weight)
{
	uint64_t *last_sample =
	    group == NO_GROUP ? NULL : BUF_SLOT(&gatherer->last_sample, uint64_t, group);

	if (!last_sample)
		return false;
	groups_add_to(&subject->groups.to_inclusive, group,
	    ((*last_sample != gatherer->sample_count) - is_leaf) * weight);
	*last_sample = gatherer->sample_count;
	return true;
}

/* Consumes the callers that a stack shares with the one before, whose groups need no search. */
static void
add_to_known_callers(
    struct gatherer *gatherer, struct subject *subject, struct text *stack, int128 weight)
{
	struct last_stack *last = &gatherer->last_stack;
	size_t most = last->subject == subject ? MIN(last->text.len, stack->len) : 0;
	size_t same = 0, kept = 0;

	while (same + sizeof(uint64_t) <= most &&
	    load_u64(stack->ptr + same) == load_u64(last->text.data + same))
		same += sizeof(uint64_t);
	while (kept < last->count && last->callers[kept].end <= same &&
	    add_to_frame(gatherer, subject, last->callers[kept].group, false, weight))
		kept++;
	last->subject = subject;
	last->count = kept;
	last->text.len = same;
	text_add(&last->text, text_after(*stack, same));
	*stack = text_after(*stack, kept ? last->callers[kept - 1].end : 0);
}

/* Returns the group of the leaf. */
static uint32_t
add_to_frames(struct gatherer *gatherer, struct subject *subject, struct ev ev,
    struct ev_sample *sample, int128 weight)
{
	const struct keys *keys = &gatherer->options->keys;
	struct last_stack *last = &gatherer->last_stack;
	struct text stack = sample->stack;
	uint32_t group = NO_GROUP;
	bool has_escapes = scan(stack.ptr, stack.len, find_backslash) < stack.len;

	gatherer->sample_count++;
	if (keys->count && !sample->is_spe)
		ev.fields = keys_pick_fields(keys, ev.fields, &gatherer->fields);
	if (!keys->count)
		add_to_known_callers(gatherer, subject, &stack, weight);
	for (struct text name; ev_next_frame(&stack, &name);) {
		group = keys->count ? group_of_parts(gatherer, subject, &ev, sample, name)
				    : group_of_name(gatherer, subject, name, has_escapes);
		if (!add_to_frame(gatherer, subject, group, !stack.ptr, weight))
			return NO_GROUP;
		if (stack.ptr && !keys->count && last->count < COUNT_OF(last->callers)) {
			last->callers[last->count].end = (uint32_t)(stack.ptr - sample->stack.ptr);
			last->callers[last->count++].group = group;
		}
	}
	return group;
}

/* A count that makes no sense, as in the difference of two profiles, is taken as 1. */
static uint64_t
count_of(
    struct gatherer *gatherer, const struct ev *ev, const struct ev_sample *sample, int128 weight)
{
	ev_weight count = sample_types_count(
	    &gatherer->into->subjects.choice.types, ev, sample, gatherer->options->argument);

	if (count < 0 || count % EV_WEIGHT_ONE || (!count && weight && !gatherer->has_calls))
		return 1;
	count /= EV_WEIGHT_ONE;
	if (count > MOST_SAMPLES - gatherer->counted) {
		diag_fail(gatherer->diag, "a count is too large to hold");
		return 1;
	}
	gatherer->counted += (uint64_t)count;
	return (uint64_t)count;
}

static void
add_load(struct gatherer *gatherer, struct subject *subject, const struct ev *sample, int128 weight)
{
	struct ev place = ev_new(EV_INSTANT, sample->process, sample->track, sample->name);
	const struct ev_track *track = nester_track(gatherer->nester, &place);

	if (track)
		groups_add_to(&subject->loads, track->index, weight);
}

void
gatherer_add_sample(
    struct gatherer *gatherer, const struct ev *ev, struct ev_sample *sample, size_t lines)
{
	sample_types_reweigh(&gatherer->into->subjects.choice.types, ev, sample);

	struct subject *subject =
	    subjects_add(&gatherer->into->subjects, KIND_SAMPLES, sample->type, sample->unit);
	int128 weight = figure_of_weight(sample->weight, sample->unit);

	if (!subject)
		return;
	subject->is.events += lines - 1;
	if (!admit(gatherer, subject, ev, &weight))
		return;

	if (gatherer->needs & NEED_LOADS)
		add_load(gatherer, subject, ev, weight);

	if (gatherer->chooses_by_rank)
		gatherer->best_rank = MAX(gatherer->best_rank, subject->is.rank);

	uint32_t group = gatherer->has_frames && subject->is.rank >= gatherer->best_rank
	    ? add_to_frames(gatherer, subject, *ev, sample, weight)
	    : group_of(gatherer, subject, ev);
	if (group == NO_GROUP)
		return;

	/* A hidden function would give its calls to its caller. */
	subject->counts_calls =
	    gatherer->has_calls && !(gatherer->options->frames && gatherer->options->frames->count);

	uint64_t count = gatherer->needs & NEED_COUNTS || gatherer->has_calls
	    ? count_of(gatherer, ev, sample, weight)
	    : 1;
	if (count == 1)
		groups_add_value(&subject->groups, group, weight);
	else
		groups_add_values(&subject->groups, group, weight, count);
}
