/*
 * Random streams that share all their ids are merged in every way. Each event must come out once,
 * in order and intact, with one shift for each input, and no process or id shared between inputs.
 */
#include "base/table.h"
#include "ev/args.h"
#include "ev/fields.h"
#include "filter/merge/labels.h"
#include "filter/merge/merge.h"
#include "support/check.h"

#define ROUNDS 400
#define MOST_INPUTS 6

struct maker {
	uint64_t seed;
	struct buf fields;
};

struct stream {
	uint64_t seed, count;
	ev_time offset, epoch;
	ev_time start, anchor; /* the earliest time, and that of "sync" */
	ev_time shift; /* as found in the result */
};

struct checker {
	struct ev_sink sink;
	struct stream *stream, *streams;
	struct maker maker; /* makes the stream once more */
	uint64_t index, total;
	struct table forward, backward; /* input and old name to new name, and back */
	struct buf old, new;
};

static struct text
pick(uint64_t *seed)
{
	static const struct text texts[] = {TEXT_INIT(""), TEXT_INIT("1"), TEXT_INIT("'1"),
	    TEXT_INIT("a"), TEXT_INIT("a:1"), TEXT_INIT(":1"), TEXT_INIT("tab\\t")};

	return texts[random_below(seed, COUNT_OF(texts))];
}

static ev_time
random_time(uint64_t *seed)
{
	ev_time size = random_magnitude(seed);

	return random_below(seed, 2) ? size : -size;
}

/* Each stream opens with its clock and a slice named "sync". */
static struct ev
make_event(struct maker *maker, const struct stream *stream, uint64_t index)
{
	static const char kinds[] = "XBEICbnestfPTM";
	uint64_t *seed = &maker->seed;
	struct ev ev = {.kind = (enum ev_kind)kinds[random_below(seed, strlen(kinds))]};

	maker->fields.len = 0;
	if (index == 0) {
		ev_add_int(&maker->fields, TEXT("epoch"), (int64_t)(stream->epoch / EV_NS));
		return (struct ev){
		    .kind = EV_FACT, .name = TEXT("clock"), .fields = text_in(&maker->fields)};
	}
	ev.kind = index == 1 ? EV_SLICE : ev.kind;
	ev.name = index == 1 ? TEXT("sync") : pick(seed);
	ev.process = pick(seed);
	ev.track = pick(seed);
	if (ev_is_timed(ev.kind))
		ev.time = random_time(seed);
	if (ev.kind == EV_SLICE)
		ev.duration = random_magnitude(seed);
	ev_add_attr(&maker->fields, TEXT("id"), pick(seed));
	ev_add_uint(&maker->fields, TEXT("n"), random_word(seed));
	ev.fields = text_in(&maker->fields);
	return ev;
}

static void
check_mapped(struct table *table, struct str from, struct str to)
{
	bool added;
	uint64_t *hash = table_add(table, from, &added);

	CHECK(hash && (added || *hash == stable_hash(to, 0)));
	*hash = stable_hash(to, 0);
}

/* Equal names stay equal within an input, and no others become so. */
static void
check_renamed(struct checker *checker, char space, struct text old, struct text new)
{
	text_keep(&checker->old, old);
	buf_add_byte(&checker->old, space);
	buf_add_byte(&checker->old, (char)(checker->stream - checker->streams));
	text_keep(&checker->new, new);
	buf_add_byte(&checker->new, space);
	check_mapped(&checker->forward, buf_str(&checker->old), buf_str(&checker->new));
	check_mapped(&checker->backward, buf_str(&checker->new), buf_str(&checker->old));
}

static void
check_event(struct checker *checker, const struct ev *old, const struct ev *ev)
{
	CHECK(ev->kind == old->kind && ev->duration == old->duration);
	CHECK(ev->time == (ev_is_timed(ev->kind) ? old->time + checker->stream->shift : 0));
	CHECK(text_equal(ev->track, old->track));
	CHECK(ev->kind == EV_PROCESS_NAME ? str_ends(text_str(ev->name), text_str(old->name))
					  : text_equal(ev->name, old->name));
	check_renamed(checker, 'p', old->process, ev->process);
	if (ev_is_async(ev->kind) || ev_is_flow(ev->kind)) {
		check_renamed(checker, 'i', ev_find_field(old->fields, TEXT("@id")),
		    ev_find_field(ev->fields, TEXT("@id")));
		CHECK(text_equal(
		    ev_find_field(ev->fields, TEXT("n")), ev_find_field(old->fields, TEXT("n"))));
	} else {
		CHECK(text_equal(ev->fields, old->fields));
	}
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct checker *checker = (struct checker *)sink;

	if (!ev->process.len) {
		CHECK(ev->kind == EV_FACT && !checker->total); /* the merge's own clock */
		return;
	}
	if (checker->index == checker->stream->count) {
		checker->stream++;
		checker->index = 0;
	}
	if (!checker->index)
		checker->maker.seed = checker->stream->seed;

	struct ev old = make_event(&checker->maker, checker->stream, checker->index);
	ev_time epoch;
	if (checker->index++ == 0) {
		CHECK(parse_scaled(text_str(ev_find_field(ev->fields, TEXT("epoch"))), 3, &epoch));
		checker->stream->shift = checker->stream->epoch - epoch;
	} else {
		check_event(checker, &old, ev);
	}
	checker->total++;
}

static void
end(struct ev_sink *sink)
{
	struct checker *checker = (struct checker *)sink;

	table_free(&checker->forward);
	table_free(&checker->backward);
	buf_free(&checker->maker.fields);
	buf_free(&checker->old);
	buf_free(&checker->new);
}

static void
feed(struct stream *stream, struct ev_sink *sink, struct diag *diag)
{
	struct maker maker = {stream->seed, buf_new(diag)};

	CHECK(sink != NULL);
	for (uint64_t i = 0; i < stream->count; i++) {
		struct ev ev = make_event(&maker, stream, i);

		if (i == 1)
			stream->anchor = stream->start = ev.time;
		if (ev_is_timed(ev.kind))
			stream->start = MIN(stream->start, ev.time);
		ev_put(sink, &ev);
	}
	sink->end(sink);
	buf_free(&maker.fields);
}

/* Where the moment that is aligned on ended up, less the input's own offset. */
static ev_time
common_moment(const struct stream *stream, enum merge_alignment alignment)
{
	const ev_time moments[] = {[ALIGN_NOTHING] = 0,
	    [ALIGN_WALL_CLOCKS] = -stream->epoch,
	    [ALIGN_STARTS] = stream->start,
	    [ALIGN_SLICES] = stream->anchor};

	return moments[alignment] + stream->shift - stream->offset;
}

static void
check_shifts(const struct stream *streams, size_t count, enum merge_alignment alignment)
{
	ev_time earliest = EV_TIME_MAX;

	for (size_t i = 0; i < count; i++) {
		CHECK(common_moment(&streams[i], alignment) == common_moment(streams, alignment));
		earliest = MIN(earliest, streams[i].start + streams[i].shift);
	}
	CHECK(alignment == ALIGN_NOTHING ? streams->shift == streams->offset : earliest == 0);
}

static void
check_round(uint64_t *seed, enum merge_alignment alignment)
{
	static struct diag diag = {.program = "merge", .host = &process_host}, part;
	struct stream streams[MOST_INPUTS + 1] = {0};
	size_t count = 1 + random_below(seed, MOST_INPUTS);
	struct checker checker = {{put, end}, streams, streams, {0, buf_new(&diag)},
	    .forward = table_new(sizeof(uint64_t), &diag),
	    .backward = table_new(sizeof(uint64_t), &diag), .old = buf_new(&diag),
	    .new = buf_new(&diag)};
	struct merge_options options = {alignment, TEXT("sync")};
	struct merger *merger = merger_open(&options, &checker.sink, &diag);
	struct labels labels = labels_new(&diag);
	uint64_t total = 0;

	CHECK(merger != NULL);
	for (struct stream *stream = streams; stream < streams + count; stream++) {
		stream->seed = random_word(seed);
		/* Now and then, enough to reach the scratch file. */
		stream->count = 2 + random_below(seed, random_below(seed, 20) ? 100 : 8000);
		stream->offset = random_time(seed);
		stream->epoch = (random_word(seed) >> 3) * EV_NS;
		total += stream->count;

		struct text wanted = pick(seed);
		labels_add(&labels, wanted.len ? text_str(wanted) : STR("a#2"));

		const struct label *label = table_at(&labels.table, (size_t)(stream - streams));
		feed(stream, merger_add(merger, label->text, stream->offset, &part), &diag);
	}
	merger_end(merger);
	CHECK(checker.total == total && diag.status == STATUS_OK);
	check_shifts(streams, count, alignment);
	labels_free(&labels);
}

int
main(void)
{
	uint64_t seed = 1;

	for (int round = 0; round < ROUNDS; round++)
		check_round(&seed, (enum merge_alignment)(round % 4));
	return 0;
}
