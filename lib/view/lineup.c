#include "view/lineup.h"

#include "select/pattern.h"

#define COUNTER_HEIGHT 3

/* A track grows to this to show a row. Beyond it the track scrolls, so that the others stay in
 * sight. */
#define GROWN_HEIGHT 6

struct lineup
lineup_new(struct picture *picture, struct diag *diag)
{
	struct lineup lineup = {picture, buf_new(diag), buf_new(diag)};

	for (uint32_t i = 0; i < picture_track_count(picture); i++) {
		const struct picture_track *track = picture_track(picture, i);

		if (track->row_count)
			BUF_PUSH(&lineup.entries, ((struct lineup_entry){track->process, i, 1, 1}));
	}
	return lineup;
}

void
lineup_free(struct lineup *lineup)
{
	BUFS_FREE(&lineup->entries, &lineup->lines);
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

static void
add_lines(struct lineup *lineup, uint32_t entry, uint32_t count)
{
	for (uint32_t number = 0; number < count; number++)
		BUF_PUSH(&lineup->lines, ((struct lineup_line){entry, number}));
}

void
lineup_update(struct lineup *lineup)
{
	uint32_t count = (uint32_t)lineup_entry_count(lineup);
	uint32_t process = 0;
	uint32_t listed = 0;

	lineup->lines.len = 0;
	for (uint32_t i = 0; i < count; i++)
		add_lines(lineup, i,
		    lineup_entry(lineup, i)->is_pinned ? lineup_entry(lineup, i)->height : 0);
	lineup->pinned_lines = lineup_line_count(lineup);
	for (uint32_t i = 0; i < count; i++) {
		const struct lineup_entry *entry = lineup_entry(lineup, i);

		if (entry->track == NO_TRACK) {
			process = i;
			listed = 0;
		} else if (lineup_lists(lineup, entry)) {
			uint32_t shown = lineup_entry(lineup, process)->height;

			add_lines(lineup, process, !listed);
			if (listed < shown)
				add_lines(lineup, i, entry->height);
			else if (listed && listed == shown)
				BUF_PUSH(&lineup->lines, ((struct lineup_line){process, 1}));
			listed++;
		}
	}
}

/* SIZE_MAX if it has none. */
static size_t
first_line_of(struct lineup *lineup, const struct lineup_entry *entry)
{
	lineup_update(lineup);
	for (size_t i = 0; i < lineup_line_count(lineup); i++) {
		if (lineup_entry(lineup, lineup_line(lineup, i).entry) == entry)
			return i;
	}
	return SIZE_MAX;
}

size_t
lineup_reveal(struct lineup *lineup, uint32_t row)
{
	uint32_t number = row - picture_track_of(lineup->picture, row)->first_row;
	struct lineup_entry *process = NULL;

	BUF_EACH (struct lineup_entry, entry, &lineup->entries) {
		if (entry->track == NO_TRACK)
			process = entry;
		if (!process || entry->track != picture_row(lineup->picture, row)->track)
			continue;
		entry->height = MAX(entry->height, MIN(number + 1, GROWN_HEIGHT));
		if (number && number <= entry->skipped)
			entry->skipped = number - 1;
		if (number >= entry->skipped + entry->height)
			entry->skipped = number + 1 - entry->height;
		entry->skipped = MIN(entry->skipped,
		    picture_track_of(lineup->picture, row)->row_count - entry->height);
		entry->is_filtered_out = false;
		if (first_line_of(lineup, entry) == SIZE_MAX)
			process->height = ALL_TRACKS;
		return first_line_of(lineup, entry) + (number ? number - entry->skipped : 0);
	}
	return 0;
}
