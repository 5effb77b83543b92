#include "view/picture.h"

#include "io/frames.h"

static struct text
keep_text(struct picture *picture, struct text text)
{
	char *copy = slabs_take(&picture->texts, text.len + 1, 1, picture->rows.diag);

	return copy ? text_trusted(str_between(copy, put_bytes(copy, text.ptr, text.len)))
		    : TEXT("");
}

static struct ev_naming
read_naming(struct picture *picture, struct page *page, struct text *id)
{
	*id = keep_text(picture, page_text(page));

	struct ev_naming naming = {{keep_text(picture, page_text(page))}};
	ev_time sort = page_length(page);
	naming.has_sort = sort;
	naming.sort = (int64_t)(sort - 1 + INT64_MIN);
	return naming;
}

static void
add_track(struct picture *picture, struct page *page, struct picture_track track)
{
	struct page rows = {page_bytes(page)};
	struct bar_coder coder = {EV_TIME_MIN, 0, 1, track.is_counter, true};

	track.first_row = (uint32_t)BUF_COUNT(&picture->rows, struct picture_row);
	for (uint32_t depth = 0; page_has_more(&rows); depth++, track.row_count++) {
		uint64_t number = page_number(&rows, UINT64_MAX);

		if (number % 2)
			depth = 0;
		BUF_PUSH(&picture->rows,
		    ((struct picture_row){number / 2, picture_track_count(picture), depth}));
	}
	page_expect(page, !rows.is_wrong);
	if (track.row_count)
		bar_read(&coder, &track.all, page, page);
	BUF_PUSH(&picture->tracks, track);
}

static void
read_tracks(struct picture *picture, struct page *page)
{
	uint64_t processes = page_number(page, page->rest.len);

	for (uint64_t i = 0; i < processes && !page->is_wrong; i++) {
		struct picture_process process;

		process.naming = read_naming(picture, page, &process.id);
		BUF_PUSH(&picture->processes, process);
	}

	uint64_t count = page_number(page, processes ? page->rest.len : 0);
	for (uint64_t i = 0; i < count && !page->is_wrong; i++) {
		struct picture_track track = {(uint32_t)page_number(page, processes - 1)};

		track.parent = (uint32_t)page_number(page, count);
		track.naming = read_naming(picture, page, &track.id);
		add_track(picture, page, track);
	}
}

/* A lone "value" says nothing. */
static void
read_series(struct picture *picture, struct page *page, uint32_t tracks, struct buf *title)
{
	uint32_t parent = (uint32_t)page_number(page, tracks - 1);
	struct picture_track series = {
	    picture_track(picture, parent)->process, parent + 1, TEXT(""), .is_counter = true};

	text_keep(title, page_text(page));
	for (int part = 0; part < 2; part++) {
		struct text text = page_text(page);

		if (text.len && !(title->len && text_equal(text, TEXT("value")))) {
			buf_add(title, title->len ? STR(" ") : STR(""));
			text_add(title, text);
		}
	}
	series.naming.name = keep_text(picture, text_in(title));
	series.unit = keep_text(picture, page_text(page));
	add_track(picture, page, series);
}

void
picture_open(struct picture *picture, const struct index *index, struct diag *diag)
{
	const struct index_tail *tail = &index->tail;
	struct buf title = buf_new(diag);

	*picture = (struct picture){.processes = title, title, title, index->extent};
	for (size_t i = 0; i < MOST_LEVELS; i++)
		picture->bars[i] = picture->children[i] = buf_new(diag);
	page_reader_open(&picture->pages, index->pages.file,
	    (struct page_range){tail->picture_pages, tail->file_size}, diag);

	struct page page = page_read(&picture->pages, tail->picture_root);
	page_place names = page_number(&page, tail->picture_root);
	read_tracks(picture, &page);

	uint32_t tracks = picture_track_count(picture);
	while (page_has_more(&page) && page_expect(&page, tracks) && !diag->stopped)
		read_series(picture, &page, tracks, &title);
	if (!page_check(&picture->pages, tail->picture_root, &page) || diag->stopped)
		picture->processes.len = picture->tracks.len = picture->rows.len = 0;
	picture->names = name_list_open(&picture->pages, names);
	buf_free(&title);
}

void
picture_close(struct picture *picture)
{
	page_reader_free(&picture->pages);
	name_list_free(&picture->names);
	BUFS_FREE(&picture->processes, &picture->tracks, &picture->rows);
	slabs_free(&picture->texts);
	for (size_t i = 0; i < MOST_LEVELS; i++)
		BUFS_FREE(&picture->bars[i], &picture->children[i]);
}

void
picture_add_process_title(const struct picture *picture, uint32_t number, struct buf *to)
{
	const struct picture_process *process = picture_process(picture, number);

	ev_add_process_title(to, &(struct ev_process){process->id, 0, process->naming}, true);
}

static struct text
own_title(const struct picture_track *track)
{
	return track->naming.name.len ? track->naming.name : ev_unquoted(track->id);
}

void
picture_add_track_title(const struct picture *picture, uint32_t number, struct buf *to)
{
	const struct picture_track *track = picture_track(picture, number);
	struct text owner =
	    track->is_counter ? own_title(picture_track(picture, track->parent - 1)) : TEXT("");

	if (owner.len && !text_equal(owner, own_title(track))) {
		text_add(to, owner);
		buf_add_byte(to, ' ');
	}
	text_add(to, own_title(track));
}
