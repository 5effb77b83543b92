#include "index/pages.h"

#include "io/frames.h"

/* A place less 1 is the offset of a frame, and in its lowest bits where the page starts in that. */
#define START_BITS 12

_Static_assert(USUAL_PAGE_SIZE == 1 << START_BITS, "a frame is full once no page can start in it");

struct page_writer
page_writer_new(struct diag *diag)
{
	struct page_writer writer = {
	    packer_open(CODEC_ZSTD, diag), buf_new(diag), buf_new(diag), spool_new(diag)};

	if (writer.codec)
		zstd_set_level(writer.codec, 1);
	return writer;
}

void
page_writer_free(struct page_writer *writer)
{
	codec_close(writer->codec);
	BUFS_FREE(&writer->plain, &writer->frame);
	spool_free(&writer->frames);
}

static void
end_frame(struct page_writer *writer)
{
	if (writer->plain.len > LIMIT_FRAME / 2)
		diag_fail_limit(writer->plain.diag, "a page of the index", LIMIT_FRAME / 2);
	if (writer->plain.len && !writer->plain.diag->stopped) {
		frame_start(&writer->frame);
		codec_pack(writer->codec, buf_str(&writer->plain), true, &writer->frame);
		frame_finish(&writer->frame, FRAME_PAGES, 0, 0);
		spool_add(&writer->frames, buf_str(&writer->frame));
	}
	writer->plain.len = 0;
}

page_place
page_write(struct page_writer *writer, struct buf *page)
{
	page_place place = (spool_size(&writer->frames) << START_BITS | writer->plain.len) + 1;

	page_add(&writer->plain, page->len);
	buf_add(&writer->plain, buf_str(page));
	page->len = 0;
	if (writer->plain.len >= USUAL_PAGE_SIZE)
		end_frame(writer);
	return place;
}

void
page_writer_give_out(struct page_writer *writer, struct output *out)
{
	end_frame(writer);
	for (uint64_t left = spool_size(&writer->frames); left;) {
		size_t len = (size_t)MIN(left, OUTPUT_CHUNK);
		const char *bytes = spool_take(&writer->frames, len);

		if (!bytes)
			return;
		output_add(out, (struct str){bytes, len});
		left -= len;
	}
}

void
page_reader_open(
    struct page_reader *reader, struct source *file, struct page_range range, struct diag *diag)
{
	*reader = (struct page_reader){file, range, unpacker_open(CODEC_ZSTD, diag), buf_new(diag)};
	for (size_t i = 0; i < PAGES_CACHED; i++)
		reader->cache[i].plain = buf_new(diag);
}

void
page_reader_free(struct page_reader *reader)
{
	codec_close(reader->codec);
	buf_free(&reader->frame);
	for (size_t i = 0; i < PAGES_CACHED; i++)
		buf_free(&reader->cache[i].plain);
}

/* Makes `frame` hold up to `len` bytes from an offset, of which it may have the first already. */
static struct str
read_up_to(struct page_reader *reader, uint64_t offset, size_t len)
{
	struct buf *frame = &reader->frame;
	size_t wanted = (size_t)MIN(len, reader->range.end - offset);
	char *to = wanted > frame->len ? buf_room(frame, wanted - frame->len) : NULL;

	if (to)
		frame->len +=
		    source_fill(reader->file, to, wanted - frame->len, offset + frame->len, NULL);
	return buf_str(frame);
}

static void
load_frame(struct page_reader *reader, uint64_t offset, struct buf *plain)
{
	struct frame_head head;

	plain->len = reader->frame.len = 0;
	if (reader->codec && offset < reader->range.end &&
	    frame_read_head(read_up_to(reader, offset, 2 * USUAL_PAGE_SIZE), &head) &&
	    frame_read(read_up_to(reader, offset, FRAME_HEAD_SIZE + head.size), &head) &&
	    head.kind == FRAME_PAGES)
		(void)!zstd_unpack_frame(reader->codec,
		    (struct str){reader->frame.data + FRAME_HEAD_SIZE, head.size}, plain,
		    LIMIT_FRAME);
}

static uint64_t
offset_of(const struct page_reader *reader, page_place place)
{
	return reader->range.start + ((place - 1) >> START_BITS);
}

struct page
page_read(struct page_reader *reader, page_place place)
{
	uint64_t offset = offset_of(reader, place);
	struct cached_pages *cached = &reader->cache[offset % PAGES_CACHED];
	size_t start = (size_t)((place - 1) % USUAL_PAGE_SIZE);

	if (cached->offset != offset)
		load_frame(reader, offset, &cached->plain);
	cached->offset = offset;

	struct page frame = {str_after(buf_str(&cached->plain), MIN(start, cached->plain.len))};
	struct str page = page_bytes(&frame);
	return (struct page){page, frame.is_wrong};
}

bool
page_check(struct page_reader *reader, page_place place, const struct page *page)
{
	if (page->is_wrong && !reader->damage)
		reader->damage = MIN(offset_of(reader, place), reader->range.end);
	return !page->is_wrong;
}
