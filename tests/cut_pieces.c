/* The pieces of a split add up to the whole, and each is whole. Run it in an empty folder. */
#include "ev/args.h"
#include "ev/fields.h"
#include "ev/reader.h"
#include "ev/writer.h"
#include "filter/cut/cut.h"
#include "run/budget.h"
#include "support/check.h"

#define ROUNDS 60
#define THINGS 200
#define SPAN 1000

/* What a stream has of each thing, which is named by its number. */
struct totals {
	struct ev_sink sink;
	struct thing {
		ev_time length;
		int open, points;
	} things[THINGS];
	ev_time first, last;
	int windows;
};

static struct diag diag = {.program = "cut_pieces", .host = &process_host};

static void
add_up(struct ev_sink *sink, const struct ev *ev)
{
	struct totals *totals = (struct totals *)sink;
	uint64_t number;

	if (!ev_is_timed(ev->kind)) {
		totals->windows += ev->kind == EV_FACT;
		return;
	}
	CHECK(ev_is_id(ev->name, &number) && number < THINGS);

	struct thing *thing = &totals->things[number];
	bool begins = ev->kind == EV_BEGIN || ev->kind == EV_ASYNC_BEGIN;
	bool ends = ev->kind == EV_END || ev->kind == EV_ASYNC_END;
	thing->length += ev->duration + (ends - begins) * ev->time;
	thing->open += (begins || ev->kind == EV_FLOW_START) - (ends || ev->kind == EV_FLOW_FINISH);
	thing->points += ev->kind == EV_INSTANT;
	totals->first = MIN(totals->first, ev->time);
	totals->last = MAX(totals->last, ev_end_time(ev));
}

static void
put_both(struct ev_sink *writer, struct totals *whole, const struct ev *ev)
{
	ev_put(writer, ev);
	ev_put(&whole->sink, ev);
}

static void
write_thing(uint64_t *seed, uint64_t number, struct ev_sink *writer, struct totals *whole)
{
	static const char kinds[][3] = {"X", "X", "I", "BE", "be", "sf"};
	const char *kind = kinds[random_below(seed, COUNT_OF(kinds))];
	ev_time length = *kind == 'I' ? 0 : random_below(seed, 1 + random_below(seed, SPAN));
	struct buf fields = buf_new(&diag);
	struct ev_digits digits;
	struct text name = ev_id(&digits, number);

	ev_add_attr(&fields, TEXT("id"), name);

	struct ev ev = {.kind = (enum ev_kind)kind[0],
	    .time = (ev_time)random_below(seed, SPAN) - 100,
	    .duration = *kind == 'X' ? length : 0,
	    .track = *kind == 'B' ? name : TEXT("shared"),
	    .name = name,
	    .fields = text_in(&fields)};
	struct ev end = ev;
	end.kind = (enum ev_kind)kind[1];
	end.time += length;

	bool end_first = kind[1] && length && random_below(seed, 2);
	if (end_first)
		put_both(writer, whole, &end);
	put_both(writer, whole, &ev);
	if (kind[1] && !end_first)
		put_both(writer, whole, &end);
	buf_free(&fields);
}

/* Adds up each piece as it is closed. */
struct pieces {
	struct cut_pieces cut;
	struct kept_bytes kept;
	struct output out;
	struct totals sum;
	uint64_t number;
};

static struct output *
open_piece(struct cut_pieces *cut, uint64_t number, uint64_t count)
{
	struct pieces *pieces = (struct pieces *)cut;

	CHECK(number == ++pieces->number && count == cut->count);
	pieces->out = output_kept_in(&pieces->kept, &diag);
	return &pieces->out;
}

static void
check_piece(struct cut_pieces *cut)
{
	struct pieces *pieces = (struct pieces *)cut;
	struct totals *sum = &pieces->sum;
	ev_time earlier_last = sum->last;

	output_close(&pieces->out);
	sum->first = EV_TIME_MAX;
	decode_bytes(ev_decode, buf_str(&pieces->kept.bytes), &sum->sink, &diag);
	buf_free(&pieces->kept.bytes);
	CHECK(sum->first >= earlier_last && (uint64_t)sum->windows == pieces->number);
	for (size_t i = 0; i < THINGS; i++)
		CHECK(sum->things[i].open == 0);
}

int
main(void)
{
	static struct cut_options options;

	process_host.budget->size = 8 * KIB;
	for (uint64_t round = 0; round < ROUNDS; round++) {
		uint64_t seed = round;
		struct pieces pieces = {{open_piece, check_piece, 0, 1 + random_below(&seed, 12)},
		    .sum = {.sink.put = add_up, .last = EV_TIME_MIN}};
		struct totals whole = {.sink.put = add_up};
		struct kept_bytes kept;
		struct output out = output_kept_in(&kept, &diag);
		struct ev_sink *writer = ev_writer_open(&out, NULL);
		struct input in;

		CHECK(writer);
		for (uint64_t number = 0; number < THINGS; number++)
			write_thing(&seed, number, writer, &whole);
		ev_put(writer, &(struct ev){.kind = EV_PROCESS_NAME, .name = TEXT("last of all")});
		writer->end(writer);
		output_close(&out);

		input_of_bytes(&in, buf_str(&kept.bytes), &diag);
		cut_split(&in, &options, &pieces.cut);
		input_close(&in);
		buf_free(&kept.bytes);
		CHECK(pieces.number == pieces.cut.count && diag.status == STATUS_OK);
		for (size_t i = 0; i < THINGS; i++)
			CHECK(pieces.sum.things[i].length == whole.things[i].length &&
			    pieces.sum.things[i].points == whole.things[i].points);
	}
	return 0;
}
