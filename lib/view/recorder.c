#include "view/recorder.h"

#include <math.h>
#include <stdlib.h>

#include "ev/block.h"
#include "ev/scheduling.h"
#include "ev/value.h"
#include "index/name_list.h"
#include "select/kind.h"
#include "stacks/flame_chart.h"
#include "timeline/counter_values.h"
#include "timeline/nester.h"
#include "view/row_writer.h"

/* A link is an index plus 1, or 0 for none. */
struct depth {
	struct open_row row;
	uint32_t below; /* links to recorder->depths */
};

/* Of a track, or a lane of one. */
struct lane {
	uint32_t top; /* links to recorder->depths */
	uint32_t next, last; /* link to the further lanes of a track */
};

struct series {
	struct open_row row;
	struct bar latest; /* which lasts until the next value */
	const struct ev_track *track;
	struct buf unit;
};

struct site {
	const struct ev_track *track;
	uint32_t label;
};

struct recorder {
	struct ev_sink sink;
	struct nest_visitor visitor;
	struct ev_sink *nester;
	struct picture_output *output;
	struct row_writer writer;
	struct name_writer names;
	struct ev_window extent;
	struct buf lanes; /* by track */
	struct buf depths, sites;
	struct table series;
	struct buf key, page, rows;
	char excerpt[sizeof(uint32_t) + SCAN_SLACK];
};

static enum bar_style
style_of(const struct ev *ev)
{
	if (ev->kind != EV_SLICE)
		return text_equal(ev->name, TEXT(EV_LOSS_NAME)) &&
			text_equal(slice_category(ev), TEXT(EV_LOSS_CATEGORY))
		    ? BAR_LOSS
		    : BAR_INSTANT;

	enum kind kind = kind_of_event(ev);
	if (kind == KIND_STATES)
		return is_asleep(ev->name) ? BAR_ASLEEP : BAR_STATE;
	return kind == KIND_CPUS ? BAR_CPU : kind == KIND_DRAWN ? BAR_DRAWN : BAR_SLICE;
}

static struct site
site_of(struct recorder *recorder, const struct ev *ev)
{
	return (struct site){nester_track(recorder->nester, ev),
	    label_of(name_writer_add(&recorder->names, ev->name), style_of(ev))};
}

static struct str
excerpt_of(struct recorder *recorder, uint32_t label)
{
	return (struct str){memcpy(recorder->excerpt, &label, sizeof label), sizeof label};
}

static void
add_slice(struct recorder *recorder, const struct ev *ev, struct site site)
{
	if (site.track)
		nester_add(recorder->nester, site.track, ev->time, ev->duration,
		    excerpt_of(recorder, site.label));
}

/* Only async slices come this way, once they are paired. */
static struct str
excerpt(struct nest_visitor *visitor, const struct ev *slice)
{
	struct recorder *recorder = OWNER_OF(visitor, struct recorder, visitor);

	return excerpt_of(
	    recorder, label_of(name_writer_add(&recorder->names, slice->name), BAR_ASYNC));
}

static void
end_value(struct recorder *recorder, struct series *series, ev_time time)
{
	series->latest.end = time;
	series->latest.busy = series->latest.longest = time - series->latest.start;
	if (series->latest.count)
		row_add(&recorder->writer, &series->row, &series->latest);
	series->latest.count = 0;
}

/* Values come in time order. One that is not finite leaves a gap. */
static void
add_values(struct recorder *recorder, const struct ev *ev)
{
	struct text id = ev_find_attr(ev->fields, TEXT("@id"));
	struct ev_field field;
	bool is_new;

	for (struct text rest = ev->fields; ev_next_field(&rest, &field);) {
		struct series *series =
		    !ev_is_attr(&field) && ev_type_is_number(ev_value_type(&field.value))
		    ? table_add(&recorder->series,
			  counter_series_key(&recorder->key, ev, id, field.key), &is_new)
		    : NULL;
		double value;

		if (!series)
			continue;
		if (is_new) {
			*series = (struct series){row_start(&recorder->writer, true),
			    .track = nester_track(recorder->nester, ev),
			    buf_new(recorder->key.diag)};
			text_add(&series->unit, ev_find_attr(ev->fields, TEXT("@unit")));
		}
		end_value(recorder, series, ev->time);
		if (parse_double(text_str(field.value), &value) && isfinite(value))
			series->latest = (struct bar){ev->time, .count = 1, value, value};
	}
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct recorder *recorder = (struct recorder *)sink;

	ev_window_include(&recorder->extent, ev);
	if (ev->kind == EV_SLICE || ev->kind == EV_INSTANT || ev->kind == EV_ASYNC_INSTANT)
		add_slice(recorder, ev, site_of(recorder, ev));
	else if (ev->kind == EV_COUNTER)
		add_values(recorder, ev);
	else if (!ev_is_flow(ev->kind))
		ev_put(recorder->nester, ev);
}

static void
take(struct ev_sink *sink, const struct ev_block *block)
{
	struct recorder *recorder = (struct recorder *)sink;

	recorder->sites.len = 0;
	for (size_t i = 0; i < ev_block_count(block) && !recorder->key.diag->stopped; i++) {
		struct ev ev = ev_block_at(block, i);
		uint16_t number = BUF_ITEMS(&block->events, struct block_event)[i].site;
		struct site *site = number ? BUF_SLOT(&recorder->sites, struct site, number) : NULL;

		if (!site) {
			put(sink, &ev);
			continue;
		}
		if (!site->track)
			*site = site_of(recorder, &ev);
		ev_window_include(&recorder->extent, &ev);
		add_slice(recorder, &ev, *site);
	}
}

static struct depth *
depth_at(const struct recorder *recorder, uint64_t link)
{
	return &BUF_ITEMS(&recorder->depths, struct depth)[link - 1];
}

/* A slice's tag links to its row. */
static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str label,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct recorder *recorder = OWNER_OF(visitor, struct recorder, visitor);
	struct lane *lane = BUF_SLOT(&recorder->lanes, struct lane, track->index);

	if (!lane || !buf_room(&recorder->depths, sizeof(struct depth)))
		return;

	uint32_t *link = parent ? &depth_at(recorder, parent->tag)->below : &lane->top;
	if (!*link) {
		BUF_PUSH(&recorder->depths, (struct depth){row_start(&recorder->writer, false)});
		*link = (uint32_t)BUF_COUNT(&recorder->depths, struct depth);
	}
	slice->tag = *link;

	struct bar bar = bar_new(slice->start, slice->end, load_u32(label.ptr));
	row_add(&recorder->writer, &depth_at(recorder, *link)->row, &bar);
}

static void
add_naming(struct buf *page, struct text id, const struct ev_naming *naming)
{
	page_add_text(page, id);
	page_add_text(page, naming->name);
	page_add(page, naming->has_sort ? 1 + (uint128)((int128)naming->sort - INT64_MIN) : 0);
}

/* `all` stands for the rows at the top, but counts the bars of every row. */
static void
add_rows(struct recorder *recorder, struct bar all, bool is_counter)
{
	struct bar_coder coder = {EV_TIME_MIN, 0, 1, is_counter, true};

	page_add(&recorder->page, recorder->rows.len);
	buf_add(&recorder->page, buf_str(&recorder->rows));
	all.busy = MIN(all.busy, all.end - all.start);
	if (recorder->rows.len)
		bar_write(&coder, &all, &recorder->page, &recorder->page);
	recorder->rows.len = 0;
}

static void
finish_lane(struct recorder *recorder, const struct lane *lane, struct bar *all)
{
	for (uint32_t link = lane->top; link; link = depth_at(recorder, link)->below) {
		struct open_row *row = &depth_at(recorder, link)->row;

		page_add(&recorder->rows,
		    2 * (uint128)row_finish(&recorder->writer, row) + (link == lane->top));
		if (link == lane->top)
			bar_join(all, &row->all);
		else
			all->count += row->all.count;
	}
}

/* A further lane comes after its track, and stands as a track with no rows. */
static void
write_tracks(struct recorder *recorder, const struct ev_tracks *tracks)
{
	size_t count = table_count(&tracks->tracks);
	struct lane *lanes = BUF_SLOT(&recorder->lanes, struct lane, count)
	    ? BUF_ITEMS(&recorder->lanes, struct lane)
	    : NULL;

	page_add(&recorder->page, count);
	for (size_t i = 0; lanes && i < count; i++) {
		const struct ev_track *track = table_at(&tracks->tracks, i);
		struct lane *home = &lanes[track->home->index];

		if (track->lane &&
		    ev_tracks_add(&recorder->output->laned, track->process->id, track->id, 0))
			home->last = *(home->last ? &lanes[home->last - 1].next : &home->next) =
			    track->index + 1;
	}
	for (size_t i = 0; lanes && i < count; i++) {
		const struct ev_track *track = table_at(&tracks->tracks, i);
		struct bar all = {0};

		page_add(&recorder->page, track->process->index);
		page_add(&recorder->page, track->parent ? track->parent->index + 1 : 0);
		add_naming(&recorder->page, track->lane ? TEXT("") : track->id, &track->naming);
		for (size_t link = track->lane ? 0 : i + 1; link; link = lanes[link - 1].next)
			finish_lane(recorder, &lanes[link - 1], &all);
		add_rows(recorder, all, false);
	}
}

static void
write_series(struct recorder *recorder, struct series *series)
{
	struct text key = text_trusted(table_key(&recorder->series, series));

	end_value(recorder, series, recorder->extent.end);

	page_place root = row_finish(&recorder->writer, &series->row);
	page_add(&recorder->page, series->track ? series->track->home->index : 0);
	take_cell(&key);
	take_cell(&key);
	for (size_t part = 0; part < 3; part++)
		page_add_text(&recorder->page, take_cell(&key));
	page_add_text(&recorder->page, text_in(&series->unit));
	if (root)
		page_add(&recorder->rows, 2 * (uint128)root + 1);
	add_rows(recorder, series->row.all, true);
	buf_free(&series->unit);
}

static void
end_nested(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct recorder *recorder = OWNER_OF(visitor, struct recorder, visitor);

	page_add(&recorder->page, name_writer_finish(&recorder->names));
	page_add(&recorder->page, table_count(&tracks->processes));
	TABLE_EACH (const struct ev_process, process, &tracks->processes)
		add_naming(&recorder->page, process->id, &process->naming);
	write_tracks(recorder, tracks);
	TABLE_EACH (struct series, series, &recorder->series)
		write_series(recorder, series);
	recorder->output->root = page_write(recorder->writer.pages, &recorder->page);
	row_writer_free(&recorder->writer);
	name_writer_free(&recorder->names);
	table_free(&recorder->series);
	BUFS_FREE(&recorder->lanes, &recorder->depths, &recorder->sites, &recorder->key,
	    &recorder->page, &recorder->rows);
	free(recorder);
}

static void
end(struct ev_sink *sink)
{
	struct ev_sink *nester = ((struct recorder *)sink)->nester;

	nester->end(nester);
}

struct ev_sink *
recorder_open(struct picture_output *output, struct diag *diag)
{
	struct page_writer *pages = &output->pages;
	struct recorder *recorder = allocate(diag, sizeof *recorder);

	if (!recorder)
		return NULL;
	*recorder =
	    (struct recorder){{put, end, .take = take}, {NULL, excerpt, enter, .end = end_nested},
		NULL, output, row_writer_new(pages, diag), name_writer_new(pages, diag),
		EV_NO_WINDOW, .series = table_new(sizeof(struct series), diag)};
	recorder->lanes = recorder->depths = recorder->sites = buf_new(diag);
	recorder->key = recorder->page = recorder->rows = buf_new(diag);

	struct ev_sink *nester = nester_open(PAIR_ASYNC_TOO, &recorder->visitor, diag);
	if (!nester)
		return NULL;
	recorder->nester = nester;
	return flame_chart_open(&recorder->sink, diag);
}
