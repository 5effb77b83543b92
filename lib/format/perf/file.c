#include "format/perf/file.h"

#include <inttypes.h>

#include "base/limits.h"
#include "io/codec.h"

enum { PIPE_HEADER_SIZE = 16, FILE_HEADER_SIZE = 104, RECORD_HEAD_SIZE = 8, SECTION_SIZE = 16 };
enum { ATTR_SIZE_AT = 16, ATTRS_AT = 24, DATA_AT = 40, FEATURES_AT = 72 };
enum { AUXTRACE_SIZE = 40 };

/* More than any attr needs, and more than the names and ids of all events do. */
#define ATTR_LIMIT (4 * KIB)
#define FEATURE_LIMIT (16 * MIB)

/* Room for the largest record, and as much again. */
#define UNPACKED_SIZE (128 * KIB)

struct section {
	uint64_t start, size;
};

struct reader {
	struct input *in;
	struct diag *diag;
	struct perf_file *file;
	uint64_t end; /* of the records; UINT64_MAX in a pipe */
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
	if (body.len < AUXTRACE_SIZE || load_u64(body.ptr) > UINT64_MAX - load_u64(body.ptr + 8))
		return report_impossible(reader);
	if (reader->file->take_buffer(reader->file, body, available(reader)))
		return true;
	input_at_byte(reader->in, position);
	return report_cut(reader, "a buffer of trace data");
}

static bool
skip_tracing_data(struct reader *reader, struct str body)
{
	if (body.len < sizeof(uint32_t))
		return report_impossible(reader);

	uint64_t size = load_u32(body.ptr);
	return (size <= available(reader) && input_skip(reader->in, size)) ||
	    report_cut(reader, "the tracing data");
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
		return skip_tracing_data(reader, body);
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

static void
read_records(struct reader *reader)
{
	struct perf_record record;

	while (
	    !reader->diag->stopped && next_record(reader, &record) && take_record(reader, &record))
		continue;
	if (reader->unpacked.len && !reader->is_packing_broken)
		report_cut(reader, "a compressed record");
}

static struct section
section_at(const char *bytes)
{
	return (struct section){load_u64(bytes), load_u64(bytes + 8)};
}

static bool
is_in_file(const struct reader *reader, struct section section)
{
	uint64_t size = input_size(reader->in);

	return section.start <= size && section.size <= size - section.start;
}

/* Puts `size` bytes at `start` in the window. */
static bool
fetch(struct reader *reader, uint64_t start, size_t size)
{
	if (!is_in_file(reader, (struct section){start, size}))
		return false;
	input_seek(reader->in, start);
	return input_need(reader->in, size);
}

/* An entry is an attr, and then the section of its ids. */
static bool
read_attrs(struct reader *reader, struct section entries, uint64_t entry_size)
{
	struct input *in = reader->in;
	uint64_t id_bytes = 0;

	if (entry_size < PERF_ATTR_SIZE + SECTION_SIZE || entry_size > ATTR_LIMIT ||
	    !is_in_file(reader, entries))
		return false;
	for (uint64_t i = 0; i < entries.size / entry_size; i++) {
		if (!fetch(reader, entries.start + i * entry_size, (size_t)entry_size))
			return false;

		struct section ids = section_at(in->at + entry_size - SECTION_SIZE);
		perf_attrs_add(&reader->file->header.attrs,
		    (struct str){in->at, (size_t)entry_size - SECTION_SIZE});
		/* Sections that overlap could make a small file take long. */
		if (!is_in_file(reader, ids) || (id_bytes += ids.size) > input_size(in))
			return false;
		for (uint64_t at = 0; at + 8 <= ids.size && fetch(reader, ids.start + at, 8);
		     at += 8)
			perf_attrs_add_id(&reader->file->header.attrs, load_u64(in->at));
	}
	return true;
}

static void
read_build_ids(struct reader *reader, struct section section)
{
	struct perf_record record;

	input_seek(reader->in, section.start);
	reader->end = section.start + section.size;
	while (next_record(reader, &record)) {
		record.type = PERF_BUILD_ID;
		deliver(reader, &record);
	}
}

/* `table` is where the sections are listed, one for each bit. False if any is missing. */
static bool
read_features(struct reader *reader, const uint64_t present[4], uint64_t table)
{
	bool is_whole = true;

	for (unsigned feature = 0; feature < 256; feature++) {
		if (!(present[feature / 64] >> feature % 64 & 1))
			continue;
		if (!fetch(reader, table, SECTION_SIZE))
			return false;
		table += SECTION_SIZE;

		struct section section = section_at(reader->in->at);
		size_t size = (size_t)MIN(section.size, FEATURE_LIMIT);
		if (!is_in_file(reader, section))
			is_whole = false;
		else if (feature == PERF_BUILD_IDS)
			read_build_ids(reader, section);
		else if (perf_header_wants(feature) && fetch(reader, section.start, size))
			perf_header_take_feature(
			    &reader->file->header, feature, (struct str){reader->in->at, size});
		else if (feature == PERF_FOLDER && fetch(reader, section.start, sizeof(uint64_t)) &&
		    load_u64(reader->in->at))
			diag_fail(reader->diag,
			    "the samples of `perf record --threads` are in other "
			    "files; record without it, or pipe `perf script` to this program");
	}
	return is_whole;
}

/* Reads what the records need, says what is missing, and returns where the records are. */
static struct section
read_around_records(struct reader *reader, const char *header)
{
	struct section data = section_at(header + DATA_AT);
	uint64_t file_size = input_size(reader->in);
	uint64_t features[4];
	const char *problem = NULL;

	memcpy(features, header + FEATURES_AT, sizeof features);
	reader->file->has_trace |= features[0] >> PERF_HAS_AUXTRACE & 1;
	if (!data.size)
		problem = "perf did not finish this file; read it to its end";
	else if (!is_in_file(reader, data))
		problem = "the file ends inside its records; kept all that came before";
	else if (!read_features(reader, features, data.start + data.size))
		problem = "the file ends inside its build ids and other notes";
	if (!data.size || !is_in_file(reader, data))
		data.size = file_size - data.start;
	input_at_byte(reader->in, file_size);
	if (problem)
		diag_damage(reader->diag, perf_cut_kind(reader->file), "%s", problem);
	return data;
}

static void
read_file(struct reader *reader)
{
	char header[FILE_HEADER_SIZE];

	if (!input_make_seekable(reader->in))
		return;
	if (!fetch(reader, 0, sizeof header)) {
		diag_fail(reader->diag, "the file ends inside its header");
		return;
	}
	memcpy(header, reader->in->at, sizeof header);
	if (!read_attrs(reader, section_at(header + ATTRS_AT), load_u64(header + ATTR_SIZE_AT)) ||
	    load_u64(header + DATA_AT) > input_size(reader->in)) {
		diag_fail(reader->diag, "the list of recorded events is cut or damaged");
		return;
	}

	struct section data = read_around_records(reader, header);
	input_seek(reader->in, data.start);
	reader->end = data.start + data.size;
	read_records(reader);
}

static uint64_t
header_size(struct input *in)
{
	return input_need(in, PIPE_HEADER_SIZE) ? load_u64(in->at + 8) : 0;
}

struct perf_file
perf_file_new(struct input *in)
{
	return (struct perf_file){.in = in,
	    .header = perf_header_new(in->diag),
	    .is_live = header_size(in) == PIPE_HEADER_SIZE};
}

void
perf_file_free(struct perf_file *file)
{
	perf_header_free(&file->header);
}

void
perf_file_read(struct perf_file *file)
{
	struct input *in = file->in;
	struct reader reader = {in, in->diag, file, UINT64_MAX, .unpacked = buf_new(in->diag)};

	input_mark(in);
	if (file->is_live) {
		in->at += PIPE_HEADER_SIZE;
		read_records(&reader);
	} else if (header_size(in) >= FILE_HEADER_SIZE) {
		read_file(&reader);
	} else {
		diag_fail(in->diag, "the perf.data header is cut or damaged");
	}
	codec_close(reader.unpacker);
	buf_free(&reader.unpacked);
}
