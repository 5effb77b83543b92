/* The one way to choose events: a list of tests, as evtools-select(7) describes them. */
#ifndef SELECT_SELECTOR_H
#define SELECT_SELECTOR_H

#include "ev/tracks.h"
#include "select/words.h"

#define MOST_TESTS 320

/* Which orders of a value and a test's number pass. With none, any value does. */
enum { IF_LESS = 1, IF_EQUAL = 2, IF_GREATER = 4 };

/* Integers are compared exactly, whatever their size. */
struct __attribute__((packed)) operand {
	union {
		int128 integer;
		double real;
	};
	enum __attribute__((packed)) { NOT_A_NUMBER, AN_INTEGER, A_REAL } type;
};

struct operand operand_of(struct str text);

struct test {
	const char *spelling; /* as it was given */
	const char *pattern; /* after "=", or NULL */
	struct str argument; /* the key, for KEY_ARGUMENT */
	struct operand number;
	uint8_t key, orders;
	bool drops; /* what it matches */
	bool is_alternative; /* to an earlier test, so one of them is enough */
	uint16_t next; /* the index of the next alternative, or 0 */
};

/* The zero value keeps everything. It borrows the texts of its tests, and needs no freeing. */
struct selector {
	size_t count;
	key_set keys; /* that are tested */
	kind_set kept_kinds, dropped_kinds;
	struct test tests[MOST_TESTS];
};

/*
 * The parsers of options. Each adds one test to a struct selector, and returns NULL, or what was
 * expected instead.
 */
const char *selector_keep(const char *pattern, void *selector); /* "query", or "track=main" */
const char *selector_drop(const char *pattern, void *selector);
const char *selector_keep_argument(const char *text, void *selector); /* "rows>2" */
const char *selector_keep_kinds(const char *list, void *selector); /* "cpus,states" */
const char *selector_drop_kinds(const char *list, void *selector);

/* Asks the decoder for what is tested. */
void selector_need(const struct selector *selector, struct ev_needs *needs);

/* For a message: the key that was perhaps meant by a test of names such as "trak=main". */
struct nearest test_nearest_key(const struct test *test);
struct nearest selector_nearest_key(const struct selector *selector); /* of the first such */

/* Warns of such tests where the result would not show that they match nothing. */
void selector_warn_of_slips(const struct selector *selector, struct diag *diag);

/* For a message: appends the tests of these keys, as in "name=f and track=main". */
void selector_describe(const struct selector *selector, key_set keys, struct buf *to);

/*
 * An event is kept if it passes both of the next two. They change nothing but `scratch`, so any
 * thread may call them with a buf of its own. selection.h joins them, for one thread.
 */

/*
 * What an event shows by itself, as far as `keys` go: name, category, kind, duration and arguments.
 * A begin must have been joined with its end. Names, facts and flows go only by their kind.
 */
bool selector_passes(
    const struct selector *selector, key_set keys, const struct ev *ev, struct buf *scratch);

#define EVERY_KEY (SET_OF(KEY_ARGUMENT + 1) - 1)
#define KEYS_BUT_ARGUMENTS (EVERY_KEY & ~SET_OF(KEY_ARGUMENT))

/* What needs all names to be known. `keys` are among PLACE_KEYS. */
bool selector_passes_place(const struct selector *selector, key_set keys,
    const struct ev_track *track, struct buf *scratch);

/* False for KINDS, so names and facts stay. */
static inline bool
selector_drops_kind(const struct selector *selector, enum kind kind)
{
	kind_set unlisted = selector->kept_kinds ? EVERY_KIND & ~selector->kept_kinds : 0;

	return set_has(selector->dropped_kinds | unlisted, kind);
}

/* Whether just one of KIND_SLICES and KIND_SUMMARIES is kept, which only names tell apart. */
static inline bool
selector_sorts_summaries(const struct selector *selector)
{
	return selector_drops_kind(selector, KIND_SLICES) !=
	    selector_drops_kind(selector, KIND_SUMMARIES);
}

/* If so, whether a track keeps the events that kind_of_event() takes for KIND_SLICES. */
bool selector_keeps_slices_of(const struct selector *selector, const struct ev_track *track);

/* Whether the names of processes and tracks matter. */
static inline bool
selector_needs_names(const struct selector *selector)
{
	return selector->keys & PLACE_KEYS || selector_sorts_summaries(selector);
}

/* Whether some events of a track can go and others stay. */
static inline bool
selector_thins_tracks(const struct selector *selector)
{
	return selector->keys & ~PLACE_KEYS;
}

/* Whether one test matches, be it to keep or to drop. It looks at the event or at the track. */
bool test_matches(const struct test *test, const struct ev *ev, const struct ev_track *track,
    struct buf *scratch);

#endif
