#include "format/xspace/plane.h"

#include <inttypes.h>

#include "ev/fields.h"
#include "ev/value.h"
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
    {"program_id", XROLE_PROGRAM_ID, true},
    {"symbol_id", XROLE_NONE, true},
    {"correlation_id", XROLE_CORRELATION_ID, false},
    {"step_name", XROLE_STEP_NAME, false},
};

static const char *const hidden_events[] = {"MemoryAllocation", "MemoryDeallocation",
    "PrefetchProduce", "PrefetchConsume", "ParallelInterleaveProduce", "ParallelInterleaveConsume",
    "ParallelInterleaveInitializeInput", "ParallelMapProduce", "ParallelMapConsume",
    "MapAndBatchProduce", "MapAndBatchConsume", "ParseExampleProduce", "ParseExampleConsume"};

/* A view as it is kept. Its links if it has any, its args, its name and its fields follow. */
struct kept_view {
	uint32_t name_len, fields_len, arg_count;
	uint8_t links_present;
	bool hidden;
} __attribute__((packed, may_alias));

NOINLINE uint32_t
xids_look_up(const struct xids *ids, uint64_t id)
{
	return interner_find(&ids->all, STR_OF(id));
}

static void
index_low_ids(struct xids *ids)
{
	uint32_t count = interner_count(&ids->all);

	for (uint32_t number = 0; number < count; number++) {
		uint64_t id = load_u64(interner_at(&ids->all, number).ptr);
		uint32_t *low =
		    id / 2 <= count + 512ULL ? BUF_SLOT(&ids->low, uint32_t, (size_t)id) : NULL;

		if (low)
			*low = number + 1;
	}
}

/* The element for an id in an array. NULL without memory. */
static void *
add_id(struct xids *ids, uint64_t id, struct buf *array, size_t size)
{
	uint32_t number =
	    buf_room(array, size) ? interner_add(&ids->all, STR_OF(id)) : INTERNER_NONE;

	return number == INTERNER_NONE ? NULL : buf_slot(array, number, size);
}

static struct xstat_metadata *
add_stat(struct xplane *plane, uint64_t id, struct str name)
{
	size_t at = plane->names->stat_names.len;
	struct xstat_metadata *stat = buf_room(&plane->names->stat_names, 0)
	    ? add_id(&plane->names->stat_ids, id, &plane->names->stats, sizeof *stat)
	    : NULL;

	if (!stat)
		return NULL;
	text_add_bytes(&plane->names->stat_names, name);
	*stat = (struct xstat_metadata){
	    at, (uint32_t)(plane->names->stat_names.len - at), 0, XROLE_NONE};

	struct text text = xstat_name(plane, stat);
	stat->is_plain_key = ev_key_is_plain(text);
	stat->needs_quote = ev_value_needs_quote(text_str(text));
	stat->tells_of_work = ev_argument_tells_of_work(name);
	plane->names->has_telling_stat |= ev_argument_is_telling(name);
	for (size_t i = 0; i < COUNT_OF(known_stats); i++) {
		if (str_equal(name, str_from(known_stats[i].name))) {
			stat->role = known_stats[i].role;
			stat->hidden =
			    known_stats[i].hidden && !plane->options->keeps_hidden_arguments;
		}
	}
	return stat;
}

static bool
keep_view(struct xplane *plane, uint64_t id, const struct xview *view)
{
	struct kept_view head = {(uint32_t)view->name.len, (uint32_t)view->fields.len,
	    (uint32_t)view->arg_count, (uint8_t)view->links.present, view->hidden};
	size_t links_size = head.links_present ? sizeof view->links.values : 0;
	size_t args_size = view->arg_count * sizeof *view->args;
	char *to = buf_room(&plane->names->views,
	    sizeof head + links_size + args_size + view->name.len + view->fields.len);
	size_t *offset = to
	    ? add_id(&plane->names->event_ids, id, &plane->names->view_offsets, sizeof *offset)
	    : NULL;

	if (!offset)
		return false;
	*offset = plane->names->views.len;
	to = put_bytes(put_bytes(to, &head, sizeof head), view->links.values, links_size);
	to = put_bytes(to, view->args, args_size);
	buf_commit(&plane->names->views, put_text(put_text(to, view->name), view->fields));
	return true;
}

static COLD struct text
make_up_name(struct xplane *plane, const char *what, uint64_t id)
{
	struct buf *name = &plane->made_up_name;

	diag_warn(plane->diag, "xplane.missing_names",
	    "the plane has no name for %s %" PRIu64 "; wrote its number", what, id);
	text_of(name, str_from(what));
	text_add(name, TEXT(" "));
	text_add_uint(name, id);
	return text_in(name);
}

const struct xstat_metadata *
xplane_make_up_stat(struct xplane *plane, uint64_t id)
{
	struct text name = make_up_name(plane, "stat", id);
	struct xstat_metadata *stat =
	    plane->is_borrowed ? NULL : add_stat(plane, id, text_str(name));
	if (stat)
		stat->rank = plane->names->rank_count++;
	return stat;
}

bool
xplane_event(struct xplane *plane, uint64_t id, struct xview *view)
{
	uint32_t number = xids_find(&plane->names->event_ids, id);

	if (number == INTERNER_NONE) {
		struct xview made_up = {.name = make_up_name(plane, "event", id)};

		if (plane->is_borrowed || !keep_view(plane, id, &made_up))
			return false;
		number = xids_find(&plane->names->event_ids, id);
	}

	const char *at =
	    plane->names->views.data + BUF_ITEMS(&plane->names->view_offsets, size_t)[number];
	const struct kept_view *head = (const struct kept_view *)at;
	at += sizeof *head;
	view->hidden = head->hidden;
	view->is_bare = false;
	view->links.present = head->links_present;
	if (head->links_present) {
		memcpy(view->links.values, at, sizeof view->links.values);
		at += sizeof view->links.values;
	}
	view->args = (const struct xarg *)at;
	view->arg_count = head->arg_count;
	view->name = (struct text){at + head->arg_count * sizeof *view->args, head->name_len};
	view->fields = (struct text){view->name.ptr + head->name_len, head->fields_len};
	return true;
}

struct ranked {
	struct str name;
	uint32_t *rank;
};

static int
by_name(const void *a, const void *b)
{
	return str_compare(((const struct ranked *)a)->name, ((const struct ranked *)b)->name);
}

static void
rank_stats(struct xplane *plane)
{
	struct xstat_metadata *stats = BUF_ITEMS(&plane->names->stats, struct xstat_metadata);
	struct buf order = buf_new(plane->diag);

	BUF_PUSH(&order, ((struct ranked){STR("long_name"), &plane->names->long_name_rank}));
	BUF_PUSH(&order, ((struct ranked){STR("hlo_category"), &plane->names->category_rank}));
	for (size_t i = 0; i < BUF_COUNT(&plane->names->stats, struct xstat_metadata); i++)
		BUF_PUSH(&order,
		    ((struct ranked){text_str(xstat_name(plane, &stats[i])), &stats[i].rank}));
	BUF_SORT(&order, struct ranked, by_name);

	const struct ranked *ranked = BUF_ITEMS(&order, struct ranked);
	for (size_t i = 0; i < BUF_COUNT(&order, struct ranked); i++) {
		plane->names->rank_count += i == 0 || by_name(&ranked[i - 1], &ranked[i]) != 0;
		*ranked[i].rank = plane->names->rank_count - 1;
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
prepare_event(struct xplane *plane, const Xspace__EventMetadata *metadata, uint64_t id)
{
	struct str name = str_from_binary(metadata->name);
	struct str display_name = str_from_binary(metadata->display_name);
	struct buf *texts = &plane->own_texts;
	struct xarg long_name = {plane->names->long_name_rank};
	bool sound = true;

	size_t name_len = text_of(texts, display_name.len ? display_name : name).len;
	if (display_name.len)
		ev_add_string(texts, TEXT("long_name"), name);
	long_name.end = (uint32_t)(texts->len - name_len);

	struct xview view = {{texts->data, name_len}, text_after(text_in(texts), name_len),
	    &long_name, long_name.end > 0,
	    .hidden = !plane->options->keeps_all && is_hidden_event(name)};
	plane->own_stats.len = 0;
	for (size_t i = 0; i < metadata->n_stats; i++)
		sound &= xstat_parse(str_from_binary(metadata->stats[i]), &plane->own_stats);
	xview_apply(plane, &plane->own_stats, &view);
	return keep_view(plane, id, &view) && sound;
}

static bool
load_event(struct xplane *plane, struct arena *arena, struct str message)
{
	const Xspace__EventMetadataEntry *entry =
	    arena_unpack(arena, &xspace__event_metadata_entry__descriptor, message);

	if (entry && entry->value)
		return prepare_event(plane, entry->value, (uint64_t)entry->key);
	return entry && keep_view(plane, (uint64_t)entry->key, &(struct xview){0});
}

static void
load_each(struct xplane *plane, struct walk walk, enum xplane_field tag,
    bool (*load)(struct xplane *, struct arena *, struct str))
{
	struct arena arena = {plane->diag};
	struct wire_field field;
	struct str message;

	for (struct walk body; walk_next(&walk, &field, &body);) {
		if (field.tag == tag && walk_bytes(&body, &message) &&
		    !load(plane, &arena, message))
			diag_damage(plane->diag, "xplane.bad_metadata",
			    "a metadata entry is damaged; its names may be missing");
	}
	slabs_free(&arena.slabs);
}

static void
start(struct xplane *plane, struct xnames *names, const struct reader_options *options,
    struct diag *diag)
{
	*plane = (struct xplane){options, diag, names};
	plane->own_texts = plane->own_stats = plane->made_up_name = buf_new(diag);
	plane->name = plane->fields = plane->args = buf_new(diag);
	plane->shown = plane->value = plane->unpacked = buf_new(diag);
}

void
xplane_borrow(struct xplane *plane, const struct xplane *owner, struct diag *diag)
{
	start(plane, owner->names, owner->options, diag);
	plane->is_borrowed = true;
}

void
xplane_load(struct xplane *plane, struct xnames *names, struct walk walk,
    const struct reader_options *options, bool with_events)
{
	struct diag *diag = walk.in->diag;

	*names = (struct xnames){.stat_ids = {interner_new(diag), buf_new(diag)},
	    .event_ids = {interner_new(diag), buf_new(diag)}};
	names->stats = names->stat_names = names->view_offsets = names->views = buf_new(diag);
	start(plane, names, options, diag);
	load_each(plane, walk_again(walk), XPLANE_STAT_METADATA, load_stat);
	rank_stats(plane);
	index_low_ids(&names->stat_ids);
	if (with_events)
		load_each(plane, walk_again(walk), XPLANE_EVENT_METADATA, load_event);
	index_low_ids(&names->event_ids);
}

void
xplane_free(struct xplane *plane)
{
	struct xnames *names = plane->names;

	BUFS_FREE(&plane->own_texts, &plane->own_stats, &plane->made_up_name, &plane->name,
	    &plane->fields, &plane->args, &plane->shown, &plane->value, &plane->unpacked);
	if (plane->is_borrowed)
		return;
	diag_count(plane->diag, "xplane.hidden_stats", plane->hidden_stats);
	diag_count(plane->diag, "xplane.opaque_stats", plane->opaque_stats);
	interner_free(&names->stat_ids.all);
	interner_free(&names->event_ids.all);
	BUFS_FREE(&names->stat_ids.low, &names->event_ids.low, &names->stats, &names->stat_names,
	    &names->view_offsets, &names->views);
}
