/* What events are grouped by. A group's key is one cell for each of these, with tabs between. */
#ifndef REPORT_STAT_KEYS_H
#define REPORT_STAT_KEYS_H

#include "ev/tracks.h"
#include "report/table/sheet.h"

#define STAT_MOST_KEYS 8

enum stat_key_kind { KEY_NAME, KEY_PROCESS, KEY_TRACK, KEY_CATEGORY, KEY_FIELD };

struct stat_key {
	enum stat_key_kind kind;
	struct text name; /* its heading; of a field, its key */
};

/* With none, events are grouped by name. */
struct stat_keys {
	struct stat_key at[STAT_MOST_KEYS];
	size_t count;
};

/* A bit for each of some keys. */
typedef unsigned key_set;

bool keys_have(const struct stat_keys *keys, enum stat_key_kind kind);

static inline bool
keys_have_place(const struct stat_keys *keys)
{
	return keys_have(keys, KEY_PROCESS) || keys_have(keys, KEY_TRACK);
}

/*
 * Makes `store` hold an event's key, and adds to *found the keys that the event has. Names may come
 * later in the stream, so a process or a track is still its ids.
 */
struct text keys_of_event(
    const struct stat_keys *keys, const struct ev *ev, struct buf *store, key_set *found);

/* Makes `store` hold such a key with the names of its process and track. */
struct text keys_with_titles(
    const struct stat_keys *keys, struct text key, struct ev_tracks *tracks, struct buf *store);

/* Asks the reader for the arguments among the keys. */
void keys_need(const struct stat_keys *keys, struct ev_needs *needs);

/* Whether no key is missing from `found`. */
bool keys_all_found(const struct stat_keys *keys, key_set found);

/* Warns of each key that is missing. `events` says where it was looked for: "slices". */
void keys_warn_of_missing(
    const struct stat_keys *keys, key_set found, const char *events, struct diag *diag);

/* Whether a group is for the events that have nothing under any of the keys. */
bool keys_lack_values(const struct stat_keys *keys, struct text key);

/* Cell by cell: numbers by their value, and in other text each run of digits as a number. */
int keys_compare(struct text a, struct text b);

/* Appends a key for a message: "query" or "query", "main". */
void keys_describe(struct buf *to, struct text key);

void keys_add_headings(const struct stat_keys *keys, struct sheet *sheet);

#endif
