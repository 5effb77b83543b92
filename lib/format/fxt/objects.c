/* Records that describe things: kernel and userspace objects, and the profiler's. */
#include "format/fxt/decoder.h"

enum { PROCESS = 1, THREAD };
enum { MODULE, MAPPING, BACKTRACE };

static void
emit_fact(struct fxt_decoder *decoder, const struct fxt_record *record, struct text process,
    struct text name)
{
	if (fxt_is_whole(decoder, record))
		fxt_emit(decoder, &(struct ev){.kind = EV_FACT, .process = process, .name = name});
}

/*
 * Writers disagree on whether an inline thread here is a pid, or a pid and a tid. The reading that
 * fills the record is right: after the thread come `size` bytes, and then the arguments.
 */
static struct text
read_process(struct fxt_decoder *decoder, struct fxt_record *record, uint64_t ref, size_t size,
    uint64_t arg_count, struct ev_digits *digits)
{
	struct fxt_record trial = *record;

	fxt_bytes(&trial, FXT_WORD + size);
	for (; arg_count; arg_count--)
		fxt_take_inner(&trial, &(struct fxt_record){0});
	if (!ref && !trial.overrun && !trial.body.len)
		return ev_id(digits, fxt_word(record));
	return fxt_thread(&decoder->providers, record, ref)->process;
}

void
fxt_read_userspace_object(struct fxt_decoder *decoder, struct fxt_record *record)
{
	uint64_t name_ref = fxt_bits(record, 24, 39);
	uint64_t arg_count = fxt_bits(record, 40, 43);
	struct ev_digits digits;

	ev_add_address(&decoder->fields, TEXT("pointer"), fxt_word(record));

	struct text process = read_process(decoder, record, fxt_bits(record, 16, 23),
	    fxt_inline_length(name_ref), arg_count, &digits);
	ev_add_text(&decoder->fields, TEXT("name"),
	    fxt_string(&decoder->providers, record, name_ref, &decoder->name));
	fxt_add_args(decoder, record, arg_count);
	emit_fact(decoder, record, process, TEXT("userspace_object"));
}

void
fxt_read_kernel_object(struct fxt_decoder *decoder, struct fxt_record *record)
{
	uint64_t kind = fxt_bits(record, 16, 23);
	uint64_t arg_count = fxt_bits(record, 40, 43);
	uint64_t koid = fxt_word(record);
	uint64_t pid = kind == PROCESS ? koid : 0;
	struct text name =
	    fxt_string(&decoder->providers, record, fxt_bits(record, 24, 39), &decoder->name);
	struct ev_digits digits[2];

	ev_add_uint(&decoder->fields, TEXT("koid"), koid);
	ev_add_uint(&decoder->fields, TEXT("kind"), kind);
	ev_add_text(&decoder->fields, TEXT("name"), name);

	size_t without_args = decoder->fields.len;
	for (struct fxt_arg arg; fxt_next_arg(decoder, record, &arg_count, &arg);) {
		if (kind == THREAD && arg.type == FXT_KOID &&
		    text_equal(arg.name, TEXT("process"))) {
			pid = arg.word;
			fxt_drop_arg(decoder, &arg);
		}
	}
	if (record->overrun || (kind != PROCESS && kind != THREAD)) {
		emit_fact(decoder, record, TEXT(""), TEXT("kernel_object"));
		return;
	}

	struct ev ev = {.kind = EV_PROCESS_NAME, .process = ev_id(&digits[0], pid), .name = name};
	if (kind == THREAD) {
		ev.kind = EV_TRACK_NAME;
		ev.track = ev_id(&digits[1], koid);
		fxt_place_thread(decoder, pid, koid, name);
	}
	ev_put(decoder->sink, &ev);
	if (decoder->fields.len > without_args)
		emit_fact(decoder, record, ev.process, TEXT("kernel_object"));
}

/* Starts the fields of a module or a mapping, after whose thread `size` bytes follow. */
static struct text
start_module_fact(
    struct fxt_decoder *decoder, struct fxt_record *record, size_t size, struct ev_digits *digits)
{
	ev_time time;

	if (fxt_time(&decoder->providers, fxt_word(record), &time))
		ev_add_int(&decoder->fields, TEXT("time"), ev_round_ns(time));
	ev_add_uint(&decoder->fields, TEXT("module"), fxt_bits(record, 28, 43));
	return read_process(decoder, record, fxt_bits(record, 20, 27), size, 0, digits);
}

static void
read_module(struct fxt_decoder *decoder, struct fxt_record *record)
{
	size_t name_len = fxt_bits(record, 44, 51);
	size_t id_len = fxt_bits(record, 52, 59);
	struct ev_digits digits;
	struct text process =
	    start_module_fact(decoder, record, fxt_padded(name_len) + id_len, &digits);

	ev_add_string(&decoder->fields, TEXT("name"), fxt_bytes(record, name_len));
	ev_add_hex_dump(&decoder->fields, TEXT("build_id"), fxt_bytes(record, id_len));
	emit_fact(decoder, record, process, TEXT("module"));
}

static void
read_mapping(struct fxt_decoder *decoder, struct fxt_record *record)
{
	struct ev_digits digits;
	struct text process = start_module_fact(decoder, record, 3 * FXT_WORD, &digits);

	ev_add_address(&decoder->fields, TEXT("start"), fxt_word(record));
	ev_add_uint(&decoder->fields, TEXT("length"), fxt_word(record));
	ev_add_address(&decoder->fields, TEXT("module_address"), fxt_word(record));
	ev_add_uint(&decoder->fields, TEXT("flags"), fxt_bits(record, 44, 46));
	emit_fact(decoder, record, process, TEXT("mapping"));
}

static void
read_backtrace(struct fxt_decoder *decoder, struct fxt_record *record)
{
	size_t frames = fxt_bits(record, 28, 35);
	uint64_t ticks = fxt_word(record);
	const struct fxt_thread *thread =
	    fxt_thread(&decoder->providers, record, fxt_bits(record, 20, 27));
	char *to = ev_start_arg(&decoder->fields, TEXT("addresses"), (frames + 1) * NUMBER_SIZE);

	if (!to)
		return;
	*to++ = '[';
	for (uint64_t i = 0; i < frames; i++)
		to = PUT(put_hex(i ? PUT(to, ",\"") : PUT(to, "\""), fxt_word(record)), "\"");
	buf_commit(&decoder->fields, PUT(to, "]"));
	fxt_emit_instant(decoder, record, ticks, thread, TEXT("backtrace"));
}

void
fxt_read_profiler(struct fxt_decoder *decoder, struct fxt_record *record)
{
	static fxt_reader *const readers[] = {
	    [MODULE] = read_module, [MAPPING] = read_mapping, [BACKTRACE] = read_backtrace};
	uint64_t kind = fxt_bits(record, 16, 19);

	if (kind < COUNT_OF(readers))
		readers[kind](decoder, record);
	else
		fxt_skip_unknown(decoder, "a profiler record of kind", kind);
}
