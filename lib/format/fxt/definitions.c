/* The records that later ones depend on: providers, tick rates, strings and threads. */
#include <inttypes.h>

#include "format/fxt/decoder.h"

enum { PROVIDER_INFO = 1, PROVIDER_SECTION, PROVIDER_EVENT, TRACE_INFO };

#define BUFFER_FULL 0
#define MAGIC_NUMBER 0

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
	fxt_start_provider(&decoder->providers, id, name);
	ev_add_uint(&decoder->fields, TEXT("id"), id);
	ev_add_string(&decoder->fields, TEXT("name"), name);
	fxt_emit(decoder, &(struct ev){.kind = EV_FACT, .name = TEXT("provider")});
}

static void
select_provider(struct fxt_decoder *decoder, uint64_t id)
{
	struct fxt_provider *provider = fxt_find_provider(&decoder->providers, id);

	if (provider)
		decoder->providers.current = provider;
	else
		fxt_start_provider(&decoder->providers, id, STR(""));
}

static void
report_full_buffer(struct fxt_decoder *decoder, uint64_t id)
{
	const struct fxt_provider *provider = fxt_find_provider(&decoder->providers, id);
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

	if (fxt_is_whole(decoder, record))
		fxt_define_string(&decoder->providers, fxt_bits(record, 16, 30), bytes);
}

void
fxt_read_thread(struct fxt_decoder *decoder, struct fxt_record *record)
{
	uint64_t pid = fxt_word(record);
	uint64_t tid = fxt_word(record);

	if (!fxt_is_whole(decoder, record))
		return;
	fxt_define_thread(&decoder->providers, fxt_bits(record, 16, 23), pid, tid);
	fxt_place_thread(decoder, pid, tid, TEXT(""));
}
