#include <inttypes.h>
#include <math.h>

#include "format/spall/layout.h"
#include "format/spall/spall.h"
#include "format/spall/threads.h"

/* mantissa * 2^exponent: times are multiplied in this form, as a double would round them. */
struct binary {
	uint64_t mantissa;
	int exponent;
};

struct decoder {
	struct input *in;
	struct spall_threads threads;
	struct binary tick; /* picoseconds */
	uint64_t room; /* what is left of the buffer; no bound in version 1 */
	bool cut;
};

/* For a finite value that is not negative. */
static struct binary
binary_of(double value)
{
	int exponent;
	double fraction = frexp(value, &exponent);

	return (struct binary){(uint64_t)(fraction * 0x1p53), exponent - 53};
}

static ev_time
time_of(const struct decoder *decoder, struct binary ticks)
{
	uint128 product = (uint128)ticks.mantissa * decoder->tick.mantissa; /* below 2^117 */
	int shift = ticks.exponent + decoder->tick.exponent;

	if (!product || shift < -120)
		return 0;
	if (shift < 0)
		product = (product + ((uint128)1 << (-shift - 1))) >> -shift;
	else if (shift < 100 && !(product >> (100 - shift)))
		product <<= shift;
	else
		return SPALL_BAD_TIME;
	return MIN((ev_time)product, SPALL_BAD_TIME);
}

static ev_time
time_of_double(const struct decoder *decoder, double ticks)
{
	ev_time time = isfinite(ticks) ? time_of(decoder, binary_of(fabs(ticks))) : SPALL_BAD_TIME;

	return ticks < 0 && time != SPALL_BAD_TIME ? -time : time;
}

static bool
report_cut(struct decoder *decoder)
{
	if (!decoder->cut)
		diag_damage(decoder->in->diag, "spall.cut_files",
		    "the file is cut; kept the records before this one");
	decoder->cut = true;
	return false;
}

static bool
claim(struct decoder *decoder, uint64_t len)
{
	if (len > decoder->room) {
		diag_damage(decoder->in->diag, "spall.bad_records",
		    "a record runs past the end of its buffer; skipped it");
		return false;
	}
	return true;
}

/* Consumes the next bytes of a record, which last until the next call. NULL once reported. */
static const char *
take(struct decoder *decoder, size_t len)
{
	struct input *in = decoder->in;

	if (!claim(decoder, len) || !(input_need(in, len) || report_cut(decoder)))
		return NULL;
	decoder->room -= len;
	in->at += len;
	return in->at - len;
}

static inline bool
take_into(struct decoder *decoder, void *record, size_t size)
{
	const char *bytes = take(decoder, size);

	if (bytes)
		memcpy(record, bytes, size);
	return bytes != NULL;
}

static bool
skip(struct decoder *decoder, uint64_t len)
{
	if (!claim(decoder, len))
		return false;
	decoder->room -= len;
	return input_skip(decoder->in, len) || report_cut(decoder);
}

static bool
read_pad(struct decoder *decoder)
{
	struct spall_pad pad;

	return take_into(decoder, &pad, sizeof pad) && skip(decoder, pad.size);
}

static bool
read_begin_texts(struct decoder *decoder, ev_time time, size_t name_len, size_t args_len)
{
	const char *texts = take(decoder, name_len + args_len);

	if (texts)
		spall_begin(&decoder->threads, time, (struct str){texts, name_len},
		    (struct str){texts + name_len, args_len});
	return texts != NULL;
}

static bool
report_unknown_type(struct decoder *decoder, const char *container)
{
	diag_damage(decoder->in->diag, "spall.bad_records",
	    "a record has the unknown type %u; skipped the rest of the %s",
	    (unsigned char)*decoder->in->at, container);
	return false;
}

/* These two need the record's first byte in the window, and are false if no record can follow. */
static bool
read_v1_record(struct decoder *decoder)
{
	struct spall_v1_begin begin;
	struct spall_v1_end end;

	switch (*decoder->in->at) {
	case SPALL_BEGIN:
		return take_into(decoder, &begin, sizeof begin) &&
		    spall_select(&decoder->threads, begin.pid, begin.tid) &&
		    read_begin_texts(decoder, time_of_double(decoder, begin.ticks), begin.name_len,
			begin.args_len);
	case SPALL_END:
		if (!take_into(decoder, &end, sizeof end) ||
		    !spall_select(&decoder->threads, end.pid, end.tid))
			return false;
		spall_end(&decoder->threads, time_of_double(decoder, end.ticks));
		return true;
	case SPALL_PAD:
		return read_pad(decoder);
	default:
		return report_unknown_type(decoder, "file");
	}
}

static bool
read_v3_record(struct decoder *decoder)
{
	struct spall_begin begin;
	struct spall_end end;
	struct spall_name name;
	const char *text;

	switch (*decoder->in->at) {
	case SPALL_BEGIN:
		return take_into(decoder, &begin, sizeof begin) &&
		    read_begin_texts(decoder, time_of(decoder, (struct binary){begin.ticks}),
			begin.name_len, begin.args_len);
	case SPALL_END:
		if (!take_into(decoder, &end, sizeof end))
			return false;
		spall_end(&decoder->threads, time_of(decoder, (struct binary){end.ticks}));
		return true;
	case SPALL_PROCESS_NAME:
	case SPALL_THREAD_NAME:
		if (!take_into(decoder, &name, sizeof name) || !(text = take(decoder, name.len)))
			return false;
		spall_name(&decoder->threads,
		    name.type == SPALL_THREAD_NAME ? EV_TRACK_NAME : EV_PROCESS_NAME,
		    (struct str){text, name.len});
		return true;
	case SPALL_PAD:
		return read_pad(decoder);
	default:
		return report_unknown_type(decoder, "buffer");
	}
}

/* Whether a byte follows, which becomes the position in messages. */
static bool
more(struct decoder *decoder)
{
	bool found = !decoder->in->diag->stopped && input_need(decoder->in, 1);

	input_mark(decoder->in);
	return found;
}

static bool
read_buffer(struct decoder *decoder)
{
	struct spall_buffer buffer;

	decoder->room = sizeof buffer;
	if (!take_into(decoder, &buffer, sizeof buffer) ||
	    !spall_select(&decoder->threads, buffer.pid, buffer.tid))
		return false;
	decoder->room = buffer.size;
	while (decoder->room && more(decoder) && read_v3_record(decoder))
		continue;
	return skip(decoder, decoder->room);
}

static bool
read_header(struct input *in, struct spall_header *header)
{
	bool whole = input_need(in, sizeof *header);

	input_mark(in);
	if (!whole) {
		diag_fail(in->diag, "the file is cut inside its header");
		return false;
	}
	memcpy(header, in->at, sizeof *header);
	in->at += sizeof *header;
	if (header->magic != SPALL_MAGIC)
		diag_fail(in->diag, "this is not a Spall file");
	else if (header->version != SPALL_V1 && header->version != SPALL_V3)
		diag_fail(in->diag, "this is Spall version %" PRIu64 "; only 1 and 3 are read",
		    header->version);
	else if (!(header->tick > 0 && header->tick < 1e30))
		diag_fail(in->diag, "the header gives a tick the length %g", header->tick);
	return !in->diag->stopped;
}

enum evidence
spall_probe(struct input *in)
{
	const uint64_t magic = SPALL_MAGIC;

	return probe_magic(in, STR_OF(magic));
}

void
spall_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct spall_header header;

	(void)options;
	if (!read_header(in, &header))
		return;

	bool v1 = header.version == SPALL_V1;
	struct decoder decoder = {.in = in,
	    .threads = spall_threads_new(sink, in->diag),
	    .tick = binary_of(header.tick * (double)(v1 ? EV_US : EV_NS)),
	    .room = UINT64_MAX};
	while (more(&decoder) && (v1 ? read_v1_record(&decoder) : read_buffer(&decoder)))
		continue;
	spall_threads_finish(&decoder.threads);
}
