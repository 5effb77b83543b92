#include "format/pftrace/read/tracks.h"

#include "ev/fields.h"
#include "ev/lane_pool.h"
#include "format/pftrace/numbers.h"
#include "order/ev_sorter.h"

/* A longer line of parents is cut, which bounds the recursion. */
#define MOST_ANCESTORS 100

struct place_state {
	struct pf_track *thread; /* the first track that was this thread */
	struct lane_pool lanes;
};

struct pf_tracks
pf_tracks_new(struct diag *diag)
{
	return (struct pf_tracks){ev_tracks_new(diag), table_new(sizeof(struct pf_track), diag),
	    table_new(sizeof(struct ev_track *), diag), table_new(sizeof(uint64_t), diag),
	    buf_new(diag), buf_new(diag), buf_new(diag), buf_new(diag), buf_new(diag),
	    buf_new(diag)};
}

void
pf_tracks_free(struct pf_tracks *tracks)
{
	for (size_t i = 0; i < table_count(&tracks->by_uuid); i++) {
		struct pf_track *track = table_at(&tracks->by_uuid, i);

		buf_free(&track->name);
		buf_free(&track->merge_key);
		buf_free(&track->key);
		buf_free(&track->attrs);
	}
	for (size_t i = 0; i < BUF_COUNT(&tracks->states, struct place_state); i++)
		buf_free(&BUF_ITEMS(&tracks->states, struct place_state)[i].lanes.returned);
	ev_tracks_free(&tracks->places);
	table_free(&tracks->by_uuid);
	table_free(&tracks->groups);
	table_free(&tracks->labels);
	buf_free(&tracks->states);
	buf_free(&tracks->key);
	buf_free(&tracks->process);
	buf_free(&tracks->label);
	buf_free(&tracks->name);
	buf_free(&tracks->fields);
}

static struct pf_track *
add_track(struct pf_tracks *tracks, struct str key, uint64_t uuid)
{
	struct buf empty = buf_new(tracks->key.diag);
	bool added;
	struct pf_track *track = table_add(&tracks->by_uuid, key, &added);

	if (added)
		*track = (struct pf_track){
		    .uuid = uuid, .name = empty, .merge_key = empty, .key = empty, .attrs = empty};
	return track;
}

struct pf_track *
pf_track_of_uuid(struct pf_tracks *tracks, uint64_t uuid)
{
	return add_track(tracks, STR_OF(uuid), uuid);
}

static struct place_state *
state_of(struct pf_tracks *tracks, const struct ev_track *place)
{
	struct place_state *state =
	    place ? BUF_SLOT(&tracks->states, struct place_state, place->index) : NULL;

	if (state)
		state->lanes.returned.diag = tracks->key.diag;
	return state;
}

uint32_t
pf_lane_take(struct pf_tracks *tracks, const struct ev_track *place)
{
	struct place_state *state = state_of(tracks, place);

	return state ? lane_pool_take(&state->lanes) : 0;
}

void
pf_lane_release(struct pf_tracks *tracks, const struct ev_track *place, uint32_t lane)
{
	struct place_state *state = state_of(tracks, place);

	if (state)
		lane_pool_return(&state->lanes, lane);
}

struct ev_track *
pf_place_in_process(struct pf_tracks *tracks, int32_t pid, struct text label)
{
	struct ev_digits digits;

	return ev_tracks_add(&tracks->places, ev_signed_id(&digits, pid), label, 0);
}

static struct ev_track *
place_of_thread(struct pf_tracks *tracks, int32_t pid, int64_t tid)
{
	struct ev_digits digits;

	return pf_place_in_process(tracks, pid, ev_signed_id(&digits, tid));
}

struct pf_track *
pf_track_of_thread(struct pf_tracks *tracks, int32_t pid, int64_t tid)
{
	struct ev_track *place = place_of_thread(tracks, pid, tid);
	struct place_state *state = state_of(tracks, place);
	int64_t key[] = {pid, tid};

	if (state && !state->thread && (state->thread = add_track(tracks, STR_OF(key), 0)))
		state->thread->home = place;
	return state ? state->thread : NULL;
}

/* A place with no track stands for its process. */
static struct ev_naming *
naming_of(struct ev_track *place)
{
	return place->id.len ? &place->naming : &place->process->naming;
}

static void
set_name(struct ev_track *place, ProtobufCBinaryData name)
{
	if (place && name.len)
		text_of(&naming_of(place)->name, str_from_binary(name));
}

static void
set_sort(struct ev_track *place, bool given, int64_t sort)
{
	if (place && given) {
		naming_of(place)->has_sort = true;
		naming_of(place)->sort = sort;
	}
}

void
pf_tracks_name_process(struct pf_tracks *tracks, const Pf__Process *process)
{
	struct ev_track *place = pf_place_in_process(tracks, process->pid, TEXT(""));

	if (process->n_cmdline)
		set_name(place, process->cmdline[0]);
	set_name(place, process->process_name);
	set_sort(place, process->has_legacy_sort_index, process->legacy_sort_index);
}

void
pf_tracks_name_thread(struct pf_tracks *tracks, const Pf__Thread *thread)
{
	struct ev_track *place = place_of_thread(tracks, thread->pid, thread->tid);

	set_name(place, thread->thread_name);
	set_sort(place, thread->has_legacy_sort_index, thread->legacy_sort_index);
}

void
pf_tracks_name_tree(struct pf_tracks *tracks, const Pf__ProcessTree *tree)
{
	for (size_t i = 0; i < tree->n_processes; i++) {
		const Pf__TreeProcess *process = tree->processes[i];

		if (process->n_cmdline)
			set_name(pf_place_in_process(tracks, process->pid, TEXT("")),
			    process->cmdline[0]);
	}
	for (size_t i = 0; i < tree->n_threads; i++) {
		const Pf__TreeThread *thread = tree->threads[i];

		if (thread->name.len)
			set_name(place_of_thread(tracks, thread->tgid, thread->tid), thread->name);
	}
}

struct text
pf_origin_place(struct pf_tracks *tracks, struct buf *store, ProtobufCBinaryData bytes)
{
	struct text given = text_of(&tracks->name, str_from_binary(bytes));
	uint64_t id;

	if (!given.len || ev_is_id(given, &id))
		return text_keep(store, given);
	return ev_label(store, ev_unquoted(given));
}

static void
take_origin(struct pf_tracks *tracks, struct pf_track *track, const Pf__Origin *origin)
{
	struct text process = pf_origin_place(tracks, &tracks->process, origin->process);
	struct ev_track *home = ev_tracks_add(
	    &tracks->places, process, pf_origin_place(tracks, &tracks->label, origin->track), 0);

	track->home = home;
	track->lane = origin->lane;
	track->lane_is_fixed = true;
	if (track->is_counter) {
		text_of(&track->name, str_from_binary(origin->name));
		text_of(&track->key, str_from_binary(origin->key));
		ev_add_attr(
		    &track->attrs, TEXT("id"), text_of(&tracks->name, str_from_binary(origin->id)));
		return;
	}
	set_name(home, origin->name);
	set_sort(home, origin->has_sort, origin->sort);
	if (home && origin->parent.len)
		home->parent = ev_tracks_add(&tracks->places, process,
		    pf_origin_place(tracks, &tracks->label, origin->parent), 0);
}

static void
take_counter(struct pf_tracks *tracks, struct pf_track *track, const Pf__Counter *counter)
{
	track->is_counter = true;
	track->is_incremental = counter->is_incremental;
	track->multiplier = counter->unit_multiplier;
	text_keep(&track->key, TEXT("value"));
	if (!track->name.len && counter->type == COUNTER_THREAD_TIME)
		text_keep(&track->name, TEXT("thread_time"));
	if (!track->name.len && counter->type == COUNTER_INSTRUCTIONS)
		text_keep(&track->name, TEXT("thread_instruction_count"));
	tracks->name.len = track->attrs.len = 0;
	for (size_t i = 0; i < counter->n_categories; i++) {
		text_add(&tracks->name, i ? TEXT(",") : TEXT(""));
		text_add_bytes(&tracks->name, str_from_binary(counter->categories[i]));
	}
	ev_add_attr(&track->attrs, TEXT("cat"), text_in(&tracks->name));
}

static void
take_merging(struct pf_track *track, const Pf__Track *descriptor)
{
	uint32_t behavior = descriptor->sibling_merge_behavior;

	track->merge_key.len = 0;
	if (behavior != MERGE_NEVER && behavior != MERGE_BY_KEY)
		return;
	buf_add_byte(&track->merge_key, (char)behavior);
	buf_add(&track->merge_key,
	    behavior == MERGE_NEVER ? STR_OF(track->uuid)
				    : STR_OF(descriptor->sibling_merge_key_int));
	buf_add(&track->merge_key, str_from_binary(descriptor->sibling_merge_key));
}

void
pf_tracks_describe(struct pf_tracks *tracks, const Pf__Track *descriptor)
{
	const ProtobufCBinaryData names[] = {
	    descriptor->atrace_name, descriptor->static_name, descriptor->name};
	struct pf_track *track = pf_track_of_uuid(tracks, descriptor->uuid);
	struct place_state *state;

	if (!track)
		return;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (names[i].len)
			text_of(&track->name, str_from_binary(names[i]));
	}
	track->parent = descriptor->parent_uuid;
	track->has_rank = descriptor->has_sibling_order_rank;
	track->rank = descriptor->sibling_order_rank;
	take_merging(track, descriptor);
	if (descriptor->counter)
		take_counter(tracks, track, descriptor->counter);
	if (descriptor->origin) {
		take_origin(tracks, track, descriptor->origin);
	} else if (descriptor->thread) {
		pf_tracks_name_thread(tracks, descriptor->thread);
		track->home =
		    place_of_thread(tracks, descriptor->thread->pid, descriptor->thread->tid);
		if ((state = state_of(tracks, track->home)) && !state->thread)
			state->thread = track;
		set_sort(track->home, track->has_rank, track->rank);
	} else if (descriptor->process) {
		pf_tracks_name_process(tracks, descriptor->process);
		track->home = pf_place_in_process(tracks, descriptor->process->pid, TEXT(""));
		set_sort(track->home, track->has_rank, track->rank);
	}
}

/* How often a name has been asked for within a scope, this time included. */
static uint64_t
count_use(struct pf_tracks *tracks, const void *scope, struct text name)
{
	text_keep(&tracks->key, name);
	BUF_PUSH(&tracks->key, scope);

	uint64_t *count = table_add(&tracks->labels, buf_str(&tracks->key), NULL);
	return count ? ++*count : 1;
}

/* A track that shows the same name as another gets a label such as "queue #2". */
static struct ev_track *
add_place(struct pf_tracks *tracks, const struct pf_track *track, struct ev_track *parent)
{
	struct text name = text_in(&track->name);
	struct text unique = name;

	for (uint64_t uses = count_use(tracks, parent->process, name); uses > 1;) {
		text_keep(&tracks->name, name);
		text_add(&tracks->name, TEXT(" #"));
		text_add_uint(&tracks->name, uses);
		unique = text_in(&tracks->name);
		if (count_use(tracks, parent->process, unique) == 1)
			break;
		uses = count_use(tracks, parent->process, name);
	}

	struct ev_track *place = ev_tracks_add(
	    &tracks->places, parent->process->id, ev_label(&tracks->label, unique), 0);
	if (place && unique.len != name.len)
		text_keep(&place->naming.name, name);
	if (place && parent->id.len)
		place->parent = parent;
	set_sort(place, track->has_rank, track->rank);
	return place;
}

static struct ev_track *
find_group(struct pf_tracks *tracks, const struct pf_track *track, struct ev_track *parent)
{
	tracks->key.len = 0;
	BUF_PUSH(&tracks->key, parent->index);
	buf_add(&tracks->key, buf_str(track->merge_key.len ? &track->merge_key : &track->name));

	struct ev_track **place = table_add(&tracks->groups, buf_str(&tracks->key), NULL);
	if (place && !*place)
		*place = add_place(tracks, track, parent);
	return place ? *place : NULL;
}

static struct ev_track *
resolve(struct pf_tracks *tracks, struct pf_track *track, struct text event, int ancestors)
{
	if (!track || track->home)
		return track ? track->home : NULL;
	if (!track->uuid || track->resolving || ancestors == MOST_ANCESTORS)
		return ev_tracks_add(&tracks->places, TEXT(""), TEXT(""), 0);

	track->resolving = true;
	struct ev_track *parent =
	    resolve(tracks, pf_track_of_uuid(tracks, track->parent), TEXT(""), ancestors + 1);
	if (!parent)
		return NULL;
	if (!track->name.len && !text_keep(&track->name, event).len) {
		text_add(&track->name, TEXT("track "));
		text_add_uint(&track->name, track->uuid);
	}
	if (track->is_counter && count_use(tracks, parent, text_in(&track->name)) > 1)
		ev_add_attr_uint(&track->attrs, TEXT("id"), track->uuid);
	return track->home = track->is_counter ? parent : find_group(tracks, track, parent);
}

bool
pf_track_resolve(struct pf_tracks *tracks, struct pf_track *track, struct text event)
{
	return (track->home = resolve(tracks, track, event, 0)) != NULL;
}

static void
give_name(struct pf_tracks *tracks, struct sorter *events, struct ev ev,
    const struct ev_naming *naming, const struct ev_track *parent)
{
	tracks->fields.len = 0;
	if (naming->has_sort)
		ev_add_attr_int(&tracks->fields, TEXT("sort"), naming->sort);
	if (parent)
		ev_add_attr(&tracks->fields, TEXT("parent"), parent->id);
	ev.name = text_in(&naming->name);
	ev.fields = text_in(&tracks->fields);
	if (ev.name.len || ev.fields.len)
		sorter_add_ev(events, &ev, 0);
}

void
pf_tracks_give_names(struct pf_tracks *tracks, struct sorter *events)
{
	for (size_t i = 0; i < table_count(&tracks->places.processes); i++) {
		const struct ev_process *process = table_at(&tracks->places.processes, i);

		give_name(tracks, events,
		    (struct ev){.kind = EV_PROCESS_NAME, .process = process->id}, &process->naming,
		    NULL);
	}
	for (size_t i = 0; i < table_count(&tracks->places.tracks); i++) {
		const struct ev_track *place = table_at(&tracks->places.tracks, i);

		give_name(tracks, events,
		    (struct ev){
			.kind = EV_TRACK_NAME, .process = place->process->id, .track = place->id},
		    &place->naming, place->parent);
	}
}
