/*
 * Shapes, templates and jobs give the events, positions and messages that jsmn and the general code
 * give, on each vector path and with any number of threads. Fed one byte at a time, a decoder never
 * has a whole record at hand, and so takes the general way.
 */
#include "base/table.h"
#include "ev/args.h"
#include "ev/writer.h"
#include "format/chrome/chrome.h"
#include "format/cpuprofile/cpuprofile.h"
#include "support/check.h"
#include "json/chunk.h"

#define SHAPES 48

struct maker {
	struct buf text;
	uint64_t shape; /* the seed that picks keys, types and blanks */
	uint64_t seed; /* that picks values */
	uint64_t rarity; /* of unusual values */
	uint64_t count; /* of records so far */
};

#define PICK(seed, ...) \
	pick(seed, (const char *const[]){__VA_ARGS__}, \
	    COUNT_OF(((const char *const[]){__VA_ARGS__})))

static const char *
pick(uint64_t *seed, const char *const *choices, size_t count)
{
	return choices[random_below(seed, count)];
}

static void
add(struct maker *maker, const char *text)
{
	buf_add(&maker->text, str_from(text));
}

static bool
is_unusual(struct maker *maker)
{
	return !random_below(&maker->seed, maker->rarity);
}

static void
add_digits(struct maker *maker, uint64_t most)
{
	for (uint64_t left = 1 + random_below(&maker->seed, most); left; left--)
		buf_add_byte(&maker->text, "0123456789995"[random_below(&maker->seed, 13)]);
}

static void
add_number(struct maker *maker, bool is_whole)
{
	if (is_unusual(maker)) {
		add(maker,
		    PICK(&maker->seed, "0", "-1", "-0", "7.0", "-2.5", "1e3", "9.5E-07", "01", "1.",
			"1.2.3", "1e", "0x1f", "18446744073709551616", "9999999999999999",
			"9223372036854775.807", "0.0000005", "1e40",
			"0.1234567890123456789012345678901234", "null", "true", "\"7\""));
		return;
	}
	text_add_uint(&maker->text, random_magnitude(&maker->seed) >> (is_whole ? 58 : 12));
	if (!is_whole && random_below(&maker->seed, 4)) {
		add(maker, ".");
		add_digits(maker, 18);
	}
}

static void
add_string(struct maker *maker)
{
	add(maker, "\"");
	for (uint64_t left = 1 + random_below(&maker->seed, 3); left; left--) {
		if (is_unusual(maker))
			add(maker,
			    PICK(&maker->seed, "\\\"", "\\\\", "\\/", "\\n", "\\b", "\\u0031",
				"\\u005c", "\\u0009", "\\u0085", "\\u00e9", "\\u4e2d",
				"\\ud83d\\ude00", "\\ud800", "\\uffff", "\xc3\xa9",
				"\xf0\x9f\x98\x80", "\xc2\x85", "\xc3", "\xff", "\x7f", "\t",
				"ev\\u002eflow"));
		else
			add(maker,
			    PICK(&maker->seed, "", "", "a", "7", "007", "-", "'", "[", "true",
				"nan", "false", "ev.flow", "x=@y", "CpuProfile", "}, {",
				"a name that is longer than a vector"));
	}
	add(maker, "\"");
}

static void
add_key(struct maker *maker, const char *key)
{
	char last = maker->text.data[maker->text.len - 1];

	add(maker,
	    last == '{' ? "\""
			: PICK(&maker->shape, ",\"", ",\"", ", \"",
			      ",\r\n                                \""));
	add(maker, key);
	add(maker, PICK(&maker->shape, "\":", "\":", "\": "));
}

static void
add_any(struct maker *maker, int depth)
{
	uint64_t type = depth ? random_below(&maker->shape, depth < 3 ? 8 : 6) : 7;

	if (type < 3) {
		add_string(maker);
	} else if (type < 5) {
		add_number(maker, type == 3);
	} else if (type == 5) {
		add(maker, PICK(&maker->shape, "true", "false", "null"));
	} else {
		add(maker, type == 6 ? "[" : "{");
		for (uint64_t i = 0, count = random_below(&maker->shape, 4); i < count; i++) {
			if (type == 6)
				add(maker, i ? ", " : "");
			else
				add_key(maker,
				    PICK(&maker->shape, "a", "b", "ph", "id", "", "x=y", "local",
					"global", "local", "global", "data", "size", "@open",
					"\\u00e9"));
			add_any(maker, depth + 1);
		}
		add(maker, type == 6 ? "]" : "}");
	}
}

/* Adds the key in all but one shape of `absence`. True if its usual value is to follow. */
static bool
starts_member(struct maker *maker, const char *key, uint64_t absence)
{
	if (!random_below(&maker->shape, absence))
		return false;
	add_key(maker, key);
	if (random_below(&maker->shape, 24))
		return true;
	add_any(maker, 1);
	return false;
}

static void
add_event(struct maker *maker)
{
	static const char *const places[] = {"pid", "tid", "id"};

	if (starts_member(maker, "cat", 3))
		add_string(maker);
	if (starts_member(maker, "ph", 50))
		add(maker,
		    PICK(&maker->shape, "\"X\"", "\"X\"", "\"X\"", "\"B\"", "\"E\"", "\"i\"",
			"\"I\"", "\"R\"", "\"C\"", "\"C\"", "\"b\"", "\"n\"", "\"e\"", "\"S\"",
			"\"s\"", "\"t\"", "\"f\"", "\"f\"", "\"M\"", "\"N\""));
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		if (!starts_member(maker, places[i], 6))
			continue;
		if (random_below(&maker->shape, 4))
			add_number(maker, true);
		else
			add_string(maker);
	}
	if (starts_member(maker, "ts", 50))
		add_number(maker, false);
	if (starts_member(maker, "dur", 10))
		add_number(maker, false);
	if (starts_member(maker, "name", 8))
		add_string(maker);
	if (starts_member(maker, "s", 2))
		add(maker, PICK(&maker->shape, "\"g\"", "\"p\"", "\"t\""));
	if (starts_member(maker, "bp", 2))
		add(maker, "\"e\"");
	if (starts_member(maker, "args", 4))
		add_any(maker, 0);
	if (starts_member(maker, "id2", 2))
		add_any(maker, 0);
	for (uint64_t left = random_below(&maker->shape, 3); left; left--) {
		add_key(maker,
		    PICK(&maker->shape, "tts", "tdur", "cname", "scope", "scope", "bind_id",
			"flow_out", "other", "name"));
		add_any(maker, 1);
	}
}

static void
add_id(struct maker *maker, uint64_t id)
{
	if (is_unusual(maker))
		add_number(maker, true);
	else
		text_add_uint(&maker->text, id);
}

static void
add_node(struct maker *maker)
{
	bool lists_children = random_below(&maker->shape, 2);

	if (starts_member(maker, "id", 100))
		add_id(maker, maker->count);
	if (starts_member(maker, "callFrame", 100)) {
		add(maker, "{");
		if (starts_member(maker, "functionName", 20))
			add_string(maker);
		if (starts_member(maker, "url", 20))
			add_string(maker);
		if (starts_member(maker, "lineNumber", 20))
			add_number(maker, true);
		if (starts_member(maker, "columnNumber", 20))
			add_number(maker, true);
		add(maker, "}");
	}
	if (!lists_children && starts_member(maker, "parent", 20))
		add_id(maker, maker->count / 2);
	if (lists_children && starts_member(maker, "children", 20)) {
		add(maker, "[");
		add_id(maker, 2 * maker->count);
		add(maker, ",");
		add_id(maker, (random_below(&maker->seed, 8) ? 2 : 9) * maker->count + 1);
		add(maker, "]");
	}
	add_key(maker,
	    PICK(&maker->shape, "hitCount", "hitCount", "positionTicks", "positionTicks", "url"));
	add_any(maker, 1);
}

static void
add_records(struct maker *maker, void (*add_members)(struct maker *maker), size_t size)
{
	uint64_t shapes = random_word(&maker->seed);

	for (maker->count = 1; maker->text.len < size; maker->count++) {
		maker->shape = shapes + random_below(&maker->seed, SHAPES);
		add(maker, maker->count > 1 ? PICK(&maker->seed, ",{", ",\n{", "\n,{", " {") : "{");
		add_members(maker);
		add(maker, "}");
	}
}

static void
make_trace(struct maker *maker, size_t size)
{
	add(maker, "{\"traceEvents\":[");
	add_records(maker, add_event, size);
	add(maker, "]}");
}

static void
make_profile(struct maker *maker, size_t size)
{
	add(maker, "{\"nodes\":[");
	add_records(maker, add_node, size);
	add(maker, "],\"startTime\":0,\"endTime\":1000000,\"samples\":[1");
	for (uint64_t id = 2; id < maker->count; id++) {
		add(maker, ",");
		text_add_uint(&maker->text, id);
	}
	add(maker, "]}");
}

/* All that a run gives. */
static struct kept_bytes outcome;
static const char *path_name;
static bool ignores_slice_arguments;

struct watcher {
	struct ev_sink sink, *writer;
	const struct input *in;
	struct buf attributes, positions;
};

struct stream {
	struct source source;
	struct str bytes;
	size_t piece;
};

static void
keep_message(const char *program, struct str line)
{
	(void)program;
	buf_add(&outcome.bytes, line);
}

static const char *
allowed_path(void)
{
	return path_name;
}

static void
watch(struct ev_sink *sink, const struct ev *ev)
{
	struct watcher *watcher = (struct watcher *)sink;
	const struct position *position = &watcher->in->position;
	struct ev seen = *ev;

	if (ignores_slice_arguments && strchr("XBE", (int)ev->kind))
		seen.fields = ev_attrs_only(&watcher->attributes, ev->fields);
	text_add_uint(&watcher->positions, position->unit ? position->at : 0);
	ev_put(watcher->writer, &seen);
}

static size_t
read_piece(struct source *source, char *to, size_t room, uint64_t offset, struct diag *diag)
{
	const struct stream *stream = (const struct stream *)source;
	size_t len = MIN(MIN(room, stream->piece), stream->bytes.len - (size_t)offset);

	(void)diag;
	put_bytes(to, stream->bytes.ptr + offset, len);
	return len;
}

static void
close_nothing(struct source *source)
{
	(void)source;
}

/* A hash of the outcome. With a `piece` of 0 the input is a file. */
static uint64_t
decode(ev_decoder *decoder, struct str bytes, size_t piece, const char *threads)
{
	static struct diag diag;
	struct host host = process_host;
	struct stream stream = {{read_piece, close_nothing}, bytes, piece};
	struct input in;

	host.say = keep_message;
	host.vector_limit = allowed_path;
	diag = (struct diag){.program = "json_templates", .host = &host};
	CHECK(setenv("EVTOOLS_THREADS", threads, 1) == 0);
	thread_pool_setup();

	struct output out = output_kept_in(&outcome, &diag);
	struct watcher watcher = {{watch, NULL, {ignores_slice_arguments}},
	    ev_writer_open(&out, NULL), &in, buf_new(&diag), buf_new(&diag)};
	CHECK(input_open(&in, piece ? &stream.source : source_of_bytes(bytes, &diag), NULL, &diag));
	decoder(&in, NULL, &watcher.sink);
	watcher.writer->end(watcher.writer);
	output_close(&out);
	diag_report(&diag);
	input_close(&in);
	CHECK(diag.status != STATUS_ERROR && outcome.bytes.len > bytes.len / 16);

	uint64_t hash =
	    stable_hash(buf_str(&outcome.bytes), stable_hash(buf_str(&watcher.positions), 0));
	buf_free(&watcher.attributes);
	buf_free(&watcher.positions);
	buf_free(&outcome.bytes);
	return hash;
}

static void
check_alike(ev_decoder *decoder, struct str bytes, bool is_large)
{
	static const char *const paths[] = {"portable", "baseline", "avx2"};
	uint64_t general = decode(decoder, bytes, 1, "1");

	for (size_t path = is_large ? VECTOR_PATHS - 1 : 0; path < VECTOR_PATHS; path++) {
		path_name = paths[path];
		CHECK(decode(decoder, bytes, 0, "1") == general);
	}
	if (is_large) {
		CHECK(decode(decoder, bytes, 0, "2") == general);
		CHECK(decode(decoder, bytes, 0, "5") == general);
		CHECK(decode(decoder, bytes, SIZE_MAX, "3") == general);
	}
}

/* Spoils a byte in the part that jobs read: anywhere, or near where the first job's chunk ends. */
static void
spoil(struct maker *maker, bool at_edge)
{
	static const char faults[] = "\"\\{}[]:,\0x";
	size_t at = MIB / 2 +
	    (size_t)(at_edge ? JSON_CHUNK_SIZE + random_below(&maker->seed, 600)
			     : random_below(&maker->seed, MIB / 2));

	for (size_t i = 0; i < 3; i++)
		maker->text.data[at + 100 * i] =
		    faults[random_below(&maker->seed, sizeof faults - 1)];
}

int
main(int argc, char **argv)
{
	static struct diag diag = {.program = "json_templates", .host = &process_host};
	struct maker maker = {buf_new(&diag), .seed = 1};
	uint64_t rounds = 30;

	CHECK(argc < 2 || parse_uint(str_from(argv[1]), &rounds));
	for (uint64_t round = 0; round < rounds; round++) {
		bool is_large = round % 30 < 6;
		bool is_profile = round % 2 && (is_large || round % 3 == 0);

		maker.text.len = 0;
		ignores_slice_arguments = round % 5 == 4;
		maker.rarity = round % 4 < 2 ? 12 : 60;
		(is_profile ? make_profile : make_trace)(
		    &maker, is_large ? MIB + MIB / 4 : 200 * KIB);
		if (is_large && round % 30 >= 2)
			spoil(&maker, round % 30 >= 4);
		check_alike(
		    is_profile ? cpuprofile_decode : chrome_decode, buf_str(&maker.text), is_large);
	}
	buf_free(&maker.text);
	return 0;
}
