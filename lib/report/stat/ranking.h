/* The order of a report's rows. It is a heap, so the top of a long list comes without a sort. */
#ifndef REPORT_STAT_RANKING_H
#define REPORT_STAT_RANKING_H

#include "report/stat/stat.h"

struct ranking {
	const struct stat_options *options;
	struct buf rows;
	size_t count; /* of all that were added */
	int128 greatest; /* the figure that fills a bar */
};

struct ranking ranking_new(const struct stat_options *options, struct diag *diag);
void ranking_free(struct ranking *ranking);

/*
 * Rows go by their figure, the greatest first, or by key if the options say so. In an aligned
 * table, those for events that lack a key come last. The key must last, and is not copied.
 */
void ranking_add(struct ranking *ranking, uint32_t number, struct text key, int128 figure);

/* Takes the next row's number. False when none is left. */
MUST_USE bool ranking_next(struct ranking *ranking, uint32_t *number);

#endif
