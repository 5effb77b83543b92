#include "report/stat/bins.h"

#define MOST_EVEN_BINS 15
#define WIDE_RATIO 50 /* values that span more get bins that grow: 1, 2, 5, 10, 20 ... */

struct bins {
	int128 start;
	int128 width; /* 0 if they grow */
	int128 second_edge; /* if they grow: a first bin from 0 reaches to here */
};

/* The next of 1, 2, 5, 10, 20 ... above a number. */
static int128
next_round(int128 number)
{
	int128 power = 1;

	while (power <= number / 10)
		power *= 10;
	if (number < 2 * power)
		return number < power ? power : 2 * power;
	return number < 5 * power ? 5 * power : 10 * power;
}

static int128
previous_round(int128 number)
{
	int128 round = 1;

	while (next_round(round) <= number)
		round = next_round(round);
	return round;
}

/* Edges may have three digits at most, and whole values get whole edges. */
static int128
least_width(const struct figures *figures, enum unit unit)
{
	int128 one = unit == UNIT_TIME ? EV_NS : FIGURE_ONE;
	bool look_whole =
	    !(figures->least % one || figures->most % one || figures->value_sum % one);
	int128 width = look_whole ? one : 1;

	while (MAX(figures->most, -figures->least) / width >= 1000)
		width *= 10;
	return width;
}

static struct bins
choose_bins(const struct figures *figures, enum unit unit)
{
	if (figures->least >= 0 && figures->most > 0) {
		uint64_t zeros = figures_count_below(figures, 1);
		int128 least = figures->least;

		if (zeros)
			least = figures->histogram ? histogram_at(figures->histogram, zeros + 1)
						   : figures->most;
		if (figures->most / WIDE_RATIO >= least)
			return (struct bins){
			    zeros ? 0 : previous_round(least), 0, previous_round(least)};
	}

	int128 width = least_width(figures, unit);
	while ((figures->most - figures->least) / width >= MOST_EVEN_BINS)
		width = next_round(width);
	return (struct bins){figures->least - (figures->least % width + width) % width, width, 0};
}

static int128
next_edge(const struct bins *bins, int128 edge)
{
	if (bins->width)
		return edge + bins->width;
	return edge ? next_round(edge) : bins->second_edge;
}

static uint64_t
count_between(const struct figures *figures, int128 from, int128 to)
{
	return figures_count_below(figures, to) - figures_count_below(figures, from);
}

void
bins_add_headings(struct sheet *sheet, struct measure measure)
{
	measure_add_heading(sheet, "from", measure);
	measure_add_heading(sheet, "below", measure);
	sheet_heading(sheet, "count\tpercent", UNIT_COUNT);
}

size_t
bins_count(const struct figures *figures, struct measure measure)
{
	struct bins bins = choose_bins(figures, measure.unit);
	size_t count = 0;

	for (int128 from = bins.start; from <= figures->most; from = next_edge(&bins, from))
		count++;
	return count;
}

void
bins_add_rows(
    struct sheet *sheet, const struct figures *figures, struct measure measure, struct text key)
{
	struct bins bins = choose_bins(figures, measure.unit);
	uint64_t fullest = 0;

	for (int128 from = bins.start; from <= figures->most; from = next_edge(&bins, from)) {
		uint64_t count = count_between(figures, from, next_edge(&bins, from));

		fullest = MAX(fullest, count);
	}
	for (int128 from = bins.start, to; from <= figures->most; from = to) {
		uint64_t count = count_between(figures, from, to = next_edge(&bins, from));

		sheet_figure(sheet, from, measure.unit);
		sheet_figure(sheet, to, measure.unit);
		sheet_figure(sheet, count, UNIT_COUNT);
		sheet_percent(sheet, count, figures->value_count, false);
		sheet_bar(sheet, count, fullest);
		sheet_text(sheet, key);
		sheet_end_row(sheet);
	}
}
