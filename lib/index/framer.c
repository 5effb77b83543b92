#include "index/framer.h"

#include "ev/writer.h"
#include "index/directory.h"
#include "io/frames.h"
#include "timeline/extent.h"

/* On ev text this is both quicker than the default and smaller. */
#define LEVEL 1

struct pack_job {
	struct queue_job job;
	struct codec *codec;
	struct frame_batch batch;
	struct frame_entry entry;
	struct buf frame;
	struct interner names;
	bool has_sample_at_zero, is_unwritten;
};

void
frame_batch_free(struct frame_batch *batch)
{
	ev_block_free(&batch->block);
	buf_free(&batch->tracks);
}

static void
open_job(struct queue_job *base)
{
	struct pack_job *job = (struct pack_job *)base;

	job->batch = frame_batch_new(&base->diag);
	job->frame = buf_new(&base->diag);
	job->names = interner_new(&base->diag);
	if ((job->codec = packer_open(CODEC_ZSTD, &base->diag)))
		zstd_set_level(job->codec, LEVEL);
}

static void
close_job(struct queue_job *base)
{
	struct pack_job *job = (struct pack_job *)base;

	codec_close(job->codec);
	frame_batch_free(&job->batch);
	buf_free(&job->frame);
	interner_free(&job->names);
}

static bool
has_own_name(const struct ev *ev)
{
	return ev_is_timed(ev->kind) && !ev_is_flow(ev->kind) && ev->kind != EV_ASYNC_END;
}

/* The slices of one site have the same name, and are not open. */
static void
survey_events(struct pack_job *job)
{
	const struct ev_block *block = &job->batch.block;
	const struct block_event *events = BUF_ITEMS(&block->events, struct block_event);
	struct frame_reach *reach = &job->entry.reach;
	uint16_t last_site = 0;

	for (size_t i = 0; i < ev_block_count(block); i++) {
		struct ev ev = ev_block_at(block, i);
		uint16_t site = events[i].site;

		ev_window_include(&reach->window, &ev);
		reach->longest = MAX(reach->longest, ev.duration);
		if (site && site <= last_site)
			continue;
		last_site = MAX(last_site, site);
		if (ev.kind == EV_SLICE ? !site && ev_find_attr(ev.fields, TEXT("@open")).len
					: ev.kind != EV_ASYNC_BEGIN && ev.kind != EV_ASYNC_END)
			reach->longest = LONGEST_TIME;
		job->has_sample_at_zero |= may_be_untimed(&ev);
		if (has_own_name(&ev))
			(void)!interner_add(&job->names, text_str(ev.name));
	}

	/* Samples with no time stay, whatever the window. */
	if (reach->class == CLASS_UNTIMED || job->has_sample_at_zero)
		*reach =
		    (struct frame_reach){reach->class, {EV_TIME_MIN, EV_TIME_MAX}, LONGEST_TIME};
}

static void
pack(struct queue_job *base)
{
	struct pack_job *job = (struct pack_job *)base;
	struct ev_block *block = &job->batch.block;

	ev_spell_block(block);
	if (job->entry.reach.class == CLASS_CARRIED) {
		block->events.len = 0;
		return;
	}
	ev_block_intern(block);
	survey_events(job);
	frame_start(&job->frame);
	codec_pack(job->codec, buf_str(&block->result), true, &job->frame);
	frame_finish(&job->frame, FRAME_TEXT, job->entry.lines, job->entry.lines_before);
}

static void
draw(struct queue_job *base)
{
	struct framer *framer = base->owner;
	struct ev_block *block = &((struct pack_job *)base)->batch.block;

	block->position = &framer->nowhere;
	if (!base->diag.stopped)
		framer->picture->take(framer->picture, block);
}

static void
write_frame(struct framer *framer, struct pack_job *job)
{
	if (!job->is_unwritten)
		return;
	job->is_unwritten = false;
	job->entry.offset = job->entry.reach.class == CLASS_CARRIED
	    ? page_write(&framer->pages, &job->batch.block.result)
	    : output_size(framer->out);
	job->entry.size = (uint32_t)job->frame.len;
	output_add(framer->out, buf_str(&job->frame));
	job->frame.len = framer->sets.len = framer->numbers.len = 0;
	for (uint32_t i = 0; i < interner_count(&job->names); i++)
		BUF_PUSH(&framer->numbers,
		    (uint32_t){name_writer_add(
			&framer->names, text_trusted(interner_at(&job->names, i)))});
	interner_free(&job->names);
	if (job->batch.is_tied)
		framer->numbers.len = 0;
	page_add_set(&framer->sets, &job->batch.tracks);
	page_add_set(&framer->sets, &framer->numbers);
	directory_add(framer->entries, &job->entry, buf_str(&framer->sets), &framer->scratch);
	framer->has_samples_at_zero |= job->has_sample_at_zero;
}

/* An empty job, or NULL with the run failed. */
static struct pack_job *
next_job(struct framer *framer, struct frame_entry entry)
{
	struct pack_job *job = queue_next(&framer->queue);

	if (!job)
		return NULL;
	write_frame(framer, job);

	struct ev_block *block = &job->batch.block;
	block->events.len = block->text.len = block->result.len = job->batch.tracks.len = 0;
	job->batch.is_tied = job->has_sample_at_zero = false;
	job->is_unwritten = true;
	job->entry = entry;
	return job;
}

static void
start_batch(
    struct framer *framer, enum frame_class class, struct frame_batch *batch, uint64_t lines_before)
{
	struct frame_entry entry = {{class, batch->window, batch->longest},
	    .lines = (uint32_t)ev_block_count(&batch->block), lines_before};
	struct pack_job *job = entry.lines ? next_job(framer, entry) : NULL;

	if (job) {
		buf_swap(&job->batch.block.events, &batch->block.events);
		buf_swap(&job->batch.block.text, &batch->block.text);
		buf_swap(&job->batch.tracks, &batch->tracks);
		job->batch.is_tied = batch->is_tied;
		queue_start(&framer->queue);
	}
	frame_batch_clear(batch);
}

void
framer_add(struct framer *framer, enum frame_class class, struct frame_batch *batch)
{
	size_t count = ev_block_count(&batch->block);

	start_batch(framer, class, batch, framer->lines);
	framer->lines += count;
	framer->timed_events += class == CLASS_UNTIMED ? 0 : count;
}

void
framer_add_carried(struct framer *framer, struct frame_batch *batch, uint64_t lines_before)
{
	start_batch(framer, CLASS_CARRIED, batch, lines_before);
}

void
framer_add_marker(struct framer *framer, struct str line)
{
	struct pack_job *job =
	    next_job(framer, (struct frame_entry){.lines = 1, .lines_before = framer->lines++});

	if (!job)
		return;
	buf_add(&job->batch.block.result, line);
	queue_start(&framer->queue);
}

void
framer_drain(struct framer *framer)
{
	for (struct pack_job *job; (job = queue_take(&framer->queue));)
		write_frame(framer, job);
}

void
framer_open(struct framer *framer, struct output *out, struct ev_sink *picture)
{
	static const struct queue_steps steps = {
	    sizeof(struct pack_job), open_job, pack, draw, close_job};
	struct diag *diag = out->diag;
	unsigned threads = queue_threads(diag);

	*framer = (struct framer){out, picture, page_writer_new(diag),
	    name_writer_new(&framer->pages, diag), sorter_open(SHARE_SMALL, diag)};
	framer->scratch = framer->sets = framer->numbers = buf_new(diag);
	queue_open(&framer->queue, &steps, framer, threads > 1 ? threads + 2 : 1, diag);
}

void
framer_free(struct framer *framer)
{
	queue_close(&framer->queue);
	page_writer_free(&framer->pages);
	name_writer_free(&framer->names);
	sorter_close(framer->entries);
	BUFS_FREE(&framer->scratch, &framer->sets, &framer->numbers);
}
