/* Which rows of a picture are shown, and in what order: processes and tracks that fold. */
#ifndef VIEW_LINEUP_H
#define VIEW_LINEUP_H

#include "view/picture.h"

#define NO_TRACK UINT32_MAX
#define ALL_TRACKS UINT32_MAX

/* A process, or a track of the process before it. */
struct lineup_entry {
	uint32_t process;
	uint32_t track; /* NO_TRACK for a process */
	uint32_t height; /* the lines that a track is given, or how many tracks a process shows */
	uint32_t need; /* the lines that would show all that it had in the window of the last fit */
	bool is_pinned, is_filtered_out;
};

/* One line of a track. A process has its title, and a second for the tracks that it leaves out. */
struct lineup_line {
	uint32_t entry, number; /* from 0 among the lines of the entry */
	uint32_t row; /* of a track */
};

struct lineup {
	struct picture *picture;
	struct buf entries;
	struct buf shown; /* a bool for each row. A track of slices has one set for each line */
	struct buf lines; /* those of pinned tracks come first */
	size_t pinned_lines;
	bool hides_idle; /* tracks that need no line */
};

struct lineup lineup_new(struct picture *picture, struct diag *diag);
void lineup_free(struct lineup *lineup);

/*
 * Orders, folds and sizes all entries, so that the first `room` lines show the most of a window.
 * The track `first`, if it is one, goes ahead wherever some must stay out of sight.
 */
void lineup_fit(struct lineup *lineup, struct ev_window window, size_t room, uint32_t first);

/* Keeps the tracks whose title, or whose process's, has one of some words with commas between. */
void lineup_filter(struct lineup *lineup, struct text words);

/* Whether a track has lines under its process, if that shows it. */
static inline bool
lineup_lists(const struct lineup *lineup, const struct lineup_entry *entry)
{
	return !entry->is_pinned && !entry->is_filtered_out && (entry->need || !lineup->hides_idle);
}

static inline bool
lineup_shows(const struct lineup *lineup, uint32_t row)
{
	return BUF_ITEMS(&lineup->shown, bool)[row];
}

/* Gives a track all the lines that it can fill, or else just its first. */
void lineup_unfold(struct lineup *lineup, struct lineup_entry *entry, bool is_whole);

/* Call this after changing entries. */
void lineup_update(struct lineup *lineup);

/* Unfolds what hides a row, and returns its line. */
size_t lineup_reveal(struct lineup *lineup, uint32_t row);

/* The most lines that a track can fill. */
uint32_t lineup_full_height(const struct picture_track *track);

static inline size_t
lineup_line_count(const struct lineup *lineup)
{
	return BUF_COUNT(&lineup->lines, struct lineup_line);
}

static inline struct lineup_line
lineup_line(const struct lineup *lineup, size_t number)
{
	return BUF_ITEMS(&lineup->lines, struct lineup_line)[number];
}

static inline struct lineup_entry *
lineup_entry(const struct lineup *lineup, size_t number)
{
	return &BUF_ITEMS(&lineup->entries, struct lineup_entry)[number];
}

static inline size_t
lineup_entry_count(const struct lineup *lineup)
{
	return BUF_COUNT(&lineup->entries, struct lineup_entry);
}

#endif
