/*
 * Samples to the frames that Chrome DevTools draws. Each frame takes its place on a spill array
 * when it opens and gets its end when it closes, so that the array reads by start, parents first.
 */
#include "format/cpuprofile/profile.h"
#include "order/sorter.h"

#define SORT_BUDGET (8 * MIB)

struct sample {
	int64_t time;
	uint32_t node;
};

struct frame {
	int64_t start, end;
	uint64_t node;
};

struct open_frame {
	struct frame frame;
	uint64_t index; /* in the array */
};

struct chart {
	const struct call_tree *tree;
	struct spill_array frames;
	struct buf stack; /* of open_frame */
	struct buf path; /* of uint32_t: the nodes about to open, the innermost first */
	bool collecting; /* the top of the stack is the garbage collector */
};

static size_t
depth_of(const struct chart *chart)
{
	return BUF_COUNT(&chart->stack, struct open_frame);
}

static void
open_frame(struct chart *chart, uint32_t node, int64_t time)
{
	struct open_frame open = {{.start = time, .node = node}, chart->frames.count};

	SPILL_ARRAY_ADD(&chart->frames, open.frame);
	BUF_PUSH(&chart->stack, open);
}

static void
close_frames_above(struct chart *chart, size_t depth, int64_t time)
{
	for (; depth_of(chart) > depth; BUF_POP(&chart->stack, struct open_frame)) {
		struct open_frame *open = BUF_LAST(&chart->stack, struct open_frame);

		open->frame.end = time;
		spill_array_set(&chart->frames, open->index, &open->frame);
	}
}

static bool
is_open(const struct chart *chart, uint32_t node)
{
	uint32_t depth = call_tree_at(chart->tree, node)->depth;

	return !depth ||
	    (depth <= depth_of(chart) &&
		BUF_ITEMS(&chart->stack, struct open_frame)[depth - 1].frame.node == node);
}

/* The collector goes on top of whatever was running. Any other node brings its own stack. */
static void
draw_sample(struct chart *chart, struct sample sample)
{
	bool collecting = sample.node == chart->tree->collector;
	uint32_t node = sample.node;

	if (collecting && !chart->collecting)
		open_frame(chart, node, sample.time);
	if (chart->collecting && !collecting)
		close_frames_above(chart, depth_of(chart) - 1, sample.time);
	chart->collecting = collecting;
	if (collecting)
		return;
	for (; !is_open(chart, node); node = call_tree_at(chart->tree, node)->parent)
		BUF_PUSH(&chart->path, node);
	close_frames_above(chart, call_tree_at(chart->tree, node)->depth, sample.time);
	for (; chart->path.len; BUF_POP(&chart->path, uint32_t))
		open_frame(chart, *BUF_LAST(&chart->path, uint32_t), sample.time);
}

static bool
is_special(const struct call_tree *tree, uint32_t node)
{
	return node == tree->program || node == tree->idle || node == tree->collector;
}

/* V8 records (program) when it fails to walk the stack. */
static bool
is_failed_walk(const struct call_tree *tree, uint32_t before, uint32_t node, uint32_t after)
{
	return node == tree->program && !is_special(tree, before) && !is_special(tree, after) &&
	    call_tree_at(tree, before)->bottom == call_tree_at(tree, after)->bottom;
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
		if (!intervals++ || !is_failed_walk(chart->tree, before, sample.node, next.node))
			draw_sample(chart, sample);
		before = sample.node;
	}
	draw_sample(chart, sample);

	int128 end = intervals
	    ? sample.time + (sample.time - first_time + intervals / 2) / intervals
	    : MAX(profile_end, sample.time);
	close_frames_above(chart, 0, (int64_t)MIN(end, INT64_MAX));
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
	uint64_t count = profile->samples.count;
	const uint32_t *node;

	for (uint64_t i = 0; (node = spill_array_next(&profile->samples)); i++) {
		const int64_t *time = spill_array_next(&profile->times);
		struct sort_key key = {time ? *time : (int64_t)((length * i + count / 2) / count)};

		sorter_add_bytes(sorter, key, STR_OF(*node));
	}
	spill_array_free(&profile->samples);
	spill_array_free(&profile->times);
}

static struct text
fields_of(const struct call_tree *tree, const struct call_node *node, struct buf *store)
{
	struct text shared = call_tree_text(tree, node->fields);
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
put_frames(struct profile *profile, struct spill_array *frames, struct ev *ev, struct ev_sink *sink)
{
	const struct call_tree *tree = &profile->tree;
	ev_time origin = origin_of(profile);
	const struct frame *frame;

	while ((frame = spill_array_next(frames))) {
		const struct call_node *node = call_tree_at(tree, (uint32_t)frame->node);

		ev->time = origin + frame->start * EV_NS;
		ev->duration = ((ev_time)frame->end - frame->start) * EV_NS;
		ev->name = call_tree_text(tree, node->name);
		ev->fields = fields_of(tree, node, &profile->text);
		if (ev_check_time(ev, tree->diag))
			ev_put(sink, ev);
	}
}

void
profile_draw(struct profile *profile, struct text process, struct text track, struct ev_sink *sink)
{
	struct diag *diag = profile->tree.diag;
	struct sorter *sorter = profile->samples.count ? sorter_open(SORT_BUDGET, diag) : NULL;

	if (!sorter)
		return;

	struct chart chart = {&profile->tree, spill_array_new(sizeof(struct frame), diag),
	    buf_new(diag), buf_new(diag)};
	int128 end = (time_of_bound(profile, profile->end) - origin_of(profile)) / EV_NS;

	if (profile->timing == TIMES_NONE && end <= 0)
		diag_damage(diag, "cpuprofile.no_times",
		    "the samples have no times, and the profile no length; drew all at its start");
	else if (profile->timing != TIMES_ABSOLUTE && !profile->has_start)
		diag_warn(diag, "cpuprofile.no_start", "the profile has no \"startTime\"; took 0");
	call_tree_link(&profile->tree);
	sort_samples(profile, sorter, MAX(0, MIN(end, INT64_MAX)));
	draw_samples(&chart, sorter, profile->end ? end : INT64_MIN);
	sorter_close(sorter);
	put_frames(profile, &chart.frames,
	    &(struct ev){.kind = EV_SLICE, .process = process, .track = track}, sink);
	spill_array_free(&chart.frames);
	buf_free(&chart.stack);
	buf_free(&chart.path);
}
