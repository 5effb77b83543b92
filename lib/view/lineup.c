#include "view/lineup.h"

#include <stdlib.h>

#include "select/pattern.h"

#define COUNTER_HEIGHT 3

/* A track grows to this to show a row. Beyond it the track scrolls, so that the others stay in
 * sight. */
#define GROWN_HEIGHT 6

struct lineup
lineup_new(struct picture *picture, struct diag *diag)
{
	struct lineup lineup = {picture, buf_new(diag), buf_new(diag), buf_new(diag)};
	bool has_room =
	    BUF_SLOT(&lineup.shown, bool, BUF_COUNT(&picture->rows, struct picture_row));

	for (uint32_t i = 0; has_room && i < picture_track_count(picture); i++) {
		const struct picture_track *track = picture_track(picture, i);

		if (track->row_count)
			BUF_PUSH(&lineup.entries, ((struct lineup_entry){track->process, i, 1, 1}));
	}
	return lineup;
}

void
lineup_free(struct lineup *lineup)
{
	BUFS_FREE(&lineup->entries, &lineup->shown, &lineup->lines);
}

uint32_t
lineup_full_height(const struct picture_track *track)
{
	return track->is_counter ? COUNTER_HEIGHT : track->row_count;
}

static bool
holds_a_word(struct text title, struct text words)
{
	for (struct str rest = text_str(words); rest.len;) {
		struct str word = {rest.ptr, rest.len - str_find(rest, STR(",")).len};

		if (str_trim(word).len && text_holds(title, text_trusted(str_trim(word))))
			return true;
		rest = str_after(rest, MIN(word.len + 1, rest.len));
	}
	return !words.len;
}

void
lineup_filter(struct lineup *lineup, struct text words)
{
	struct buf title = buf_new(lineup->lines.diag);

	BUF_EACH (struct lineup_entry, entry, &lineup->entries) {
		if (entry->track == NO_TRACK)
			continue;
		title.len = 0;
		picture_add_process_title(lineup->picture, entry->process, &title);
		buf_add_byte(&title, ' ');
		picture_add_track_title(lineup->picture, entry->track, &title);
		entry->is_filtered_out = !holds_a_word(text_in(&title), words);
	}
	buf_free(&title);
}

void
lineup_unfold(struct lineup *lineup, struct lineup_entry *entry, bool is_whole)
{
	const struct picture_track *track = picture_track(lineup->picture, entry->track);

	for (uint32_t i = 0; i < track->row_count; i++)
		BUF_ITEMS(&lineup->shown, bool)[track->first_row + i] = is_whole || !i;
	entry->height = is_whole ? lineup_full_height(track) : 1;
}

static void
add_track_lines(struct lineup *lineup, uint32_t number)
{
	const struct lineup_entry *entry = lineup_entry(lineup, number);
	const struct picture_track *track = picture_track(lineup->picture, entry->track);
	struct lineup_line line = {number, 0, track->first_row};

	for (; line.number < entry->height && line.row < track->first_row + track->row_count;
	     line.row += !track->is_counter) {
		if (track->is_counter || lineup_shows(lineup, line.row)) {
			BUF_PUSH(&lineup->lines, line);
			line.number++;
		}
	}
}

void
lineup_update(struct lineup *lineup)
{
	uint32_t count = (uint32_t)lineup_entry_count(lineup);
	uint32_t process = 0;
	uint32_t listed = 0;

	lineup->lines.len = 0;
	for (uint32_t i = 0; i < count; i++) {
		if (lineup_entry(lineup, i)->is_pinned)
			add_track_lines(lineup, i);
	}
	lineup->pinned_lines = lineup_line_count(lineup);
	for (uint32_t i = 0; i < count; i++) {
		const struct lineup_entry *entry = lineup_entry(lineup, i);

		if (entry->track == NO_TRACK) {
			process = i;
			listed = 0;
		} else if (lineup_lists(lineup, entry)) {
			uint32_t shown = lineup_entry(lineup, process)->height;

			if (!listed)
				BUF_PUSH(&lineup->lines, ((struct lineup_line){process, 0}));
			if (listed < shown)
				add_track_lines(lineup, i);
			else if (listed && listed == shown)
				BUF_PUSH(&lineup->lines, ((struct lineup_line){process, 1}));
			listed++;
		}
	}
}

/* Past GROWN_HEIGHT, the row takes the place of the one furthest from it, but for the first. */
static void
show_row(struct lineup *lineup, struct lineup_entry *entry, uint32_t row)
{
	const struct picture_track *track = picture_track(lineup->picture, entry->track);
	bool *shown = BUF_ITEMS(&lineup->shown, bool);
	uint32_t furthest = row;
	bool is_first = true;

	if (shown[row] || track->is_counter)
		return;
	for (uint32_t other = track->first_row;
	     entry->height >= GROWN_HEIGHT && other < track->first_row + track->row_count;
	     other++) {
		if (shown[other] && !is_first &&
		    llabs((int64_t)other - row) > llabs((int64_t)furthest - row))
			furthest = other;
		is_first &= !shown[other];
	}
	entry->height += furthest == row;
	shown[furthest] = false;
	shown[row] = true;
}

/* SIZE_MAX if it has none. */
static size_t
line_of(struct lineup *lineup, uint32_t row)
{
	lineup_update(lineup);
	for (size_t i = 0; i < lineup_line_count(lineup); i++) {
		struct lineup_line line = lineup_line(lineup, i);

		if (line.row == row && lineup_entry(lineup, line.entry)->track != NO_TRACK)
			return i;
	}
	return SIZE_MAX;
}

size_t
lineup_reveal(struct lineup *lineup, uint32_t row)
{
	struct lineup_entry *process = NULL;

	BUF_EACH (struct lineup_entry, entry, &lineup->entries) {
		if (entry->track == NO_TRACK)
			process = entry;
		if (!process || entry->track != picture_row(lineup->picture, row)->track)
			continue;
		show_row(lineup, entry, row);
		entry->is_filtered_out = false;
		if (line_of(lineup, row) == SIZE_MAX)
			process->height = ALL_TRACKS;
		return line_of(lineup, row);
	}
	return 0;
}
