#include "format/foreign.h"

#include "format/cpuprofile/cpuprofile.h"
#include "proto/probe.h"
#include "json/probe.h"

#define BY_PPROF "convert it with go tool pprof -proto PROGRAM FILE"
#define BY_ROCPROF "have rocprofv3 write one that is read, with --output-format pftrace"
#define BY_CALLGRIND "it is not read here, but callgrind_annotate prints it"
#define BY_TRACY "it is not read here, but tracy-csvexport prints its zones"
#define BY_PERFETTO "it is not read here, but Perfetto and Android Studio open it"

/* Tools put a few lines of their own first. */
#define FIRST_LINES 12

static bool
has_line(struct input *in, const char *start)
{
	size_t next = 0;
	struct str line;

	for (int i = 0; i < FIRST_LINES && probe_line(in, &next, &line); i++) {
		if (str_starts(line, str_from(start)))
			return true;
	}
	return false;
}

static enum evidence
if_so(bool is_so)
{
	return is_so ? EVIDENCE_STRONG : EVIDENCE_NONE;
}

/* Cachegrind and Xdebug write it too, without its first line. */
static enum evidence
probe_callgrind(struct input *in)
{
	return if_so(has_line(in, "cmd: ") && has_line(in, "events: "));
}

static enum evidence
probe_massif(struct input *in)
{
	return if_so(has_line(in, "cmd: ") && has_line(in, "time_unit: "));
}

/* Its version follows, in two bytes. */
static enum evidence
probe_art(struct input *in)
{
	return if_so(probe_has(in, 0, STR("SLOW")) && probe_byte(in, 5) == 0);
}

/* A stack of DTrace's has indented frames, such as libc.so.1`read+0x15. */
static enum evidence
probe_dtrace(struct input *in)
{
	size_t next = 0;
	struct str line;

	for (int i = 0; i < FIRST_LINES && probe_line(in, &next, &line); i++) {
		struct str word = str_trim(line);

		if (str_starts(word, STR("CPU ")) && str_ends(word, STR(" FUNCTION:NAME")))
			return EVIDENCE_STRONG;
		if (str_starts(line, STR("              ")) && memchr(word.ptr, '`', word.len) &&
		    !memchr(word.ptr, ' ', word.len))
			return EVIDENCE_STRONG;
	}
	return EVIDENCE_NONE;
}

/* Whether the first object, in a list or not, has this key at this depth. */
static bool
has_key(struct input *in, int depth, const char *key)
{
	struct json_probe probe;
	bool more = json_probe_start_first(&probe, in);

	while (more && json_probe_next(&probe)) {
		if (json_probe_is(&probe, depth, key))
			return true;
	}
	return false;
}

static enum evidence
probe_rocprof(struct input *in)
{
	return if_so(has_key(in, 1, "rocprofiler-sdk-tool"));
}

static enum evidence
probe_zipkin_or_jaeger(struct input *in)
{
	return if_so((probe_byte(in, probe_text_start(in)) == '[' && has_key(in, 1, "traceId")) ||
	    has_key(in, 3, "traceID"));
}

/* Moves to the first message in a field of this number. */
static bool
enter(struct wire_probe *probe, uint32_t number)
{
	while (wire_probe_next(probe)) {
		if (probe->field.tag == WIRE_TAG(number, WIRE_BYTES)) {
			*probe = wire_probe_inside(probe);
			return true;
		}
	}
	return false;
}

/* The first span starts with a trace's id of 16 bytes. The Collector puts a length before it all.
 */
static enum evidence
probe_otlp(struct input *in)
{
	struct wire_probe probe = wire_probe_new(in);

	probe.next = probe_byte(in, 0) == 0 ? sizeof(uint32_t) : 0;
	return if_so(enter(&probe, 1) && enter(&probe, 2) && enter(&probe, 2) &&
	    probe_has(in, (size_t)probe.next, STR("\x0a\x10")));
}

/* Ours, FlameGraph's and inferno's all have this group. */
static enum evidence
probe_flame_graph(struct input *in)
{
	if (probe_byte(in, probe_text_start(in)) != '<')
		return EVIDENCE_NONE;
	(void)probe_byte(in, PROBE_LOOKAHEAD - 1);

	struct str start = {in->at, MIN(input_left(in), PROBE_LOOKAHEAD)};
	return if_so(
	    str_find(start, STR("<svg ")).len && str_find(start, STR(" id=\"frames\"")).len);
}

const struct unreadable foreign_formats[] = {
    {"an Nsight Systems report", "convert it with nsys export --type sqlite",
	MAGIC("NVIDIA Tegra Profiler Report")},
    {"rocprofv3's JSON", BY_ROCPROF, {0}, probe_rocprof},
    {"rocprofv3's CSV", BY_ROCPROF, MAGIC("\"Kind\",\"Agent_Id\",")},
    {"rocprofv3's CSV", BY_ROCPROF, MAGIC("\"Kind\",\"Direction\",")},
    {"rocprofv3's CSV", BY_ROCPROF, MAGIC("\"Domain\",\"Function\",")},
    {"trace-cmd's trace.dat", "read the output of trace-cmd report", MAGIC("\x17\x08\x44tracing")},
    {"callgrind's output", BY_CALLGRIND, MAGIC("# callgrind format")},
    {"callgrind's output", BY_CALLGRIND, {0}, probe_callgrind},
    {"massif's output", "it is not read here, but ms_print prints it", {0}, probe_massif},
    {"a memray capture", "convert it with memray transform speedscope", MAGIC("memray\0")},
    {"pprof's old binary form", BY_PPROF, MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0")},
    {"pprof's old binary form", BY_PPROF, MAGIC("\0\0\0\0\3\0\0\0\0\0\0\0")},
    {"pprof's old text form", BY_PPROF, MAGIC("heap profile: ")},
    {"pprof's old text form", BY_PPROF, MAGIC("goroutine profile: total ")},
    {"pprof's old text form", BY_PPROF, MAGIC("threadcreate profile: total ")},
    {"pprof's old text form", BY_PPROF, MAGIC("--- contention")},
    {"pprof's old text form", BY_PPROF, MAGIC("--- mutex:")},
    {"jemalloc's heap profile", "convert it with jeprof --collapsed PROGRAM FILE",
	MAGIC("heap_v2/")},
    {"an ART method trace", BY_PERFETTO, MAGIC("*version\n")},
    {"an ART method trace", BY_PERFETTO, {0}, probe_art},
    {"DTrace's output", "convert its stacks with FlameGraph's stackcollapse.pl", {0}, probe_dtrace},
    {"a Tracy capture", BY_TRACY, MAGIC("tr\xfdP")},
    {"a Tracy capture", BY_TRACY, MAGIC("tlZ\4")},
    {"a Tracy capture", BY_TRACY, MAGIC("tZst")},
    {"OpenTelemetry's protobuf", "have the Collector's file exporter write it with format: json",
	{0}, probe_otlp},
    {"a trace of Zipkin or Jaeger", "export the spans as OpenTelemetry's JSON", {0},
	probe_zipkin_or_jaeger},
    {"a V8 heap snapshot", "it has no stacks; record with node --heap-prof", {0},
	heap_snapshot_probe},
    {"samply's file of symbols", "give the profile that lies beside it",
	MAGIC("{\"string_table\":[")},
    {"a flame graph's SVG", "read the profile or the folded stacks that it was drawn from", {0},
	probe_flame_graph},
    {0},
};
