#include "view/lineup.h"

#include "select/pattern.h"

#define COUNTER_HEIGHT 3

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
	bool has_title = false;

	lineup->lines.len = 0;
	for (uint32_t i = 0; i < count; i++)
		add_lines(lineup, i,
		    lineup_entry(lineup, i)->is_pinned ? lineup_entry(lineup, i)->height : 0);
	lineup->pinned_lines = lineup_line_count(lineup);
	for (uint32_t i = 0; i < count; i++) {
		const struct lineup_entry *entry = lineup_entry(lineup, i);

		if (entry->track == NO_TRACK) {
			process = i;
			has_title = false;
		} else if (!entry->is_pinned && !entry->is_filtered_out &&
		    (entry->need || !lineup->hides_idle)) {
			add_lines(lineup, process, !has_title);
			add_lines(
			    lineup, i, lineup_entry(lineup, process)->height ? entry->height : 0);
			has_title = true;
		}
	}
}

size_t
lineup_reveal(struct lineup *lineup, uint32_t row)
{
	const struct picture_track *track = picture_track_of(lineup->picture, row);
	uint32_t number = row - track->first_row;
	const struct lineup_entry *found = NULL;
	struct lineup_entry *process = NULL;

	BUF_EACH (struct lineup_entry, entry, &lineup->entries) {
		if (entry->track == NO_TRACK)
			process = entry;
		if (entry->track != picture_row(lineup->picture, row)->track)
			continue;
		if (process && !entry->is_pinned)
			process->height = 1;
		entry->height = MAX(entry->height, number + 1);
		entry->is_filtered_out = false;
		found = entry;
	}
	lineup_update(lineup);
	for (size_t i = 0; i < lineup_line_count(lineup); i++) {
		if (lineup_entry(lineup, lineup_line(lineup, i).entry) == found)
			return i + number;
	}
	return 0;
}
