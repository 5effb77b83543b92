#include "stacks/flame_chart.h"

#include <stdlib.h>

#include "base/table.h"
#include "ev/block.h"
#include "ev/fields.h"
#include "ev/scheduling.h"
#include "ev/store.h"
#include "select/sample_types.h"
#include "stacks/call_tree.h"
#include "stacks/flame_bars.h"
#include "store/sorter.h"

/* For a kind of sample of which no thread has two. */
#define GUESSED_INTERVAL 1000000

/* The samples of one kind on one track. Its key is the process, track, type and unit, with tabs. */
struct series {
	uint64_t count;
	int64_t first, last;
	uint32_t kind, track;
	uint32_t rank; /* of its type */
};

/* The samples of one type and unit, and the distances between them by their number of bits. */
struct sample_kind {
	bool has_times;
	uint64_t distances;
	struct {
		uint64_t count;
		double sum;
	} by_bits[64];
};

struct point {
	int64_t time;
	int64_t length; /* 0 unless its weight is a time */
	uint32_t node, series;
};

struct chart {
	struct ev_sink sink;
	struct ev_sink *next;
	struct diag *diag;
	bool has_slices;
	struct sample_types types;
	uint32_t best_rank;

	/* From the first sample on. */
	struct call_tree *tree;
	uint32_t root, shown; /* the stack whose bars are open */
	struct sorter *sorter;
	struct table series;
	struct table kinds;
	struct table tracks; /* of uint32_t: how many series each has */
	struct buf key, fields, path;
	struct flame_bars bars;
	uint64_t arguments;
};

static struct series *
find_series(struct chart *chart, const struct ev *ev, const struct ev_sample *sample)
{
	const struct text parts[] = {ev->process, ev->track, sample->type, sample->unit};
	struct str key = ev_key_of(&chart->key, parts, COUNT_OF(parts));
	bool added;

	if (chart->diag->stopped)
		return NULL;

	struct series *series = table_add(&chart->series, key, &added);
	if (!added)
		return series;

	size_t place_len = ev->process.len + ev->track.len + 2;
	uint32_t *track = table_add(&chart->tracks, (struct str){key.ptr, place_len}, NULL);
	struct sample_kind *kind = table_add(&chart->kinds, str_after(key, place_len), NULL);
	if (!track || !kind)
		return NULL;
	++*track;
	*series = (struct series){0, INT64_MAX, INT64_MIN, (uint32_t)table_index(kind),
	    (uint32_t)table_index(track), sample_types_rank(&chart->types, sample->type)};
	chart->best_rank = MAX(chart->best_rank, series->rank);
	return series;
}

static bool
start(struct chart *chart)
{
	if (chart->diag->stopped || !(chart->tree = call_tree_open(chart->diag)))
		return false;
	chart->tree->detail = CALL_FILES;
	chart->shown = chart->root = call_tree_add_root(chart->tree);
	chart->sorter = sorter_open(SHARE_MEDIUM, chart->diag);
	return chart->sorter != NULL;
}

NOINLINE static void
keep_sample(struct chart *chart, const struct ev *ev)
{
	struct ev_sample sample;
	struct series *series;

	if ((!chart->sorter && !start(chart)) || !ev_read_sample(ev, &sample, &chart->fields))
		return;
	if (!sample.weight && !sample.has_bad_weight && text_equal(sample.unit, EV_UNIT_TIME)) {
		diag_count(chart->diag, "flame_chart.weightless_samples", 1);
		return;
	}
	if (!(series = find_series(chart, ev, &sample)))
		return;

	bool has_length = text_equal(sample.unit, EV_UNIT_TIME) && sample.weight > 0;
	struct point point = {ev_round_ns(ev->time),
	    has_length ? ev_round_ns(MIN(MAX(sample.weight, EV_NS), EV_TIME_MAX - EV_NS)) : 0,
	    call_tree_stack(chart->tree, chart->root, &sample), (uint32_t)table_index(series)};
	((struct sample_kind *)table_at(&chart->kinds, series->kind))->has_times |= point.time != 0;
	series->count++;
	series->first = MIN(series->first, point.time);
	series->last = MAX(series->last, point.time);
	sorter_add_bytes(chart->sorter,
	    (struct sort_key){point.series, {(uint64_t)point.time ^ (uint64_t)INT64_MIN}},
	    STR_OF(point));

	struct text fields = ev->fields;
	for (struct ev_field field; ev_next_field(&fields, &field);)
		chart->arguments += !ev_is_attr(&field);
}

static inline void
note_event(struct chart *chart, const struct ev *ev)
{
	if (!chart->has_slices && (ev->kind == EV_SLICE || ev->kind == EV_BEGIN))
		chart->has_slices = !is_scheduling(ev);
	if (ev->kind == EV_FACT)
		sample_types_note(&chart->types, ev);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct chart *chart = (struct chart *)sink;

	if (ev_has_stack(ev)) {
		keep_sample(chart, ev);
		return;
	}
	note_event(chart, ev);
	ev_put(chart->next, ev);
}

static void
prepare(const struct ev_sink *sink, struct ev_block *block)
{
	const struct ev_sink *next = ((const struct chart *)sink)->next;

	next->prepare(next, block);
}

/* A block with no sample goes on whole. */
static void
take(struct ev_sink *sink, const struct ev_block *block)
{
	struct chart *chart = (struct chart *)sink;
	bool has_sample = false;

	for (size_t i = 0; i < ev_block_count(block); i++) {
		struct ev ev = ev_block_at(block, i);

		has_sample |= ev_has_stack(&ev);
		note_event(chart, &ev);
	}
	if (!has_sample)
		chart->next->take(chart->next, block);
	for (size_t i = 0; has_sample && i < ev_block_count(block) && !chart->diag->stopped; i++) {
		struct ev ev = ev_block_visit(block, i);

		put(sink, &ev);
	}
}

/* They are at 0, or wherever a shift has moved them all to. */
static bool
is_untimed(const struct chart *chart, const struct series *series)
{
	const struct sample_kind *kind = table_at(&chart->kinds, series->kind);

	return series->first == series->last && (series->count > 1 || !kind->has_times);
}

/* Moves the timed samples from the sorter to a spool, and measures their distances on the way. */
static void
measure(struct chart *chart, struct spool *points)
{
	struct point before = {.series = UINT32_MAX};
	struct sort_key key;

	for (struct str record; sorter_next(chart->sorter, &key, &record);) {
		struct point point;

		memcpy(&point, record.ptr, sizeof point);

		const struct series *series = table_at(&chart->series, point.series);
		if (is_untimed(chart, series)) {
			diag_warn(chart->diag, "flame_chart.untimed_samples",
			    "left out a sample that has no time, and so no place on a timeline; "
			    "use ev2svg, ev2speedscope or evstat");
			continue;
		}

		uint64_t distance = (uint64_t)point.time - (uint64_t)before.time;
		if (point.series == before.series && distance) {
			struct sample_kind *kind = table_at(&chart->kinds, series->kind);
			int bits = 63 - __builtin_clzll(distance);

			kind->distances++;
			kind->by_bits[bits].count++;
			kind->by_bits[bits].sum += (double)distance;
		}
		SPOOL_ADD(points, point);
		before = point;
	}
}

/* The mean of the distances that have as many bits as the median. */
static int64_t
usual_distance(const struct sample_kind *kind)
{
	uint64_t passed = 0;

	for (size_t bits = 0; bits < 62; bits++) {
		passed += kind->by_bits[bits].count;
		if (passed && 2 * passed >= kind->distances)
			return (
			    int64_t)(kind->by_bits[bits].sum / (double)kind->by_bits[bits].count);
	}
	return GUESSED_INTERVAL;
}

static void
show_stack(struct chart *chart, uint32_t node, int64_t time)
{
	uint32_t shared = call_tree_path(chart->tree, node, chart->shown, &chart->path);
	size_t depth = flame_bars_depth(&chart->bars);

	while (depth && !flame_bars_has(&chart->bars, depth, shared))
		depth--;
	flame_bars_close_above(&chart->bars, depth, time);
	chart->shown = node;
	for (; chart->path.len; BUF_POP(&chart->path, uint32_t))
		flame_bars_open(&chart->bars, *BUF_LAST(&chart->path, uint32_t), time);
}

static void
draw_series(struct chart *chart, const struct series *series, struct spool *points)
{
	int64_t usual = usual_distance(table_at(&chart->kinds, series->kind));
	int128 end = 0;
	int128 late = 0;

	for (uint64_t i = 0; i < series->count; i++) {
		const struct point *point = SPOOL_TAKE(points, struct point);

		if (!point)
			return;
		if (point->time > late)
			show_stack(chart, chart->root, (int64_t)end);
		show_stack(chart, point->node, point->time);

		int64_t length = point->length ? point->length : usual;
		end = MIN((int128)point->time + length, INT64_MAX);
		late = end + length / 2;
	}
	show_stack(chart, chart->root, (int64_t)end);
}

/* Announces a track under that of `ev`, and returns it. */
static struct text
add_track(struct chart *chart, const struct ev *ev, struct text kind)
{
	text_keep(&chart->fields, kind);
	if (ev->track.len)
		buf_add_byte(&chart->fields, ' ');
	text_add(&chart->fields, ev_unquoted(ev->track));

	struct text track = ev_label(&chart->key, text_in(&chart->fields));
	struct ev naming = ev_new(EV_TRACK_NAME, ev->process, track, TEXT(""));
	chart->fields.len = 0;
	ev_add_attr(&chart->fields, TEXT("parent"), ev->track);
	naming.fields = text_in(&chart->fields);
	ev_put(chart->next, &naming);
	return track;
}

/* A slice on the track that a series is drawn on. */
static struct ev
place_series(struct chart *chart, const struct series *series, struct text *type)
{
	struct text key = text_trusted(table_key(&chart->series, series));
	struct ev ev = {.kind = EV_SLICE, .process = take_cell(&key)};

	ev.track = take_cell(&key);
	*type = take_cell(&key);

	struct text unit = take_cell(&key);
	if (chart->has_slices || *(uint32_t *)table_at(&chart->tracks, series->track) > 1)
		ev.track = add_track(chart, &ev,
		    type->len				 ? *type
			: text_equal(unit, EV_UNIT_TIME) ? EV_UNIT_SAMPLES
							 : unit);
	return ev;
}

static void
put_bars(struct chart *chart, const struct series *series)
{
	struct text type;
	struct ev ev = place_series(chart, series, &type);

	for (const struct flame_bar *bar; (bar = flame_bars_next(&chart->bars));) {
		struct call_frame frame =
		    call_tree_frame_at(chart->tree, call_tree_node(chart->tree, bar->node)->frame);

		chart->fields.len = 0;
		ev_add_attr(&chart->fields, TEXT("cat"), TEXT(FLAME_CHART_CATEGORY));
		if (type.len)
			buf_add_byte(&chart->fields, ',');
		text_add(&chart->fields, type);
		if (frame.source.len)
			ev_add_text(&chart->fields, TEXT("file"), frame.source);
		ev.time = bar->start * EV_NS;
		ev.duration = ((ev_time)bar->end - bar->start) * EV_NS;
		ev.name = frame.name;
		ev.fields = text_in(&chart->fields);
		ev_put(chart->next, &ev);
	}
}

static void
draw(struct chart *chart)
{
	struct spool points = spool_new(chart->diag);

	measure(chart, &points);
	sorter_close(chart->sorter);

	/* Viewers show a thread's tracks in the order in which they were announced. */
	TABLE_EACH (const struct series, series, &chart->series) {
		if (series->rank && series->rank == chart->best_rank)
			(void)place_series(chart, series, &(struct text){0});
	}
	TABLE_EACH (const struct series, series, &chart->series) {
		if (chart->diag->stopped || is_untimed(chart, series))
			continue;
		draw_series(chart, series, &points);
		put_bars(chart, series);
		flame_bars_free(&chart->bars);
	}
	diag_count(chart->diag, "flame_chart.sample_arguments", chart->arguments);
	spool_free(&points);
}

static void
end(struct ev_sink *sink)
{
	struct chart *chart = (struct chart *)sink;
	struct ev_sink *next = chart->next;

	if (chart->sorter)
		draw(chart);
	call_tree_close(chart->tree);
	sample_types_free(&chart->types);
	table_free(&chart->series);
	table_free(&chart->kinds);
	table_free(&chart->tracks);
	BUFS_FREE(&chart->key, &chart->fields, &chart->path);
	free(chart);
	next->end(next);
}

struct ev_sink *
flame_chart_open(struct ev_sink *next, struct diag *diag)
{
	struct chart *chart = ev_filter_allocate(sizeof *chart, next, diag);

	if (!chart)
		return NULL;
	*chart = (struct chart){.sink = {put, end},
	    .next = next,
	    .diag = diag,
	    .types = sample_types_new(NULL, diag),
	    .series = table_new(sizeof(struct series), diag),
	    .kinds = table_new(sizeof(struct sample_kind), diag),
	    .tracks = table_new(sizeof(uint32_t), diag),
	    .bars = flame_bars_new(diag)};
	chart->key = chart->fields = chart->path = buf_new(diag);
	chart->sink.prepare = next->take && next->prepare ? prepare : NULL;
	chart->sink.take = next->take ? take : NULL;
	return &chart->sink;
}
