/* Events come out of an ev spool as they went in, however like one another they are. */
#include "store/ev_spool.h"

#include "support/check.h"

#define EVENTS 40000

enum part { PROCESS, TRACK, NAME, FIELDS, PARTS };

struct maker {
	uint64_t seed;
	uint64_t lengths; /* how many there are. With many, the recent events overflow */
	struct buf parts[PARTS];
};

static struct diag diag = {.program = "ev_spool", .host = &process_host};

/* A run of one letter, changed in no place, in a few, or in most. */
static struct text
random_text(uint64_t *seed, size_t len, struct buf *to)
{
	static const unsigned odds[] = {0, 0, 40, 40, 7, 1};
	unsigned one_in = odds[random_below(seed, COUNT_OF(odds))];

	to->len = 0;
	while (to->len < len) {
		bool is_changed = one_in && !random_below(seed, one_in);

		buf_add_byte(to, (char)('a' + (is_changed ? random_below(seed, 26) : 0)));
	}
	return text_in(to);
}

static uint64_t
random_event(struct maker *maker, struct ev *ev)
{
	uint64_t *seed = &maker->seed;
	size_t most_fields = random_below(seed, 1000) ? maker->lengths : 40000;

	ev->kind = random_below(seed, 2) ? EV_SLICE : EV_INSTANT;
	ev->time = random_below(seed, 9) ? (ev_time)random_magnitude(seed) : EV_TIME_MIN;
	ev->duration = random_below(seed, 9) ? random_below(seed, 99) : EV_TIME_MAX - ev->time;
	ev->process = random_text(seed, 1, &maker->parts[PROCESS]);
	ev->track = random_text(seed, random_below(seed, 8) ? 2 : 0, &maker->parts[TRACK]);
	ev->name = random_text(seed, 15 * random_below(seed, 3), &maker->parts[NAME]);
	ev->fields = random_text(seed, random_below(seed, most_fields), &maker->parts[FIELDS]);
	if (random_below(seed, 2))
		return 0;

	/* Any other note must tell the process and the track. */
	uint64_t place =
	    (uint64_t)*ev->process.ptr << 16 | (ev->track.len ? load_u16(ev->track.ptr) : 0);
	return (random_below(seed, 8) ? UINT64_MAX : random_word(seed)) << 24 | place;
}

static void
check_spool(uint64_t lengths)
{
	static struct ev_spool spool;
	struct maker maker = {.seed = lengths, .lengths = lengths};
	struct ev added, taken;
	uint64_t note;

	for (size_t i = 0; i < PARTS; i++)
		maker.parts[i] = buf_new(&diag);
	ev_spool_start(&spool, &diag);
	for (size_t i = 0; i < EVENTS; i++) {
		note = random_event(&maker, &added);
		ev_spool_add(&spool, &added, note);
	}

	maker.seed = lengths;
	for (size_t i = 0; i < EVENTS; i++) {
		CHECK(ev_spool_next(&spool, &taken, &note) && note == random_event(&maker, &added));
		CHECK(taken.kind == added.kind);
		CHECK(taken.time == added.time && taken.duration == added.duration);
		CHECK(text_equal(taken.process, added.process));
		CHECK(text_equal(taken.track, added.track));
		CHECK(text_equal(taken.name, added.name) && text_equal(taken.fields, added.fields));
	}
	CHECK(!ev_spool_next(&spool, &taken, &note) && diag.status == STATUS_OK);
	ev_spool_free(&spool);
	for (size_t i = 0; i < PARTS; i++)
		buf_free(&maker.parts[i]);
}

int
main(void)
{
	check_spool(1);
	check_spool(70);
	check_spool(500);
	return 0;
}
