#include "format/cpuprofile/profile.h"

#include <inttypes.h>

#include "base/decimal.h"
#include "ev/microseconds.h"
#include "format/cpuprofile/nodes.h"

struct profile
profile_new(struct diag *diag)
{
	return (struct profile){.tree = node_tree_new(diag),
	    .samples = paged_file_new(SHARE_SMALL, diag),
	    .times = paged_file_new(SHARE_SMALL, diag),
	    .last_url = buf_new(diag),
	    .url_field = buf_new(diag),
	    .recent_frames = buf_new(diag),
	    .ticks = buf_new(diag),
	    .bytes = buf_new(diag),
	    .text = buf_new(diag)};
}

void
profile_free(struct profile *profile)
{
	node_tree_free(&profile->tree);
	paged_file_free(&profile->samples);
	paged_file_free(&profile->times);
	BUFS_FREE(&profile->last_url, &profile->url_field, &profile->recent_frames, &profile->bytes,
	    &profile->ticks, &profile->text);
}

static void
report_bad_time(struct profile *profile)
{
	diag_damage(profile->tree.diag, "cpuprofile.bad_times",
	    "a time is not a number, or is out of range; took the one before");
}

static void
add_time(struct profile *profile, ev_time time)
{
	if (time < EV_TIME_MIN || time > EV_TIME_MAX)
		report_bad_time(profile);
	else
		profile->clock = time;

	int64_t *ns = PAGED_NEW(&profile->times, int64_t);
	if (ns)
		*ns = ev_round_ns(profile->clock);
}

static void
add_node(struct profile *profile, uint32_t node)
{
	uint32_t *sample = PAGED_NEW(&profile->samples, uint32_t);

	if (sample)
		*sample = node;
}

void
profile_add_sample(struct profile *profile, uint32_t node, ev_time time)
{
	profile->timing = TIMES_ABSOLUTE;
	add_node(profile, node);
	add_time(profile, time);
}

/* Consumes a comma and a whole number of up to 7 digits, if another comma follows in the window. */
ALWAYS_INLINE bool
take_small_number(struct input *in, uint64_t *number)
{
	const char *end = in->at + 1;

	*number = 0;
	if (*in->at != ',')
		return false;

	unsigned digits = take_eight_digits(&end, number);
	if (digits - 1 >= 7 || *end != ',' || (digits > 1 && in->at[1] == '0'))
		return false;
	input_at_byte(in, input_offset(in) + 1);
	in->at = end;
	return true;
}

static void
read_samples(struct profile *profile, struct json_walk *walk)
{
	struct str id;

	profile->has_samples = true;
	while (json_walk_element(walk) && json_walk_text(walk, &id)) {
		add_node(profile, node_tree_find(&profile->tree, &(struct node_id){id}));
		for (uint64_t small; take_small_number(walk->in, &small);)
			add_node(profile,
			    node_tree_find(
				&profile->tree, &(struct node_id){.number = (uint32_t)small}));
	}
}

static void
read_times(struct profile *profile, struct json_walk *walk, bool deltas)
{
	struct str number;
	ev_time time;

	profile->timing = deltas ? TIMES_FROM_START : TIMES_ABSOLUTE;
	if (json_accept(walk->in, ']'))
		return;
	/* Rspack gives a chunk's times twice, in its profile and beside it. The last stand. */
	profile->times.size = profile->times_before_chunk * sizeof(int64_t);
	profile->clock = profile->clock_before_chunk;
	while (json_walk_element(walk) && json_walk_text(walk, &number)) {
		if (parse_microseconds(number, &time)) {
			add_time(profile, deltas ? profile->clock + time : time);
		} else {
			report_bad_time(profile);
			add_time(profile, profile->clock);
		}
		for (uint64_t small; deltas && take_small_number(walk->in, &small);)
			add_time(profile, profile->clock + small * EV_US);
	}
}

static void
read_bound(struct profile *profile, struct json_walk *walk, int128 *bound)
{
	struct str number;

	if (json_walk_text(walk, &number) && !parse_scaled(number, 12, bound))
		diag_damage(profile->tree.diag, "cpuprofile.bad_times",
		    "\"%.*s\" is not a number, or is out of range; took 0",
		    STR_ARG(buf_str(&walk->key)));
}

static void
read_member(struct profile *profile, struct json_walk *walk)
{
	if (json_walk_enter(walk, STR("nodes"), '[')) {
		profile->has_nodes = true;
		profile_read_nodes(profile, walk);
	} else if (json_walk_enter(walk, STR("head"), '{')) {
		profile->has_nodes = profile->legacy = true;
		profile_read_head(profile, walk);
	} else if (json_walk_enter(walk, STR("samples"), '[')) {
		read_samples(profile, walk);
	} else if (profile->timing != TIMES_ABSOLUTE &&
	    json_walk_enter(walk, STR("timeDeltas"), '[')) {
		read_times(profile, walk, true);
	} else if (profile->timing != TIMES_FROM_START &&
	    json_walk_enter(walk, STR("timestamps"), '[')) {
		read_times(profile, walk, false);
	} else if (json_walk_key_is(walk, STR("startTime"))) {
		profile->has_start = true;
		read_bound(profile, walk, &profile->start);
	} else if (json_walk_key_is(walk, STR("endTime"))) {
		read_bound(profile, walk, &profile->end);
	} else if (json_walk_key_is(walk, STR("traceEvents"))) {
		diag_fail(profile->tree.diag, "this is Chrome trace JSON; use json2ev");
	} else {
		json_walk_skip(walk);
	}
}

/* Done for each chunk, so that one fault does not shift the times of all later samples. */
static void
even_out(struct profile *profile)
{
	uint64_t samples = profile_sample_count(profile);
	uint64_t times = PAGED_COUNT(&profile->times, int64_t);
	bool spare_timestamp = profile->timing == TIMES_ABSOLUTE && times == samples + 1;

	if (profile->timing == TIMES_NONE && !profile->cut)
		return;
	if (samples != times && !spare_timestamp && !profile->cut)
		diag_damage(profile->tree.diag, "cpuprofile.unequal_arrays",
		    "there are %" PRIu64 " samples but %" PRIu64 " times; kept the first %" PRIu64,
		    samples, times, MIN(samples, times));
	profile->samples.size = MIN(samples, times) * sizeof(uint32_t);
	profile->times.size = MIN(samples, times) * sizeof(int64_t);
}

void
profile_read(struct profile *profile, struct json_walk *walk)
{
	uint64_t depth = json_accept(walk->in, '{');

	profile->times_before_chunk = PAGED_COUNT(&profile->times, int64_t);
	profile->clock_before_chunk = profile->clock;
	while (depth && !walk->lost && !walk->in->diag->stopped) {
		if (!json_walk_key(walk))
			depth--;
		else if (json_walk_enter(walk, STR("profile"), '{') ||
		    json_walk_enter(walk, STR("result"), '{') ||
		    json_walk_enter(walk, STR("cpuProfile"), '{'))
			depth++;
		else
			read_member(profile, walk);
	}
	profile->cut = walk->lost;
	even_out(profile);
}
