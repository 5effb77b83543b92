/* Samples to the frames that Chrome DevTools draws. */
#include <stdlib.h>

#include "ev/feed.h"
#include "format/cpuprofile/hot_lines.h"
#include "store/sorter.h"

struct sample {
	int64_t time;
	uint32_t node;
};

/* Frames that open together: those above a depth, up to the next layer. */
struct layer {
	int64_t start;
	uint64_t serial;
	size_t base;
};

/* Frames of a layer that also close together. A sample makes at most two, however deep it is. */
struct run {
	int64_t start, end;
	uint32_t innermost, count;
};

struct chart {
	const struct node_tree *tree;
	struct buf stack; /* of uint32_t: the open nodes */
	struct buf layers;
	uint64_t layer_count;
	struct sorter *runs; /* by start, parents first */
	bool collecting; /* the top of the stack is the garbage collector */

	/* For hot lines, in place of the runs. */
	struct buf times; /* of node_time */
	int64_t now;
};

static size_t
depth_of(const struct chart *chart)
{
	return BUF_COUNT(&chart->stack, uint32_t);
}

/* Fills in a node and its callers, which come before it. */
static inline void
list_path(const struct node_tree *tree, uint32_t node, uint32_t *path, size_t count)
{
	/* V8 mostly numbers a callee just after its caller. */
	for (size_t back = 0; back < count; back += CACHE_LINE / sizeof(struct tree_node))
		PREFETCH((uintptr_t)node_tree_at(tree, node) - back * sizeof(struct tree_node));
	for (; count; node = node_tree_at(tree, node)->parent)
		path[--count] = node;
}

static void
open_layer(struct chart *chart, uint32_t innermost, size_t count, int64_t time)
{
	struct layer *layer = count ? BUF_NEW(&chart->layers, struct layer) : NULL;

	if (!layer)
		return;
	*layer = (struct layer){time, chart->layer_count++, depth_of(chart)};

	uint32_t *path = buf_new_item(&chart->stack, count * sizeof *path);
	if (path)
		list_path(chart->tree, innermost, path, count);
}

static void
close_above(struct chart *chart, size_t depth, int64_t time)
{
	while (depth_of(chart) > depth) {
		const struct layer *layer = BUF_LAST(&chart->layers, struct layer);
		size_t base = MAX(layer->base, depth);
		struct run run = {layer->start, time, *BUF_LAST(&chart->stack, uint32_t),
		    (uint32_t)(depth_of(chart) - base)};

		if (chart->runs)
			sorter_add_bytes(chart->runs,
			    (struct sort_key){(int64_t)layer->serial, {base}}, STR_OF(run));
		chart->stack.len = base * sizeof(uint32_t);
		if (base == layer->base)
			BUF_POP(&chart->layers, struct layer);
	}
}

/* The depth of the innermost open node that is this one or a caller. */
static size_t
open_depth(const struct chart *chart, uint32_t node)
{
	const uint32_t *stack = BUF_ITEMS(&chart->stack, uint32_t);
	size_t depth = node_tree_at(chart->tree, node)->depth;

	for (; depth && (depth > depth_of(chart) || stack[depth - 1] != node); depth--)
		node = node_tree_at(chart->tree, node)->parent;
	return depth;
}

/* Gives the time up to a sample to the top of the stack. */
static void
pass_time(struct chart *chart, int64_t time)
{
	size_t depth = depth_of(chart);
	bool is_over_node = chart->collecting && depth > 1;
	struct node_time *top = depth
	    ? BUF_SLOT(&chart->times, struct node_time,
		  BUF_ITEMS(&chart->stack, uint32_t)[depth - 1 - is_over_node])
	    : NULL;

	if (top)
		*(is_over_node ? &top->collecting : &top->self) +=
		    (uint64_t)time - (uint64_t)chart->now;
	chart->now = time;
}

/* The collector goes on top of whatever was running. Any other node brings its own stack. */
static void
draw_sample(struct chart *chart, struct sample sample)
{
	bool collecting = sample.node == chart->tree->collector;

	if (!chart->runs)
		pass_time(chart, sample.time);
	if (collecting && !chart->collecting)
		open_layer(chart, sample.node, 1, sample.time);
	if (chart->collecting && !collecting)
		close_above(chart, depth_of(chart) - 1, sample.time);
	chart->collecting = collecting;
	if (collecting)
		return;

	size_t kept = open_depth(chart, sample.node);
	close_above(chart, kept, sample.time);
	open_layer(
	    chart, sample.node, node_tree_at(chart->tree, sample.node)->depth - kept, sample.time);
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
	if (!chart->runs)
		pass_time(chart, (int64_t)MIN(end, INT64_MAX));
	close_above(chart, 0, (int64_t)MIN(end, INT64_MAX));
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

/* Few frames are drawn again and again, so a block gets the texts of each only once. */
struct painter {
	const struct node_tree *tree;
	struct ev_sink *sink;
	struct feed *feed; /* NULL also if messages about the events would have a position */
	struct ev ev;
	struct buf *fields; /* its length is that of the text that the last frame's start with */
	uint32_t fields_text;

	uint64_t block_count;
	struct placed_frame {
		uint64_t block;
		uint32_t frame, start, fields_len;
	} placed[512];
};

static inline struct text
fields_of(struct painter *painter, const struct tree_frame *frame)
{
	if (frame->fields != painter->fields_text)
		text_keep(painter->fields, node_tree_text(painter->tree, frame->fields));
	painter->fields_text = frame->fields;

	char *to = buf_room(painter->fields, 3 * (size_t)NUMBER_SIZE);
	if (!to)
		return TEXT("");
	if (frame->line)
		to = put_uint(PUT(to, "\tline="), frame->line);
	if (frame->column)
		to = put_uint(PUT(to, "\tcolumn="), frame->column);
	return text_trusted(str_between(painter->fields->data, to));
}

static inline void
put_frame(struct painter *painter, uint32_t number)
{
	const struct tree_frame *frame = node_tree_frame(painter->tree, number);
	struct placed_frame *placed = &painter->placed[number % COUNT_OF(painter->placed)];
	struct ev_block *block = painter->feed ? feed_block(painter->feed) : NULL;
	struct ev *ev = &painter->ev;

	painter->block_count += block && !block->text.len;
	ev->name = tree_frame_name(frame);
	if (block && placed->block == painter->block_count && placed->frame == number) {
		ev->fields.len = placed->fields_len;
		ev_block_note(block, ev, block->text.data + placed->start, 0, 0);
		return;
	}
	ev->fields = fields_of(painter, frame);
	if (!block || ev_text_size(ev) > FEED_MOST_IN_PLACE) {
		ev_put(painter->sink, ev);
		painter->block_count++;
		return;
	}
	*placed = (struct placed_frame){
	    painter->block_count, number, (uint32_t)block->text.len, (uint32_t)ev->fields.len};
	ev_block_add(block, ev, 0, 0);
}

static void
put_runs(struct painter *painter, struct chart *chart, ev_time origin)
{
	const struct node_tree *tree = chart->tree;
	struct sort_key key;
	struct run run;

	for (struct str record; sorter_next(chart->runs, &key, &record);) {
		memcpy(&run, record.ptr, sizeof run);

		uint32_t *path = (void *)buf_room(&chart->stack, run.count * sizeof *path);
		if (!path)
			return;
		list_path(tree, run.innermost, path, run.count);
		painter->ev.time = origin + run.start * EV_NS;
		painter->ev.duration = ((ev_time)run.end - run.start) * EV_NS;

		bool is_in_range = ev_is_in_range(&painter->ev);
		for (size_t i = 0; i < run.count && !tree->diag->stopped; i++) {
			if (is_in_range || ev_check_time(&painter->ev, tree->diag))
				put_frame(painter, node_tree_at(tree, path[i])->frame);
		}
	}
}

static void
put_chart(struct profile *profile, struct chart *chart, struct ev ev, struct ev_sink *sink)
{
	const struct position *position = profile->tree.diag->position;
	struct painter *painter = allocate(profile->tree.diag, sizeof *painter);

	if (!painter)
		return;
	painter->tree = &profile->tree;
	painter->sink = sink;
	painter->feed = position && position->unit ? NULL : feed_of(sink);
	painter->ev = ev;
	painter->fields = &profile->text;
	profile->text.len = 0;
	put_runs(painter, chart, origin_of(profile));
	free(painter);
}

void
profile_draw(struct profile *profile, struct text process, struct text track, struct ev_sink *sink)
{
	struct diag *diag = profile->tree.diag;
	struct sorter *sorter =
	    profile_sample_count(profile) ? sorter_open(SHARE_MEDIUM, diag) : NULL;

	if (!sorter)
		return;

	struct chart chart = {&profile->tree, buf_new(diag), buf_new(diag), 0,
	    profile->ticks.len ? NULL : sorter_open(SHARE_MEDIUM, diag), .times = buf_new(diag)};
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
	if (chart.runs)
		put_chart(profile, &chart, ev_new(EV_SLICE, process, track, TEXT("")), sink);
	else if (!diag->stopped)
		hot_lines_put(profile, &chart.times, process, track, sink);
	sorter_close(chart.runs);
	BUFS_FREE(&chart.stack, &chart.layers, &chart.times);
}
