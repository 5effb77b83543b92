#include "format/format.h"

#include "json/json.h"
#include "base/limits.h"
#include "base/utf8.h"
#include "proto/wire.h"

#define LOOKAHEAD (64 * KIB)

static const struct {
	const char *name;
	const char *advice;
} formats[] = {
    [FORMAT_UNKNOWN] = {"a trace in a known format", NULL},
    [FORMAT_EV] = {"ev text", "use ev2json, evstat or another reader of ev"},
    [FORMAT_XSPACE] = {"an XSpace", "use xplane2ev"},
    [FORMAT_FXT] = {"a Fuchsia trace", "use fxt2ev"},
    [FORMAT_CPUPROFILE] = {"a V8 CPU profile", "use cpuprof2ev"},
    [FORMAT_TRACE_JSON] = {"Chrome trace JSON", "use json2ev"},
    [FORMAT_SPALL] = {"a Spall file", "use spall2ev"},
    [FORMAT_PERFETTO] = {"a Perfetto trace", "use pftrace2ev"},
    [FORMAT_PERF_DATA] = {"a perf.data file", "use spe2ev"},
    [FORMAT_RAW_SPE] = {"raw Arm SPE data", "use spe2ev"},
    [FORMAT_SOME_JSON] = {"JSON", "use json2ev or cpuprof2ev"},
    [FORMAT_SOME_PROTOBUF] = {"protobuf", "use pftrace2ev or xplane2ev"},
    [FORMAT_UTF16] = {"UTF-16 text", "convert it with iconv -f UTF-16 -t UTF-8"},
    [FORMAT_FXT_BIG_ENDIAN] = {"a big-endian Fuchsia trace", "only little-endian ones are read"},
    [FORMAT_PERF_BIG_ENDIAN] = {"a big-endian perf.data file", "only little-endian ones are read"},
    [FORMAT_SPALL_AUTO] = {"a Spall auto-tracing file", "only Spall's native viewer reads it"},
    [FORMAT_RIEGELI] = {"a Riegeli container", "have the profiler write .xplane.pb instead"},
    [FORMAT_ZIP] = {"a zip archive", "take the trace out with unzip"},
    [FORMAT_TAR] = {"a tar archive", "take the trace out with tar"},
    [FORMAT_OTHER_COMPRESSION] = {"xz, bzip2 or lz4 data", "decompress it first"},
    [FORMAT_PACKED_TWICE] = {"compressed twice", "decompress it once first"},
    [FORMAT_LFS_POINTER] = {"a Git LFS pointer", "fetch the trace with git lfs pull"},
    [FORMAT_HTML] = {"HTML or XML", "if it was downloaded, the link led to a page"},
};

#define MAGIC(literal, format) \
	{ \
		{literal, sizeof(literal) - 1}, format \
	}

static const struct {
	struct str bytes;
	enum format format;
} magics[] = {
    MAGIC("\x10\x00\x04\x46\x78\x54\x16\x00", FORMAT_FXT),
    MAGIC("\x00\x16\x54\x78\x46\x04\x00\x10", FORMAT_FXT_BIG_ENDIAN),
    MAGIC("\x0d\xf0\xad\x0b\0\0\0\0", FORMAT_SPALL),
    MAGIC("\x0d\xf0\xad\xab\0\0\0\0", FORMAT_SPALL_AUTO),
    MAGIC("PERFILE2", FORMAT_PERF_DATA),
    MAGIC("2ELIFREP", FORMAT_PERF_BIG_ENDIAN),
    MAGIC("\x83\xaf\x70\xd1\x0d\x88\x4a\x3f", FORMAT_RIEGELI),
    MAGIC("\xff\xfe", FORMAT_UTF16),
    MAGIC("\xfe\xff", FORMAT_UTF16),
    MAGIC("PK\3\4", FORMAT_ZIP),
    MAGIC("\3757zXZ", FORMAT_OTHER_COMPRESSION),
    MAGIC("BZh", FORMAT_OTHER_COMPRESSION),
    MAGIC("\x04\x22\x4d\x18", FORMAT_OTHER_COMPRESSION),
    MAGIC("\x1f\x8b", FORMAT_PACKED_TWICE),
    MAGIC("\x28\xb5\x2f\xfd", FORMAT_PACKED_TWICE),
    MAGIC("version https://git-lfs", FORMAT_LFS_POINTER),
};

/* -1 past the end, or past the lookahead. */
static int
byte_at(struct input *in, size_t index)
{
	return index < LOOKAHEAD && input_need(in, index + 1) ? (unsigned char)in->at[index] : -1;
}

static bool
has_at(struct input *in, size_t index, struct str bytes)
{
	for (size_t i = 0; i < bytes.len; i++) {
		if (byte_at(in, index + i) != (unsigned char)bytes.ptr[i])
			return false;
	}
	return true;
}

static bool
is_one_of(int byte, const char *set)
{
	return byte > 0 && strchr(set, byte);
}

static size_t
skip_blanks(struct input *in, size_t index)
{
	while (json_is_blank(byte_at(in, index)))
		index++;
	return index;
}

/* What a key says of the file; `value` is the index of its value. */
static enum format
format_of_key(struct input *in, size_t key, size_t value)
{
	static const char *const trace_keys[] = {"traceEvents\"", "ph\"", "stackFrames\""};
	static const char *const profile_keys[] = {
	    "nodes\"", "head\"", "timeDeltas\"", "profile\"", "result\""};

	for (size_t i = 0; i < COUNT_OF(trace_keys); i++) {
		if (has_at(in, key, str_from(trace_keys[i])))
			return FORMAT_TRACE_JSON;
	}
	for (size_t i = 0; i < COUNT_OF(profile_keys); i++) {
		if (has_at(in, key, str_from(profile_keys[i])))
			return FORMAT_CPUPROFILE;
	}
	if (!has_at(in, key, STR("samples\"")) || byte_at(in, value) != '[')
		return FORMAT_SOME_JSON;

	int first = byte_at(in, skip_blanks(in, value + 1));
	if (is_digit(first))
		return FORMAT_CPUPROFILE;
	return first == '{' ? FORMAT_TRACE_JSON : FORMAT_SOME_JSON;
}

/* Looks through the keys of the outermost object for one that only one format has. */
static enum format
detect_json_object(struct input *in, size_t index)
{
	enum format format = FORMAT_SOME_JSON;
	int depth = 0;

	for (int byte; format == FORMAT_SOME_JSON && (byte = byte_at(in, index++)) >= 0;) {
		depth += is_one_of(byte, "{[") - is_one_of(byte, "}]");
		if (byte != '"')
			continue;

		size_t key = index;
		while ((byte = byte_at(in, index++)) >= 0 && byte != '"')
			index += byte == '\\';
		index = skip_blanks(in, index);
		if (depth == 1 && byte_at(in, index) == ':')
			format = format_of_key(in, key, skip_blanks(in, index + 1));
	}
	return format;
}

static enum format
detect_text(struct input *in)
{
	size_t start = skip_blanks(in, has_at(in, 0, STR(UTF8_BOM)) ? strlen(UTF8_BOM) : 0);
	int first = byte_at(in, start);

	if (first == '#' || (is_one_of(first, "XBEICbnestfPTM") && byte_at(in, start + 1) == '\t'))
		return FORMAT_EV;
	if (first == '<')
		return FORMAT_HTML;
	if (first == '[')
		return FORMAT_TRACE_JSON;
	return first == '{' ? detect_json_object(in, start) : FORMAT_UNKNOWN;
}

/* A protobuf's first byte is often a newline, but one of its next few is no text. */
static bool
starts_as_text(struct input *in)
{
	for (size_t i = 0; i < 8; i++) {
		int byte = byte_at(in, i);

		if (byte >= 0 && byte < ' ' && !is_one_of(byte, "\t\r\n"))
			return false;
	}
	return true;
}

static bool
head_at(struct input *in, size_t *index, struct wire_field *field)
{
	for (size_t len = 1; len <= (size_t)WIRE_HEAD_SIZE && byte_at(in, *index + len - 1) >= 0;
	     len++) {
		struct str head = {in->at + *index, len};

		if (wire_head(&head, field)) {
			*index += len;
			return true;
		}
	}
	return false;
}

/* Both formats are a run of field 1. The fields of the first tell an XPlane from a packet. */
static enum format
detect_protobuf(struct input *in)
{
	struct wire_field field;
	size_t index = 0;

	if (!head_at(in, &index, &field) || wire_type(&field) != WIRE_BYTES ||
	    wire_number(&field) > 4)
		return FORMAT_UNKNOWN;
	if (wire_number(&field) > 1)
		return field.value && byte_at(in, index) >= ' ' ? FORMAT_XSPACE : FORMAT_UNKNOWN;

	size_t end = index + MIN(field.value, LOOKAHEAD);
	while (index < end && head_at(in, &index, &field)) {
		bool named = field.tag == WIRE_TAG(2, WIRE_BYTES) && byte_at(in, index) >= ' ';

		if (named || field.tag == WIRE_TAG(1, WIRE_VARINT) ||
		    field.tag == WIRE_TAG(3, WIRE_BYTES))
			return FORMAT_XSPACE;
		if (wire_type(&field) != WIRE_BYTES || wire_number(&field) == 1 ||
		    wire_number(&field) > 6)
			return FORMAT_PERFETTO;
		index += MIN(field.value, LOOKAHEAD);
	}
	return FORMAT_SOME_PROTOBUF;
}

/* Records begin with the PC packet, whose last byte holds flags and four zero bits. */
static bool
is_raw_spe(struct input *in)
{
	size_t start = 0;

	while (byte_at(in, start) == 0)
		start++;
	return byte_at(in, start) == 0xb0 && (byte_at(in, start + 8) & 0x0f) == 0;
}

enum format
format_detect(struct input *in)
{
	if (byte_at(in, 0) < 0)
		return FORMAT_EMPTY;
	for (size_t i = 0; i < COUNT_OF(magics); i++) {
		if (has_at(in, 0, magics[i].bytes))
			return magics[i].format;
	}

	bool may_be_protobuf = byte_at(in, 0) == '\n' && !starts_as_text(in);
	enum format format = may_be_protobuf ? FORMAT_UNKNOWN : detect_text(in);
	if (format == FORMAT_UNKNOWN)
		format = detect_protobuf(in);
	if (format == FORMAT_UNKNOWN && is_raw_spe(in))
		return FORMAT_RAW_SPE;
	if (format == FORMAT_UNKNOWN && has_at(in, 257, STR("ustar")))
		return FORMAT_TAR;
	return format;
}

void
format_refuse(struct input *in, enum format found, enum format wanted)
{
	diag_nowhere(in->diag);
	if (found == FORMAT_EMPTY && wanted == FORMAT_XSPACE)
		diag_fail(in->diag, "the input is empty; XLA leaves a profile over 2 GB that way");
	else if (found == FORMAT_EMPTY)
		diag_fail(in->diag, "the input is empty");
	else if (found == FORMAT_UNKNOWN)
		diag_fail(in->diag, "this is not %s", formats[wanted].name);
	else
		diag_fail(in->diag, "this is %s; %s", formats[found].name, formats[found].advice);
}

static bool
may_be(enum format found, enum format wanted)
{
	switch (found) {
	case FORMAT_SOME_JSON:
		return wanted == FORMAT_TRACE_JSON || wanted == FORMAT_CPUPROFILE;
	case FORMAT_SOME_PROTOBUF:
		return wanted == FORMAT_PERFETTO || wanted == FORMAT_XSPACE;
	default:
		return found == wanted;
	}
}

bool
format_expect(struct input *in, enum format wanted)
{
	enum format found = format_detect(in);

	if (may_be(found, wanted))
		return true;
	format_refuse(in, found, wanted);
	return false;
}
