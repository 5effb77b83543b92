#include "report/stat/groups.h"

#include "ev/time.h"

enum { NO_VALUE, ONE_VALUE, FIRST_SPREAD };

struct __attribute__((packed, aligned(8))) sum {
	int128 of_values;
	uint32_t values; /* NO_VALUE, ONE_VALUE, or FIRST_SPREAD plus an index */
	uint32_t open; /* 1 plus an index, or 0 */
};

/* The histogram stays empty while there are only two values, or all are the same. */
struct __attribute__((packed, aligned(8))) spread {
	int128 least, most;
	uint64_t count;
	struct histogram histogram __attribute__((aligned(8)));
};

/* A value that is yet to be counted in a histogram that is not empty. */
struct pending {
	uint32_t spread;
	uint16_t bucket;
};

/* Histograms are seldom in the cache. Counted together, their values wait for it side by side. */
#define MOST_PENDING 8192
#define FETCHED_AHEAD 24

struct open_slices {
	int128 sum, unended;
	uint64_t count;
};

struct groups
groups_new(struct diag *diag)
{
	struct buf empty = buf_new(diag);

	return (struct groups){
	    interner_new(diag), empty, empty, empty, empty, empty, empty, empty, false};
}

void
groups_free(struct groups *groups)
{
	BUF_EACH (struct spread, spread, &groups->spreads)
		histogram_free(&spread->histogram);
	interner_free(&groups->keys);
	BUFS_FREE(&groups->sums, &groups->spreads, &groups->pending, &groups->opens,
	    &groups->in_children, &groups->to_inclusive, &groups->waiting);
}

uint32_t
groups_find(struct groups *groups, struct text key)
{
	uint32_t group = interner_add(&groups->keys, text_str(key));

	return group != NO_GROUP && BUF_SLOT(&groups->sums, struct sum, group) ? group : NO_GROUP;
}

static void
count_in_histogram(struct groups *groups, struct spread *spread, int128 value, uint64_t count)
{
	histogram_add(&spread->histogram, bucket_of_value(value, groups->rounds_down), count,
	    groups->sums.diag);
}

NOINLINE void
groups_settle(struct groups *groups)
{
	const struct pending *pending = BUF_ITEMS(&groups->pending, struct pending);
	struct spread *spreads = BUF_ITEMS(&groups->spreads, struct spread);
	size_t count = BUF_COUNT(&groups->pending, struct pending);

	for (size_t i = 0; i < count; i++) {
		const struct pending *later = &pending[MIN(i + FETCHED_AHEAD, count - 1)];

		histogram_expect(&spreads[later->spread].histogram, later->bucket);
		histogram_add(
		    &spreads[pending[i].spread].histogram, pending[i].bucket, 1, groups->sums.diag);
	}
	groups->pending.len = 0;
}

void
groups_add_bucket(struct groups *groups, uint32_t group, uint16_t bucket)
{
	uint32_t spread = BUF_ITEMS(&groups->sums, struct sum)[group].values - FIRST_SPREAD;
	struct histogram *histogram = &BUF_ITEMS(&groups->spreads, struct spread)[spread].histogram;
	struct pending *pending;

	if (!histogram->size)
		histogram_add(histogram, bucket, 1, groups->sums.diag);
	else if ((pending = BUF_NEW(&groups->pending, struct pending)))
		*pending = (struct pending){spread, bucket};
	buf_claim_ahead(&groups->pending, sizeof *pending);
	if (BUF_COUNT(&groups->pending, struct pending) == MOST_PENDING)
		groups_settle(groups);
}

COLD static void
fill_histogram(struct groups *groups, struct spread *spread)
{
	if (spread->count > 1)
		count_in_histogram(groups, spread, spread->least, spread->count - 1);
	if (spread->count)
		count_in_histogram(groups, spread, spread->most, 1);
}

COLD static struct spread *
add_spread(struct groups *groups, struct sum *sum)
{
	size_t index = BUF_COUNT(&groups->spreads, struct spread);
	struct spread *spread = BUF_NEW(&groups->spreads, struct spread);

	if (spread) {
		*spread = (struct spread){sum->of_values, sum->of_values, sum->values, {0}};
		sum->values = (uint32_t)(FIRST_SPREAD + index);
	}
	return spread;
}

/* NULL without memory. */
static struct spread *
spread_of(struct groups *groups, struct sum *sum)
{
	return sum->values < FIRST_SPREAD
	    ? add_spread(groups, sum)
	    : &BUF_ITEMS(&groups->spreads, struct spread)[sum->values - FIRST_SPREAD];
}

static void
widen(struct spread *spread, int128 least, int128 most, uint64_t count)
{
	spread->least = spread->count ? MIN(spread->least, least) : least;
	spread->most = spread->count ? MAX(spread->most, most) : most;
	spread->count += count;
}

NOINLINE static void
add_to_few(struct groups *groups, struct sum *sum, int128 value)
{
	struct spread *spread;

	if (sum->values == NO_VALUE) {
		sum->values = ONE_VALUE;
	} else if ((spread = spread_of(groups, sum))) {
		if (spread->count > 1 && (value != spread->least || value != spread->most)) {
			fill_histogram(groups, spread);
			count_in_histogram(groups, spread, value, 1);
		}
		widen(spread, value, value, 1);
	}
	sum->of_values = add_checked(sum->of_values, value, groups->sums.diag);
}

void
groups_add_value(struct groups *groups, uint32_t group, int128 value)
{
	struct sum *sum = &BUF_ITEMS(&groups->sums, struct sum)[group];
	struct spread *spread = sum->values < FIRST_SPREAD ? NULL : spread_of(groups, sum);

	if (!spread || !spread->histogram.size) {
		add_to_few(groups, sum, value);
		return;
	}
	if (value < spread->least)
		spread->least = value;
	if (value > spread->most)
		spread->most = value;
	spread->count++;
	sum->of_values = add_checked(sum->of_values, value, groups->sums.diag);
	groups_add_bucket(groups, group, bucket_of_value(value, groups->rounds_down));
}

/* Two values, or equal ones, may need no histogram. */
bool
groups_add_sums(struct groups *groups, uint32_t group, const struct value_sums *sums)
{
	struct sum *sum = &BUF_ITEMS(&groups->sums, struct sum)[group];
	struct spread *spread;

	if (sums->count <= 2) {
		groups_add_value(groups, group, sums->least);
		if (sums->count == 2)
			groups_add_value(groups, group, sums->most);
	} else if (sums->least == sums->most) {
		groups_add_values(groups, group, sums->sum, sums->count);
	} else if ((spread = spread_of(groups, sum))) {
		if (!spread->histogram.size)
			fill_histogram(groups, spread);
		widen(spread, sums->least, sums->most, sums->count);
		sum->of_values = add_checked(sum->of_values, sums->sum, groups->sums.diag);
		return true;
	}
	return false;
}

void
groups_add_lengths(struct groups *groups, uint32_t group, const uint32_t *ns, size_t count)
{
	uint32_t least = UINT32_MAX, most = 0;
	uint64_t sum = 0;

	for (size_t i = 0; i < count; i++) {
		least = MIN(least, ns[i]);
		most = MAX(most, ns[i]);
		sum += ns[i];
	}

	struct value_sums sums = {sum * EV_NS, least * EV_NS, most * EV_NS, count};
	if (!count || !groups_add_sums(groups, group, &sums))
		return;
	if (!groups->rounds_down)
		histogram_add_thousands(
		    &spread_of(groups, &BUF_ITEMS(&groups->sums, struct sum)[group])->histogram, ns,
		    count, groups->sums.diag);
	for (size_t i = 0; groups->rounds_down && i < count; i++)
		groups_add_bucket(groups, group, bucket_of_value(ns[i] * EV_NS, true));
}

void
groups_add_values(struct groups *groups, uint32_t group, int128 total, uint64_t count)
{
	struct sum *sum = &BUF_ITEMS(&groups->sums, struct sum)[group];
	struct spread *spread = count || total ? spread_of(groups, sum) : NULL;

	if (spread)
		sum->of_values = add_checked(sum->of_values, total, groups->sums.diag);
	if (!spread || !count)
		return;

	int128 value = total / count;
	if (spread->count && (value != spread->least || value != spread->most) &&
	    !spread->histogram.size)
		fill_histogram(groups, spread);
	if (spread->histogram.size)
		count_in_histogram(groups, spread, value, count);
	widen(spread, value, value, count);
}

static void
add_open_slices(struct groups *groups, uint32_t group, struct open_slices more)
{
	struct sum *sum = &BUF_ITEMS(&groups->sums, struct sum)[group];
	size_t index = sum->open ? sum->open - 1 : BUF_COUNT(&groups->opens, struct open_slices);
	struct open_slices *open = BUF_SLOT(&groups->opens, struct open_slices, index);

	if (!open)
		return;
	sum->open = (uint32_t)index + 1;
	open->sum = add_checked(open->sum, more.sum, groups->sums.diag);
	open->unended = add_checked(open->unended, more.unended, groups->sums.diag);
	open->count += more.count;
}

void
groups_add_open(struct groups *groups, uint32_t group, int128 seen, bool is_unended)
{
	add_open_slices(groups, group, (struct open_slices){seen, is_unended ? seen : 0, 1});
}

static void
merge_values(struct groups *into, uint32_t group, const struct figures *from)
{
	struct sum *sum = &BUF_ITEMS(&into->sums, struct sum)[group];
	struct spread *spread = spread_of(into, sum);

	if (!spread)
		return;
	if (!spread->histogram.size)
		fill_histogram(into, spread);
	if (from->histogram) {
		histogram_merge(&spread->histogram, from->histogram, into->sums.diag);
	} else {
		count_in_histogram(into, spread, from->least, from->value_count - 1);
		count_in_histogram(into, spread, from->most, 1);
	}
	widen(spread, from->least, from->most, from->value_count);
	sum->of_values = add_checked(sum->of_values, from->value_sum, into->sums.diag);
}

void
groups_merge(struct groups *into, uint32_t group, const struct figures *from)
{
	if (from->value_count == 1)
		groups_add_value(into, group, from->value_sum);
	else if (from->value_count)
		merge_values(into, group, from);
	else
		groups_add_values(into, group, from->value_sum, 0);
	if (from->open_count)
		add_open_slices(into, group,
		    (struct open_slices){
			from->sum - from->value_sum, from->unended, from->open_count});
	groups_add_to(&into->in_children, group, from->sum - from->self);
	groups_add_to(&into->to_inclusive, group, from->inclusive - from->sum);
	groups_add_to(&into->waiting, group, from->waiting);
}

static int128
amount_at(const struct buf *amounts, uint32_t group)
{
	return group < BUF_COUNT(amounts, int128) ? BUF_ITEMS(amounts, int128)[group] : 0;
}

struct figures
groups_figures(const struct groups *groups, uint32_t group)
{
	const struct sum *sum = &BUF_ITEMS(&groups->sums, struct sum)[group];
	struct figures figures = {.value_count = sum->values};

	figures.sum = figures.value_sum = figures.least = figures.most = sum->of_values;
	if (sum->values >= FIRST_SPREAD) {
		const struct spread *spread =
		    &BUF_ITEMS(&groups->spreads, struct spread)[sum->values - FIRST_SPREAD];

		figures.value_count = spread->count;
		figures.least = spread->least;
		figures.most = spread->most;
		figures.histogram = spread->histogram.size ? &spread->histogram : NULL;
	}
	if (sum->open) {
		const struct open_slices *open =
		    &BUF_ITEMS(&groups->opens, struct open_slices)[sum->open - 1];

		figures.sum += open->sum;
		figures.unended = open->unended;
		figures.open_count = open->count;
	}
	figures.waiting = amount_at(&groups->waiting, group);
	figures.count = figures.value_count + figures.open_count;
	figures.self = figures.sum - amount_at(&groups->in_children, group);
	figures.inclusive = figures.sum + amount_at(&groups->to_inclusive, group);
	return figures;
}

int128
figures_mean(const struct figures *figures)
{
	int128 half = figures->value_count / 2;

	return (figures->value_sum + (figures->value_sum < 0 ? -half : half)) /
	    figures->value_count;
}

/* The two extremes are known exactly. */
int128
figures_percentile(const struct figures *figures, unsigned percent)
{
	uint64_t rank = (figures->value_count * percent + 99) / 100;

	if (rank == figures->value_count)
		return figures->most;
	if (rank == 1 || !figures->histogram)
		return figures->least;

	int128 value = histogram_at(figures->histogram, rank);
	return MAX(figures->least, MIN(value, figures->most));
}

uint64_t
figures_count_below(const struct figures *figures, int128 limit)
{
	if (limit > figures->most)
		return figures->value_count;
	if (limit <= figures->least)
		return 0;
	return figures->histogram ? histogram_count_below(figures->histogram, limit) : 1;
}
