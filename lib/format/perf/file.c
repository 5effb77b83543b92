#include "format/perf/file.h"

#include <inttypes.h>

#include "base/limits.h"
#include "format/perf/stream.h"
#include "store/saved_input.h"
#include "symbols/files.h"

enum { PIPE_HEADER_SIZE = 16, SECTION_SIZE = 16 };
enum { ATTR_SIZE_AT = 16, ATTRS_AT = 24, DATA_AT = 40, FEATURES_AT = 72 };

/* More than any attr needs. */
#define ATTR_LIMIT (4 * KIB)

/* How many of a folder's files in a row may be missing, and the next still be found. */
#define GAP_LIMIT 64

struct section {
	uint64_t start, size;
};

static struct section
section_at(const char *bytes)
{
	return (struct section){load_u64(bytes), load_u64(bytes + 8)};
}

static bool
is_in_file(const struct perf_file *file, struct section section)
{
	uint64_t size = input_size(file->in);

	return section.start <= size && section.size <= size - section.start;
}

/* Puts `size` bytes at `start` in the window. */
static bool
fetch(struct perf_file *file, uint64_t start, size_t size)
{
	if (!is_in_file(file, (struct section){start, size}))
		return false;
	input_seek(file->in, start);
	return input_need(file->in, size);
}

/* An entry is an attr, and then the section of its ids. */
static bool
read_attrs(struct perf_file *file, struct section entries, uint64_t entry_size)
{
	struct input *in = file->in;
	uint64_t id_bytes = 0;

	if (entry_size < PERF_ATTR_SIZE + SECTION_SIZE || entry_size > ATTR_LIMIT ||
	    !is_in_file(file, entries))
		return false;
	for (uint64_t i = 0; i < entries.size / entry_size; i++) {
		if (!fetch(file, entries.start + i * entry_size, (size_t)entry_size))
			return false;

		struct section ids = section_at(in->at + entry_size - SECTION_SIZE);
		perf_attrs_add(
		    &file->header.attrs, (struct str){in->at, (size_t)entry_size - SECTION_SIZE});
		/* Sections that overlap could make a small file take long. */
		if (!is_in_file(file, ids) || (id_bytes += ids.size) > input_size(in))
			return false;
		for (uint64_t at = 0; at + 8 <= ids.size && fetch(file, ids.start + at, 8); at += 8)
			perf_attrs_add_id(&file->header.attrs, (size_t)i, load_u64(in->at));
	}
	return true;
}

/* `type` is that of all the records, or 0 if each has its own. */
static void
read_records(struct perf_file *file, struct section section, uint32_t type)
{
	input_seek(file->in, section.start);
	perf_stream_read(file, file->in, section.start + section.size, type);
}

/* Each has a size, and then that many bytes. */
static void
read_symbol_lists(struct perf_file *file, struct section section, bool is_protobuf)
{
	struct input *in = file->in;
	uint64_t end = section.start + section.size;

	for (uint64_t at = section.start; end - at >= 4 && fetch(file, at, 4);) {
		uint32_t size = load_u32(in->at);

		input_mark(in);
		if (size > end - at - 4 || !fetch(file, at + 4, size) ||
		    !simpleperf_add_file(
			&file->header.simpleperf, (struct str){in->at, size}, is_protobuf)) {
			diag_damage(in->diag, perf_damage_kind(file),
			    "a list of symbols is damaged; skipped the rest of them");
			return;
		}
		at += 4 + (uint64_t)size;
	}
}

static void
read_feature(struct perf_file *file, unsigned feature, struct section section)
{
	size_t size = (size_t)MIN(section.size, PERF_FEATURE_LIMIT);

	if (feature == PERF_BUILD_IDS)
		read_records(file, section, PERF_BUILD_ID);
	else if (feature == SIMPLEPERF_FIRST_MAPS)
		read_records(file, section, 0);
	else if (feature == SIMPLEPERF_FILES || feature == SIMPLEPERF_FILES2)
		read_symbol_lists(file, section, feature == SIMPLEPERF_FILES2);
	else if (perf_header_wants(feature) && fetch(file, section.start, size))
		perf_header_take_feature(&file->header, feature, (struct str){file->in->at, size});
}

/* `table` is where the sections are listed, one for each bit. False if any is missing. */
static bool
read_features(struct perf_file *file, const uint64_t present[4], uint64_t table)
{
	bool is_whole = true;

	for (unsigned feature = 0; feature < 256; feature++) {
		if (!(present[feature / 64] >> feature % 64 & 1))
			continue;
		if (!fetch(file, table, SECTION_SIZE))
			return false;
		table += SECTION_SIZE;

		struct section section = section_at(file->in->at);
		if (is_in_file(file, section))
			read_feature(file, feature, section);
		else
			is_whole = false;
	}
	return is_whole;
}

/* Reads what the records need, says what is missing, and returns where the records are. */
static struct section
read_around_records(struct perf_file *file, const char *header)
{
	struct section data = section_at(header + DATA_AT);
	uint64_t file_size = input_size(file->in);
	uint64_t features[4];
	const char *problem = NULL;

	memcpy(features, header + FEATURES_AT, sizeof features);
	file->has_trace |= features[0] >> PERF_HAS_AUXTRACE & 1;
	if (!data.size)
		problem = "perf did not finish this file; read it to its end";
	else if (!is_in_file(file, data))
		problem = "the file ends inside its records; kept all that came before";
	else if (!read_features(file, features, data.start + data.size))
		problem = "the file ends inside its build ids and other notes";
	if (!data.size || !is_in_file(file, data))
		data.size = file_size - data.start;
	input_at_byte(file->in, file_size);
	if (problem)
		diag_damage(file->in->diag, perf_cut_kind(file), "%s", problem);
	return data;
}

bool
perf_file_has_parts(const char header[PERF_FILE_HEADER_SIZE])
{
	return str_starts((struct str){header, PERF_FILE_HEADER_SIZE}, STR("PERFILE2")) &&
	    load_u64(header + FEATURES_AT) >> PERF_FOLDER & 1;
}

/* The input was opened as the folder, or as the file "data" in it. NULL for no such part. */
static struct source *
open_part(const struct input *in, uint32_t number, struct buf *path)
{
	static const char *const joints[] = {"/data.", "."};
	struct str name = str_without(str_from(in->position.name), STR("/"));
	struct source *source = NULL;

	for (size_t i = 0; name.ptr && !source && i < COUNT_OF(joints); i++) {
		path->len = 0;
		buf_add(path, name);
		source =
		    host_open_file(buf_printf(path, "%s%" PRIu32, joints[i], number), in->diag);
	}
	return source;
}

/* Each has the records of one CPU. They have no rounds, so all wait to be sorted at the end. */
static void
read_parts(struct perf_file *file)
{
	struct diag *diag = file->in->diag;
	struct buf path = buf_new(diag);
	uint32_t expected = 0;

	input_nowhere(file->in);
	for (uint32_t number = 0; number <= expected + GAP_LIMIT && !diag->stopped; number++) {
		struct source *source = open_part(file->in, number, &path);
		struct input part;

		if (!source)
			continue;
		for (; expected < number; expected++)
			diag_damage(diag, perf_cut_kind(file),
			    "data.%" PRIu32 " cannot be opened, so a CPU's samples are missing",
			    expected);
		expected++;
		if (input_open(&part, source, path.data, diag))
			perf_stream_read(file, &part, UINT64_MAX, 0);
		input_close(&part);
		diag->position = &file->in->position;
	}
	if (!expected)
		diag_fail(diag,
		    "the samples of `perf record --threads` are in data.0 and other files, which "
		    "are not beside this one; name the folder that perf wrote");
	buf_free(&path);
}

static void
read_file(struct perf_file *file)
{
	char header[PERF_FILE_HEADER_SIZE];

	if (!input_make_seekable(file->in))
		return;
	if (!fetch(file, 0, sizeof header)) {
		diag_fail(file->in->diag, "the file ends inside its header");
		return;
	}
	memcpy(header, file->in->at, sizeof header);
	if (!read_attrs(file, section_at(header + ATTRS_AT), load_u64(header + ATTR_SIZE_AT)) ||
	    load_u64(header + DATA_AT) > input_size(file->in)) {
		diag_fail(file->in->diag, "the list of recorded events is cut or damaged");
		return;
	}

	read_records(file, read_around_records(file, header), 0);
	if (perf_file_has_parts(header))
		read_parts(file);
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
perf_file_read(struct perf_file *file)
{
	struct input *in = file->in;

	input_mark(in);
	if (file->is_live) {
		in->at += PIPE_HEADER_SIZE;
		perf_stream_read(file, in, UINT64_MAX, 0);
	} else if (header_size(in) >= PERF_FILE_HEADER_SIZE) {
		read_file(file);
	} else {
		diag_fail(in->diag, "the perf.data header is cut or damaged");
	}
}
