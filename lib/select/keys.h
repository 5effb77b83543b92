/* What events are grouped by. A group's key is one cell for each of these, with tabs between. */
#ifndef SELECT_KEYS_H
#define SELECT_KEYS_H

#include "ev/sample.h"
#include "select/key_search.h"

#define MOST_KEYS 8

/* A part of a frame. It goes by the key of an argument, for an event that has no such argument. */
enum frame_part { PART_NONE, PART_LINE, PART_FILE, PART_LIBRARY, FRAME_PARTS };

/* With none, events are grouped by name. The zero value has none, and cannot be added to. */
struct keys {
	struct diag *diag;
	size_t count;
	struct group_key {
		enum key key;
		enum frame_part part;
		bool is_in_doubt; /* it is a word, but means the argument in a trace that has one */
		struct buf name; /* its heading; of an argument, its key */
	} at[MOST_KEYS];
};

/* The parser of an option. It adds to a struct keys, and returns NULL, or what was expected. */
const char *keys_take(const char *text, void *into);
void keys_free(struct keys *keys);

/* For help and completion: each word in turn, and NULL after the last. */
const char *keys_choice(size_t index);

/* Asks the decoder for the arguments among the keys, and has them sought. */
void keys_need(const struct keys *keys, struct ev_needs *needs, struct key_search *search);

/* Which keys some events have. Those of several may be joined with "|". */
typedef unsigned keys_found;

/*
 * Makes `store` hold the rough key of an event of this kind, and adds to *found. Names and
 * arguments may come later in the stream, so only keys_finish() makes it fit to show. `frame`
 * is the one to group, of a sample; or NULL for the event's own.
 */
struct text keys_of_event(const struct keys *keys, const struct ev *ev, enum kind kind,
    const struct ev_frame *frame, struct buf *store, keys_found *found);

/* Makes `store` hold the fields that the keys look at, which are then quick to search again. */
struct text keys_pick_fields(const struct keys *keys, struct text fields, struct buf *store);

/* Whether any is a part of a frame. */
bool keys_have_parts(const struct keys *keys);

/* Whether rough keys differ from finished ones. */
bool keys_are_rough(const struct keys *keys);

/* Settles what is in doubt, by what all events had. Call it on a copy, before the rest below. */
void keys_settle(struct keys *keys, keys_found found);

/* Makes `store` hold the finished key, with the names of its process and track. */
struct text keys_finish(
    const struct keys *keys, struct text rough, struct ev_tracks *tracks, struct buf *store);

/* Whether any of the keys is in a set. */
bool keys_have(const struct keys *keys, key_set set);

bool keys_all_found(const struct keys *keys, keys_found found);

/* Warns of each key that is missing. `events` says where it was looked for: "slices". */
void keys_warn_of_missing(
    const struct keys *keys, keys_found found, const char *events, struct key_search *search);

/* Whether a group is for the events that have nothing under any of the keys. */
bool keys_lack_values(const struct keys *keys, struct text key);

#endif
