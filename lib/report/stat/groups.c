#include "report/stat/groups.h"

#include "ev/args.h"
#include "report/table/sheet.h"

/* Leaves room to subtract two totals. */
#define MOST_TOTAL ((int128)1 << 124)

struct table
groups_new(struct diag *diag)
{
	return table_new(sizeof(struct group), diag);
}

void
groups_free(struct table *groups)
{
	for (size_t i = 0; i < table_count(groups); i++)
		histogram_free(&((struct group *)table_at(groups, i))->histogram);
	table_free(groups);
}

static void
add_figures(struct group *into, const struct group *from, struct diag *diag)
{
	int128 total = into->total + from->total;

	if (total > MOST_TOTAL || total < -MOST_TOTAL) {
		diag_fail(diag, "a total is too large to hold");
		return;
	}
	into->total = total;
	into->least = into->count ? MIN(into->least, from->least) : from->least;
	into->most = into->count ? MAX(into->most, from->most) : from->most;
	into->count += from->count;
}

void
group_add(struct group *group, int128 value, struct diag *diag)
{
	add_figures(group,
	    &(struct group){.total = value, .least = value, .most = value, .count = 1}, diag);
	histogram_add(&group->histogram, value, diag);
}

void
group_merge(struct group *into, const struct group *from, struct diag *diag)
{
	add_figures(into, from, diag);
	into->self += from->self;
	histogram_merge(&into->histogram, &from->histogram, diag);
}

/* By nearest rank. The two extremes are known exactly. */
static int128
percentile(const struct group *group, unsigned percent)
{
	uint64_t rank = (group->count * percent + 99) / 100;

	if (rank == group->count)
		return group->most;
	if (rank == 1)
		return group->least;

	int128 value = histogram_at(&group->histogram, rank);
	return MAX(group->least, MIN(value, group->most));
}

int128
group_figure(const struct group *group, enum stat_column column)
{
	if (!group || !group->count)
		return 0;

	int128 half = group->count / 2;
	switch (column) {
	case STAT_COUNT:
		return group->count;
	case STAT_TOTAL:
		return group->total;
	case STAT_SELF:
		return group->self;
	case STAT_MEAN:
		return (group->total + (group->total < 0 ? -half : half)) / group->count;
	case STAT_MEDIAN:
		return percentile(group, 50);
	case STAT_P99:
		return percentile(group, 99);
	default:
		return group->most;
	}
}

/* "-" stands for none, so a value that is just that keeps its quote. */
static struct text
shown_value(struct text fields, struct text key)
{
	struct text value = ev_find_field(fields, key);

	if (!value.ptr)
		return TEXT("-");
	if (*key.ptr == '@')
		return value;
	return text_equal(ev_unquoted(value), TEXT("-")) ? TEXT("'-") : ev_unquoted(value);
}

/* Names may come later, so until groups_take_titles() a track is two columns of ids. */
static void
add_column(struct buf *to, const struct stat_key *key, const struct ev *ev)
{
	if (key->kind == KEY_NAME)
		text_add(to, ev->name);
	else if (key->kind == KEY_CATEGORY)
		text_add(to, shown_value(ev->fields, TEXT("@cat")));
	else if (key->kind == KEY_FIELD)
		text_add(to, shown_value(ev->fields, key->name));
	else
		text_add(to, ev->process);
	if (key->kind == KEY_TRACK) {
		buf_add_byte(to, '\t');
		text_add(to, ev->track);
	}
}

struct group *
groups_find(
    struct table *groups, const struct stat_options *options, const struct ev *ev, struct buf *key)
{
	if (!options->key_count)
		return table_add(groups, text_str(ev->name), NULL);
	key->len = 0;
	for (size_t i = 0; i < options->key_count; i++) {
		if (i)
			buf_add_byte(key, '\t');
		add_column(key, &options->keys[i], ev);
	}
	return table_add(groups, buf_str(key), NULL);
}

static bool
is_place(enum stat_key_kind kind)
{
	return kind == KEY_PROCESS || kind == KEY_TRACK;
}

static void
add_title(struct buf *to, enum stat_key_kind kind, struct text *ids, struct ev_tracks *tracks)
{
	struct text first = take_cell(ids);
	size_t start = to->len;
	const struct ev_process *process;
	const struct ev_track *track;

	if (!is_place(kind)) {
		text_add(to, first);
		return;
	}
	if (kind == KEY_PROCESS && (process = ev_tracks_process(tracks, first)))
		ev_add_process_title(to, process, false);
	if (kind == KEY_TRACK && (track = ev_tracks_add(tracks, first, take_cell(ids), 0)))
		ev_add_track_title(to, track, false);
	if (to->len == start)
		buf_add_byte(to, '-');
}

static bool
has_ids(const struct stat_options *options)
{
	for (size_t i = 0; i < options->key_count; i++) {
		if (is_place(options->keys[i].kind))
			return true;
	}
	return false;
}

void
groups_take_titles(
    struct table *groups, const struct stat_options *options, struct ev_tracks *tracks)
{
	struct diag *diag = groups->entries.diag;
	struct table titled = groups_new(diag);
	struct buf key = buf_new(diag);

	if (!has_ids(options))
		return;
	for (size_t i = 0; i < table_count(groups); i++) {
		const struct group *group = table_at(groups, i);
		struct text ids = text_trusted(table_key(groups, group));
		struct group *joined;

		key.len = 0;
		for (size_t column = 0; column < options->key_count; column++) {
			if (column)
				buf_add_byte(&key, '\t');
			add_title(&key, options->keys[column].kind, &ids, tracks);
		}
		if (group->count && (joined = table_add(&titled, buf_str(&key), NULL)))
			group_merge(joined, group, diag);
	}
	buf_free(&key);
	groups_free(groups);
	*groups = titled;
}
