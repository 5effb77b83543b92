#include "index/indexer.h"

#include <stdlib.h>

#include "ev/writer.h"
#include "index/async_groups.h"
#include "index/shelves.h"
#include "io/frames.h"
#include "select/kind.h"
#include "store/ev_sorter.h"
#include "timeline/extent.h"
#include "timeline/pairer.h"

struct indexer {
	struct ev_sink sink;
	struct diag *diag;
	uint64_t serial;
	struct ev_tracks tracks;
	struct buf flags; /* a byte for each track */
	struct time_extent extent;
	struct sorter *edges, *asyncs;
	struct pairer pairer;
	struct untimed untimed;
	struct shelves shelves;
	struct framer framer;
	struct buf first_sample; /* its type and unit */
	struct buf key, scratch;

	struct ev_sink *picture;
	struct picture_output drawn;
	struct index_tail tail;
	struct diag picture_diag;
};

static unsigned
flags_of_sample(struct indexer *indexer, const struct ev *sample)
{
	const struct text kind[] = {ev_find_field(sample->fields, TEXT("@cat")),
	    ev_find_field(sample->fields, TEXT("@unit"))};
	struct str key = ev_key_of(&indexer->key, kind, COUNT_OF(kind));

	if (!indexer->first_sample.len)
		buf_add(&indexer->first_sample, key);
	return TRACK_HAS_SAMPLES | (sample->time ? TRACK_HAS_TIMED_SAMPLES : 0) |
	    (str_equal(key, buf_str(&indexer->first_sample)) ? 0 : TRACK_HAS_OTHER_SAMPLES);
}

static unsigned
flags_of(struct indexer *indexer, const struct ev *ev)
{
	if (ev->kind == EV_SLICE) {
		enum kind kind = kind_of_event(ev);

		if (kind == KIND_DRAWN)
			return TRACK_HAS_OTHER_SAMPLES;
		return kind == KIND_SLICES && ev->duration ? TRACK_HAS_WORK : 0;
	}
	if (ev_has_stack(ev))
		return flags_of_sample(indexer, ev);
	return (ev_is_flow(ev->kind) ? TRACK_HAS_FLOWS : 0) |
	    (ev_is_async(ev->kind) ? TRACK_HAS_ASYNC : 0);
}

/* Its track, or NULL without memory. An end may yet be dropped, for want of a begin. */
ALWAYS_INLINE const struct ev_track *
observe(struct indexer *indexer, const struct ev *ev)
{
	const struct ev_track *track = ev_tracks_find(&indexer->tracks, ev, 0);
	uint8_t *flags = track ? BUF_SLOT(&indexer->flags, uint8_t, track->index) : NULL;

	if (!flags)
		return NULL;
	if (ev->kind != EV_SLICE || !(*flags & TRACK_HAS_WORK))
		*flags |= (uint8_t)flags_of(indexer, ev);
	if (ev->kind != EV_END && ev->kind != EV_ASYNC_END)
		extent_add(&indexer->extent, ev);
	return track;
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct indexer *indexer = (struct indexer *)sink;
	uint64_t serial = indexer->serial++;
	const struct ev_track *track;

	if (!ev_is_timed(ev->kind)) {
		untimed_put(&indexer->untimed, ev);
		return;
	}
	if (!ev_check_time(ev, indexer->diag) || !(track = observe(indexer, ev)))
		return;
	pairer_observe(&indexer->pairer, track, ev_end_time(ev));
	if (ev->kind == EV_BEGIN)
		shelves_expect(&indexer->shelves, track->index, ev->time);
	if (ev->kind == EV_SLICE || ev->kind == EV_INSTANT)
		shelves_put(&indexer->shelves, track->index, ev, serial);
	else if (ev->kind == EV_BEGIN || ev->kind == EV_END)
		sorter_add_ev(indexer->edges, ev, serial);
	else if (ev_is_async(ev->kind))
		sorter_add_ev(indexer->asyncs, ev, serial);
	else
		shelves_put_late(&indexer->shelves, track->index, ev, serial);
}

static void
put_pair(void *owner, const struct ev *slice, uint64_t serial)
{
	struct indexer *indexer = owner;
	const struct ev_track *track = observe(indexer, slice);

	if (track)
		shelves_put_late(&indexer->shelves, track->index, slice, serial);
}

/* Writes the line in `scratch`. */
static void
add_marker(struct indexer *indexer)
{
	framer_add_marker(&indexer->framer, buf_str(&indexer->scratch));
	indexer->scratch.len = 0;
}

static void
write_text(struct indexer *indexer)
{
	struct ev ev;

	untimed_finish(&indexer->untimed);
	for (uint64_t serial; indexer->edges && sorter_next_ev(indexer->edges, &ev, &serial);)
		pairer_put(&indexer->pairer, &ev, serial);
	sorter_close(indexer->edges);
	pairer_finish(&indexer->pairer);
	shelves_finish(&indexer->shelves);
	if (indexer->asyncs)
		async_groups_write(indexer->asyncs, &indexer->framer, &indexer->extent.events);
	sorter_close(indexer->asyncs);
	ev_add_trailer(&indexer->scratch);
	add_marker(indexer);
	framer_drain(&indexer->framer);
}

static page_place
write_tracks(struct indexer *indexer)
{
	TABLE_EACH (const struct ev_track, laned, &indexer->drawn.laned.tracks) {
		const struct ev_track *track =
		    ev_tracks_add(&indexer->tracks, laned->process->id, laned->id, 0);
		uint8_t *flags = track ? BUF_SLOT(&indexer->flags, uint8_t, track->index) : NULL;

		if (flags)
			*flags |= TRACK_HAS_LANES;
	}
	TABLE_EACH (const struct ev_track, track, &indexer->tracks.tracks) {
		const uint8_t *flags = BUF_SLOT(&indexer->flags, uint8_t, track->index);

		page_add_text(&indexer->scratch, track->process->id);
		page_add_text(&indexer->scratch, track->id);
		page_add(&indexer->scratch, flags ? *flags : 0);
	}
	return page_write(&indexer->framer.pages, &indexer->scratch);
}

static page_place
write_root(struct indexer *indexer)
{
	struct framer *framer = &indexer->framer;
	page_place tracks = write_tracks(indexer);
	struct buf *root = &indexer->scratch;

	page_add(root, framer->timed_events);
	page_add_window(root, indexer->extent.events);
	page_add(root, framer->has_samples_at_zero);
	page_add(root, tracks);
	page_add(root, name_writer_finish(&framer->names));
	directory_write(framer->entries, &framer->pages, root);
	return page_write(&framer->pages, root);
}

static void
write_index(struct indexer *indexer)
{
	struct output *out = indexer->framer.out;
	struct index_tail *tail = &indexer->tail;
	struct buf *last = &indexer->scratch;

	tail->version = INDEX_VERSION;
	tail->root = write_root(indexer);
	tail->picture_root = indexer->drawn.root;
	tail->pages = output_size(out);
	page_writer_give_out(&indexer->framer.pages, out);
	tail->picture_pages = output_size(out);
	page_writer_give_out(&indexer->drawn.pages, out);
	diag_take_failure(indexer->diag, &indexer->picture_diag);
	tail->lines = indexer->framer.lines;
	tail->file_size = output_size(out) + FRAME_HEAD_SIZE + sizeof *tail;
	frame_start(last);
	BUF_PUSH(last, *tail);
	frame_finish(last, FRAME_LAST, 0, tail->lines);
	if (!indexer->diag->stopped)
		output_add(out, buf_str(last));
}

static void
end(struct ev_sink *sink)
{
	struct indexer *indexer = (struct indexer *)sink;

	write_text(indexer);
	if (indexer->diag->stopped)
		diag_fail(&indexer->picture_diag, "there is nothing to draw");
	indexer->picture->end(indexer->picture);
	diag_take_failure(indexer->diag, &indexer->picture_diag);
	if (!indexer->diag->stopped)
		write_index(indexer);
	framer_free(&indexer->framer);
	page_writer_free(&indexer->drawn.pages);
	ev_tracks_free(&indexer->drawn.laned);
	extent_free(&indexer->extent);
	ev_tracks_free(&indexer->tracks);
	BUFS_FREE(&indexer->flags, &indexer->first_sample, &indexer->key, &indexer->scratch);
	free(indexer);
}

struct ev_sink *
indexer_open(struct output *out, bool is_merge, picture_opener *open_picture)
{
	struct diag *diag = out->diag;
	struct indexer *indexer = allocate(diag, sizeof *indexer);

	if (!indexer)
		return NULL;
	diag_mute(diag, &indexer->picture_diag);
	indexer->drawn.laned = ev_tracks_new(&indexer->picture_diag);
	indexer->drawn.pages = page_writer_new(&indexer->picture_diag);
	indexer->picture = open_picture(&indexer->drawn, &indexer->picture_diag);
	if (!indexer->picture) {
		diag_take_failure(diag, &indexer->picture_diag);
		page_writer_free(&indexer->drawn.pages);
		free(indexer);
		return NULL;
	}
	indexer->sink = (struct ev_sink){put, end};
	indexer->diag = diag;
	indexer->tracks = ev_tracks_new(diag);
	indexer->flags = indexer->first_sample = indexer->key = indexer->scratch = buf_new(diag);
	indexer->extent = extent_new(&indexer->tracks, diag);
	indexer->edges = sorter_open(SHARE_MEDIUM, diag);
	indexer->asyncs = sorter_open(SHARE_MEDIUM, diag);
	indexer->pairer = pairer_new(put_pair, indexer, &indexer->tracks, diag);
	indexer->untimed = untimed_new(&indexer->framer, diag);
	framer_open(&indexer->framer, out, indexer->picture);
	shelves_open(
	    &indexer->shelves, &indexer->framer, &indexer->untimed, &indexer->tracks, diag);
	ev_add_header(&indexer->scratch, is_merge ? INDEX_OF_A_MERGE : "");
	add_marker(indexer);
	if (!diag->stopped)
		return &indexer->sink;
	end(&indexer->sink);
	return NULL;
}
