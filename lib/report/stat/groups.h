/*
 * The sums and values of groups, each under its number. A stream may have millions of names, so a
 * group takes memory only for what it has: one with a single value is just a sum.
 */
#ifndef REPORT_STAT_GROUPS_H
#define REPORT_STAT_GROUPS_H

#include "base/interner.h"
#include "ev/text.h"
#include "report/stat/histogram.h"

#define NO_GROUP INTERNER_NONE

struct groups {
	struct interner keys;
	struct buf sums, spreads, pending, opens;
	struct buf in_children; /* int128 by group: the part of its sum that is not its self */
	struct buf to_inclusive; /* int128 by group: what takes its sum to its inclusive figure */
	struct buf waiting; /* int128 by group: the part of its sum that is of waits for threads */
	bool rounds_down; /* in histograms, so that figures_count_below() is exact */
};

/* A group's figures. Open slices are in `count` and `sum`, but are not among the values. */
struct figures {
	int128 sum, self, inclusive;
	int128 unended; /* the part of the sum that groups_add_open() was told is so */
	int128 waiting;
	uint64_t count, open_count;

	uint64_t value_count;
	int128 value_sum, least, most;
	const struct histogram *histogram; /* NULL if the least and the most say all */
};

struct groups groups_new(struct diag *diag);
void groups_free(struct groups *groups);

/* The number of the group with a key, which is added if new. NO_GROUP without memory. */
MUST_USE uint32_t groups_find(struct groups *groups, struct text key);

static inline uint32_t
groups_count(const struct groups *groups)
{
	return interner_count(&groups->keys);
}

static inline struct text
groups_key(const struct groups *groups, uint32_t group)
{
	return text_trusted(interner_at(&groups->keys, group));
}

void groups_add_value(struct groups *groups, uint32_t group, int128 value);

/*
 * Several values that are known only by their sum, and so are taken to be equal. With a count of 0,
 * the sum belongs to values that another call counts.
 */
void groups_add_values(struct groups *groups, uint32_t group, int128 total, uint64_t count);

/* Some values that were added up elsewhere. The zero value is none. */
struct value_sums {
	int128 sum, least, most;
	uint64_t count;
};

static inline void
value_sums_add(struct value_sums *sums, int128 value)
{
	sums->least = sums->count ? MIN(sums->least, value) : value;
	sums->most = sums->count ? MAX(sums->most, value) : value;
	sums->sum += value;
	sums->count++;
}

/* Adds at least one value. If true, groups_add_bucket() must then get the bucket of each. */
MUST_USE bool groups_add_sums(struct groups *groups, uint32_t group, const struct value_sums *sums);
void groups_add_bucket(struct groups *groups, uint32_t group, uint16_t bucket);

/* As groups_add_value() for each of some durations in ns. There are fewer than 2^32. */
void groups_add_lengths(struct groups *groups, uint32_t group, const uint32_t *ns, size_t count);

static inline uint16_t
bucket_of_value(int128 value, bool rounds_down)
{
	return histogram_bucket(rounds_down ? histogram_round_down(value) : value);
}

/* For a slice whose true length is unknown. */
void groups_add_open(struct groups *groups, uint32_t group, int128 seen, bool is_unended);

/* The limit leaves room to add and subtract a few sums. */
static inline int128
add_checked(int128 sum, int128 more, struct diag *diag)
{
	sum += more;
	if ((uint64_t)((sum >> 124) + 1) < 2)
		return sum;
	diag_fail(diag, "a total is too large to hold");
	return 0;
}

/* For in_children, to_inclusive and waiting. */
static inline void
groups_add_to(struct buf *amounts, uint32_t group, int128 amount)
{
	int128 *sum = amount ? BUF_SLOT(amounts, int128, group) : NULL;

	if (sum)
		*sum = add_checked(*sum, amount, amounts->diag);
}

/* Adds all of a group to one among other groups. */
void groups_merge(struct groups *into, uint32_t group, const struct figures *from);

/* Call this once values have been added, before the figures are asked for. */
void groups_settle(struct groups *groups);

/* They last until something is added. */
struct figures groups_figures(const struct groups *groups, uint32_t group);

/* These need at least one value. A percentile is by nearest rank, and has three digits. */
int128 figures_mean(const struct figures *figures);
int128 figures_percentile(const struct figures *figures, unsigned percent);

/* How many values are less than a limit of at most three significant digits. */
uint64_t figures_count_below(const struct figures *figures, int128 limit);

#endif
