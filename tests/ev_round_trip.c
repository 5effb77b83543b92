/* Any event, with any bytes in its texts, comes back the same from ev text. */
#include "base/utf8.h"
#include "ev/args.h"
#include "ev/fields.h"
#include "ev/reader.h"
#include "ev/value.h"
#include "ev/writer.h"
#include "support/check.h"

#define EVENTS 30000
#define MOST_ARGS 5
#define SEED 1

/* An event before any of it is spelled as text. */
struct raw {
	enum ev_kind kind;
	ev_time time, duration;
	bool has_label;
	uint64_t pid;
	struct buf label, name, category;
	size_t arg_count;
	struct {
		enum ev_type type;
		uint64_t number;
		struct buf key, text;
	} args[MOST_ARGS];
};

struct checker {
	struct ev_sink sink;
	uint64_t seed;
	struct raw raw;
	struct buf scratch;
	size_t count;
};

static struct diag diag = {.program = "ev_round_trip", .host = &process_host};

static void
random_bytes(uint64_t *seed, struct buf *to)
{
	static const char *const awkward[] = {"\t", "\n", "\r", "\\", "\\x41", "=", "@", "'", "-",
	    "#", "\"", "0", "12", "0x1f", "1e5", "true", "null", "nan", "-inf", "[1]", "{}", " ",
	    "\xc3\xa9", "\xc2\x9b", "\xed\xa0\x80", "\xf0\x9f\x98\x80", "\xf0\x9f", UTF8_BOM,
	    "a long plain stretch"};

	to->diag = &diag;
	to->len = 0;
	for (uint64_t parts = random_below(seed, 5); parts; parts--) {
		if (random_below(seed, 4))
			buf_add(to, str_from(awkward[random_below(seed, COUNT_OF(awkward))]));
		else
			buf_add_byte(to, (char)random_word(seed));
	}
}

static ev_time
random_time(uint64_t *seed, ev_time least, ev_time most)
{
	ev_time time = random_magnitude(seed) * EV_NS;

	time += random_below(seed, 2) ? random_below(seed, 1000) : 0;
	time = random_below(seed, 4) ? time : -time;
	return MAX(least, MIN(time, most));
}

static void
random_event(uint64_t *seed, struct raw *raw)
{
	static const char kinds[] = "XXXBEICbnestfPTM";
	static const enum ev_type types[] = {EV_TEXT, EV_TEXT, EV_INTEGER, EV_REAL, EV_ADDRESS};

	raw->kind = (enum ev_kind)kinds[random_below(seed, sizeof kinds - 1)];
	raw->time = ev_is_timed(raw->kind) ? random_time(seed, EV_TIME_MIN, EV_TIME_MAX) : 0;
	raw->duration = raw->kind == EV_SLICE ? random_time(seed, 0, EV_TIME_MAX - raw->time) : 0;
	raw->pid = random_magnitude(seed);
	raw->has_label = random_below(seed, 4);
	random_bytes(seed, &raw->label);
	random_bytes(seed, &raw->name);
	random_bytes(seed, &raw->category);
	raw->arg_count = random_below(seed, MOST_ARGS + 1);
	for (size_t i = 0; i < raw->arg_count; i++) {
		raw->args[i].type = types[random_below(seed, COUNT_OF(types))];
		raw->args[i].number = random_word(seed) & ~(1ULL << 62); /* finite, as a double */
		random_bytes(seed, &raw->args[i].key);
		random_bytes(seed, &raw->args[i].text);
	}
}

static void
write_raw(struct ev_sink *sink, const struct raw *raw, struct buf stores[static 4])
{
	struct buf *fields = &stores[0];
	struct ev_digits digits;

	fields->len = 0;
	for (size_t i = 0; i < raw->arg_count; i++) {
		struct text key = text_of(&stores[1], buf_str(&raw->args[i].key));

		if (raw->args[i].type == EV_TEXT)
			ev_add_string(fields, key, buf_str(&raw->args[i].text));
		else if (raw->args[i].type == EV_INTEGER)
			ev_add_int(fields, key, (int64_t)raw->args[i].number);
		else if (raw->args[i].type == EV_REAL)
			ev_add_double(fields, key, load_double(&raw->args[i].number));
		else
			ev_add_address(fields, key, raw->args[i].number);
	}
	ev_add_attr(fields, TEXT("cat"), text_of(&stores[1], buf_str(&raw->category)));

	struct text label = ev_label(&stores[2], text_of(&stores[1], buf_str(&raw->label)));
	ev_put(sink,
	    &(struct ev){.kind = raw->kind,
		.time = raw->time,
		.duration = raw->duration,
		.process = ev_id(&digits, raw->pid),
		.track = raw->has_label ? label : TEXT(""),
		.name = text_of(&stores[3], buf_str(&raw->name)),
		.fields = text_in(fields)});
}

static bool
stands_for(struct checker *checker, struct text text, const struct buf *bytes)
{
	return str_equal(text_bytes(text, &checker->scratch), buf_str(bytes));
}

static void
check_arg(struct checker *checker, struct ev_field field, size_t i)
{
	enum ev_type type = ev_value_type(&field.value);
	uint64_t number = checker->raw.args[i].number;
	uint64_t address;
	int64_t integer;
	double real;

	CHECK(!ev_is_attr(&field) && stands_for(checker, field.key, &checker->raw.args[i].key));
	CHECK(type == checker->raw.args[i].type);
	if (type == EV_TEXT)
		CHECK(stands_for(checker, field.value, &checker->raw.args[i].text));
	else if (type == EV_INTEGER)
		CHECK(parse_int(text_str(field.value), &integer) && (uint64_t)integer == number);
	else if (type == EV_REAL)
		CHECK(parse_double(text_str(field.value), &real) && load_u64(&real) == number);
	else
		CHECK(parse_hex(text_str(field.value), &address) && address == number);
}

static void
check_event(struct ev_sink *sink, const struct ev *ev)
{
	struct checker *checker = (struct checker *)sink;
	const struct raw *raw = &checker->raw;
	struct text rest = ev->fields;
	struct ev_field field;
	struct ev_attrs attrs;
	uint64_t id;

	random_event(&checker->seed, &checker->raw);
	checker->count++;
	CHECK(ev->kind == raw->kind && ev->time == raw->time && ev->duration == raw->duration);
	CHECK(ev_is_id(ev->process, &id) && id == raw->pid);
	CHECK(!ev_is_id(ev->track, &id) && (ev->track.len > 0) == raw->has_label);
	CHECK(!raw->has_label || stands_for(checker, ev_unquoted(ev->track), &raw->label));
	CHECK(stands_for(checker, ev->name, &raw->name));
	for (size_t i = 0; i < raw->arg_count; i++) {
		CHECK(ev_next_field(&rest, &field));
		check_arg(checker, field, i);
	}
	ev_attrs_of(ev, &attrs);
	CHECK(stands_for(checker, attrs.cat, &raw->category));
}

static void
check_printable(struct input *in)
{
	while (input_more(in))
		continue;
	for (struct str rest = input_window(in); rest.len;) {
		size_t len =
		    *rest.ptr == '\t' || *rest.ptr == '\n' ? 1 : utf8_printable_length(rest);

		CHECK(len > 0);
		rest = str_after(rest, len);
	}
}

int
main(void)
{
	static struct checker checker = {
	    .sink.put = check_event, .seed = SEED, .scratch.diag = &diag};
	static struct buf stores[4] = {
	    {.diag = &diag}, {.diag = &diag}, {.diag = &diag}, {.diag = &diag}};
	uint64_t seed = SEED;
	struct kept_bytes kept;
	struct output out = output_kept_in(&kept, &diag);
	struct input in;

	struct ev_sink *writer = ev_writer_open(&out, NULL);
	CHECK(writer);
	for (size_t i = 0; i < EVENTS; i++) {
		random_event(&seed, &checker.raw);
		write_raw(writer, &checker.raw, stores);
	}
	writer->end(writer);
	output_close(&out);

	input_of_bytes(&in, buf_str(&kept.bytes), &diag);
	check_printable(&in);
	ev_decode(&in, NULL, &checker.sink);
	input_close(&in);
	buf_free(&kept.bytes);
	diag_report(&diag);
	CHECK(checker.count == EVENTS && diag.status == STATUS_OK && diag.tally_count == 0);
	return 0;
}
