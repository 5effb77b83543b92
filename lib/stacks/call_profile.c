/*
 * Each kind of weight grows under a root of its own, or under one for each track where the tracks
 * matter. At the end one kind is chosen, and if need be its stacks are rewritten under a new root.
 */
#include "stacks/call_profile.h"

#include <inttypes.h>
#include <stdlib.h>

#include "stacks/call_builder.h"
#include "stacks/call_choice.h"
#include "stacks/call_shape.h"
#include "stacks/lone_async.h"

static bool
has_places(const struct call_options *options)
{
	return options->processes || options->tracks || options->selector->keys & PLACE_KEYS;
}

static bool
tracks_matter(const struct builder *builder)
{
	return builder->steps || has_places(&builder->options);
}

static inline bool
is_selected(struct builder *builder, const struct ev *ev)
{
	const struct selector *selector = builder->options.selector;

	return !(selector->keys & EVENT_KEYS) ||
	    selector_passes(selector, EVENT_KEYS, ev, &builder->text);
}

static struct origin *
find_origin(struct builder *builder, const struct candidate *kind, const struct ev_track *track)
{
	struct origin *origin = builder->last_origin;
	const void *key[] = {kind, track};
	bool added;

	if (origin && origin->kind == kind && origin->track == track)
		return origin;
	builder->last_origin = origin = table_add(&builder->origins, STR_OF(key), &added);
	if (added) {
		*origin = (struct origin){
		    kind, track, (uint32_t)table_index(origin), call_tree_add_root(builder->tree)};
		call_tree_node(builder->tree, origin->root)->frame = origin->index;
	}
	return origin;
}

static void
note_step(struct builder *builder, uint32_t node)
{
	uint32_t *is_used = BUF_SLOT(&builder->rewritten, uint32_t, node);

	if (is_used)
		*is_used = 1;
}

static void
add_change(struct builder *builder, const struct origin *origin, ev_time time, uint32_t node)
{
	note_step(builder, node);
	call_steps_add_change(builder->steps, origin->index, time, node);
}

void
builder_add_sample(
    struct builder *builder, const struct ev *ev, struct ev_sample *sample, struct long_hash hash)
{
	sample_types_reweigh(&builder->choice.types, ev, sample);

	struct candidate *kind =
	    choice_add(&builder->choice, KIND_SAMPLES, sample->type, sample->unit);
	if (!kind)
		return;
	kind->events++;
	key_search_see(&builder->search, ev);
	if (builder->options.counts)
		sample->weight = sample_types_count(&builder->choice.types, ev, sample, TEXT(""));
	if (builder->options.argument &&
	    !ev_parse_weight(
		ev_find_field(ev->fields, text_in(&builder->argument)), &sample->weight)) {
		kind->without_argument++;
		return;
	}
	if (!kind->is_wanted)
		return;

	const struct origin *origin = find_origin(builder, kind,
	    tracks_matter(builder) ? ev_tracks_find(&builder->sample_tracks, ev, 0) : NULL);
	uint32_t *node = origin ? call_tree_known_stack(builder->tree, origin->root, hash) : NULL;
	if (!node)
		return;

	if (!*node && sample->is_spe)
		sample->stack = ev_spe_frame(ev->fields, &builder->scratch);
	if (!*node)
		*node = call_tree_add_frames(builder->tree, origin->root, sample);
	call_tree_add_weight(builder->tree, *node, sample->weight);
	if (!builder->steps)
		return;
	note_step(builder, *node);
	call_steps_add_sample(builder->steps, origin->index, ev->time, *node, sample->weight);
}

/* The nester sees samples too, since a begin with no end lasts as long as its track's events. */
static void
note(struct nest_visitor *visitor, const struct ev *ev)
{
	struct builder *builder = OWNER_OF(visitor, struct builder, visitor);
	struct ev_sample sample;

	if (ev->kind == EV_INSTANT && is_selected(builder, ev) &&
	    ev_read_sample(ev, &sample, &builder->scratch))
		builder_add_sample(builder, ev, &sample, call_tree_hash(builder->tree, &sample));
	if (ev_is_timed(ev->kind)) {
		builder->has_events = true;
	} else {
		sample_types_note(&builder->choice.types, ev);
		slice_classifier_name(&builder->classifier, ev);
	}
}

static struct text
source_of(struct builder *builder, const struct ev *slice)
{
	struct text source = ev_source_of_slice(slice, &builder->text);

	return source.len || !builder->options.lines ? source : ev_file_of_slice(slice);
}

/* False if it is not wanted. Such a slice cannot be counted, or weighed in another way. */
static bool
takes_drawn(struct builder *builder, struct text category, uint32_t *number)
{
	struct candidate *kind = builder->options.counts || builder->options.argument
	    ? NULL
	    : choice_add(&builder->choice, KIND_DRAWN, drawn_slice_type(category), EV_UNIT_TIME);

	if (!kind)
		return false;
	kind->events++;
	*number = KINDS + (uint32_t)table_index(kind);
	return kind->is_wanted;
}

enum kind
builder_classify(struct builder *builder, const struct ev *slice, struct text category)
{
	enum kind kind = slice_classify(&builder->classifier, slice, category);

	if (selector_drops_kind(builder->options.selector, kind))
		return KINDS;
	if (builder->options.scheduling && set_has(SCHEDULING_KINDS, kind) &&
	    (!builder->options.kind || builder->choice.slice_kind == KIND_SLICES))
		return KIND_SLICES;

	/* On a timeline a wait hides nothing else. */
	return kind == KIND_WAITS && builder->steps && !builder->options.kind ? KIND_SLICES : kind;
}

/* A writer that needs times draws each track by itself, and so goes by nesting alone. */
static struct str
with_relatives(struct builder *builder, const struct ev *slice, struct str plain)
{
	struct text callers = ev_find_attr(slice->fields, TEXT("@callers"));
	ev_time waits = ev_waits_of(slice);

	if (builder->steps || (!callers.len && !waits))
		return plain;
	builder->scratch.len = 0;
	BUF_PUSH(&builder->scratch, builder->excerpt);
	BUF_PUSH(&builder->scratch, waits);
	text_add(&builder->scratch, callers);
	return builder->diag->stopped ? plain : buf_str(&builder->scratch);
}

static struct str
excerpt(struct nest_visitor *visitor, const struct ev *slice)
{
	struct builder *builder = OWNER_OF(visitor, struct builder, visitor);
	struct call_tree *tree = builder->tree;

	builder->has_events = true;
	if (!slice->duration || !is_selected(builder, slice))
		return (struct str){0};

	struct text category = slice_category(slice);
	uint32_t kind = builder_classify(builder, slice, category);
	if (kind == KIND_DRAWN ? !takes_drawn(builder, category, &kind)
			       : !builder_takes(builder, (enum kind)kind))
		return (struct str){0};

	bool has_source = slice->fields.len && call_tree_wants_source(tree, slice->name);
	uint32_t frame =
	    call_tree_frame(tree, slice->name, has_source ? source_of(builder, slice) : TEXT(""));
	return with_relatives(builder, slice, builder_excerpt(builder, frame, kind));
}

COLD static void
choose_kind(struct builder *builder)
{
	const struct candidate *kind = builder->chosen =
	    call_choose(&builder->choice, &builder->options, &builder->search);

	if (kind && kind->kind == KIND_DRAWN)
		builder->taken = KINDS + (uint32_t)table_index(kind);
	else
		builder->taken = kind ? kind->kind : KIND_SAMPLES; /* which no slice is */
}

/* A slice's tag holds its depth and its node, and for a slice that is not taken one of these. */
#define IS_SEEN_THROUGH ((uint64_t)1 << 63) /* the rest is its parent's tag */
#define IS_GAP ((uint64_t)1 << 62) /* in its parent, whose node it has, at depth 0 */

static uint32_t
depth_of(const struct nest_slice *slice)
{
	return slice ? (uint32_t)((slice->tag & ~(IS_SEEN_THROUGH | IS_GAP)) >> 32) : 0;
}

static const struct origin *
origin_of_slices(struct builder *builder, const struct ev_track *track)
{
	return find_origin(builder, builder->chosen, tracks_matter(builder) ? track : NULL);
}

/* The time that a caller spends in the profiler is not its own. Other kinds change nothing. */
COLD static void
pass_over(struct builder *builder, const struct ev_track *track, uint32_t kind,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	uint32_t outer = depth_of(parent) ? (uint32_t)parent->tag : 0;
	const struct origin *origin;

	slice->tag = (parent ? parent->tag : 0) | IS_SEEN_THROUGH;
	if (kind != KIND_PROFILER || !outer || !(origin = origin_of_slices(builder, track)))
		return;
	slice->tag = IS_GAP | outer;
	call_tree_add_weight(builder->tree, outer, slice->start - slice->end);
	if (builder->steps)
		add_change(builder, origin, slice->start, origin->root);
}

static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str bytes,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct builder *builder = OWNER_OF(visitor, struct builder, visitor);
	struct excerpt excerpt = {load_u32(bytes.ptr), KIND_SLICES};

	if (bytes.len >= sizeof excerpt)
		memcpy(&excerpt, bytes.ptr, sizeof excerpt);
	if (!builder->chosen)
		choose_kind(builder);
	if (excerpt.kind != builder->taken) {
		pass_over(builder, track, excerpt.kind, slice, parent);
		return;
	}

	const struct origin *origin = origin_of_slices(builder, track);
	uint64_t depth = depth_of(parent) + 1ULL;

	slice->tag = depth << 32;
	if (!origin)
		return;
	if (depth > builder->slice_depth) {
		diag_warn(builder->diag, "fold.deep_slices",
		    "a slice is over %" PRIu64
		    " deep (see --max-depth in ev2fold(1)); gave its time to the one at that depth",
		    builder->slice_depth);
		return;
	}

	uint32_t outer = depth > 1 ? (uint32_t)parent->tag : origin->root;
	ev_time waits = 0;
	if (bytes.len > sizeof excerpt) {
		struct text callers = text_trusted(str_after(bytes, sizeof excerpt + sizeof waits));

		memcpy(&waits, bytes.ptr + sizeof excerpt, sizeof waits);
		if (depth == 1 && callers.len)
			outer = call_tree_stack(
			    builder->tree, outer, &(struct ev_sample){.stack = callers});
	}

	uint32_t node = call_tree_child(builder->tree, outer, excerpt.frame);
	call_tree_add_weight(builder->tree, node, slice->end - slice->start - waits);
	if (depth > 1)
		call_tree_add_weight(builder->tree, outer, slice->start - slice->end);
	slice->tag |= node;
	if (builder->steps)
		add_change(builder, origin, slice->start, node);
}

static void
leave(struct nest_visitor *visitor, const struct ev_track *track, const struct nest_slice *slice)
{
	struct builder *builder = OWNER_OF(visitor, struct builder, visitor);

	if (slice->tag & IS_SEEN_THROUGH)
		return;

	const struct origin *origin = origin_of_slices(builder, track);
	uint32_t node = (uint32_t)slice->tag;
	uint32_t outer = slice->tag & IS_GAP ? node : call_tree_node(builder->tree, node)->parent;

	if (origin && outer)
		add_change(builder, origin, slice->end, outer);
}

/* NULL without memory. */
static const struct ev_track *
named_track(struct builder *builder, const struct origin *origin)
{
	const struct ev_track *track = origin->track;

	return track
	    ? ev_tracks_add(builder->named_tracks, track->process->id, track->id, track->lane)
	    : NULL;
}

static bool
is_on_selected_track(struct builder *builder, const struct origin *origin)
{
	const struct selector *selector = builder->options.selector;
	const struct ev_track *track =
	    selector->keys & PLACE_KEYS ? named_track(builder, origin) : NULL;

	return !track ||
	    selector_passes_place(selector, PLACE_KEYS, track->home, &builder->scratch);
}

static uint32_t
add_title(struct builder *builder, uint32_t parent)
{
	uint32_t frame = call_tree_frame(builder->tree, text_in(&builder->text), TEXT(""));

	builder->text.len = 0;
	return call_tree_child(builder->tree, parent, frame);
}

static uint32_t
titled_node(struct builder *builder, struct origin *origin)
{
	if (origin->titled)
		return origin->titled;

	const struct ev_track *track = named_track(builder, origin);
	origin->titled = builder->profile.root;
	builder->text.len = 0;
	if (track && builder->options.processes) {
		ev_add_process_title(&builder->text, track->process, false);
		origin->titled = add_title(builder, origin->titled);
	}
	if (track && builder->options.tracks) {
		ev_add_track_title(&builder->text, track->home, false);
		origin->titled = add_title(builder, origin->titled);
	}
	return origin->titled;
}

static void
rewrite_stacks(struct builder *builder)
{
	struct call_tree *tree = builder->tree;
	struct call_shape shape = call_shape_new(&builder->options, tree);
	uint32_t end = call_tree_size(tree);

	builder->profile.root = call_tree_add_root(tree);
	for (uint32_t old = builder->first_node; old < end && !builder->diag->stopped; old++) {
		ev_weight self = call_tree_self(tree, old);
		uint32_t *slot =
		    builder->steps ? BUF_SLOT(&builder->rewritten, uint32_t, old) : NULL;
		bool is_needed = self || (slot && *slot);
		bool is_shortened;

		if (slot)
			*slot = 0;
		if (!call_tree_node(tree, old)->parent || !is_needed)
			continue;

		struct origin *origin = table_at(
		    &builder->origins, call_tree_node(tree, call_shape_root(&shape, old))->frame);
		if (origin->kind != builder->chosen || !call_shape_take(&shape, old) ||
		    (!origin->titled && !is_on_selected_track(builder, origin)))
			continue;

		uint32_t node = call_shape_put(&shape, titled_node(builder, origin), &is_shortened);
		call_tree_add_weight(tree, node, self);
		if (slot)
			*slot = node;
		if (is_shortened && self)
			diag_warn(builder->diag, "fold.deep_stacks",
			    "a stack is over %" PRIu64 " deep (see --max-depth in ev2fold(1)); "
			    "gave its weight to the frame at that depth",
			    builder->options.depth);
	}
	call_shape_free(&shape);
}

static void
warn_if_empty(struct builder *builder)
{
	const struct call_options *options = &builder->options;
	const char *why = "there are no samples, and no slice takes time, so there are no stacks";
	struct nearest nearest = {0};

	for (uint32_t i = builder->profile.root; i < call_tree_size(builder->tree); i++) {
		if (call_tree_self(builder->tree, i))
			return;
	}
	if (builder->chosen->events && call_shape_has_focus(options)) {
		why = "no stack has a frame to focus on (-f)";
		nearest = selector_nearest_key(options->selector);
	} else if (options->selector->keys & ~SET_OF(KEY_NAME)) {
		why = "no slice or sample is left by -f and -x";
	} else if (builder->chosen->events) {
		why = "every sample weighs 0";
	} else if (!builder->has_events) {
		why = "the input has no samples, and no other events to make stacks of";
	}
	diag_warn(
	    builder->diag, "fold.empty_results", "%s" NEAREST_FORMAT, why, NEAREST_ARG(nearest));
}

/* If not, there is one root; or for a writer that needs times, one for each track. */
static bool
needs_rewriting(const struct builder *builder)
{
	const struct call_options *options = &builder->options;

	TABLE_EACH (const struct origin, origin, &builder->origins) {
		if (origin->kind != builder->chosen)
			return true;
	}
	return !table_count(&builder->origins) || has_places(options) ||
	    call_shape_is_asked(options) || builder->tree->deepest_stack > options->depth;
}

static void
make_profile(struct builder *builder)
{
	const struct call_options *options = &builder->options;
	struct call_profile *profile = &builder->profile;
	const struct candidate *kind = builder->chosen;

	*profile = (struct call_profile){
	    options, builder->tree, 0, builder->taken != KIND_SAMPLES, kind->type, kind->unit};
	if (profile->is_slices)
		profile->unit = EV_UNIT_TIME;
	if (options->counts)
		profile->unit = EV_UNIT_SAMPLES;
	if (options->argument)
		profile->type = profile->unit = text_in(&builder->argument);

	struct text unit = sample_types_unit(&builder->choice.types, text_in(&builder->argument));
	if (unit.len)
		profile->unit = unit;
	profile->root = builder->first_node;
	builder->is_rewritten = needs_rewriting(builder);
	if (builder->is_rewritten)
		rewrite_stacks(builder);
	warn_if_empty(builder);
}

bool
call_profile_next_step(struct call_profile *profile, struct call_step *step)
{
	struct builder *builder = OWNER_OF(profile, struct builder, profile);

	while (call_steps_next(builder->steps, step)) {
		const struct origin *origin = table_at(&builder->origins, step->track);

		step->root = builder->is_rewritten ? profile->root : origin->root;
		if (!builder->is_rewritten)
			return true;

		const uint32_t *node = BUF_SLOT(&builder->rewritten, uint32_t, step->node);
		if (node && origin->kind == builder->chosen && origin->titled) {
			step->node = *node ? *node : profile->root;
			return true;
		}
	}
	return false;
}

void
call_profile_title(struct call_profile *profile, uint32_t track, struct buf *to)
{
	struct builder *builder = OWNER_OF(profile, struct builder, profile);
	const struct ev_track *named = named_track(builder, table_at(&builder->origins, track));

	if (!named)
		return;
	builder->text.len = 0;
	ev_add_track_title(&builder->text, named, true);
	to->len = 0;
	ev_add_process_title(to, named->process, true);
	if (!builder->text.len || text_equal(text_in(to), text_in(&builder->text)))
		return;
	buf_add(to, to->len ? STR(": ") : STR(""));
	text_add(to, text_in(&builder->text));
}

static void
free_builder(struct builder *builder)
{
	if (builder->tree != builder->writer.tree)
		call_tree_close(builder->tree);
	call_steps_close(builder->steps);
	slice_classifier_free(&builder->classifier);
	choice_free(&builder->choice);
	key_search_free(&builder->search);
	table_free(&builder->origins);
	ev_tracks_free(&builder->sample_tracks);
	BUFS_FREE(&builder->rewritten, &builder->argument, &builder->text, &builder->scratch);
	free(builder);
}

static void
end(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct builder *builder = OWNER_OF(visitor, struct builder, visitor);
	struct diag *diag = builder->diag;

	builder->named_tracks = tracks;
	call_tree_trim(builder->tree);
	if (!diag->stopped && !builder->chosen)
		choose_kind(builder);
	if (!diag->stopped)
		make_profile(builder);
	call_tree_trim(builder->tree);
	if (!diag->stopped)
		builder->writer.write(&builder->profile, builder->out, builder->writer.context);
	free_builder(builder);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	ev_put(((struct builder *)sink)->next, ev);
}

/* Scheduling comes so only after other slices, which outrank it; so it is just counted. */
static void
put_bulk(struct ev_sink *sink, const struct ev_bulk *bulk)
{
	struct builder *builder = (struct builder *)sink;
	const struct ev *like = &bulk->like;
	bool was_needed = false;

	nester_observe(builder->nester, like, like->time);
	if (like->kind != EV_SLICE)
		return;

	enum kind kind = builder_classify(builder, like, slice_category(like));
	for (size_t i = 0; i < bulk->count; i++)
		was_needed |= bulk->lengths[i] && builder_takes(builder, kind);
	if (was_needed)
		diag_fail(builder->diag, "no slice is of work; name the kind to take (-e)");
}

static void
end_input(struct ev_sink *sink)
{
	struct ev_sink *next = ((struct builder *)sink)->next;

	next->end(next);
}

/* On failure the nester has ended the builder. */
static struct ev_sink *
open_sink(struct builder *builder)
{
	const struct call_options *options = &builder->options;
	struct diag *diag = builder->diag;
	bool takes_async = options->async;
	struct ev_sink *nester = nester_open(PAIR_ASYNC_TOO, &builder->visitor, diag);
	struct ev_sink *next = takes_async ? nester : lone_async_open(nester, diag);

	if (!next)
		return NULL;

	bool tests_events = options->selector->keys & EVENT_KEYS;
	builder->nester = nester;
	builder->next = next;
	builder->sink = (struct ev_sink){put, end_input};
	builder->sink.needs.ignores_flow_ids = !tests_events;
	builder->sink.needs.source_lines = options->lines || builder->writer.needs_inlined;
	builder->sink.needs.hot_lines = builder->writer.needs_hot_lines;
	builder->sink.needs.ignores_slice_arguments =
	    builder->tree->detail == CALL_NAMES && !options->argument && !tests_events;

	if ((options->selector->keys & EVENT_KEYS & ~PLACE_KEYS) == 0 && tests_events &&
	    !options->kind && !options->argument && !options->counts && !takes_async &&
	    !options->scheduling)
		builder->sink.needs.only_tracks = options->selector;

	/* Whether scheduling counts as work can change within a block. */
	if (!tests_events && !(options->scheduling && options->kind)) {
		builder->sink.prepare = builder_prepare;
		builder->sink.take = builder_take;
	}
	if (!tests_events && !options->scheduling && !options->kind) {
		builder->sink.needs.scheduling_alone = true;
		builder->sink.put_bulk = put_bulk;
	}
	return &builder->sink;
}

struct ev_sink *
call_profile_open(
    const struct call_options *given, const struct call_writer *writer, struct output *out)
{
	static const struct selector everything;
	struct diag *diag = out->diag;
	struct builder *builder = allocate(diag, sizeof *builder);

	if (!builder)
		return NULL;

	struct call_options *options = &builder->options;
	*builder = (struct builder){
	    .visitor = {note, excerpt, enter, writer->needs_times ? leave : NULL, NULL, end},
	    .options = *EV_OPTIONS(struct call_options, given),
	    .writer = *writer,
	    .out = out,
	    .diag = diag,
	    .tree = writer->tree ? writer->tree : call_tree_open(diag),
	    .classifier = slice_classifier_new(diag),
	    .origins = table_new(sizeof(struct origin), diag),
	    .sample_tracks = ev_tracks_new(diag)};
	builder->argument = builder->rewritten = builder->text = builder->scratch = buf_new(diag);
	builder->choice = choice_new(options->kind,
	    options->argument || options->counts ? SAMPLED_KINDS : EVERY_KIND,
	    sizeof(struct candidate), diag);
	builder->search = key_search_new(diag);
	key_search_add(&builder->search, text_of(&builder->argument, str_from(options->argument)));
	options->selector = options->selector ? options->selector : &everything;
	options->depth = options->depth ? options->depth : CALL_DEFAULT_DEPTH;

	/* The depth that was asked for applies to the stacks as they are written. */
	builder->slice_depth =
	    call_shape_is_asked(options) ? MAX(options->depth, CALL_DEFAULT_DEPTH) : options->depth;
	if (!builder->tree || (writer->needs_times && !(builder->steps = call_steps_open(diag)))) {
		free_builder(builder);
		return NULL;
	}
	builder->tree->detail = options->lines ? CALL_LINES : writer->detail;
	builder->tree->spell = writer->spell;
	builder->tree->names_functions = writer->names_functions;
	builder->tree->deepest_stack = 0;
	builder->first_node = call_tree_size(builder->tree);
	return open_sink(builder);
}
