/*
 * Which rows a report has room for, and their order. Both come from a heap, so the top of a long
 * list needs no sort.
 */
#ifndef REPORT_STAT_RANKING_H
#define REPORT_STAT_RANKING_H

#include "report/stat/stat.h"

struct ranking {
	const struct stat_options *options;
	bool is_signed; /* a figure far below 0 matters as much as one far above */
	struct buf rows;
	size_t count; /* of all that were added */
	int128 greatest; /* the size of figure that fills a bar */
};

struct ranking ranking_new(const struct stat_options *options, struct diag *diag);
void ranking_free(struct ranking *ranking);

/*
 * Rows go by their figure, the greatest first, or by key if the options say so. Those that must
 * not lead come last, as do, in an aligned table, those for events that lack every key. The key
 * must last, and is not copied.
 */
void ranking_add(
    struct ranking *ranking, uint32_t number, struct text key, int128 figure, bool may_lead);

/*
 * Call this once all are added. It keeps the first row, the most negative one if figures are
 * signed, and then the largest, wherever they stand in the order.
 */
void ranking_keep(struct ranking *ranking, size_t room);

/* The rows that are kept and not yet taken: the next one first, and the rest in no order. */
size_t ranking_left(const struct ranking *ranking);
uint32_t ranking_at(const struct ranking *ranking, size_t index);

/* Takes the next row's number. False when none is left. */
MUST_USE bool ranking_next(struct ranking *ranking, uint32_t *number);

#endif
