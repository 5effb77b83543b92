/* Event and log records. */
#include "format/fxt/decoder.h"

/* The low 24 bits of an event's header: record type 4, two words, a begin, no arguments. */
#define BARE_BEGIN (4 | 2 << 4 | 2 << 16)
#define END_BIT (1 << 16)

static const enum ev_kind kinds[] = {EV_INSTANT, EV_COUNTER, EV_BEGIN, EV_END, EV_SLICE,
    EV_ASYNC_BEGIN, EV_ASYNC_INSTANT, EV_ASYNC_END, EV_FLOW_START, EV_FLOW_STEP, EV_FLOW_FINISH};

/* ftr writes a counter's last three words backwards: id, value, argument. Both name the counter. */
static void
mend_reversed_counter(struct fxt_record *record, uint64_t mended[static 3])
{
	uint64_t name = fxt_bits(record, 48, 63);
	struct fxt_record rest = *record;

	for (size_t i = 3; i-- > 0;)
		mended[i] = fxt_word(&rest);
	if (!rest.overrun && !rest.body.len && mended[2] == name &&
	    mended[0] == (FXT_INT64 | 2 << 4 | name << 16))
		record->body.ptr = (const char *)mended;
}

static void
add_series(struct fxt_decoder *decoder, struct fxt_record *record, uint64_t count)
{
	for (struct fxt_arg arg; fxt_next_arg(decoder, record, &count, &arg);) {
		if (arg.type >= FXT_INT32 && arg.type <= FXT_DOUBLE)
			continue;
		fxt_drop_arg(decoder, &arg);
		diag_warn(decoder->diag, "fxt.counter_texts",
		    "a counter's \"%.*s\" is not a number; left it out", STR_ARG(arg.name));
	}
}

static void
add_id(struct fxt_decoder *decoder, struct ev *ev, uint64_t id)
{
	ev_add_attr_uint(&decoder->fields, TEXT("id"), id);
	if (ev->kind == EV_COUNTER)
		ev->track = TEXT("");
	else
		ev_add_attr(&decoder->fields, TEXT("scope"), TEXT("global"));
}

static bool
set_duration(struct fxt_decoder *decoder, struct ev *ev, uint64_t end_ticks)
{
	ev_time end;

	if (!fxt_time(&decoder->providers, end_ticks, &end))
		return false;
	ev->duration = end - ev->time;
	if (ev->duration < 0)
		diag_warn(decoder->diag, "fxt.backward_slices",
		    "\"%.*s\" ends before it starts; dropped it", STR_ARG(ev->name));
	return ev->duration >= 0;
}

void
fxt_read_event(struct fxt_decoder *decoder, struct fxt_record *record)
{
	struct fxt_providers *providers = &decoder->providers;
	uint64_t type = fxt_bits(record, 16, 19);
	uint64_t arg_count = fxt_bits(record, 20, 23);
	uint64_t mended[3];

	if (type >= COUNT_OF(kinds)) {
		fxt_skip_unknown(decoder, "an event of type", type);
		return;
	}

	enum ev_kind kind = kinds[type];
	uint64_t ticks = fxt_word(record);
	const struct fxt_thread *thread = fxt_thread(providers, record, fxt_bits(record, 24, 31));
	struct text category =
	    fxt_string(providers, record, fxt_bits(record, 32, 47), &decoder->category);
	struct text name = fxt_string(providers, record, fxt_bits(record, 48, 63), &decoder->name);
	ev_add_attr(&decoder->fields, TEXT("cat"), category);
	if (kind == EV_COUNTER) {
		mend_reversed_counter(record, mended);
		add_series(decoder, record, arg_count);
	} else if (arg_count && (kind == EV_SLICE || kind == EV_BEGIN || kind == EV_END) &&
	    ev_may_omit_arguments(&decoder->sink->needs, &decoder->slices_with_arguments)) {
		fxt_pass_args(decoder, record, arg_count);
	} else if (arg_count) {
		fxt_add_args(decoder, record, arg_count);
	}

	bool has_last_word = kind != EV_INSTANT && kind != EV_BEGIN && kind != EV_END;
	uint64_t last_word = has_last_word ? fxt_word(record) : 0;
	struct ev ev = ev_new(kind, thread->process, thread->track, name);
	if (!fxt_is_whole(decoder, record) || !fxt_time(providers, ticks, &ev.time) ||
	    (kind == EV_SLICE && !set_duration(decoder, &ev, last_word)))
		return;
	decoder->latest = MAX(decoder->latest, ev.time);
	if (kind == EV_COUNTER || ev_is_async(kind))
		add_id(decoder, &ev, last_word);
	if (ev_is_flow(kind))
		fxt_read_flow(decoder, &ev, last_word, thread);
	else
		fxt_emit(decoder, &ev);
}

/* A begin or an end of two words, whose thread and strings were defined and have been used. */
static inline bool
take_bare_call(struct fxt_decoder *decoder, const char *at, struct ev *ev)
{
	const struct fxt_providers *providers = &decoder->providers;
	uint64_t header = load_u64(at);
	uint64_t ticks = load_u64(at + FXT_WORD);

	if ((bits(header, 0, 23) | END_BIT) != (BARE_BEGIN | END_BIT))
		return false;

	const struct fxt_thread *thread = fxt_recent_thread(providers, bits(header, 24, 31));
	const struct buf *category = fxt_recent_string(providers, bits(header, 32, 47));
	const struct buf *name = fxt_recent_string(providers, bits(header, 48, 63));
	if (!thread || !name || (!category && bits(header, 32, 47)) ||
	    !fxt_time_fits(providers, ticks, &ev->time))
		return false;
	if (category != decoder->bare_category) {
		decoder->bare_category = category;
		decoder->fields.len = 0;
		if (category)
			ev_add_attr(&decoder->fields, TEXT("cat"), text_in(category));
	}
	ev->kind = header & END_BIT ? EV_END : EV_BEGIN;
	ev->process = thread->process;
	ev->track = thread->track;
	ev->name = text_in(name);
	return true;
}

void
fxt_read_bare_calls(struct fxt_decoder *decoder)
{
	struct input *in = decoder->in;
	struct ev ev;

	ev.duration = 0;
	decoder->fields.len = 0;
	decoder->bare_category = NULL;
	while (input_left(in) >= 2 * FXT_WORD && !decoder->diag->stopped &&
	    take_bare_call(decoder, in->at, &ev)) {
		input_mark(in);
		decoder->latest = MAX(decoder->latest, ev.time);
		fxt_emit(decoder, &ev);
		in->at += 2 * FXT_WORD;
	}
}

void
fxt_read_log(struct fxt_decoder *decoder, struct fxt_record *record)
{
	uint64_t ticks = fxt_word(record);
	const struct fxt_thread *thread =
	    fxt_thread(&decoder->providers, record, fxt_bits(record, 32, 39));

	ev_add_string(
	    &decoder->fields, TEXT("message"), fxt_bytes(record, fxt_bits(record, 16, 30)));
	fxt_emit_instant(decoder, record, ticks, thread, TEXT("log"));
}

void
fxt_emit_instant(struct fxt_decoder *decoder, const struct fxt_record *record, uint64_t ticks,
    const struct fxt_thread *thread, struct text name)
{
	struct ev ev = ev_new(EV_INSTANT, thread->process, thread->track, name);

	if (fxt_is_whole(decoder, record) && fxt_time(&decoder->providers, ticks, &ev.time))
		fxt_emit(decoder, &ev);
}
