/*
 * A log does not mark its builds. Ninja appends each step as it ends, so a build is a run of
 * entries whose ends never go back and whose outputs all differ. But two builds can make one such
 * run, and a log that ninja has rewritten is in the order of a hash table. The stamps settle both,
 * since each tells roughly when its build began.
 */
#include "format/ninja/log.h"

#include <stdlib.h>

/* From this version on, most steps are stamped as they start. Before, it is the output's time. */
#define STAMPS_STARTS 6

/* In ms: a file's time lags the clock by a tick of the kernel. */
#define SLACK 15
#define SLACK_OF_SECONDS 1100

/* On a busy machine, a step may end this long after it has written its output. */
#define LAG 200

/* No time of day in a finer unit is below these. */
#define MOST_SECONDS 100000000000
#define MOST_WINDOWS_TICKS 100000000000000000

/* With fewer descents, a log may just have had a few small builds. */
#define SHUFFLED_DESCENTS 4

void
ninja_log_add(struct ninja_log *log, struct str path, struct ninja_output output)
{
	struct ninja_output *known = table_add(&log->outputs, path, NULL);

	if (!known)
		return;
	if (output.end < log->last_end) {
		log->last_break = log->entries;
		log->descents++;
	}
	log->last_end = output.end;
	output.number = ++log->entries;
	if (known->number) {
		log->last_break = MAX(log->last_break, known->number);
		log->last_repeat = output.number;
	}
	if (output.stamp >= MOST_SECONDS) {
		output.stamp /= output.stamp < MOST_WINDOWS_TICKS ? 10000 : 1000000;
	} else if (output.stamp > 1) {
		output.stamp *= 1000;
		log->stamps_seconds = true;
	} else {
		output.stamp = 0;
	}
	*known = output;
}

/* When a build began, by the stamps of the steps that are known to be of it. */
struct origin {
	int64_t earliest, latest; /* 0 until there is a stamp */
	int64_t slack;
	bool stamps_starts;
	int64_t lag; /* LAG, if any step may have been stamped anew with its output's time */
};

static struct origin
origin_new(const struct ninja_log *log)
{
	return (struct origin){
	    0, 0, log->stamps_seconds ? SLACK_OF_SECONDS : SLACK, log->version >= STAMPS_STARTS};
}

static bool
is_near(const struct origin *origin, int64_t a, int64_t b)
{
	return llabs(a - b) <= origin->slack;
}

/* Whether a step was stamped just as it would have ended or started in this build. */
static bool
fits_closely(const struct origin *origin, const struct ninja_output *output)
{
	return is_near(origin, output->stamp - output->end, origin->earliest) ||
	    (origin->stamps_starts &&
		(is_near(origin, output->stamp - output->start, origin->earliest) ||
		    is_near(origin, output->stamp - output->start, origin->latest)));
}

/* Whether a step's stamp is of this build. If so, it narrows the origin. */
static bool
join(struct origin *origin, const struct ninja_output *output)
{
	int64_t earliest = output->stamp - output->end;
	int64_t latest = output->stamp - output->start;

	if (!output->stamp)
		return false;
	if (!origin->latest) {
		origin->earliest = earliest;
		origin->latest = latest;
	}
	if (latest < origin->earliest - origin->slack ||
	    (origin->stamps_starts && output->stamp < origin->latest - origin->slack &&
		!fits_closely(origin, output) && llabs(earliest - origin->earliest) > origin->lag))
		return false;
	origin->earliest = MAX(origin->earliest, earliest);
	origin->latest = MIN(origin->latest, latest);
	return true;
}

static int
last_first(const void *a, const void *b)
{
	const struct ninja_output *left = *(const struct ninja_output *const *)a;
	const struct ninja_output *right = *(const struct ninja_output *const *)b;

	return (left->number < right->number) - (left->number > right->number);
}

static int
newest_first(const void *a, const void *b)
{
	const struct ninja_output *left = *(const struct ninja_output *const *)a;
	const struct ninja_output *right = *(const struct ninja_output *const *)b;

	if (left->stamp != right->stamp)
		return left->stamp > right->stamp ? -1 : 1;
	return last_first(a, b);
}

static void
list_after(const struct ninja_log *log, uint64_t number, struct buf *list)
{
	list->len = 0;
	TABLE_EACH (const struct ninja_output, output, &log->outputs) {
		const void *item = output;

		if (output->number > number)
			BUF_PUSH(list, item);
	}
}

/*
 * The last run, less any steps at its start that were stamped before the rest began. A step may
 * leave an old time on its output, though. So those stay if the rest waited for them.
 */
static void
take_last_run(const struct ninja_log *log, struct buf *build)
{
	struct origin origin = origin_new(log);
	int64_t first_start = INT64_MAX;
	size_t kept = 0;

	list_after(log, log->last_break, build);
	BUF_SORT(build, const void *, last_first);

	const struct ninja_output **run = BUF_ITEMS(build, const struct ninja_output *);
	size_t count = BUF_COUNT(build, const void *);
	for (size_t i = 0; i < count; i++) {
		if (!join(&origin, run[i]) && run[i]->stamp)
			continue;
		for (; kept <= i; kept++)
			first_start = MIN(first_start, run[kept]->start);
	}
	if (kept < count &&
	    (first_start < run[kept]->end ||
		(origin.stamps_starts &&
		    run[kept]->stamp - run[kept]->start < origin.earliest - origin.slack)))
		build->len = kept * sizeof(const void *);
}

/*
 * The newest step, and all whose stamps are of its build. Returns whether one of them is plainly
 * not in the last run, which shows that the log was rewritten after that build.
 */
static bool
take_newest(const struct ninja_log *log, struct buf *build)
{
	/* CMake stamps this anew whenever it runs, with or without a build. */
	const struct ninja_output *manifest = table_find(&log->outputs, STR("build.ninja"));
	struct origin origin = origin_new(log);
	bool is_scattered = false;
	size_t kept = 0;

	origin.lag = LAG;
	list_after(log, 0, build);
	BUF_SORT(build, const void *, newest_first);
	BUF_EACH (const struct ninja_output *, next, build) {
		const struct ninja_output *output = *next;

		if (output == manifest || !join(&origin, output))
			continue;
		is_scattered |= output->number <= log->last_break &&
		    (!kept || (output->end > 2 * origin.slack && fits_closely(&origin, output)));
		BUF_ITEMS(build, const struct ninja_output *)[kept++] = output;
	}
	build->len = kept * sizeof(const void *);
	return is_scattered;
}

void
ninja_log_last_build(const struct ninja_log *log, struct buf *build)
{
	/* A rewritten log has each output once, so a repeat was appended later. */
	bool may_be_rewritten = log->last_break && log->last_repeat <= log->last_break;

	if (may_be_rewritten && take_newest(log, build)) {
		diag_note(build->diag, "ninja.rewritten_logs",
		    "ninja has rewritten the log out of order, so the last build was found by the "
		    "times of its outputs");
	} else if (may_be_rewritten && !build->len && !log->last_repeat &&
	    log->descents >= MAX(log->entries / 4, SHUFFLED_DESCENTS)) {
		diag_warn(build->diag, "ninja.mixed_builds",
		    "ninja has rewritten the log out of order, and it has no times of day; showed "
		    "all steps, which may be of several builds");
		list_after(log, 0, build);
	} else {
		take_last_run(log, build);
	}
}
