#include "format/pftrace/read/tracks.h"

#include <inttypes.h>

#include "ev/fields.h"
#include "format/pftrace/numbers.h"

/* A longer line of parents is cut, which bounds the recursion. */
#define MOST_ANCESTORS 100

void
pf_tracks_init(struct pf_tracks *tracks, const struct pf_ftrace *ftrace, struct diag *diag)
{
	*tracks = (struct pf_tracks){pf_places_new(diag),
	    pf_tasks_new(&tracks->places, ftrace, diag), table_new(sizeof(struct pf_track), diag),
	    table_new(sizeof(struct ev_track *), diag), table_new(sizeof(uint64_t), diag)};
	tracks->key = tracks->process = tracks->label = tracks->name = buf_new(diag);
}

void
pf_tracks_free(struct pf_tracks *tracks)
{
	TABLE_EACH (struct pf_track, track, &tracks->all) {
		BUFS_FREE(&track->name, &track->description, &track->merge_key, &track->key,
		    &track->attrs, &track->unit, &track->begins, &track->open,
		    &track->waiting_flows);
	}
	pf_places_free(&tracks->places);
	pf_tasks_free(&tracks->tasks);
	table_free(&tracks->all);
	table_free(&tracks->groups);
	table_free(&tracks->labels);
	BUFS_FREE(&tracks->key, &tracks->process, &tracks->label, &tracks->name);
}

struct pf_track *
pf_track_of_key(struct pf_tracks *tracks, struct str key)
{
	bool added;
	struct pf_track *track = table_add(&tracks->all, key, &added);

	if (added) {
		track->current = track;
		track->trace = tracks->trace;
		track->name = track->description = track->merge_key = track->key = track->attrs =
		    track->unit = track->begins = track->open = track->waiting_flows =
			buf_new(tracks->key.diag);
		track->reach = track->latest = track->latest_end = track->latest_whole = PF_NO_TIME;
	}
	return track ? track->current : NULL;
}

struct pf_track *
pf_track_of_uuid(struct pf_tracks *tracks, uint64_t uuid)
{
	struct pf_track *track = tracks->last;

	if (!track || track->uuid != uuid) {
		if ((track = tracks->last = pf_track_of_key(tracks, STR_OF(uuid))))
			track->uuid = uuid;
	}
	return track;
}

/* A track that no key leads to. */
static struct pf_track *
add_track(struct pf_tracks *tracks)
{
	uint64_t key[] = {KEY_UNIQUE, table_count(&tracks->all)};

	return pf_track_of_key(tracks, STR_OF(key));
}

/* From here on in the file, the uuid means another track. */
static struct pf_track *
replace_track(struct pf_tracks *tracks, uint64_t uuid)
{
	struct pf_track *first = table_find(&tracks->all, STR_OF(uuid));
	struct pf_track *track = add_track(tracks);

	if (track) {
		track->uuid = uuid;
		first->current = tracks->last = track;
		tracks->replaced++;
	}
	return track;
}

/* Each of several joined traces has uuids of its own. */
static struct pf_track *
track_in_this_trace(struct pf_tracks *tracks, uint64_t uuid)
{
	struct pf_track *track = pf_track_of_uuid(tracks, uuid);

	return track && track->trace != tracks->trace ? replace_track(tracks, uuid) : track;
}

struct pf_track *
pf_track_of_thread(struct pf_tracks *tracks, int32_t pid, int64_t tid)
{
	struct ev_track *home = pf_thread_place(&tracks->tasks, pid, tid);
	struct pf_place *place = pf_place_of(&tracks->places, home);

	if (place && !place->track && (place->track = add_track(tracks)))
		place->track->home = home;
	return place ? place->track : NULL;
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

static ProtobufCBinaryData
shown_name(const Pf__Track *descriptor)
{
	if (descriptor->thread)
		return descriptor->thread->thread_name;
	return descriptor->process ? descriptor->process->process_name : descriptor->name;
}

static void
take_origin(struct pf_tracks *tracks, struct pf_track *track, const Pf__Track *descriptor)
{
	const Pf__Origin *origin = descriptor->origin;
	struct str name =
	    str_from_binary(origin->is_named_as_shown ? shown_name(descriptor) : origin->name);
	struct text process = pf_origin_place(tracks, &tracks->process, origin->process);
	struct ev_track *home = ev_tracks_add(&tracks->places.named, process,
	    pf_origin_place(tracks, &tracks->label, origin->track), 0);

	track->home = home;
	track->lane = origin->lane;
	track->lane_is_fixed = true;
	if (track->is_counter) {
		text_of(&track->name, name);
		text_of(&track->key, str_from_binary(origin->key));
		ev_add_attr(
		    &track->attrs, TEXT("id"), text_of(&tracks->name, str_from_binary(origin->id)));
		return;
	}
	pf_place_name(&tracks->places, home, text_of(&tracks->name, name), NAMED_BY_ORIGIN);
	if (origin->has_sort)
		pf_place_sort(home, origin->sort);
	pf_place_describe(&tracks->places, home, text_in(&track->description));
	if (home && origin->parent.len)
		home->parent = ev_tracks_add(&tracks->places.named, process,
		    pf_origin_place(tracks, &tracks->label, origin->parent), 0);
}

static void
take_unit(struct pf_track *track, const Pf__Counter *counter)
{
	static const struct text units[] = {[UNIT_NS] = TEXT_INIT("ns"),
	    [UNIT_COUNT] = TEXT_INIT("count"),
	    [UNIT_BYTES] = TEXT_INIT("bytes")};
	uint32_t unit = counter->unit;

	if (counter->type == COUNTER_THREAD_TIME)
		unit = UNIT_NS;
	if (counter->type == COUNTER_INSTRUCTIONS)
		unit = UNIT_COUNT;
	if (unit && unit < COUNT_OF(units))
		text_keep(&track->unit, units[unit]);
	else
		text_of(&track->unit, str_from_binary(counter->unit_name));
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
	take_unit(track, counter);
	track->has_category = counter->n_categories > 0;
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

static struct pf_task_ids
ids_of(const Pf__Track *descriptor, int32_t trusted_pid)
{
	const Pf__Thread *thread = descriptor->thread;
	const Pf__Process *process = descriptor->process;

	if (descriptor->origin || (!thread && !process))
		return (struct pf_task_ids){TASK_NONE};
	if (thread)
		return (struct pf_task_ids){TASK_THREAD, thread->pid, trusted_pid, thread->tid};
	return (struct pf_task_ids){
	    TASK_PROCESS, process->pid, trusted_pid, 0, process->start_timestamp_ns};
}

/* A descriptor may repeat, and may add to an earlier one, but cannot move its track. */
static bool
contradicts(const struct pf_track *track, const Pf__Track *descriptor,
    const struct pf_task_ids *ids, const struct pf_track *parent)
{
	if (track->ids.kind != TASK_NONE && ids->kind != TASK_NONE)
		return track->ids.kind != ids->kind || track->ids.pid != ids->pid ||
		    track->ids.tid != ids->tid ||
		    (track->ids.trusted_pid && ids->trusted_pid &&
			track->ids.trusted_pid != ids->trusted_pid);
	if (descriptor->counter && track->ids.kind != TASK_NONE)
		return true;
	return (track->is_counter && ids->kind != TASK_NONE) ||
	    (track->parent && parent && track->parent != parent);
}

struct pf_track *
pf_tracks_describe(struct pf_tracks *tracks, const Pf__Track *descriptor, int32_t trusted_pid)
{
	const ProtobufCBinaryData names[] = {
	    descriptor->atrace_name, descriptor->static_name, descriptor->name};
	struct pf_task_ids ids = ids_of(descriptor, trusted_pid);
	struct pf_track *parent =
	    descriptor->parent_uuid ? track_in_this_trace(tracks, descriptor->parent_uuid) : NULL;
	struct pf_track *track = track_in_this_trace(tracks, descriptor->uuid);

	if (track && contradicts(track, descriptor, &ids, parent)) {
		diag_note(tracks->key.diag, "pftrace.reused_uuids",
		    "track %" PRIu64 " is described again as another one, as when traces are "
		    "joined; kept the two apart",
		    descriptor->uuid);
		track = replace_track(tracks, descriptor->uuid);
	}
	if (!track)
		return NULL;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (names[i].len)
			text_of(&track->name, str_from_binary(names[i]));
	}
	if (descriptor->description.len)
		text_of(&track->description, str_from_binary(descriptor->description));
	if (ids.kind != TASK_NONE)
		track->ids = ids;
	track->parent = parent;
	track->has_rank = descriptor->has_sibling_order_rank;
	track->rank = descriptor->sibling_order_rank;
	take_merging(track, descriptor);
	if (descriptor->counter)
		take_counter(tracks, track, descriptor->counter);
	if (descriptor->origin)
		take_origin(tracks, track, descriptor);
	return track;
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
	    &tracks->places.named, parent->process->id, ev_label(&tracks->label, unique), 0);
	if (place && unique.len != name.len)
		ev_naming_rename(&place->naming, name, tracks->name.diag);
	if (place && parent->id.len)
		place->parent = parent;
	if (track->has_rank)
		pf_place_sort(place, track->rank);
	pf_place_describe(&tracks->places, place, text_in(&track->description));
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
place_task(struct pf_tracks *tracks, struct pf_track *track)
{
	struct pf_track *parent = track->parent;
	struct ev_track *process = NULL;

	if (track->home)
		return track->home;
	if (track->ids.kind == TASK_THREAD && parent && parent->ids.kind == TASK_PROCESS &&
	    parent->ids.pid == track->ids.pid)
		process = place_task(tracks, parent);
	track->home = pf_task_described(&tracks->tasks, &track->ids, process, track->uuid);

	struct pf_place *place = pf_place_of(&tracks->places, track->home);
	if (place && !place->track)
		place->track = track;
	if (track->has_rank)
		pf_place_sort(track->home, track->rank);
	pf_place_describe(&tracks->places, track->home, text_in(&track->description));
	return track->home;
}

static struct ev_track *
resolve(struct pf_tracks *tracks, struct pf_track *track, struct text event, int ancestors)
{
	if (track && track->home)
		return track->home;
	if (track && track->ids.kind != TASK_NONE)
		return place_task(tracks, track);
	if (!track || !track->uuid || track->resolving || ancestors == MOST_ANCESTORS)
		return ev_tracks_add(&tracks->places.named, TEXT(""), TEXT(""), 0);

	track->resolving = true;
	struct ev_track *parent = resolve(tracks, track->parent, TEXT(""), ancestors + 1);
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
