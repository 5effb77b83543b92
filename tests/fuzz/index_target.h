/*
 * The index. Checksums keep random bytes away from its reader, so this makes a file of ev text and
 * then changes that under them. A NUL ends the text. Each four bytes after it are one change: a
 * frame, counted from the last, an offset in its unpacked body, and the byte to put there.
 */
#ifndef TESTS_INDEX_TARGET_H
#define TESTS_INDEX_TARGET_H

#include "../support/check.h"
#include "ev/reader.h"
#include "filter/cut/cut.h"
#include "io/frames.h"
#include "view/events.h"
#include "view/recorder.h"
#include "view/text/timeline.h"

#define CHANGE_SIZE 4
#define MOST_CHANGES 16

/* Gives each event many times over, so that a short text fills several frames and a tree of pages.
 */
struct repeater {
	struct ev_sink sink;
	struct ev_sink *next;
	unsigned times;
};

static inline void
repeat_event(struct ev_sink *sink, const struct ev *ev)
{
	struct repeater *repeater = (struct repeater *)sink;
	struct ev copy = *ev;

	for (unsigned i = 0; i < (ev_is_timed(ev->kind) ? repeater->times : 1);
	     i++, copy.time += EV_MS)
		ev_put(repeater->next, &copy);
}

static inline void
make_indexed(struct str text, struct kept_bytes *file, struct diag *diag)
{
	struct output out = output_kept_in(file, diag);
	struct repeater repeater = {{repeat_event}, indexer_open(&out, false, recorder_open),
	    text.len < KIB && text.len % 50 == 0 ? 1100 : 1};

	CHECK(repeater.next);
	decode_bytes(ev_decode, text, &repeater.sink, diag);
	repeater.next->end(repeater.next);
	output_close(&out);
}

/* The frame keeps its size, and so the others their places. zstd's frame may be followed by zeros.
 */
static inline void
change_frame(char *start, struct frame_head head, const char *change, struct diag *diag)
{
	struct codec *unpacker = unpacker_open(CODEC_ZSTD, diag);
	struct codec *packer = packer_open(CODEC_ZSTD, diag);
	struct str body = {start + FRAME_HEAD_SIZE, head.size};
	struct buf plain = buf_new(diag);
	struct buf frame = buf_new(diag);

	CHECK(unpacker && packer);
	zstd_set_level(packer, 5);
	if (head.kind == FRAME_LAST || !zstd_unpack_frame(unpacker, body, &plain, LIMIT_FRAME))
		buf_add(&plain, body);
	plain.data[load_u16(change + 1) % plain.len] = change[3];
	frame_start(&frame);
	if (head.kind == FRAME_LAST)
		buf_add(&frame, buf_str(&plain));
	else
		codec_pack(packer, buf_str(&plain), true, &frame);

	/* Where it has grown, it is cut, and that is damage of another kind. */
	CHECK(BUF_SLOT(&frame, char, FRAME_HEAD_SIZE + head.size));
	frame.len = FRAME_HEAD_SIZE + head.size;
	frame_finish(&frame, head.kind, head.lines, head.lines_before);
	memcpy(start, frame.data, frame.len);
	codec_close(unpacker);
	codec_close(packer);
	BUFS_FREE(&plain, &frame);
}

static inline void
change_file(struct buf *file, struct str changes)
{
	struct buf starts = buf_new(file->diag);
	struct frame_head head;

	for (size_t at = 0; frame_read(str_after(buf_str(file), at), &head);
	     at += FRAME_HEAD_SIZE + head.size)
		BUF_PUSH(&starts, at);
	for (size_t i = 0; starts.len && i < MIN(changes.len / CHANGE_SIZE, MOST_CHANGES); i++) {
		const char *change = changes.ptr + i * CHANGE_SIZE;
		size_t at =
		    *(BUF_LAST(&starts, size_t) - (uint8_t)*change % BUF_COUNT(&starts, size_t));

		CHECK(frame_read(str_after(buf_str(file), at), &head));
		change_frame(file->data + at, head, change, file->diag);
	}
	buf_free(&starts);
}

static inline void
ask_about_slices(struct index *index, struct picture *picture, struct ev_window window)
{
	struct buf fields = buf_new(index->in->diag);

	for (uint32_t row = 0; row < MIN(BUF_COUNT(&picture->rows, struct picture_row), 4); row++) {
		struct placed_bar slice = {slice_longest(picture, row, window), row};

		if (!slice.bar.count)
			continue;
		slice_self(picture, slice);
		slice_parent(picture, slice);
		events_add_fields(index, picture, slice, &fields);
		events_follow_flow(index, picture, slice, row % 2);
	}
	buf_free(&fields);
}

/* Returns whether it was all sound. */
static inline bool
look_at_picture(struct index *index)
{
	static struct picture picture;
	struct diag *diag = index->in->diag;
	struct canvas canvas = canvas_new(false, false, diag);

	picture_open(&picture, index, diag);

	struct lineup lineup = lineup_new(&picture, diag);
	struct timeline timeline = timeline_new(&lineup, diag);
	for (int zoom = 0; zoom < 3; zoom++) {
		struct ev_window *window = &timeline.window;

		lineup_fit(&lineup, *window, 8, NO_TRACK);
		timeline_draw_all(&timeline, &canvas, 60, 20, TEXT("title"));
		BUF_EACH (const struct canvas_cell, cell, &canvas.cells)
			CHECK(!cell->glyph ||
			    (cell->glyph >= ' ' && (cell->glyph < 0x7f || cell->glyph > 0x9f)));
		window->start += (window->end - window->start) / 2;
		window->end = window->start + (window->end - window->start) / 50 + 1;
	}
	ask_about_slices(index, &picture, timeline_whole(&picture));

	bool is_sound = !picture.pages.damage && !index->pages.damage;
	timeline_free(&timeline);
	lineup_free(&lineup);
	canvas_free(&canvas);
	picture_close(&picture);
	return is_sound;
}

static inline void
cut_indexed(struct input *in, uint64_t dice, struct ev_sink *sink)
{
	static struct cut_options options;

	options = (struct cut_options){.window_number = 1, .shortest = dice & 1 ? EV_US : 0};
	if (dice & 2)
		CHECK(!selector_keep("*e*", &options.slice));
	else
		options.begin = (struct cut_edge){CUT_FROM_START, 600 * EV_MS};
	CHECK(!(dice & 4) || !selector_drop("track=*9", &options.selector));
	cut_decode(in, &options, sink);
}

static inline void
run_index_target(struct input *given, struct ev_sink *sink)
{
	struct diag *diag = given->diag;
	struct kept_bytes file;
	struct input in;

	while (input_more(given))
		continue;

	struct str changes = str_find(input_window(given), STR("\0"));
	make_indexed((struct str){given->at, input_left(given) - changes.len}, &file, diag);
	changes = str_after(changes, MIN(changes.len, 1));
	if (!diag->stopped) {
		change_file(&file.bytes, changes);
		input_of_bytes(&in, buf_str(&file.bytes), diag);

		struct index *index = index_open(&in);
		CHECK((index && look_at_picture(index)) || changes.len >= CHANGE_SIZE);
		if (index)
			index_narrow(index, &INDEX_WHOLE);
		index_close(index);
		cut_indexed(&in, input_size(given) / 4, sink);
		input_close(&in);
	}
	buf_free(&file.bytes);
}

#endif
