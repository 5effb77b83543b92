#include "filter/cut/thinner.h"

#include <inttypes.h>

#include "ev/scheduling.h"
#include "ev/store.h"

#define LONGEST (((ev_time)1 << LENGTH_BITS) - 1)

/* The lowest bits of a tie are all set for a slice, which leaves room below it for its flows. */
#define FLOW_MASK 0xfff

/* A point's priority is its spread, and above that a weight. */
enum { SPREAD_BITS = 56 };
#define HEAVIEST ((ev_weight)1 << 68)

struct thinner
thinner_new(struct thinning thinning, struct diag *diag)
{
	return (struct thinner){.thinning = thinning,
	    .counters = table_new(0, diag),
	    .first_kind = buf_new(diag),
	    .key = buf_new(diag)};
}

void
thinner_free(struct thinner *thinner)
{
	table_free(&thinner->counters);
	BUFS_FREE(&thinner->first_kind, &thinner->key);
}

/*
 * Multiples of the golden ratio. The numbers whose result is over any bound are evenly spaced, and
 * so they are among every second or tenth, where a fixed stride could miss a whole track.
 */
static uint64_t
spread(uint64_t number, int bits)
{
	return number * 0x9e3779b97f4a7c15 >> (64 - bits);
}

static cut_priority
slice_priority(struct thinner *thinner, const struct ev *slice, bool is_open)
{
	/* A run on a CPU ties with the thread's state for it, so that both go or stay. */
	if (is_scheduling(slice))
		return (is_open ? LONGEST : slice->duration) << TIE_BITS |
		    spread((uint64_t)slice->time, TIE_BITS) | FLOW_MASK;
	if (is_open)
		return PRIORITY_ALWAYS;
	return PRIORITY_ABOVE_SCHEDULING | slice->duration << TIE_BITS |
	    spread(thinner->slices_seen++, TIE_BITS) | FLOW_MASK;
}

bool
thinner_is_too_short(struct thinner *thinner, const struct ev *slice, bool is_open)
{
	if (is_open || slice->duration >= thinner->thinning.shortest)
		return false;
	thinner->short_scheduling += is_scheduling(slice);
	return true;
}

cut_priority
thinner_rank_slice(struct thinner *thinner, const struct ev *slice, bool is_open)
{
	return thinner->thinning.scale == SCALE_NONE ? PRIORITY_ALWAYS
						     : slice_priority(thinner, slice, is_open);
}

static bool
is_first_value(struct thinner *thinner, const struct ev *counter)
{
	const struct text parts[] = {counter->process, counter->track, counter->name,
	    ev_find_attr(counter->fields, TEXT("@id"))};
	bool added;

	return table_add(
		   &thinner->counters, ev_key_of(&thinner->key, parts, COUNT_OF(parts)), &added) &&
	    added;
}

static ev_weight
size_of(ev_weight weight)
{
	return weight < 0 ? -weight : weight;
}

/* `sample` is NULL if the point is none. */
static cut_priority
point_priority(struct thinner *thinner, const struct ev *point, const struct ev_sample *sample)
{
	ev_weight weight = sample && !point->time ? MIN(size_of(sample->weight), HEAVIEST) : 0;

	if (point->kind == EV_COUNTER
		? is_first_value(thinner, point)
		: text_equal(sample ? sample->type : ev_find_attr(point->fields, TEXT("@cat")),
		      TEXT(EV_LOSS_CATEGORY)))
		weight = HEAVIEST;
	return weight << SPREAD_BITS | spread(thinner->points.all, SPREAD_BITS);
}

static void
count_sample(struct thinner *thinner, const struct ev_sample *sample, bool is_kept)
{
	struct text kind = text_in(&thinner->first_kind);

	if (!thinner->samples.all++) {
		const struct text parts[] = {sample->type, sample->unit};

		kind = text_trusted(ev_key_of(&thinner->first_kind, parts, COUNT_OF(parts)));
	}
	thinner->samples.kept += is_kept;
	if (!text_equal(take_cell(&kind), sample->type) ||
	    !text_equal(take_cell(&kind), sample->unit)) {
		thinner->has_other_kinds = true;
		return;
	}
	thinner->all_weight += size_of(sample->weight);
	thinner->kept_weight += is_kept ? size_of(sample->weight) : 0;
}

cut_priority
thinner_rank_point(struct thinner *thinner, const struct ev *point)
{
	const struct thinning *thinning = &thinner->thinning;
	struct ev_sample sample;

	if (thinning->scale == SCALE_NONE)
		return PRIORITY_ALWAYS;
	if (thinning->scale == SCALE_SLICES && !thinning->is_trial)
		return IS_POINT_RANK;

	bool is_sample = point->kind == EV_INSTANT && ev_peek_sample(point, &sample);
	cut_priority priority = point_priority(thinner, point, is_sample ? &sample : NULL);
	bool is_kept = priority >= thinning->least_point;

	thinner->points.all++;
	thinner->points.kept += is_kept;
	if (is_sample && thinning->is_trial) {
		thinner->bad_weights += sample.has_bad_weight;
	} else if (is_sample) {
		if (sample.has_bad_weight)
			ev_count_bad_weight(thinner->key.diag);
		count_sample(thinner, &sample, is_kept);
	}
	return IS_POINT_RANK | priority;
}

cut_priority
thinner_rank_flow(struct thinner *thinner, const struct ev *flow, cut_priority of_slice)
{
	const struct thinning *thinning = &thinner->thinning;

	if (thinning->scale == SCALE_NONE || of_slice == PRIORITY_DROPPED)
		return of_slice;

	uint64_t hash = stable_hash(text_str(ev_find_attr(flow->fields, TEXT("@id"))), 0);
	cut_priority priority = PRIORITY_OF_POINTS;
	if (thinning->scale == SCALE_POINTS)
		priority = MIN(of_slice, (cut_priority)(hash >> (64 - SPREAD_BITS)));
	else if (of_slice < PRIORITY_OF_POINTS)
		priority = of_slice - 1 - hash % FLOW_MASK;
	if (priority >= least_priority(thinning))
		return priority;
	thinner->has_thinned_flows = true;
	return PRIORITY_DROPPED;
}

static void
report_samples(const struct thinner *thinner)
{
	char percent[NUMBER_SIZE];
	ev_weight hundredths =
	    thinner->all_weight ? 10000 * thinner->kept_weight / thinner->all_weight : 0;

	*put_scaled(percent, hundredths, 2) = '\0';
	diag_say(thinner->key.diag,
	    "to fit, kept %" PRIu64 " of %" PRIu64 " samples; their weights are unchanged, "
	    "and add up to %s%% of the total%s",
	    thinner->samples.kept, thinner->samples.all, percent,
	    thinner->has_other_kinds ? " for the first type of sample" : "");
}

void
thinner_report(const struct thinner *thinner)
{
	struct diag *diag = thinner->key.diag;
	struct share others = {thinner->points.kept - thinner->samples.kept,
	    thinner->points.all - thinner->samples.all};

	if (thinner->short_scheduling)
		diag_say(diag,
		    "dropped %" PRIu64 " short slices of scheduling, which leaves gaps that are "
		    "not idle time",
		    thinner->short_scheduling);
	if (thinner->has_thinned_flows)
		diag_say(diag, "to fit, dropped some flows whose slices stay");
	if (others.kept < others.all)
		diag_say(diag,
		    "to fit, thinned the instants and counter values evenly, from %" PRIu64
		    " to %" PRIu64,
		    others.all, others.kept);
	if (thinner->samples.kept < thinner->samples.all)
		report_samples(thinner);
}
