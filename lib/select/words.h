/* The words by which options name the parts of an event and the kinds of event. */
#ifndef SELECT_WORDS_H
#define SELECT_WORDS_H

#include "base/nearest.h"

enum key {
	KEY_NAME,
	KEY_CATEGORY,
	KEY_PROCESS,
	KEY_TRACK,
	KEY_KIND,
	KEY_DURATION,
	KEY_ARGUMENT /* or an attribute. It goes by its own key, and has no word */
};

/* The figures of two kinds are never added up. A report prefers them in this order. */
enum kind {
	KIND_SLICES,
	KIND_SAMPLES,
	KIND_DRAWN, /* the slices that a writer of timelines drew for samples */
	KIND_CPUS,
	KIND_STATES,
	KIND_WAITS, /* calls in which a thread only waits */
	KIND_GC, /* the work and the pauses of a garbage collector */
	KIND_GPU_ANNOTATIONS,
	KIND_SUMMARIES, /* of time that other slices have: XLA's modules, LLVM's totals */
	KIND_PROFILER, /* the span of the recording, and the calls that start and stop it */
	KIND_COUNTERS,
	KIND_INSTANTS,
	KIND_FLOWS,
	KIND_SPE,
	KINDS
};

/* Sets of those, with SET_OF() for each member. */
typedef unsigned key_set, kind_set;

#define SET_OF(member) (1U << (member))
#define EVERY_KIND (SET_OF(KINDS) - 1)
#define PLACE_KEYS (SET_OF(KEY_PROCESS) | SET_OF(KEY_TRACK))
#define SCHEDULING_KINDS (SET_OF(KIND_CPUS) | SET_OF(KIND_STATES))
#define SAMPLED_KINDS (SET_OF(KIND_SAMPLES) | SET_OF(KIND_DRAWN))
#define TIMELESS_KINDS (SET_OF(KIND_COUNTERS) | SET_OF(KIND_INSTANTS) | SET_OF(KIND_FLOWS))

static inline bool
set_has(unsigned set, unsigned member)
{
	return set >> member & 1;
}

/* KEY_ARGUMENT for any other word. */
enum key key_named(struct str word);

/* All that a list of words stands for, with commas between them; none if any is unknown. */
kind_set kinds_named(const char *list);

/* Those among which a report chooses. Any other text may be a pattern for a type of samples. */
kind_set kinds_picked(const char *list);

/* Whether a report takes it for such a pattern. */
bool is_sample_pattern(const char *list);

/* The usual word for each. */
const char *key_word(enum key key);
const char *kind_word(enum kind kind);

/* For help and completion: each usual word in turn, and NULL after the last. */
const char *kind_choice(size_t index);

/* For messages: "thread state", or "thread states". */
const char *kind_noun(enum kind kind, bool is_one);

/* The right word that is nearest to a wrong one. Further words may be offered to the result. */
struct nearest nearest_key(struct str wrong);
struct nearest nearest_kind(const char *list); /* for its first wrong word; the list may be NULL */

#endif
