/*
 * The processes and tracks of a stream, with what P and T lines say of them. Each has an index,
 * counted from 0 in order of appearance, under which callers keep their own state (BUF_SLOT).
 */
#ifndef EV_TRACKS_H
#define EV_TRACKS_H

#include "base/table.h"
#include "ev/ev.h"

struct ev_naming {
	union {
		struct text name; /* empty if none was given */
		char *name_memory;
	};
	int64_t sort;
	bool has_sort;
	bool owns_name; /* else the name lies in the slabs of its ev_tracks */
};

struct ev_process {
	struct text id;
	size_t index;
	struct ev_naming naming;
};

/* Each lane is a track of its own here, but only lane 0 is named. */
struct ev_track {
	struct text id;
	uint32_t index;
	uint32_t lane;
	struct ev_process *process;
	struct ev_track *home; /* lane 0, perhaps itself */
	struct ev_track *parent; /* by @parent, or NULL. A stream can make these a cycle */
	struct ev_naming naming;
};

struct ev_tracks {
	struct table processes, tracks;
	struct ev_track *last; /* most events are on the track of the one before */
	struct buf recent; /* of pointers, by a hash, as tracks take turns; it grows with them */
	struct buf key;
	struct slabs first_names;
};

struct ev_tracks ev_tracks_new(struct diag *diag);
void ev_tracks_free(struct ev_tracks *tracks);

/* These add what is new, and return NULL without memory. Results never move. */
MUST_USE struct ev_process *ev_tracks_process(struct ev_tracks *tracks, struct text process);
MUST_USE struct ev_track *ev_tracks_add(
    struct ev_tracks *tracks, struct text process, struct text track, uint32_t lane);

/* `entry` may be NULL. */
ALWAYS_INLINE bool
ev_track_is(const struct ev_track *entry, struct text process, struct text track, uint32_t lane)
{
	return entry && entry->lane == lane && text_equal(entry->id, track) &&
	    text_equal(entry->process->id, process);
}

MUST_USE static inline struct ev_track *
ev_tracks_find(struct ev_tracks *tracks, const struct ev *ev, uint32_t lane)
{
	return ev_track_is(tracks->last, ev->process, ev->track, lane)
	    ? tracks->last
	    : ev_tracks_add(tracks, ev->process, ev->track, lane);
}

/* `name` must lie elsewhere. */
void ev_naming_rename(struct ev_naming *naming, struct text name, struct diag *diag);

/* Takes in a P or T event, and ignores other kinds. */
void ev_tracks_name(struct ev_tracks *tracks, const struct ev *ev);

/*
 * Append what a person should see: the given name, else the label or id, and any lane. Where a
 * viewer shows another number than the id, `renumbered` adds the id to a name: "worker [7]".
 */
void ev_add_process_title(struct buf *to, const struct ev_process *process, bool renumbered);
void ev_add_track_title(struct buf *to, const struct ev_track *track, bool renumbered);

#endif
