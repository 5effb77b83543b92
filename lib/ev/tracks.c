#include "ev/tracks.h"

#include <stdlib.h>

#include "ev/args.h"
#include "ev/quick_hash.h"

#define LEAST_RECENT 256
#define MOST_RECENT 32768
#define RECENT_FOR_EACH_TRACK 8

struct ev_tracks
ev_tracks_new(struct diag *diag)
{
	return (struct ev_tracks){.processes = table_new(sizeof(struct ev_process), diag),
	    .tracks = table_new(sizeof(struct ev_track), diag),
	    .recent = buf_new(diag),
	    .key = buf_new(diag)};
}

static char *
own_memory(const struct ev_naming *naming)
{
	return naming->owns_name ? naming->name_memory : NULL;
}

void
ev_tracks_free(struct ev_tracks *tracks)
{
	TABLE_EACH (struct ev_process, process, &tracks->processes)
		free(own_memory(&process->naming));
	TABLE_EACH (struct ev_track, track, &tracks->tracks)
		free(own_memory(&track->naming));
	table_free(&tracks->processes);
	table_free(&tracks->tracks);
	BUFS_FREE(&tracks->recent, &tracks->key);
	slabs_free(&tracks->first_names);
	tracks->last = NULL;
}

struct ev_process *
ev_tracks_process(struct ev_tracks *tracks, struct text process)
{
	bool added;
	struct ev_process *entry = table_add(&tracks->processes, text_str(process), &added);

	if (added)
		*entry =
		    (struct ev_process){.id = text_trusted(table_key(&tracks->processes, entry)),
			.index = table_index(entry)};
	return entry;
}

static struct str
key_of(struct buf *key, struct text process, struct text track, uint32_t lane)
{
	text_keep(key, track);
	buf_add_byte(key, '\t');
	text_add(key, process);
	if (lane) {
		buf_add_byte(key, '\t');
		BUF_PUSH(key, lane);
	}
	return buf_str(key);
}

static NOINLINE struct ev_track *
find_or_add(struct ev_tracks *tracks, struct text process, struct text track, uint32_t lane)
{
	struct ev_track *entry =
	    table_find(&tracks->tracks, key_of(&tracks->key, process, track, lane));

	if (entry)
		return entry;

	struct ev_process *owner = ev_tracks_process(tracks, process);
	struct ev_track *home = lane ? ev_tracks_add(tracks, process, track, 0) : NULL;
	struct str key = key_of(&tracks->key, process, track, lane);
	if (!owner || (lane && !home) || key.len < track.len ||
	    !(entry = table_add(&tracks->tracks, key, NULL)))
		return NULL;
	*entry = (struct ev_track){.id = {table_key(&tracks->tracks, entry).ptr, track.len},
	    .index = (uint32_t)table_index(entry),
	    .lane = lane,
	    .process = owner,
	    .home = home ? home : entry};
	return entry;
}

static struct ev_track **
recent_slot(const struct ev_tracks *tracks, uint64_t hash)
{
	return BUF_ITEMS(&tracks->recent, struct ev_track *) +
	    ((hash >> 32) * BUF_COUNT(&tracks->recent, struct ev_track *) >> 32);
}

static struct ev_track *
remember(struct ev_tracks *tracks, uint64_t hash, struct ev_track *entry)
{
	size_t count = BUF_COUNT(&tracks->recent, struct ev_track *);

	if (count < MIN(RECENT_FOR_EACH_TRACK * table_count(&tracks->tracks), MOST_RECENT) &&
	    !BUF_SLOT(&tracks->recent, struct ev_track *, MAX(2 * count, LEAST_RECENT) - 1))
		return NULL;
	return entry ? *recent_slot(tracks, hash) = entry : NULL;
}

struct ev_track *
ev_tracks_add(struct ev_tracks *tracks, struct text process, struct text track, uint32_t lane)
{
	uint64_t hash = quick_hash(track, quick_hash(process, lane));
	struct ev_track *entry = tracks->recent.len ? *recent_slot(tracks, hash) : NULL;

	if (!ev_track_is(entry, process, track, lane))
		entry = remember(tracks, hash, find_or_add(tracks, process, track, lane));
	return tracks->last = entry;
}

void
ev_naming_rename(struct ev_naming *naming, struct text name, struct diag *diag)
{
	char *memory = realloc(own_memory(naming), name.len + SCAN_SLACK);

	if (!memory) {
		diag_fail_memory(diag);
		return;
	}
	naming->name = text_trusted(str_between(memory, put_text(memory, name)));
	naming->owns_name = true;
}

static void
take_naming(struct ev_tracks *tracks, struct ev_naming *naming, const struct ev *ev,
    const struct ev_attrs *attrs)
{
	struct text name = ev->name;

	/* Most tracks are named once, and an allocation for each would cost more than the name. */
	if (name.len && !naming->name_memory) {
		char *memory = slabs_take(&tracks->first_names, name.len, 1, tracks->key.diag);

		if (memory)
			naming->name = (struct text){memcpy(memory, name.ptr, name.len), name.len};
	} else if (name.len && !text_equal(name, naming->name)) {
		ev_naming_rename(naming, name, tracks->key.diag);
	}
	if (parse_int(text_str(attrs->sort), &naming->sort))
		naming->has_sort = true;
}

void
ev_tracks_name(struct ev_tracks *tracks, const struct ev *ev)
{
	struct ev_attrs attrs;
	struct ev_process *process;
	struct ev_track *track;

	ev_attrs_of(ev, &attrs);
	if (ev->kind == EV_PROCESS_NAME && (process = ev_tracks_process(tracks, ev->process)))
		take_naming(tracks, &process->naming, ev, &attrs);
	if (ev->kind == EV_TRACK_NAME && (track = ev_tracks_find(tracks, ev, 0))) {
		take_naming(tracks, &track->naming, ev, &attrs);
		if (attrs.parent.len)
			track->parent = ev_tracks_add(tracks, ev->process, attrs.parent, 0);
	}
}

static void
add_title(struct buf *to, struct text id, const struct ev_naming *naming, bool renumbered)
{
	uint64_t number;

	text_add(to, naming->name.len ? naming->name : ev_unquoted(id));
	if (naming->name.len && renumbered && ev_is_id(id, &number)) {
		text_add(to, TEXT(" ["));
		text_add(to, id);
		text_add(to, TEXT("]"));
	}
}

void
ev_add_process_title(struct buf *to, const struct ev_process *process, bool renumbered)
{
	add_title(to, process->id, &process->naming, renumbered);
}

void
ev_add_track_title(struct buf *to, const struct ev_track *track, bool renumbered)
{
	size_t start = to->len;

	add_title(to, track->id, &track->home->naming, renumbered);
	if (track->lane) {
		text_add(to, to->len > start ? TEXT(" (lane ") : TEXT("(lane "));
		text_add_uint(to, track->lane);
		text_add(to, TEXT(")"));
	}
}
