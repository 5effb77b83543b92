/* Samples to the frames that Chrome DevTools draws. */
#include "format/cpuprofile/profile.h"
#include "stacks/flame_bars.h"
#include "store/sorter.h"

struct sample {
	int64_t time;
	uint32_t node;
};

struct chart {
	const struct node_tree *tree;
	struct flame_bars bars;
	struct buf path; /* of uint32_t: the nodes about to open, the innermost first */
	bool collecting; /* the top of the stack is the garbage collector */
};

static bool
is_open(const struct chart *chart, uint32_t node)
{
	uint32_t depth = node_tree_at(chart->tree, node)->depth;

	return !depth || flame_bars_has(&chart->bars, depth, node);
}

/* The collector goes on top of whatever was running. Any other node brings its own stack. */
static void
draw_sample(struct chart *chart, struct sample sample)
{
	bool collecting = sample.node == chart->tree->collector;
	uint32_t node = sample.node;

	if (collecting && !chart->collecting)
		flame_bars_open(&chart->bars, node, sample.time);
	if (chart->collecting && !collecting)
		flame_bars_close_above(
		    &chart->bars, flame_bars_depth(&chart->bars) - 1, sample.time);
	chart->collecting = collecting;
	if (collecting)
		return;
	for (; !is_open(chart, node); node = node_tree_at(chart->tree, node)->parent)
		BUF_PUSH(&chart->path, node);
	flame_bars_close_above(&chart->bars, node_tree_at(chart->tree, node)->depth, sample.time);
	for (; chart->path.len; BUF_POP(&chart->path, uint32_t))
		flame_bars_open(&chart->bars, *BUF_LAST(&chart->path, uint32_t), sample.time);
}

static bool
is_special(const struct node_tree *tree, uint32_t node)
{
	return node == tree->program || node == tree->idle || node == tree->collector;
}

/* V8 records (program) when it fails to walk the stack. */
static bool
is_failed_walk(const struct node_tree *tree, uint32_t before, uint32_t node, uint32_t after)
{
	return node == tree->program && !is_special(tree, before) && !is_special(tree, after) &&
	    node_tree_at(tree, before)->bottom == node_tree_at(tree, after)->bottom;
}

static bool
next_sample(struct sorter *sorter, struct sample *sample)
{
	struct sort_key key;
	struct str record;

	if (!sorter_next(sorter, &key, &record))
		return false;
	*sample = (struct sample){key.major, load_u32(record.ptr)};
	return true;
}

/* The last sample lasts the mean interval, or if it is the only one, until `profile_end`. */
static void
draw_samples(struct chart *chart, struct sorter *sorter, int128 profile_end)
{
	struct sample sample;
	struct sample next;
	uint32_t before = 0;
	uint64_t intervals = 0;

	if (!next_sample(sorter, &sample))
		return;

	int128 first_time = sample.time;
	for (; next_sample(sorter, &next); sample = next) {
		__builtin_prefetch(node_tree_at(chart->tree, next.node));
		if (!intervals++ || !is_failed_walk(chart->tree, before, sample.node, next.node))
			draw_sample(chart, sample);
		before = sample.node;
	}
	draw_sample(chart, sample);

	int128 end = intervals
	    ? sample.time + (sample.time - first_time + intervals / 2) / intervals
	    : MAX(profile_end, sample.time);
	flame_bars_close_above(&chart->bars, 0, (int64_t)MIN(end, INT64_MAX));
}

static ev_time
time_of_bound(const struct profile *profile, int128 bound)
{
	return profile->legacy ? bound : bound / (EV_SECOND / EV_US);
}

/* What the profile's times are counted from. */
static ev_time
origin_of(const struct profile *profile)
{
	return profile->timing == TIMES_ABSOLUTE ? 0 : time_of_bound(profile, profile->start);
}

/* Samples that have no times are spaced evenly over `length` nanoseconds. */
static void
sort_samples(struct profile *profile, struct sorter *sorter, int128 length)
{
	uint64_t count = profile_sample_count(profile);
	const uint32_t *node;

	for (uint64_t i = 0; i < count && (node = PAGED_ITEM(&profile->samples, uint32_t, i));
	     i++) {
		const int64_t *time = i < PAGED_COUNT(&profile->times, int64_t)
		    ? PAGED_ITEM(&profile->times, int64_t, i)
		    : NULL;
		struct sort_key key = {time ? *time : (int64_t)((length * i + count / 2) / count)};

		sorter_add_bytes(sorter, key, STR_OF(*node));
	}
	paged_file_free(&profile->samples);
	paged_file_free(&profile->times);
}

static struct text
fields_of(const struct node_tree *tree, const struct tree_node *node, struct buf *store)
{
	struct text shared = node_tree_text(tree, node->fields);
	char *start = buf_room(store, shared.len + 3 * (size_t)NUMBER_SIZE);

	if (!start)
		return TEXT("");

	char *to = put_text(start, shared);
	if (node->line)
		to = put_uint(PUT(to, "\tline="), node->line);
	if (node->column)
		to = put_uint(PUT(to, "\tcolumn="), node->column);
	return text_trusted(str_between(start, to));
}

static void
put_frames(struct profile *profile, struct flame_bars *frames, struct ev *ev, struct ev_sink *sink)
{
	const struct node_tree *tree = &profile->tree;
	ev_time origin = origin_of(profile);
	const struct flame_bar *frame;

	while ((frame = flame_bars_next(frames))) {
		const struct tree_node *node = node_tree_at(tree, frame->node);

		ev->time = origin + frame->start * EV_NS;
		ev->duration = ((ev_time)frame->end - frame->start) * EV_NS;
		ev->name = node_tree_text(tree, node->name);
		ev->fields = fields_of(tree, node, &profile->text);
		if (ev_check_time(ev, tree->diag))
			ev_put(sink, ev);
	}
}

void
profile_draw(struct profile *profile, struct text process, struct text track, struct ev_sink *sink)
{
	struct diag *diag = profile->tree.diag;
	struct sorter *sorter =
	    profile_sample_count(profile) ? sorter_open(SHARE_MEDIUM, diag) : NULL;

	if (!sorter)
		return;

	struct chart chart = {&profile->tree, flame_bars_new(diag), buf_new(diag)};
	int128 end = (time_of_bound(profile, profile->end) - origin_of(profile)) / EV_NS;

	if (profile->timing == TIMES_NONE && end <= 0)
		diag_damage(diag, "cpuprofile.no_times",
		    "the samples have no times, and the profile no length; drew all at its start");
	else if (profile->timing != TIMES_ABSOLUTE && !profile->has_start)
		diag_warn(diag, "cpuprofile.no_start", "the profile has no \"startTime\"; took 0");
	node_tree_link(&profile->tree);
	sort_samples(profile, sorter, MAX(0, MIN(end, INT64_MAX)));
	draw_samples(&chart, sorter, profile->end ? end : INT64_MIN);
	sorter_close(sorter);
	put_frames(profile, &chart.bars,
	    &(struct ev){.kind = EV_SLICE, .process = process, .track = track}, sink);
	flame_bars_free(&chart.bars);
	buf_free(&chart.path);
}
