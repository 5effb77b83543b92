/* The records that later ones depend on: providers, tick rates, strings and threads. */
#include <inttypes.h>

#include "format/fxt/decoder.h"

enum { PROVIDER_INFO = 1, PROVIDER_SECTION, PROVIDER_EVENT, TRACE_INFO };

#define BUFFER_FULL 0
#define MAGIC_NUMBER 0

/* Makes a provider afresh, and selects it. */
static void
add_provider(struct fxt_providers *providers, uint64_t id, struct str name)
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

bool
fxt_providers_init(struct fxt_providers *providers, struct diag *diag)
{
	providers->diag = diag;
	providers->providers = table_new(sizeof(struct fxt_provider), diag);
	providers->strings = table_new(sizeof(struct fxt_string_entry), diag);
	providers->threads = table_new(sizeof(struct fxt_thread_entry), diag);
	add_provider(providers, 0, STR(""));
	return providers->current != NULL;
}

void
fxt_providers_free(struct fxt_providers *providers)
{
	TABLE_EACH (struct fxt_provider, provider, &providers->providers)
		buf_free(&provider->name);
	TABLE_EACH (struct fxt_string_entry, entry, &providers->strings)
		buf_free(&entry->text);
	table_free(&providers->providers);
	table_free(&providers->strings);
	table_free(&providers->threads);
}

static uint64_t
key_of(const struct fxt_providers *providers, uint64_t index)
{
	return providers->current->id * FXT_STRING_INDEXES + index;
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

/* ocaml-trace gives the length in words, so a name may go on up to its padding. */
static struct str
provider_name(struct fxt_record *record)
{
	size_t len = fxt_bits(record, 52, 59);

	if (len * FXT_WORD == record->body.len)
		len = strnlen(record->body.ptr, record->body.len);
	return fxt_bytes(record, len);
}

static void
start_provider(struct fxt_decoder *decoder, uint64_t id, struct str name)
{
	add_provider(&decoder->providers, id, name);
	ev_add_uint(&decoder->fields, TEXT("id"), id);
	ev_add_string(&decoder->fields, TEXT("name"), name);
	fxt_emit(decoder, &(struct ev){.kind = EV_FACT, .name = TEXT("provider")});
}

static void
select_provider(struct fxt_decoder *decoder, uint64_t id)
{
	struct fxt_provider *provider = table_find(&decoder->providers.providers, STR_OF(id));

	if (provider)
		decoder->providers.current = provider;
	else
		add_provider(&decoder->providers, id, STR(""));
}

static void
report_full_buffer(struct fxt_decoder *decoder, uint64_t id)
{
	const struct fxt_provider *provider = table_find(&decoder->providers.providers, STR_OF(id));
	struct text name = provider ? text_in(&provider->name) : TEXT("");

	diag_warn(decoder->diag, "fxt.full_buffers",
	    "the buffer of provider %" PRIu64 " \"%.*s\" filled up, so records were probably lost",
	    id, STR_ARG(name));
	ev_add_attr(&decoder->fields, TEXT("cat"), TEXT(EV_LOSS_CATEGORY));
	ev_add_attr(&decoder->fields, TEXT("scope"), TEXT("global"));
	ev_add_text(&decoder->fields, TEXT("provider"), name);
	fxt_emit(decoder,
	    &(struct ev){.kind = EV_INSTANT, .time = decoder->latest, .name = TEXT(EV_LOSS_NAME)});
}

void
fxt_read_metadata(struct fxt_decoder *decoder, struct fxt_record *record)
{
	uint64_t kind = fxt_bits(record, 16, 19);
	uint64_t id = fxt_bits(record, 20, 51);

	if (kind == PROVIDER_INFO) {
		struct str name = provider_name(record);

		if (fxt_is_whole(decoder, record))
			start_provider(decoder, id, name);
	} else if (kind == PROVIDER_SECTION) {
		select_provider(decoder, id);
	} else if (kind == PROVIDER_EVENT && fxt_bits(record, 52, 55) == BUFFER_FULL) {
		report_full_buffer(decoder, id);
	} else if (kind != TRACE_INFO || fxt_bits(record, 20, 23) != MAGIC_NUMBER) {
		fxt_skip_unknown(decoder, "a metadata record of kind", kind);
	}
}

/* Jane Street's writer adds a tick count, and that moment as Unix time. */
static void
read_wall_clock(struct fxt_decoder *decoder, struct fxt_record *record)
{
	uint64_t ticks = fxt_word(record);
	int64_t unix_ns = (int64_t)fxt_word(record);
	ev_time time;

	if (record->overrun || unix_ns <= 0 || !fxt_time(&decoder->providers, ticks, &time))
		return;
	ev_add_int(&decoder->fields, TEXT("epoch"), unix_ns - ev_round_ns(time));
	fxt_emit(decoder, &(struct ev){.kind = EV_FACT, .name = TEXT("clock")});
}

void
fxt_read_initialization(struct fxt_decoder *decoder, struct fxt_record *record)
{
	struct fxt_provider *provider = decoder->providers.current;
	uint64_t rate = fxt_word(record);

	if (!fxt_is_whole(decoder, record))
		return;
	if (!rate) {
		diag_damage(
		    decoder->diag, "fxt.bad_tick_rates", "the tick rate is 0; kept the last");
		return;
	}
	provider->ticks_per_second = rate;
	if (text_equal(text_in(&provider->name), TEXT("jane_tracing")))
		read_wall_clock(decoder, record);
}

void
fxt_read_string(struct fxt_decoder *decoder, struct fxt_record *record)
{
	struct str bytes = fxt_bytes(record, fxt_bits(record, 32, 46));
	struct fxt_providers *providers = &decoder->providers;
	uint64_t index = fxt_bits(record, 16, 30), key = key_of(providers, index);
	struct fxt_string_entry *entry;

	if (!fxt_is_whole(decoder, record) ||
	    !(entry = table_add(&providers->strings, STR_OF(key), NULL)))
		return;
	entry->life = providers->current->life;
	entry->text.diag = providers->diag;
	text_of(&entry->text, bytes);
	providers->recent_strings[index] = entry;
}

void
fxt_read_thread(struct fxt_decoder *decoder, struct fxt_record *record)
{
	uint64_t pid = fxt_word(record);
	uint64_t tid = fxt_word(record);
	uint64_t key = key_of(&decoder->providers, fxt_bits(record, 16, 23));
	struct fxt_thread_entry *entry;

	if (!fxt_is_whole(decoder, record) ||
	    !(entry = table_add(&decoder->providers.threads, STR_OF(key), NULL)))
		return;
	entry->life = decoder->providers.current->life;
	set_thread(&entry->thread, pid, tid);
	fxt_place_thread(decoder, pid, tid, TEXT(""));
}
