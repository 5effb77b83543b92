/* The direct decoder of XEvent agrees with protobuf-c, on sound messages and on cut ones. */
#include "format/xspace/xevent.h"
#include "format/xspace/xplane.pb-c.h"
#include "proto/arena.h"
#include "proto/wire.h"
#include "support/check.h"

#define ROUNDS 100000

static struct diag diag = {.program = "xevent_wire", .host = &process_host};

/* Fields come in any order and any number of times, and number 9 is unknown. */
static char *
put_random_message(char *to, uint64_t *seed, bool is_event)
{
	static const enum wire_type event_types[] = {
	    [4] = WIRE_BYTES, [6] = WIRE_FIXED64, [7] = WIRE_FIXED32, [9] = WIRE_VARINT};
	static const enum wire_type stat_types[] = {[2] = WIRE_FIXED64,
	    [5] = WIRE_BYTES,
	    [6] = WIRE_BYTES,
	    [8] = WIRE_BYTES,
	    [9] = WIRE_BYTES};

	for (uint64_t fields = random_below(seed, 7); fields; fields--) {
		uint64_t number = 1 + random_below(seed, 9);
		enum wire_type type = (is_event ? event_types : stat_types)[number];
		uint64_t value = random_magnitude(seed);

		to = put_varint(to, WIRE_TAG(number, type));
		if (type == WIRE_VARINT) {
			to = put_varint(to, value);
		} else if (type != WIRE_BYTES) {
			to = put_bytes(to, &value, type == WIRE_FIXED64 ? 8 : 4);
		} else {
			char *end = is_event ? put_random_message(to + 1, seed, false)
					     : put_bytes(to + 1, &value, value % 8);

			*to = (char)(end - to - 1);
			to = end;
		}
	}
	return to;
}

static void
check_stat(const struct xstat *ours, const Xspace__Stat *theirs)
{
	CHECK(ours->metadata_id == (uint64_t)theirs->metadata_id);
	CHECK((int)ours->type == (int)theirs->value_case);
	if (ours->type == XSTAT_STRING || ours->type == XSTAT_OPAQUE || ours->type == XSTAT_GZIPPED)
		CHECK(str_equal(ours->bytes, str_from_binary(theirs->string)));
	else if (ours->type != XSTAT_NONE)
		CHECK(ours->number == theirs->unsigned_integer);
}

static void
check_event(const struct xevent *ours, const struct buf *stats, const Xspace__Event *theirs)
{
	CHECK(ours->metadata_id == (uint64_t)theirs->metadata_id);
	CHECK(ours->duration_ps == theirs->duration_ps);
	CHECK(ours->is_aggregate == (theirs->when_case == XSPACE__EVENT__WHEN_OCCURRENCES));
	CHECK((ours->is_aggregate ? ours->occurrences : ours->offset_ps) == theirs->offset_ps);
	CHECK(BUF_COUNT(stats, struct xstat) == theirs->n_stats);
	for (size_t i = 0; i < theirs->n_stats; i++)
		check_stat(&BUF_ITEMS(stats, struct xstat)[i], theirs->stats[i]);
}

int
main(void)
{
	struct arena arena = {&diag};
	struct buf stats = buf_new(&diag);
	uint64_t seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		char bytes[1024];
		struct str message = str_between(bytes, put_random_message(bytes, &seed, true));

		if (round % 4 == 0)
			message.len = random_below(&seed, message.len + 1);

		const Xspace__Event *theirs =
		    arena_unpack(&arena, &xspace__event__descriptor, message);
		struct xevent ours = xevent_take_head(&message);
		stats.len = 0;
		CHECK(xevent_parse_rest(message, &ours, &stats) == (theirs != NULL));
		if (theirs)
			check_event(&ours, &stats, theirs);
	}
	slabs_free(&arena.slabs);
	buf_free(&stats);
	return 0;
}
