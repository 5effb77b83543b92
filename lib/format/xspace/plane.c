#include "format/xspace/plane.h"

#include <inttypes.h>

#include "ev/fields.h"
#include "format/xspace/xplane.pb-c.h"
#include "proto/arena.h"

static const struct {
	const char *name;
	enum xrole role;
	bool hidden;
} known_stats[] = {
    {"_pt", XROLE_PRODUCER_TYPE, true},
    {"_p", XROLE_PRODUCER_ID, true},
    {"_ct", XROLE_CONSUMER_TYPE, true},
    {"_c", XROLE_CONSUMER_ID, true},
    {"_r", XROLE_NONE, true},
    {"flops", XROLE_NONE, true},
    {"program_id", XROLE_NONE, true},
    {"symbol_id", XROLE_NONE, true},
    {"correlation_id", XROLE_CORRELATION_ID, false},
    {"step_name", XROLE_STEP_NAME, false},
};

static const char *const hidden_events[] = {"MemoryAllocation", "MemoryDeallocation",
    "PrefetchProduce", "PrefetchConsume", "ParallelInterleaveProduce", "ParallelInterleaveConsume",
    "ParallelInterleaveInitializeInput", "ParallelMapProduce", "ParallelMapConsume",
    "MapAndBatchProduce", "MapAndBatchConsume", "ParseExampleProduce", "ParseExampleConsume"};

static void *
map_find(struct xmap *map, uint64_t id)
{
	struct xrecent *recent = &map->recent[id % COUNT_OF(map->recent)];

	if (!recent->value || recent->id != id)
		*recent = (struct xrecent){id, table_find(&map->table, STR_OF(id))};
	return recent->value;
}

static struct xstat_metadata *
add_stat(struct xplane *plane, uint64_t id, struct str name)
{
	struct xstat_metadata *stat = table_add(&plane->stats.table, STR_OF(id), NULL);

	if (!stat)
		return NULL;
	buf_free(&stat->name);
	*stat = (struct xstat_metadata){.name = buf_new(plane->diag), .role = XROLE_NONE};
	text_of(&stat->name, name);
	for (size_t i = 0; i < COUNT_OF(known_stats); i++) {
		if (str_equal(name, str_from(known_stats[i].name))) {
			stat->role = known_stats[i].role;
			stat->hidden = known_stats[i].hidden && !plane->options->all;
		}
	}
	return stat;
}

static struct xview *
add_event(struct xplane *plane, uint64_t id)
{
	struct xview *view = table_add(&plane->events.table, STR_OF(id), NULL);

	if (view) {
		xview_free(view);
		*view = xview_new(plane->diag);
	}
	return view;
}

static void
report_unnamed(struct xplane *plane, const char *what, uint64_t id)
{
	diag_warn(plane->diag, "xplane.missing_names",
	    "the plane has no name for %s %" PRIu64 "; wrote its number", what, id);
}

const struct xstat_metadata *
xplane_stat(struct xplane *plane, uint64_t id)
{
	struct xstat_metadata *stat = map_find(&plane->stats, id);

	if (!stat && (stat = add_stat(plane, id, STR("stat ")))) {
		text_add_uint(&stat->name, id);
		stat->rank = plane->rank_count++;
		report_unnamed(plane, "stat", id);
	}
	return stat;
}

const struct xview *
xplane_event(struct xplane *plane, uint64_t id)
{
	struct xview *view = map_find(&plane->events, id);

	if (!view && (view = add_event(plane, id))) {
		text_add(&view->name_store, TEXT("event "));
		text_add_uint(&view->name_store, id);
		view->name = text_in(&view->name_store);
		report_unnamed(plane, "event", id);
	}
	return view;
}

static int
by_name(const void *a, const void *b)
{
	return str_compare(buf_str(&(*(struct xstat_metadata *const *)a)->name),
	    buf_str(&(*(struct xstat_metadata *const *)b)->name));
}

static void
rank_stats(struct xplane *plane)
{
	struct buf order = buf_new(plane->diag);
	void *long_name = &plane->long_name;

	BUF_PUSH(&order, long_name);
	buf_add(&order, buf_str(&plane->stats.table.entries));
	BUF_SORT(&order, void *, by_name);

	struct xstat_metadata **stats = BUF_ITEMS(&order, struct xstat_metadata *);
	for (size_t i = 0; i < BUF_COUNT(&order, void *); i++) {
		plane->rank_count += i == 0 || by_name(&stats[i - 1], &stats[i]) != 0;
		stats[i]->rank = plane->rank_count - 1;
	}
	buf_free(&order);
}

static bool
load_stat(struct xplane *plane, struct arena *arena, struct str message)
{
	const Xspace__StatMetadataEntry *entry =
	    arena_unpack(arena, &xspace__stat_metadata_entry__descriptor, message);

	if (entry)
		add_stat(plane, (uint64_t)entry->key,
		    entry->value ? str_from_binary(entry->value->name) : STR(""));
	return entry != NULL;
}

static bool
is_hidden_event(struct str name)
{
	for (size_t i = 0; i < COUNT_OF(hidden_events); i++) {
		if (str_equal(name, str_from(hidden_events[i])))
			return true;
	}
	return false;
}

static bool
prepare_event(struct xplane *plane, const Xspace__EventMetadata *metadata, struct xview *view)
{
	struct str name = str_from_binary(metadata->name);
	struct str display_name = str_from_binary(metadata->display_name);
	struct xview base = xview_new(plane->diag);
	struct buf stats = buf_new(plane->diag);
	bool sound = true;

	base.name = text_of(&view->name_store, display_name.len ? display_name : name);
	base.hidden = !plane->options->all && is_hidden_event(name);
	if (display_name.len) {
		ev_add_string(&base.field_store, text_in(&plane->long_name.name), name);
		base.fields = text_in(&base.field_store);
		BUF_PUSH(&base.args, ((struct xarg){plane->long_name.rank, base.fields.len}));
	}
	for (size_t i = 0; i < metadata->n_stats; i++)
		sound &= xstat_parse(str_from_binary(metadata->stats[i]), &stats);
	xview_apply(plane, &base, &stats, view);
	xview_free(&base);
	buf_free(&stats);
	return sound;
}

static bool
load_event(struct xplane *plane, struct arena *arena, struct str message)
{
	const Xspace__EventMetadataEntry *entry =
	    arena_unpack(arena, &xspace__event_metadata_entry__descriptor, message);
	struct xview *view = entry ? add_event(plane, (uint64_t)entry->key) : NULL;

	return view && (!entry->value || prepare_event(plane, entry->value, view));
}

static void
load_each(struct xplane *plane, struct walk walk, enum xplane_field tag,
    bool (*load)(struct xplane *, struct arena *, struct str))
{
	struct arena arena = arena_new(plane->diag);
	struct wire_field field;
	struct str message;

	for (struct walk body; walk_next(&walk, &field, &body);) {
		if (field.tag == tag && walk_bytes(&body, &message) &&
		    !load(plane, &arena, message))
			diag_damage(plane->diag, "xplane.bad_metadata",
			    "a metadata entry is damaged; its names may be missing");
	}
	arena_free(&arena);
}

void
xplane_load(
    struct xplane *plane, struct walk walk, const struct xspace_options *options, bool with_events)
{
	struct diag *diag = walk.in->diag;

	*plane = (struct xplane){.options = options,
	    .diag = diag,
	    .stats = {table_new(sizeof(struct xstat_metadata), diag)},
	    .events = {table_new(sizeof(struct xview), diag)},
	    .long_name.name = buf_new(diag),
	    .shown = buf_new(diag),
	    .value = buf_new(diag),
	    .unpacked = buf_new(diag)};
	text_add(&plane->long_name.name, TEXT("long_name"));
	load_each(plane, walk_again(walk), XPLANE_STAT_METADATA, load_stat);
	rank_stats(plane);
	if (with_events)
		load_each(plane, walk_again(walk), XPLANE_EVENT_METADATA, load_event);
}

void
xplane_free(struct xplane *plane)
{
	diag_count(plane->diag, "xplane.hidden_stats", plane->hidden_stats);
	diag_count(plane->diag, "xplane.opaque_stats", plane->opaque_stats);
	for (size_t i = 0; i < table_count(&plane->stats.table); i++)
		buf_free(&((struct xstat_metadata *)table_at(&plane->stats.table, i))->name);
	for (size_t i = 0; i < table_count(&plane->events.table); i++)
		xview_free(table_at(&plane->events.table, i));
	table_free(&plane->stats.table);
	table_free(&plane->events.table);
	buf_free(&plane->long_name.name);
	buf_free(&plane->shown);
	buf_free(&plane->value);
	buf_free(&plane->unpacked);
}
