#include "format/perf/stream.h"

#include <inttypes.h>

#include "base/limits.h"
#include "io/codec.h"

enum { RECORD_HEAD_SIZE = 8, AUXTRACE_SIZE = 40 };

/* Room for the largest record, and as much again. */
#define UNPACKED_SIZE (128 * KIB)

struct reader {
	struct input *in;
	struct diag *diag;
	struct perf_file *file;
	uint64_t end; /* of the records */
	struct codec *unpacker;
	struct buf unpacked;
	bool is_packing_broken;
};

static size_t
record_size(const char *head)
{
	return load_u16(head + 6);
}

static void
read_head(const char *head, struct perf_record *record)
{
	record->type = load_u32(head);
	record->misc = load_u16(head + 4);
	record->body = (struct str){head + RECORD_HEAD_SIZE, record_size(head) - RECORD_HEAD_SIZE};
	record->trailer = (struct perf_trailer){0};
	record->offset = 0;
}

static void
deliver(struct reader *reader, struct perf_record *record)
{
	/* Of the types that anything is read from. */
	static const uint8_t fixed_sizes[] = {[PERF_MMAP] = 32,
	    [PERF_LOST] = 16,
	    [PERF_COMM] = 8,
	    [PERF_EXIT] = 16,
	    [PERF_FORK] = 16,
	    [PERF_MMAP2] = 64,
	    [PERF_AUX] = 24,
	    [PERF_ITRACE_START] = 8,
	    [PERF_LOST_SAMPLES] = 8,
	    [PERF_SWITCH_CPU_WIDE] = 8,
	    [PERF_KSYMBOL] = 16,
	    [PERF_USER_CHAIN] = 16,
	    [PERF_ATTR] = PERF_ATTR_SIZE,
	    [PERF_BUILD_ID] = 28,
	    [PERF_AUXTRACE_INFO] = 8,
	    [PERF_EVENT_UPDATE] = 16,
	    [PERF_TIME_CONV] = 24,
	    [PERF_FEATURE] = 8};
	struct perf_file *file = reader->file;
	bool has_trailer = record->type < PERF_FIRST_UNKNOWN && record->type != PERF_SAMPLE;

	if ((has_trailer && !perf_take_trailer(&file->header.attrs, record)) ||
	    (record->type < COUNT_OF(fixed_sizes) && record->body.len < fixed_sizes[record->type]))
		diag_damage(reader->diag, perf_damage_kind(file),
		    "a record of type %" PRIu32 " is too short; skipped it", record->type);
	else if (record->type < PERF_ATTR || !perf_header_take_record(&file->header, record))
		file->take(file, record);
}

/* Takes the whole records that have been unpacked. False if one is impossible. */
static bool
take_unpacked(struct reader *reader)
{
	struct str left = buf_str(&reader->unpacked);

	while (left.len >= RECORD_HEAD_SIZE && record_size(left.ptr) <= left.len) {
		if (record_size(left.ptr) < RECORD_HEAD_SIZE || load_u32(left.ptr) == PERF_AUXTRACE)
			return false;

		struct perf_record record;
		read_head(left.ptr, &record);
		deliver(reader, &record);
		left = str_after(left, record_size(left.ptr));
	}
	memmove(reader->unpacked.data, left.ptr, left.len);
	reader->unpacked.len = left.len;
	return true;
}

/* The pieces are one zstd stream, and a record may straddle them. */
static void
take_packed(struct reader *reader, struct str piece)
{
	struct buf *unpacked = &reader->unpacked;

	if (!reader->unpacker && buf_resize(unpacked, UNPACKED_SIZE))
		reader->unpacker = unpacker_open(CODEC_ZSTD, reader->diag);
	for (bool more = true; more && !reader->is_packing_broken && !reader->diag->stopped;) {
		const char *error = codec_unpack(reader->unpacker, &piece, unpacked);

		more = unpacked->len == unpacked->capacity;
		reader->is_packing_broken = !take_unpacked(reader) || error;
	}
	if (reader->is_packing_broken)
		diag_damage(reader->diag, perf_damage_kind(reader->file),
		    "compressed records are damaged; skipped the rest of them");
}

static uint64_t
available(const struct reader *reader)
{
	return reader->end - input_offset(reader->in);
}

static bool
report_cut(struct reader *reader, const char *what)
{
	diag_damage(reader->diag, perf_cut_kind(reader->file),
	    "%s is cut; kept all that came before", what);
	return false;
}

static bool
report_impossible(struct reader *reader)
{
	diag_damage(reader->diag, perf_damage_kind(reader->file),
	    "a record has an impossible size, so the rest cannot be found; kept all before it");
	return false;
}

static bool
take_buffer(struct reader *reader, struct str body, uint64_t position)
{
	/* perf does not record a trace with --threads. */
	if (reader->in != reader->file->in || body.len < AUXTRACE_SIZE ||
	    load_u64(body.ptr) > UINT64_MAX - load_u64(body.ptr + 8))
		return report_impossible(reader);
	if (reader->file->take_buffer(reader->file, body, available(reader)))
		return true;
	input_at_byte(reader->in, position);
	return report_cut(reader, "a buffer of trace data");
}

/* perf puts the data after the record, and simpleperf inside it. */
static bool
take_tracing_data(struct reader *reader, struct str body)
{
	struct perf_header *header = &reader->file->header;
	struct input *in = reader->in;

	if (body.len < sizeof(uint32_t))
		return report_impossible(reader);

	uint64_t size = load_u32(body.ptr);
	if (body.len - sizeof(uint32_t) >= size) {
		perf_header_take_feature(header, PERF_FORMATS, str_after(body, sizeof(uint32_t)));
		return true;
	}

	size_t wanted = (size_t)MIN(size, PERF_FEATURE_LIMIT);
	if (size <= available(reader) && input_need(in, wanted)) {
		perf_header_take_feature(header, PERF_FORMATS, (struct str){in->at, wanted});
		if (input_skip(in, size))
			return true;
	}
	return report_cut(reader, "the tracing data");
}

/* The record lasts until more input is taken. False at the end, and after damage. */
static bool
next_record(struct reader *reader, struct perf_record *record)
{
	struct input *in = reader->in;

	input_mark(in);
	if (!available(reader) || !input_need(in, 1))
		return false;
	if (available(reader) < RECORD_HEAD_SIZE || !input_need(in, RECORD_HEAD_SIZE))
		return report_cut(reader, "a record");

	size_t size = record_size(in->at);
	if (size < RECORD_HEAD_SIZE)
		return report_impossible(reader);
	if (size > available(reader) || !input_need(in, size))
		return report_cut(reader, "a record");
	read_head(in->at, record);
	if (in == reader->file->in && input_can_read_at(in))
		record->offset = input_offset(in) + RECORD_HEAD_SIZE;
	in->at += size;
	return true;
}

/* False if no record can follow. */
static bool
take_record(struct reader *reader, struct perf_record *record)
{
	struct str body = record->body;

	switch (record->type) {
	case PERF_AUXTRACE:
		return take_buffer(reader, body, reader->in->position.at);
	case PERF_TRACING_DATA:
		return take_tracing_data(reader, body);
	case PERF_COMPRESSED:
		take_packed(reader, body);
		return true;
	case PERF_COMPRESSED2:
		if (body.len < 8 || load_u64(body.ptr) > body.len - 8)
			return report_impossible(reader);
		take_packed(reader, (struct str){body.ptr + 8, (size_t)load_u64(body.ptr)});
		return true;
	default:
		deliver(reader, record);
		return true;
	}
}

void
perf_stream_read(struct perf_file *file, struct input *in, uint64_t end, uint32_t type)
{
	struct reader reader = {in, in->diag, file, end, .unpacked = buf_new(in->diag)};
	struct perf_record record;

	while (!in->diag->stopped && next_record(&reader, &record)) {
		if (type)
			record.type = type;
		if (!take_record(&reader, &record))
			break;
	}
	if (reader.unpacked.len && !reader.is_packing_broken)
		report_cut(&reader, "a compressed record");
	codec_close(reader.unpacker);
	buf_free(&reader.unpacked);
}
