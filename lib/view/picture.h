/* The rows of an indexed file, as view/recorder.h kept them. Only the list of tracks is held. */
#ifndef VIEW_PICTURE_H
#define VIEW_PICTURE_H

#include "base/slabs.h"
#include "ev/tracks.h"
#include "index/index.h"
#include "view/bar.h"

/* A row of 2^64 bars has no more. */
#define MOST_LEVELS 16

struct picture_process {
	struct text id;
	struct ev_naming naming;
};

/* A track of the trace with all its lanes, or one series of a counter. */
struct picture_track {
	uint32_t process;
	uint32_t parent; /* its number plus 1, or 0. A series has the track of its events */
	struct text id;
	struct ev_naming naming; /* of a series, its name, @id and key */
	struct text unit;
	uint32_t first_row, row_count; /* by lane, and then by depth */
	struct bar all; /* stands for the rows at the top, but counts the bars of every row */
	bool is_counter;
};

struct picture_row {
	page_place root;
	uint32_t track, depth;
};

struct picture {
	struct page_reader pages; /* its `damage` says that some row was not all there */
	struct name_list names;
	struct buf processes, tracks, rows;
	struct ev_window extent; /* of the trace, or EV_NO_WINDOW */
	struct slabs texts;
	struct buf bars[MOST_LEVELS], children[MOST_LEVELS];
};

/* The file of the index must outlast it. Call picture_close() whatever comes of it. */
void picture_open(struct picture *picture, const struct index *index, struct diag *diag);
void picture_close(struct picture *picture);

static inline uint32_t
picture_track_count(const struct picture *picture)
{
	return (uint32_t)BUF_COUNT(&picture->tracks, struct picture_track);
}

static inline const struct picture_track *
picture_track(const struct picture *picture, uint32_t number)
{
	return &BUF_ITEMS(&picture->tracks, struct picture_track)[number];
}

static inline const struct picture_process *
picture_process(const struct picture *picture, uint32_t number)
{
	return &BUF_ITEMS(&picture->processes, struct picture_process)[number];
}

static inline const struct picture_row *
picture_row(const struct picture *picture, uint32_t number)
{
	return &BUF_ITEMS(&picture->rows, struct picture_row)[number];
}

static inline const struct picture_track *
picture_track_of(const struct picture *picture, uint32_t row)
{
	return picture_track(picture, picture_row(picture, row)->track);
}

/* A track has the style of its longest slice. */
static inline bool
track_has_style(const struct picture_track *track, enum bar_style style)
{
	return !track->is_counter && label_style(track->all.label) == style;
}

static inline bool
track_has_states(const struct picture_track *track)
{
	return track_has_style(track, BAR_STATE) || track_has_style(track, BAR_ASLEEP);
}

/* Whether the next row holds the children of this one. */
static inline bool
picture_has_row_below(const struct picture *picture, uint32_t row)
{
	return row + 1 < BUF_COUNT(&picture->rows, struct picture_row) &&
	    picture_row(picture, row + 1)->depth;
}

/* It lasts until the picture is next read. */
static inline struct text
picture_name(const struct picture *picture, uint32_t label)
{
	return name_list_at(&picture->names, label_name(label));
}

/* These append what a person should see. */
void picture_add_process_title(const struct picture *picture, uint32_t number, struct buf *to);
void picture_add_track_title(const struct picture *picture, uint32_t number, struct buf *to);

/*
 * The first member of its owner's struct. It is shown the bars that meet or touch the window.
 *
 * opens  says whether a bar that stands for several is too coarse. Its neighbours may then be
 *        replaced by finer ones too.
 * visit  takes a bar, and is false to end the walk. It may narrow the window, and must not walk.
 */
struct bar_walk {
	bool (*opens)(struct bar_walk *walk, const struct bar *bar);
	bool (*visit)(struct bar_walk *walk, const struct bar *bar);
	struct ev_window window;
	bool goes_back; /* in time */
};

void picture_walk(struct picture *picture, uint32_t row, struct bar_walk *walk);

#endif
