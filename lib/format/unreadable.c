#include "format/unreadable.h"

#include "format/foreign.h"
#include "format/stray_lines.h"
#include "io/unpacked_source.h"

#define ONLY_LITTLE_ENDIAN "only little-endian ones are read"
#define ARCHIVE_ADVICE "name its file, or make it the first pipe"
#define TAR_MAGIC_AT 257

static bool
is_json_trace_at(struct input *in, size_t index)
{
	for (const struct format *format = formats; format->name; format++) {
		if (format->form == FORM_JSON &&
		    stray_walk_probe(&(struct stray_walk){in, index}, format->probe) >=
			EVIDENCE_FAIR)
			return true;
	}
	return false;
}

/* The line on which JSON starts, if that is a trace and more text comes first than may be stray. */
static size_t
find_late_json(struct input *in)
{
	size_t start = probe_text_start(in);
	size_t line = 1;
	int byte;

	for (size_t i = 0; (byte = probe_byte(in, i)) >= 0 && !is_binary(byte); i++) {
		size_t next = is_one_of(byte, "{[") ? probe_skip_blanks(in, i + 1) : i;
		size_t key = byte == '[' && probe_byte(in, next) == '{'
		    ? probe_skip_blanks(in, next + 1)
		    : next;

		if ((byte == '{' || key > next) && probe_byte(in, key) == '"' &&
		    (i == start || probe_byte(in, i - 1) == '\n'))
			return i > start && is_json_trace_at(in, i) ? line : 0;
		line += byte == '\n';
	}
	return 0;
}

static enum evidence
probe_late_json(struct input *in)
{
	return find_late_json(in) ? EVIDENCE_STRONG : EVIDENCE_NONE;
}

static enum evidence
probe_markup(struct input *in)
{
	size_t start = probe_text_start(in);
	size_t next = start;
	struct str line;

	return probe_byte(in, start) == '<' && probe_line(in, &next, &line) && line.len > 1 &&
		(is_one_of(line.ptr[1], "!?") || is_letter(line.ptr[1]))
	    ? EVIDENCE_STRONG
	    : EVIDENCE_NONE;
}

static enum evidence
probe_compressed(struct input *in)
{
	return input_need(in, 4) && codec_of_start(input_window(in)) ? EVIDENCE_STRONG
								     : EVIDENCE_NONE;
}

/* The second mark starts one that has no files. */
enum evidence
zip_probe(struct input *in)
{
	return MAX(probe_magic(in, STR("PK\3\4")), probe_magic(in, STR("PK\5\6")));
}

enum evidence
tar_probe(struct input *in)
{
	return probe_has(in, TAR_MAGIC_AT, STR("ustar")) ? EVIDENCE_STRONG : EVIDENCE_NONE;
}

static const struct unreadable mistakes[] = {
    {"a big-endian Fuchsia trace", ONLY_LITTLE_ENDIAN, MAGIC("\x00\x16\x54\x78\x46\x04\x00\x10")},
    {"a big-endian perf.data file", ONLY_LITTLE_ENDIAN, MAGIC("2ELIFREP")},
    {"a Spall auto-tracing file", "only Spall's native viewer reads it",
	MAGIC("\x0d\xf0\xad\xab\0\0\0\0")},
    {"a Riegeli container", "have the profiler write .xplane.pb instead",
	MAGIC("\x83\xaf\x70\xd1\x0d\x88\x4a\x3f")},
    {"UTF-16 text", "convert it with iconv -f UTF-16 -t UTF-8", MAGIC("\xff\xfe")},
    {"UTF-16 text", "convert it with iconv -f UTF-16 -t UTF-8", MAGIC("\xfe\xff")},
    {"a zip archive", ARCHIVE_ADVICE, MAGIC("PK\3\4")},
    {"compressed twice", "decompress it once first", {0}, probe_compressed},
    {"a Git LFS pointer", "fetch the trace with git lfs pull", MAGIC("version https://git-lfs")},
    {"HTML or XML", "if it was downloaded, the link led to a page", {0}, probe_markup},
    {"a tar archive", ARCHIVE_ADVICE, {0}, tar_probe},
    {"JSON after other text", NULL, {0}, probe_late_json},
    {0},
};

static const struct unreadable *
find(const struct unreadable *row, struct input *in, bool by_magic)
{
	for (; row->description; row++) {
		if (by_magic ? row->magic.len && probe_has(in, 0, row->magic)
			     : row->probe && row->probe(in))
			return row;
	}
	return NULL;
}

const struct unreadable *
unreadable_by_magic(struct input *in)
{
	const struct unreadable *found = find(foreign_formats, in, true);

	return found ? found : find(mistakes, in, true);
}

const struct unreadable *
unreadable_by_content(struct input *in)
{
	const struct unreadable *found = find(foreign_formats, in, false);

	return found ? found : find(mistakes, in, false);
}

const struct unreadable *
unreadable_profile(struct input *in)
{
	const struct unreadable *found = find(foreign_formats, in, true);

	return found ? found : find(foreign_formats, in, false);
}

void
unreadable_refuse(const struct unreadable *found, struct input *in)
{
	size_t next = probe_text_start(in);
	struct str text;

	if (found->probe == probe_late_json && probe_line(in, &next, &text))
		diag_fail(in->diag,
		    "this is %s, which starts \"%.*s\"; take that off with tail -n +%zu",
		    found->description, STR_ARG(text), find_late_json(in));
	else
		diag_fail(in->diag, "this is %s; %s", found->description, found->advice);
}
