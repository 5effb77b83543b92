/* Blobs and large blobs. */
#include "format/fxt/decoder.h"

#define PERFETTO_BLOB 3

enum { WITH_METADATA, BARE };

/* The payloads of all such blobs are one trace, and a packet may span them. */
static void
feed_perfetto(struct fxt_decoder *decoder, struct str payload, uint64_t offset)
{
	if (!decoder->perfetto)
		decoder->perfetto =
		    pftrace_feed_open(&(struct reader_options){.embedded = true}, decoder->in);
	if (decoder->perfetto)
		pftrace_feed_add(decoder->perfetto, payload, offset);
}

void
fxt_read_blob(struct fxt_decoder *decoder, struct fxt_record *record)
{
	const char *body = record->body.ptr;
	uint64_t kind = fxt_bits(record, 48, 55);
	struct text name =
	    fxt_string(&decoder->providers, record, fxt_bits(record, 16, 31), &decoder->name);
	struct str payload = fxt_bytes(record, fxt_bits(record, 32, 46));

	if (!fxt_is_whole(decoder, record))
		return;
	if (kind == PERFETTO_BLOB) {
		feed_perfetto(decoder, payload,
		    decoder->in->position.at + FXT_WORD + (uint64_t)(payload.ptr - body));
		return;
	}
	ev_add_text(&decoder->fields, TEXT("name"), name);
	ev_add_uint(&decoder->fields, TEXT("kind"), kind);
	ev_add_hex_dump(&decoder->fields, TEXT("data"), payload);
	fxt_emit(decoder, &(struct ev){.kind = EV_FACT, .name = TEXT("blob")});
}

static void
add_length(struct fxt_decoder *decoder, struct fxt_record *record, uint64_t unread)
{
	uint64_t length = fxt_word(record);

	ev_add_uint(&decoder->fields, TEXT("length"), length);
	if (length > record->body.len + unread)
		record->overrun = true;
	else if (length)
		diag_warn(decoder->diag, "fxt.large_payloads",
		    "kept only the length of a large blob, not its bytes");
}

void
fxt_read_large(struct fxt_decoder *decoder, struct fxt_record *record, uint64_t unread)
{
	struct fxt_providers *providers = &decoder->providers;
	uint64_t layout = fxt_bits(record, 40, 43);

	if (fxt_bits(record, 36, 39) != 0 || layout > BARE) {
		fxt_skip_unknown(decoder, "a large record of kind", fxt_bits(record, 36, 43));
		return;
	}

	uint64_t refs = fxt_word(record);
	ev_add_attr(&decoder->fields, TEXT("cat"),
	    fxt_string(providers, record, bits(refs, 0, 15), &decoder->category));

	struct text name = fxt_string(providers, record, bits(refs, 16, 31), &decoder->name);
	if (layout == BARE) {
		ev_add_text(&decoder->fields, TEXT("name"), name);
		add_length(decoder, record, unread);
		if (fxt_is_whole(decoder, record))
			fxt_emit(decoder, &(struct ev){.kind = EV_FACT, .name = TEXT("blob")});
		return;
	}

	uint64_t ticks = fxt_word(record);
	const struct fxt_thread *thread = fxt_thread(providers, record, bits(refs, 36, 43));
	fxt_add_args(decoder, record, bits(refs, 32, 35));
	add_length(decoder, record, unread);
	fxt_emit_instant(decoder, record, ticks, thread, name);
}
