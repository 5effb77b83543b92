/* Wherever a stream of SPE packets is cut into buffers, it gives the same samples. */
#include "ev/args.h"
#include "format/perf/perf.h"
#include "support/check.h"

#define RECORDS 12
#define STREAMS 4

static struct diag diag = {.program = "spe_split", .host = &process_host};

struct stream {
	struct buf bytes;
	uint64_t ticks[RECORDS], pcs[RECORDS];
	uint64_t unknown_packets;
};

struct collector {
	struct ev_sink sink;
	const struct stream *stream;
	size_t count;
	struct buf lines;
};

static void
add_packet(struct buf *to, unsigned header, uint64_t payload)
{
	buf_add_byte(to, (char)header);
	buf_add(to, (struct str){(const char *)&payload, (size_t)1 << bits(header, 4, 5)});
}

/* Payloads are often mostly zeros, which is what perf pads a buffer with. */
static void
add_optional_packet(struct stream *stream, unsigned header, uint64_t *seed)
{
	bool can_extend = header >= 0x98;
	bool is_unknown = header == 0x9f || header == 0x7c;

	if (random_below(seed, 3) == 0)
		return;
	if (can_extend && random_below(seed, 3) == 0) {
		uint64_t high_index = random_below(seed, 2);

		buf_add_byte(&stream->bytes, (char)(0x20 + high_index));
		is_unknown |= high_index > 0;
	}
	if (header == 0x42 || header == 0x43)
		header |= (unsigned)random_below(seed, 4) << 4;
	add_packet(&stream->bytes, header, random_magnitude(seed));
	stream->unknown_packets += is_unknown;
	for (uint64_t zeros = random_below(seed, 4) ? 0 : random_below(seed, 20); zeros; zeros--)
		buf_add_byte(&stream->bytes, 0);
}

static struct stream
make_stream(uint64_t *seed)
{
	static const unsigned headers[] = {
	    0x42, 0x43, 0x49, 0x64, 0x7c, 0x98, 0x99, 0x9a, 0x9f, 0xb1, 0xb2, 0xb3, 0xb4};
	struct stream stream = {buf_new(&diag)};

	for (size_t i = 0; i < RECORDS; i++) {
		size_t first = random_below(seed, COUNT_OF(headers));
		size_t step = 1 + random_below(seed, COUNT_OF(headers) - 1);

		stream.pcs[i] = random_magnitude(seed) >> 8;
		stream.ticks[i] = random_magnitude(seed) >> 1;
		add_packet(&stream.bytes, 0xb0, stream.pcs[i]);
		/* Their number is prime, so any step comes to each once. */
		for (size_t n = 0; n < COUNT_OF(headers); n++)
			add_optional_packet(
			    &stream, headers[(first + n * step) % COUNT_OF(headers)], seed);
		add_packet(&stream.bytes, 0x71, stream.ticks[i]);
	}
	return stream;
}

static void
add_record(struct buf *to, uint64_t type, const uint64_t *words, size_t count)
{
	uint64_t head = type | (uint64_t)(8 + 8 * count) << 48;

	BUF_PUSH(to, head);
	buf_add(to, (struct str){(const char *)words, 8 * count});
}

/* The start of perf's pipe form, for SPE in a stream for each thread, with a tick for each ns. */
static void
start_pipe(struct buf *to)
{
	to->len = 0;
	buf_add(to, STR("PERFILE2\x10\0\0\0\0\0\0\0"));
	add_record(to, 79, (const uint64_t[]){0, 1, 0}, 3);
	add_record(to, 70, (const uint64_t[]){4, 8, 0}, 3);
}

static void
add_buffer(struct buf *to, const struct stream *stream, size_t start, size_t end)
{
	size_t padding = (start - end) % 8;

	add_record(to, 71, (const uint64_t[]){end - start + padding, start, 0, 0, UINT32_MAX}, 5);
	buf_add(to, (struct str){stream->bytes.data + start, end - start});
	buf_add(to, (struct str){"\0\0\0\0\0\0\0", padding});
	add_record(to, 68, NULL, 0);
}

static void
collect(struct ev_sink *sink, const struct ev *ev)
{
	struct collector *collector = (struct collector *)sink;
	uint64_t pc;

	if (ev->kind != EV_INSTANT)
		return;
	CHECK(collector->count < RECORDS);
	CHECK(ev->time == collector->stream->ticks[collector->count] * EV_NS);
	CHECK(parse_hex(text_str(ev_find_field(ev->fields, TEXT("pc"))), &pc));
	CHECK(pc == collector->stream->pcs[collector->count++]);
	text_add(&collector->lines, ev->track);
	text_add(&collector->lines, ev->name);
	text_add(&collector->lines, ev->fields);
}

static struct buf
samples_of(const struct buf *pipe, const struct stream *stream)
{
	struct collector collector = {{collect}, stream, 0, buf_new(&diag)};

	diag.tally_count = 0;
	decode_bytes(perf_spe_decode, buf_str(pipe), &collector.sink, &diag);
	CHECK(diag.status == STATUS_OK && collector.count == RECORDS);
	CHECK(diag.tally_count == 1 && diag.tallies[0].own == stream->unknown_packets);
	return collector.lines;
}

static void
check_same(const struct buf *pipe, const struct stream *stream, const struct buf *expected)
{
	struct buf samples = samples_of(pipe, stream);

	CHECK(str_equal(buf_str(&samples), buf_str(expected)));
	buf_free(&samples);
}

static void
check_cuts(const struct stream *stream)
{
	struct buf pipe = buf_new(&diag);
	size_t size = stream->bytes.len;

	start_pipe(&pipe);
	add_buffer(&pipe, stream, 0, size);

	struct buf whole = samples_of(&pipe, stream);
	for (size_t cut = 1; cut < size; cut++) {
		start_pipe(&pipe);
		add_buffer(&pipe, stream, 0, cut);
		add_buffer(&pipe, stream, cut, size);
		check_same(&pipe, stream, &whole);
	}
	for (size_t piece = 1; piece < 64; piece++) {
		start_pipe(&pipe);
		for (size_t at = 0; at < size; at += piece)
			add_buffer(&pipe, stream, at, MIN(at + piece, size));
		check_same(&pipe, stream, &whole);
	}
	buf_free(&whole);
	buf_free(&pipe);
}

int
main(void)
{
	uint64_t seed = 4;

	for (int i = 0; i < STREAMS; i++) {
		struct stream stream = make_stream(&seed);

		check_cuts(&stream);
		buf_free(&stream.bytes);
	}
	return 0;
}
