/* An event is added to its group as it comes, or once it is paired. Only nesting needs order. */
#include "report/stat/gather.h"

#include <stdlib.h>

#include "ev/sample.h"
#include "ev/value.h"
#include "order/nester.h"

/* In a slice's tag, above the number of its group. */
#define OUTERMOST_OF_GROUP ((uint64_t)1 << 32)

struct gatherer {
	struct nest_visitor visitor;
	const struct stat_options *options;
	struct gathered *into;
	struct diag *diag;
	enum gather_nesting nesting;
	bool spe_as_samples, has_frames;

	struct table under_way; /* the pairs of a track and a group that have a slice open */
	struct buf last_sample; /* uint64_t by group: the latest sample that was added to it */
	uint64_t sample_count;

	struct buf key, frame, spe_stack;
	struct nest_number digest;
};

struct gathered
gathered_new(const struct stat_options *options, struct diag *diag)
{
	return (struct gathered){subjects_new(options, diag), false, buf_new(diag)};
}

void
gathered_free(struct gathered *gathered)
{
	subjects_free(&gathered->subjects);
	buf_free(&gathered->counter_key);
}

enum gather_nesting
gather_nesting_for(enum stat_column column)
{
	if (column == STAT_INCLUSIVE || column == STAT_SHARE)
		return NEST_FOR_INCLUSIVE;
	return column == STAT_SELF || column == STAT_SELF_SHARE ? NEST_FOR_SELF : NEST_NOTHING;
}

static bool
parse_number(struct text value, int128 *number)
{
	uint64_t whole;

	if (parse_uint(text_str(value), &whole) && (value.len == 1 || *value.ptr != '0')) {
		*number = whole * FIGURE_ONE;
		return true;
	}
	return ev_type_is_number(ev_value_type(&value)) &&
	    parse_scaled(text_str(value), FIGURE_PLACES, number);
}

static bool
read_argument(struct gatherer *gatherer, const struct ev *ev, int128 *number)
{
	struct text key = gatherer->options->argument;
	struct text value = ev_find_field(ev->fields, key);

	if (value.ptr && parse_number(value, number))
		return true;
	if (value.ptr)
		diag_warn(gatherer->diag, "stat.not_numbers",
		    "%.*s=%.*s is not a number below 1e21; left it out", STR_ARG(key),
		    STR_ARG(value));
	return false;
}

/* Counts an event, and says whether it is measured. An argument takes the place of *value. */
ALWAYS_INLINE bool
admit(struct gatherer *gatherer, struct subject *subject, const struct ev *ev, int128 *value)
{
	if (!subject)
		return false;
	subject->events++;
	if (!subject->is_gathered)
		return false;
	if (!gatherer->options->argument.len || read_argument(gatherer, ev, value))
		return true;
	subject->without_argument++;
	return false;
}

ALWAYS_INLINE uint32_t
group_of(struct gatherer *gatherer, struct subject *subject, const struct ev *ev)
{
	const struct stat_keys *keys = &gatherer->options->keys;

	return groups_find(&subject->groups,
	    keys->count ? keys_of_event(keys, ev, &gatherer->key, &subject->keys_found) : ev->name);
}

/*
 * Nearly all events lack the attribute that is sought, and this tells so at a fraction of the cost.
 */
ALWAYS_INLINE bool
may_have_attr(struct text fields, signed char first_letter)
{
	for (size_t at = 0; at < fields.len; at += SCAN_WIDTH) {
		unsigned found = scan_bits(find_at(scan_load(fields.ptr + at)) &
		    (scan_load(fields.ptr + at + 1) == first_letter));

		if (found)
			return at + (size_t)__builtin_ctz(found) + 1 < fields.len;
	}
	return false;
}

static void
add_point(struct gatherer *gatherer, const struct ev *ev)
{
	struct subject *subject = subjects_of_kind(&gatherer->into->subjects, SUBJECT_SLICES);
	int128 value = 0;
	uint32_t group;

	if (admit(gatherer, subject, ev, &value) &&
	    (group = group_of(gatherer, subject, ev)) != NO_GROUP)
		groups_add_value(&subject->groups, group, value);
}

/* Each frame is grouped as an event of its name would be. Returns the group of the leaf. */
static uint32_t
add_to_frames(struct gatherer *gatherer, struct subject *subject, struct ev ev, struct text stack,
    int128 weight)
{
	uint32_t group = NO_GROUP;
	bool has_escapes = scan(stack.ptr, stack.len, find_backslash) < stack.len;

	gatherer->sample_count++;
	for (struct text frame; ev_next_frame(&stack, &frame);) {
		uint64_t *last_sample;

		ev.name = has_escapes ? ev_frame_text(frame, &gatherer->frame) : frame;
		if ((group = group_of(gatherer, subject, &ev)) == NO_GROUP ||
		    !(last_sample = BUF_SLOT(&gatherer->last_sample, uint64_t, group)))
			return NO_GROUP;

		/* Recursion counts once, and the leaf has the weight in its sum. */
		int times = (*last_sample != gatherer->sample_count) - !stack.ptr;
		groups_add_to(&subject->groups.to_inclusive, group, times * weight);
		*last_sample = gatherer->sample_count;
	}
	return group;
}

static void
add_sample(struct gatherer *gatherer, const struct ev *ev, const struct ev_sample *sample)
{
	struct subject *subject =
	    subjects_add(&gatherer->into->subjects, SUBJECT_SAMPLES, sample->type, sample->unit);
	int128 weight = text_equal(sample->unit, EV_UNIT_TIME)
	    ? sample->weight
	    : sample->weight * (FIGURE_ONE / EV_WEIGHT_ONE);

	if (!admit(gatherer, subject, ev, &weight))
		return;

	uint32_t group = gatherer->has_frames
	    ? add_to_frames(gatherer, subject, *ev, sample->stack, weight)
	    : group_of(gatherer, subject, ev);
	if (group != NO_GROUP)
		groups_add_value(&subject->groups, group, weight);
}

static void
add_instant(struct gatherer *gatherer, const struct ev *ev)
{
	/* Otherwise they matter only for advice, and a stream of them starts with one. */
	bool seeks_spe = gatherer->spe_as_samples || !table_count(&gatherer->into->subjects.all);
	struct ev_sample sample;

	if ((!seeks_spe && !may_have_attr(ev->fields, 's')) ||
	    !ev_read_sample(ev, &sample, &gatherer->spe_stack)) {
		add_point(gatherer, ev);
		return;
	}
	gatherer->into->has_spe |= sample.is_spe;
	if (sample.is_spe && !gatherer->spe_as_samples)
		add_point(gatherer, ev);
	else
		add_sample(gatherer, ev, &sample);
}

static void
keep_counter_key(struct buf *key, struct text fields)
{
	for (struct ev_field field; !key->len && ev_next_field(&fields, &field);) {
		if (!ev_is_attr(&field))
			text_add(key, field.key);
	}
}

static void
note(struct nest_visitor *visitor, const struct ev *ev)
{
	struct gatherer *gatherer = (struct gatherer *)visitor;

	if (ev->kind == EV_INSTANT)
		add_instant(gatherer, ev);
	else if (ev->kind == EV_ASYNC_INSTANT ||
	    (ev->kind == EV_COUNTER && gatherer->options->argument.len))
		add_point(gatherer, ev);
	else if (ev->kind == EV_COUNTER)
		keep_counter_key(&gatherer->into->counter_key, ev->fields);
}

static struct str
digest(struct nest_visitor *visitor, const struct ev *slice)
{
	struct gatherer *gatherer = (struct gatherer *)visitor;
	enum subject_kind kind = subject_kind_of_slice(slice);
	struct subject *subject = subjects_of_kind(&gatherer->into->subjects, kind);
	int128 value = slice->duration;
	uint32_t group;

	if (!admit(gatherer, subject, slice, &value) ||
	    (group = group_of(gatherer, subject, slice)) == NO_GROUP)
		return (struct str){0};

	bool is_open =
	    may_have_attr(slice->fields, 'o') && ev_find_attr(slice->fields, TEXT("@open")).len;
	subject->has_slices = true;
	subject->open_slices += is_open;
	if (is_open && !gatherer->options->argument.len)
		groups_add_open(&subject->groups, group, value);
	else
		groups_add_value(&subject->groups, group, value);
	if (gatherer->nesting == NEST_NOTHING || kind != SUBJECT_SLICES || !slice->duration)
		return (struct str){0};
	return nest_number(&gatherer->digest, group);
}

static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str group,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct gatherer *gatherer = (struct gatherer *)visitor;
	struct groups *groups = &gatherer->into->subjects.of_kind[SUBJECT_SLICES]->groups;
	uint32_t pair[] = {(uint32_t)track->index, load_u32(group.ptr)};
	ev_time duration = slice->end - slice->start;
	bool added;

	slice->tag = pair[1];
	if (parent)
		groups_add_to(&groups->in_children, (uint32_t)parent->tag, duration);
	if (gatherer->nesting != NEST_FOR_INCLUSIVE ||
	    !table_add(&gatherer->under_way, STR_OF(pair), &added))
		return;
	if (added)
		slice->tag |= OUTERMOST_OF_GROUP;
	else
		groups_add_to(&groups->to_inclusive, pair[1], -duration);
}

static void
leave(struct nest_visitor *visitor, const struct ev_track *track, const struct nest_slice *slice)
{
	struct table *under_way = &((struct gatherer *)visitor)->under_way;
	uint32_t pair[] = {(uint32_t)track->index, (uint32_t)slice->tag};

	if (slice->tag & OUTERMOST_OF_GROUP)
		table_remove(under_way, table_find(under_way, STR_OF(pair)));
}

/* Replaces the ids in keys with names, and joins the groups that then look alike. */
static void
take_titles(struct gatherer *gatherer, struct groups *groups, struct ev_tracks *tracks)
{
	struct groups titled = groups_new(gatherer->diag);

	titled.rounds_down = groups->rounds_down;
	for (uint32_t old = 0; old < groups_count(groups) && !gatherer->diag->stopped; old++) {
		struct figures figures = groups_figures(groups, old);
		uint32_t group = groups_find(&titled,
		    keys_with_titles(
			&gatherer->options->keys, groups_key(groups, old), tracks, &gatherer->key));

		if (group != NO_GROUP)
			groups_merge(&titled, group, &figures);
	}
	groups_free(groups);
	*groups = titled;
}

static void
end(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct gatherer *gatherer = (struct gatherer *)visitor;
	const struct table *subjects = &gatherer->into->subjects.all;

	buf_free(&gatherer->last_sample);
	for (size_t i = 0; i < table_count(subjects); i++) {
		struct subject *subject = table_at(subjects, i);

		groups_settle(&subject->groups);
		diag_count(gatherer->diag, "stat.without_argument", subject->without_argument);
		if (keys_have_place(&gatherer->options->keys))
			take_titles(gatherer, &subject->groups, tracks);
	}
	table_free(&gatherer->under_way);
	buf_free(&gatherer->key);
	buf_free(&gatherer->frame);
	buf_free(&gatherer->spe_stack);
	free(gatherer);
}

struct ev_sink *
gather_open(enum gather_nesting nesting, struct gathered *into)
{
	const struct stat_options *options = into->subjects.options;
	struct diag *diag = into->counter_key.diag;
	struct gatherer *gatherer = allocate(diag, sizeof *gatherer);

	if (!gatherer)
		return NULL;
	*gatherer = (struct gatherer){.visitor = {note, digest, enter,
					  nesting == NEST_FOR_INCLUSIVE ? leave : NULL, .end = end},
	    .options = options,
	    .into = into,
	    .diag = diag,
	    .nesting = options->argument.len ? NEST_NOTHING : nesting,
	    .spe_as_samples =
		options->subject && subject_kind_picked(options->subject) == SUBJECT_SAMPLES,
	    .has_frames = keys_have(&options->keys, KEY_NAME),
	    .under_way = table_new(0, diag),
	    .last_sample = buf_new(diag),
	    .key = buf_new(diag),
	    .frame = buf_new(diag),
	    .spe_stack = buf_new(diag)};

	struct ev_sink *sink =
	    nester_open(PAIR_ASYNC_TOO, options->budget, &gatherer->visitor, diag);
	if (sink)
		sink->needs.ignores_slice_arguments =
		    !options->argument.len && !keys_have(&options->keys, KEY_FIELD);
	return sink;
}
