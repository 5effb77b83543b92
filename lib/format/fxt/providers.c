#include "format/fxt/providers.h"

#include <inttypes.h>

bool
fxt_providers_init(struct fxt_providers *providers, struct diag *diag)
{
	providers->diag = diag;
	providers->providers = table_new(sizeof(struct fxt_provider), diag);
	providers->strings = table_new(sizeof(struct fxt_string_entry), diag);
	providers->threads = table_new(sizeof(struct fxt_thread_entry), diag);
	fxt_start_provider(providers, 0, STR(""));
	return providers->current != NULL;
}

void
fxt_providers_free(struct fxt_providers *providers)
{
	for (size_t i = 0; i < table_count(&providers->providers); i++)
		buf_free(&((struct fxt_provider *)table_at(&providers->providers, i))->name);
	for (size_t i = 0; i < table_count(&providers->strings); i++)
		buf_free(&((struct fxt_string_entry *)table_at(&providers->strings, i))->text);
	table_free(&providers->providers);
	table_free(&providers->strings);
	table_free(&providers->threads);
}

void
fxt_start_provider(struct fxt_providers *providers, uint64_t id, struct str name)
{
	struct fxt_provider *provider = table_add(&providers->providers, STR_OF(id), NULL);

	if (!provider)
		return;
	provider->id = id;
	provider->life = ++providers->lives;
	provider->ticks_per_second = FXT_NS_PER_SECOND;
	provider->name.diag = providers->diag;
	text_of(&provider->name, name);
	providers->current = provider;
}

struct fxt_provider *
fxt_find_provider(const struct fxt_providers *providers, uint64_t id)
{
	return table_find(&providers->providers, STR_OF(id));
}

static uint64_t
key_of(const struct fxt_providers *providers, uint64_t index)
{
	return providers->current->id * FXT_STRING_INDEXES + index;
}

void
fxt_define_string(struct fxt_providers *providers, uint64_t index, struct str bytes)
{
	uint64_t key = key_of(providers, index);
	struct fxt_string_entry *entry = table_add(&providers->strings, STR_OF(key), NULL);

	if (!entry)
		return;
	entry->life = providers->current->life;
	entry->text.diag = providers->diag;
	text_of(&entry->text, bytes);
	providers->recent_strings[index] = entry;
}

struct text
fxt_look_up_string(struct fxt_providers *providers, uint64_t index, struct buf *store)
{
	uint64_t key = key_of(providers, index);
	const struct fxt_string_entry *entry = table_find(&providers->strings, STR_OF(key));

	if (entry && entry->life == providers->current->life) {
		providers->recent_strings[index] = entry;
		return text_in(&entry->text);
	}
	diag_damage(providers->diag, "fxt.undefined_strings",
	    "string %" PRIu64 " is not defined; wrote its number", index);
	text_keep(store, TEXT("string "));
	text_add_uint(store, index);
	return text_in(store);
}

static void
set_thread(struct fxt_thread *thread, uint64_t pid, uint64_t tid)
{
	thread->pid = pid;
	thread->tid = tid;
	thread->process = ev_id(&thread->digits[0], pid);
	thread->track = ev_id(&thread->digits[1], tid);
}

void
fxt_define_thread(struct fxt_providers *providers, uint64_t index, uint64_t pid, uint64_t tid)
{
	uint64_t key = key_of(providers, index);
	struct fxt_thread_entry *entry = table_add(&providers->threads, STR_OF(key), NULL);

	if (!entry)
		return;
	entry->life = providers->current->life;
	set_thread(&entry->thread, pid, tid);
}

const struct fxt_thread *
fxt_thread(struct fxt_providers *providers, struct fxt_record *record, uint64_t ref)
{
	static const struct fxt_thread undefined;

	if (!ref) {
		uint64_t pid = fxt_word(record);

		set_thread(&providers->inline_thread, pid, fxt_word(record));
		return &providers->inline_thread;
	}

	if (!fxt_recent_thread(providers, ref)) {
		uint64_t key = key_of(providers, ref);

		providers->recent_threads[ref] = table_find(&providers->threads, STR_OF(key));
	}

	const struct fxt_thread *thread = fxt_recent_thread(providers, ref);
	if (thread)
		return thread;
	diag_damage(providers->diag, "fxt.undefined_threads",
	    "thread %" PRIu64 " is not defined; left its events without one", ref);
	return &undefined;
}

bool
fxt_time(const struct fxt_providers *providers, uint64_t ticks, ev_time *time)
{
	if (fxt_time_fits(providers, ticks, time))
		return true;
	diag_damage(providers->diag, "fxt.bad_times",
	    "a time is beyond 2^63 nanoseconds; skipped the record");
	return false;
}
