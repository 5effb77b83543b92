/* An event is added to its group as it comes, or once it is paired. Only nesting needs order. */
#include "report/stat/gather.h"

#include <stdlib.h>

#include "ev/block.h"
#include "ev/sample.h"
#include "ev/window.h"
#include "report/stat/gatherer.h"
#include "stacks/stack_filter.h"

struct gathered
gathered_new(const struct stat_options *options, struct diag *diag)
{
	return (struct gathered){subjects_new(options, diag), .diag = diag};
}

void
gathered_free(struct gathered *gathered)
{
	subjects_free(&gathered->subjects);
}

unsigned
gather_needs_of(enum stat_column column)
{
	if (column == STAT_COUNT || stat_column_is_of_values(column))
		return NEED_COUNTS;
	return column == STAT_OPEN || column == STAT_TOTAL ? 0 : NEED_NESTING;
}

static void
add_point(struct gatherer *gatherer, const struct ev *ev)
{
	enum kind kind = ev_is_flow(ev->kind) ? KIND_FLOWS : KIND_INSTANTS;
	struct subject *subject = subjects_of_kind(&gatherer->into->subjects,
	    set_has(gatherer->picked, kind) && ev->kind != EV_COUNTER ? kind : KIND_SLICES);
	int128 value = 0;
	uint32_t group;

	if (admit(gatherer, subject, ev, &value) &&
	    (group = group_of(gatherer, subject, ev)) != NO_GROUP)
		groups_add_value(&subject->groups, group, value);
}

static void
add_instant(struct gatherer *gatherer, const struct ev *ev, size_t lines)
{
	struct ev_sample sample;

	if ((gatherer->spe_as_samples || ev_has_stack(ev)) &&
	    ev_read_sample(ev, &sample, &gatherer->spe_stack))
		gatherer_add_sample(gatherer, ev, &sample, lines);
	else
		add_point(gatherer, ev);
}

/* Each series is grouped as an event named "NAME ID KEY" would be. */
static void
add_series(
    struct gatherer *gatherer, struct subject *subject, const struct ev *ev, struct ev_field series)
{
	struct buf *name = &gatherer->frame;
	struct text id = ev_find_attr(ev->fields, TEXT("@id"));
	bool has_key = !text_equal(series.key, TEXT("value"));
	struct ev renamed;
	int128 value;
	uint32_t group;

	if (id.len || has_key) {
		text_keep(name, ev->name);
		if (id.len) {
			buf_add_byte(name, ' ');
			text_add(name, id);
		}
		if (has_key) {
			buf_add_byte(name, ' ');
			text_add(name, series.key);
		}
		renamed = *ev;
		renamed.name = text_in(name);
		ev = &renamed;
	}
	if (read_number(gatherer, series, &value) &&
	    (group = group_of(gatherer, subject, ev)) != NO_GROUP)
		groups_add_value(&subject->groups, group, value);
}

static void
add_counter(struct gatherer *gatherer, const struct ev *ev)
{
	struct subjects *subjects = &gatherer->into->subjects;
	struct subject *subject = subjects_of_kind(subjects, KIND_COUNTERS);
	struct text wanted = gatherer->options->argument;
	struct text fields = ev->fields;

	if (!subject)
		return;
	subject->is.events++;

	/* Unless picked, they are reported only if there is nothing else, so the work is saved. */
	if (!gatherer->options->subject && table_count(&subjects->choice.all) > 1)
		subject->is.is_wanted = false;
	for (struct ev_field field; subject->is.is_wanted && ev_next_field(&fields, &field);) {
		if (wanted.len ? text_equal(field.key, wanted) : !ev_is_attr(&field))
			add_series(gatherer, subject, ev, field);
	}
}

static void
note_untimed(struct gatherer *gatherer, const struct ev *ev)
{
	struct ev_window window;

	slice_classifier_name(&gatherer->classifier, ev);
	sample_types_note(&gatherer->into->subjects.choice.types, ev);
	if (ev->kind == EV_FACT && text_equal(ev->name, EV_UNITS_FACT))
		gatherer->has_calls =
		    text_equal(ev_find_field(ev->fields, EV_CALLS), EV_UNIT_COUNT);
	gatherer->into->is_window |= ev_window_of(ev, &window);
}

static void
note(struct nest_visitor *visitor, const struct ev *ev)
{
	struct gatherer *gatherer = (struct gatherer *)visitor;

	if (ev_is_timed(ev->kind))
		key_search_see(&gatherer->into->subjects.search, ev);
	if (ev->kind == EV_INSTANT)
		add_instant(gatherer, ev, 1);
	else if (ev->kind == EV_ASYNC_INSTANT ||
	    (ev_is_flow(ev->kind) && set_has(gatherer->picked, KIND_FLOWS)) ||
	    (ev->kind == EV_COUNTER && gatherer->counters_as_points))
		add_point(gatherer, ev);
	else if (ev->kind == EV_COUNTER)
		add_counter(gatherer, ev);
	else if (!ev_is_timed(ev->kind))
		note_untimed(gatherer, ev);
}

/*
 * A thread is inside an open slice for as long as that lasts. But a frame or a request, on a track
 * with a label, may just have been abandoned, and its length then says only when the trace ended.
 */
static bool
is_unended(const struct ev *slice, struct text open)
{
	uint64_t id;

	return !text_equal(open, TEXT("start")) && slice->track.len && !ev_is_id(slice->track, &id);
}

static void
add_slice(struct gatherer *gatherer, struct subject *subject, uint32_t group,
    const struct ev *slice, int128 value)
{
	struct text open = ev_find_attr(slice->fields, TEXT("@open"));

	subject->has_slices = true;
	subject->open_slices += open.len > 0;
	subject->unmeasured += open.len && !value;
	if (is_wait(slice) && !gatherer->options->argument.len)
		groups_add_to(&subject->groups.waiting, group, value);
	if (open.len && !gatherer->options->argument.len)
		groups_add_open(&subject->groups, group, value, is_unended(slice, open));
	else
		groups_add_value(&subject->groups, group, value);

	ev_time waits = gatherer->needs & NEED_NESTING ? ev_waits_of(slice) : 0;
	if (waits)
		groups_add_to(&subject->groups.in_children, group, waits);
}

/* NULL without memory. */
ALWAYS_INLINE struct subject *
subject_of_slice(struct gatherer *gatherer, const struct ev *slice)
{
	struct text category = slice_category(slice);
	enum kind kind = slice_classify(&gatherer->classifier, slice, category);
	struct subjects *subjects = &gatherer->into->subjects;

	/* One name can be of both kinds, and its row must have all its calls. */
	if (kind == KIND_WAITS && gatherer->picked != SET_OF(KIND_WAITS))
		kind = KIND_SLICES;
	if (kind == KIND_SLICES && slice->duration)
		profile_evidence_add(&gatherer->evidence, slice, category);
	return kind == KIND_DRAWN
	    ? subjects_add(subjects, kind, drawn_slice_type(category), EV_UNIT_TIME)
	    : subjects_of_kind(subjects, kind);
}

/* Of a slice that has a length. */
ALWAYS_INLINE struct str
excerpt_of(struct gatherer *gatherer, const struct subject *subject, uint32_t group)
{
	if (!(gatherer->needs & NEED_NESTING) ||
	    set_has(SCHEDULING_KINDS | SET_OF(KIND_GC), subject->is.kind) ||
	    (group == NO_GROUP && subject->is.kind != KIND_PROFILER))
		return (struct str){0};
	return nesting_excerpt(&gatherer->excerpt, subject, group);
}

static struct str
excerpt(struct nest_visitor *visitor, const struct ev *slice)
{
	struct gatherer *gatherer = (struct gatherer *)visitor;
	struct subject *subject = subject_of_slice(gatherer, slice);
	int128 value = slice->duration;
	uint32_t group = NO_GROUP;

	key_search_see(&gatherer->into->subjects.search, slice);
	if (admit(gatherer, subject, slice, &value) &&
	    (group = group_of(gatherer, subject, slice)) != NO_GROUP)
		add_slice(gatherer, subject, group, slice, value);
	return subject && slice->duration ? excerpt_of(gatherer, subject, group) : (struct str){0};
}

/* The slices of one site in a block, which are added up on any thread and then join one group. */
struct site_sums {
	struct value_sums durations;
	const struct ev_track *track; /* this and the rest are set at the first of them */
	struct subject *subject;
	uint32_t group;
	bool needs_buckets;
};

/* The block's result gets the sums by site, and its scratch a histogram's bucket for each event. */
static void
add_up_block(const struct ev_sink *sink, struct ev_block *block)
{
	bool rounds_down = ((const struct gatherer *)nester_visitor(sink))->options->histograms;
	struct block_event *events = BUF_ITEMS(&block->events, struct block_event);
	size_t count = ev_block_count(block);

	if (!BUF_SLOT(&block->result, struct site_sums, ev_block_intern(block)) ||
	    !BUF_SLOT(&block->scratch, uint16_t, count))
		block->events.len = count = 0;
	for (size_t i = 0; i < count; i++) {
		struct ev ev = ev_block_at(block, i);

		/* These are not like the others of their site, or only their arguments tell. */
		if (events[i].site && (!ev.duration || is_llvm_total(&ev) || is_v8_frame(&ev)))
			events[i].site = 0;
		if (!events[i].site)
			continue;
		value_sums_add(
		    &BUF_ITEMS(&block->result, struct site_sums)[events[i].site].durations,
		    ev.duration);
		BUF_ITEMS(&block->scratch, uint16_t)[i] = bucket_of_value(ev.duration, rounds_down);
	}
}

/* False without memory. */
static NOINLINE bool
merge_site(struct ev_sink *sink, struct site_sums *site, const struct ev *first)
{
	struct gatherer *gatherer = (struct gatherer *)nester_visitor(sink);
	struct subject *subject = site->subject = subject_of_slice(gatherer, first);

	if (!subject || !(site->track = nester_track(sink, first)))
		return false;
	subject->is.events += site->durations.count;
	site->group = subject->is.is_wanted ? group_of(gatherer, subject, first) : NO_GROUP;
	if (site->group != NO_GROUP) {
		subject->has_slices = true;
		site->needs_buckets =
		    groups_add_sums(&subject->groups, site->group, &site->durations);
		if (is_wait(first))
			groups_add_to(&subject->groups.waiting, site->group, site->durations.sum);
	}
	return true;
}

static void
merge_block(struct ev_sink *sink, const struct ev_block *block)
{
	struct gatherer *gatherer = (struct gatherer *)nester_visitor(sink);
	const struct block_event *events = BUF_ITEMS(&block->events, struct block_event);

	for (size_t i = 0; i < ev_block_count(block) && !gatherer->diag->stopped; i++) {
		struct site_sums *site =
		    &BUF_ITEMS(&block->result, struct site_sums)[events[i].site];

		if (!site->track) {
			struct ev ev = ev_block_visit(block, i);

			if (!events[i].site)
				ev_put(sink, &ev);
			if (!events[i].site || !merge_site(sink, site, &ev))
				continue;
		}
		if (site->needs_buckets)
			groups_add_bucket(&site->subject->groups, site->group,
			    BUF_ITEMS(&block->scratch, uint16_t)[i]);
		nester_add(sink, site->track, events[i].time, events[i].duration,
		    excerpt_of(gatherer, site->subject, site->group));
	}
}

/* Counters are not wanted by now. */
static void
add_bulk(struct ev_sink *sink, const struct ev_bulk *bulk)
{
	struct gatherer *gatherer = (struct gatherer *)nester_visitor(sink);
	const struct ev *like = &bulk->like;
	uint32_t group;

	nester_observe(sink, like, like->time);
	if (like->kind == EV_INSTANT)
		add_instant(gatherer, like, bulk->count);
	if (like->kind == EV_INSTANT || ev_is_flow(like->kind))
		return;

	struct subject *subject = like->kind == EV_SLICE
	    ? subject_of_slice(gatherer, like)
	    : subjects_of_kind(&gatherer->into->subjects, KIND_COUNTERS);
	if (!subject)
		return;
	subject->is.events += bulk->count;
	if (!subject->is.is_wanted || (group = group_of(gatherer, subject, like)) == NO_GROUP)
		return;
	subject->has_slices = true;
	for (size_t i = 0, count = is_wait(like) ? bulk->count : 0; i < count; i++)
		groups_add_to(&subject->groups.waiting, group, bulk->lengths[i] * EV_NS);
	groups_add_lengths(&subject->groups, group, bulk->lengths, bulk->count);
	if (gatherer->needs & NEED_NESTING) {
		groups_add_to(&subject->groups.in_children, group, bulk->in_children);
		groups_add_to(&subject->groups.to_inclusive, group, -bulk->in_recursion);
	}
}

static struct nest_visitor *
divide(struct nest_visitor *visitor, struct diag *diag)
{
	struct gathered *into = ((struct gatherer *)visitor)->into;

	return nesting_open(&into->subjects, into->watch ? into->watch(into, diag) : NULL, diag);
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
		    keys_finish(&gatherer->into->subjects.keys, groups_key(groups, old), tracks,
			&gatherer->key));

		if (group != NO_GROUP)
			groups_merge(&titled, group, &figures);
	}
	groups_settle(&titled);
	groups_free(groups);
	*groups = titled;
}

static void
end(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct gatherer *gatherer = (struct gatherer *)visitor;
	const struct table *subjects = &gatherer->into->subjects.choice.all;
	struct subject *slices = subjects_find(&gatherer->into->subjects, KIND_SLICES);

	if (slices && !gatherer->options->argument.len)
		slices->is_profile = profile_evidence_holds(gatherer->evidence);
	slice_classifier_free(&gatherer->classifier);
	BUFS_FREE(&gatherer->last_sample, &gatherer->last_stack.text);
	TABLE_EACH (struct subject, subject, subjects)
		keys_settle(&gatherer->into->subjects.keys, subject->keys_found);
	TABLE_EACH (struct subject, subject, subjects) {
		diag_count(gatherer->diag, "stat.without_argument", subject->is.without_argument);
		groups_settle(&subject->groups);
		if (keys_are_rough(&gatherer->options->keys))
			take_titles(gatherer, &subject->groups, tracks);
	}
	BUFS_FREE(&gatherer->key, &gatherer->frame, &gatherer->source, &gatherer->library,
	    &gatherer->fields, &gatherer->spe_stack);
	gatherer->into->tracks = tracks;
	if (gatherer->into->use)
		gatherer->into->use(gatherer->into);
	free(gatherer);
}

struct ev_sink *
gather_open(unsigned needs, struct gathered *into)
{
	const struct stat_options *options = into->subjects.options;
	struct diag *diag = into->diag;
	struct gatherer *gatherer = allocate(diag, sizeof *gatherer);

	if (!gatherer && into->use)
		into->use(into);
	if (!gatherer)
		return NULL;
	*gatherer = (struct gatherer){
	    .visitor = {note, excerpt, .end = end, .divide = divide, into->watch != NULL},
	    .options = options,
	    .into = into,
	    .diag = diag,
	    .needs = options->argument.len ? needs & NEED_COUNTS : needs,
	    .picked = options->subject ? into->subjects.choice.wanted : 0,
	    .spe_as_samples = stat_picks(options, KIND_SAMPLES) ||
		(!options->subject && keys_have_parts(&options->keys)) ||
		!(options->subject || options->argument.len || options->keys.count),
	    .counters_as_points = options->argument.len && !stat_picks(options, KIND_COUNTERS),
	    .has_frames =
		keys_have_parts(&options->keys) || keys_have(&options->keys, SET_OF(KEY_NAME)),
	    .chooses_by_rank = !(needs & NEED_EVERY_TYPE || options->subject ||
		options->argument.len || options->keys.count),
	    .classifier = slice_classifier_new(diag),
	    .last_sample = buf_new(diag),
	    .last_stack = {NULL, buf_new(diag)},
	    .key = buf_new(diag),
	    .frame = buf_new(diag),
	    .source = buf_new(diag),
	    .library = buf_new(diag),
	    .fields = buf_new(diag),
	    .spe_stack = buf_new(diag)};

	struct ev_sink *sink = nester_open(PAIR_ASYNC_TOO, &gatherer->visitor, diag);
	if (!sink)
		return NULL;
	gatherer->nester = sink;
	if (!options->argument.len && !options->keys.count) {
		sink->prepare = add_up_block;
		sink->take = merge_block;
		sink->put_bulk = add_bulk;
		sink->needs.takes_nested = true;
		sink->needs.sums_samples = !(needs & NEED_COUNTS);
		sink->needs.ignores_flow_ids = !set_has(gatherer->picked, KIND_FLOWS);
	}
	sink->needs.ignores_slice_arguments = !options->argument.len;
	sink->needs.flows = set_has(gatherer->picked, KIND_FLOWS);
	sink->needs.counters = set_has(gatherer->picked, KIND_COUNTERS);
	keys_need(&options->keys, &sink->needs, &into->subjects.search);
	key_search_add(&into->subjects.search, options->argument);
	ev_need_argument(&sink->needs, text_str(options->argument));
	return stack_filter_open(options->frames, sink, diag);
}
