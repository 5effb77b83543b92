/* What each provider of a trace has defined: its name, strings, threads and tick rate. */
#ifndef FORMAT_FXT_PROVIDERS_H
#define FORMAT_FXT_PROVIDERS_H

#include "base/table.h"
#include "ev/ev.h"
#include "format/fxt/record.h"

#define FXT_STRING_INDEXES 32768
#define FXT_THREAD_INDEXES 256
#define FXT_NS_PER_SECOND 1000000000

struct fxt_provider {
	uint64_t id;
	uint64_t life; /* differs each time that an id is made afresh */
	uint64_t ticks_per_second;
	struct buf name;
};

struct fxt_thread {
	uint64_t pid, tid;
	struct text process, track; /* the same as texts; empty if the thread is not defined */
	struct ev_digits digits[2];
};

/* Definitions live in tables, and each index remembers the last that was used under it. */
struct fxt_string_entry {
	uint64_t life;
	struct buf text;
};

struct fxt_thread_entry {
	uint64_t life;
	struct fxt_thread thread;
};

struct fxt_providers {
	struct diag *diag;
	struct fxt_provider *current;
	uint64_t lives;
	struct table providers, strings, threads;
	const struct fxt_string_entry *recent_strings[FXT_STRING_INDEXES];
	const struct fxt_thread_entry *recent_threads[FXT_THREAD_INDEXES];
	struct fxt_thread inline_thread;
};

/* For zeroed memory. Starts in a nameless provider 0. Call fxt_providers_free() either way. */
MUST_USE bool fxt_providers_init(struct fxt_providers *providers, struct diag *diag);
void fxt_providers_free(struct fxt_providers *providers);

/* These two give what an index stands for if it has been used, and else NULL. */
static inline const struct buf *
fxt_recent_string(const struct fxt_providers *providers, uint64_t index)
{
	const struct fxt_string_entry *entry =
	    index < FXT_STRING_INDEXES ? providers->recent_strings[index] : NULL;

	return entry && entry->life == providers->current->life ? &entry->text : NULL;
}

static inline const struct fxt_thread *
fxt_recent_thread(const struct fxt_providers *providers, uint64_t index)
{
	const struct fxt_thread_entry *entry = providers->recent_threads[index];

	return entry && entry->life == providers->current->life ? &entry->thread : NULL;
}

struct text fxt_look_up_string(struct fxt_providers *providers, uint64_t index, struct buf *store);

/* Resolves a string reference. `store` holds the text if no table does. */
static inline struct text
fxt_string(
    struct fxt_providers *providers, struct fxt_record *record, uint64_t ref, struct buf *store)
{
	if (ref & FXT_INLINE_STRING)
		return text_of(store, fxt_bytes(record, fxt_inline_length(ref)));
	if (!ref)
		return TEXT("");

	const struct buf *recent = fxt_recent_string(providers, ref);
	return recent ? text_in(recent) : fxt_look_up_string(providers, ref, store);
}

/* Resolves a thread reference. The result lasts until the next call. */
const struct fxt_thread *fxt_thread(
    struct fxt_providers *providers, struct fxt_record *record, uint64_t ref);

/* Whole nanoseconds, rounded down. False if they do not fit. */
MUST_USE static inline bool
fxt_time_fits(const struct fxt_providers *providers, uint64_t ticks, ev_time *time)
{
	uint64_t rate = providers->current->ticks_per_second;
	uint128 ns = rate == FXT_NS_PER_SECOND ? ticks : (uint128)ticks * FXT_NS_PER_SECOND / rate;

	*time = (ev_time)((uint128)(uint64_t)ns * EV_NS);
	return ns <= INT64_MAX;
}

/* The same, counting damage if not. */
MUST_USE bool fxt_time(const struct fxt_providers *providers, uint64_t ticks, ev_time *time);

#endif
