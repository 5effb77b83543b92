#include "report/stat/subject_figures.h"

struct whole
subject_whole(const struct subject *subject)
{
	struct whole whole = {0, 0};

	for (uint32_t group = 0; group < groups_count(&subject->groups); group++) {
		struct figures figures = groups_figures(&subject->groups, group);

		whole.amount += (double)figures.self;
		whole.count += (double)figures.count;
	}
	return whole;
}

enum stat_column
subject_column(const struct subject *subject, const struct stat_options *options)
{
	if (options->column != STAT_DEFAULT)
		return options->column;
	if (subject->is.kind == KIND_COUNTERS)
		return STAT_MEAN;
	return subject->is_profile ? STAT_SELF : STAT_INCLUSIVE;
}

int128
subject_figure(const struct subject *subject, const struct figures *figures,
    enum stat_column column, struct whole whole)
{
	if (stat_column_is_of_values(column) && !figures->value_count)
		return NO_FIGURE;
	switch (column) {
	case STAT_COUNT:
		return figures->count;
	case STAT_OPEN:
		return figures->open_count;
	case STAT_SELF:
		return figures->self;
	case STAT_INCLUSIVE:
		return figures->inclusive;
	case STAT_SHARE:
		return share_of(figures->inclusive, whole.amount);
	case STAT_SELF_SHARE:
		return share_of(figures->self, whole.amount);
	case STAT_MIN:
		return figures->least;
	case STAT_MEAN:
		return figures_mean(figures);
	case STAT_MEDIAN:
		return figures_percentile(figures, 50);
	case STAT_P99:
		return figures_percentile(figures, 99);
	case STAT_MAX:
		return figures->most;
	default:
		return subject->is.kind == KIND_SAMPLES ? figures->inclusive : figures->sum;
	}
}

struct measure
subject_measure(
    const struct subject *subject, const struct stat_options *options, enum stat_column column)
{
	if (stat_column_is_count(column))
		return (struct measure){UNIT_COUNT};
	if (stat_column_is_share(column))
		return (struct measure){UNIT_PERCENT};
	if (options->argument.len || subject->is.kind == KIND_COUNTERS)
		return (struct measure){UNIT_NUMBER};
	return measure_of_weights(
	    subject->is.kind == KIND_SAMPLES ? subject->is.unit : EV_UNIT_TIME);
}
