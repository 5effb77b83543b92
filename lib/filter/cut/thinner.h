/*
 * Which events go to make a trace smaller. Slices and points have a scale of priority each.
 *
 * Slices  Scheduling ranks below all others, since its long sleeps would crowd them out. Then the
 *         longer ranks higher, and then ties are spread evenly. Other open slices always stay.
 * Points  Instants, samples and counter values are spread evenly. Above them rank samples with no
 *         time, by weight; and then marks of loss, and the first value of each counter.
 *
 * A flow ranks just below the slice that it binds to; or if points are thinned, among those.
 */
#ifndef FILTER_CUT_THINNER_H
#define FILTER_CUT_THINNER_H

#include "base/table.h"
#include "ev/sample.h"
#include "filter/cut/receiver.h"

/* What every point has on the scale of slices. */
#define PRIORITY_OF_POINTS (PRIORITY_ALWAYS - 1)

/* Set in a point's rank, whose other bits are its priority on the scale of points. */
#define IS_POINT_RANK ((cut_priority)1 << 125)

/* A slice's priority is made of these, from the lowest bit. */
enum { TIE_BITS = 40, LENGTH_BITS = 76 };
#define PRIORITY_ABOVE_SCHEDULING ((cut_priority)1 << (TIE_BITS + LENGTH_BITS))

static inline ev_time
length_of_priority(cut_priority priority)
{
	return (priority & (PRIORITY_ABOVE_SCHEDULING - 1)) >> TIE_BITS;
}

/* The zero value keeps everything. */
struct thinning {
	ev_time shortest;
	cut_priority least_slice, least_point;
	enum { SCALE_NONE, SCALE_SLICES, SCALE_POINTS } scale; /* of the priorities given out */
	bool is_trial;
};

/* An event's priority, or PRIORITY_DROPPED. A rank tells that on either scale. */
static inline cut_priority
priority_of_rank(const struct thinning *thinning, cut_priority rank)
{
	bool of_points = thinning->scale == SCALE_POINTS;

	if (!(rank & IS_POINT_RANK))
		return rank < thinning->least_slice ? PRIORITY_DROPPED
		    : of_points			    ? PRIORITY_ALWAYS
						    : rank;
	if (!of_points)
		return PRIORITY_OF_POINTS;
	return rank - IS_POINT_RANK < thinning->least_point ? PRIORITY_DROPPED
							    : rank - IS_POINT_RANK;
}

static inline cut_priority
least_priority(const struct thinning *thinning)
{
	return thinning->scale == SCALE_POINTS ? thinning->least_point : thinning->least_slice;
}

struct share {
	uint64_t kept, all;
};

struct thinner {
	struct thinning thinning;
	uint64_t slices_seen;
	uint64_t short_scheduling; /* dropped by `shortest` */
	struct share points, samples;
	uint64_t bad_weights; /* that a trial has seen, and not counted */
	bool has_thinned_flows;
	struct table counters; /* those that have had a value */

	/* Weights are added up for the first kind of sample only. */
	struct buf first_kind;
	ev_weight kept_weight, all_weight;
	bool has_other_kinds;
	struct buf key;
};

struct thinner thinner_new(struct thinning thinning, struct diag *diag);
void thinner_free(struct thinner *thinner);

/* A slice here may be an async begin with its duration, and is not clipped yet. */
bool thinner_is_too_short(struct thinner *thinner, const struct ev *slice, bool is_open);

/* Ranks follow from the order of the calls, so every pass over a trace gives the same ones. */
cut_priority thinner_rank_slice(struct thinner *thinner, const struct ev *slice, bool is_open);
cut_priority thinner_rank_point(struct thinner *thinner, const struct ev *point);

/* This one returns a priority, and takes that of the slice. */
cut_priority thinner_rank_flow(
    struct thinner *thinner, const struct ev *flow, cut_priority of_slice);

/* Says what the user might not expect of the result. */
void thinner_report(const struct thinner *thinner);

#endif
