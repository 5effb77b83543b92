/* Exact figures, and their rounded form for people. */
#ifndef REPORT_TABLE_FIGURE_H
#define REPORT_TABLE_FIGURE_H

#include "ev/sample.h"

#define FIGURE_PLACES 9
#define FIGURE_ONE ((int128)1000000000)

enum unit {
	UNIT_COUNT,
	UNIT_TIME, /* picoseconds */
	UNIT_NUMBER, /* 1 is FIGURE_ONE */
	UNIT_BYTES, /* 1 is FIGURE_ONE */
	UNIT_PERCENT, /* 1% is FIGURE_ONE */
};

/* For what has no such figure. It is less than any that there is. */
#define NO_FIGURE (-((int128)1 << 126))

/* How a column's figures are written. */
struct measure {
	enum unit unit;
	struct text unit_name; /* for the heading, if the figures do not show it */
};

/* For the weights of samples in a unit. */
struct measure measure_of_weights(struct text unit);

static inline int128
figure_of_weight(ev_weight weight, struct text unit)
{
	return text_equal(unit, EV_UNIT_TIME) ? weight : weight * (FIGURE_ONE / EV_WEIGHT_ONE);
}

/* For the heading of names, where those of the figures have no room for a unit's name. */
void add_unit_note(struct buf *to, struct text unit_name);

/* In UNIT_PERCENT. NO_FIGURE unless the whole is positive. */
int128 share_of(int128 part, double whole);

/* A field's value as UNIT_NUMBER. False unless it is a number below 1e21. */
MUST_USE bool parse_figure(struct text value, int128 *number);

/* Both need NUMBER_SIZE of room. */

/* To three digits, and a time or a size with its unit: "1.25ms", "3.5MiB". */
char *put_figure(char *to, int128 value, enum unit unit);

/* With all its digits, and a time in nanoseconds. */
char *put_exact_figure(char *to, int128 value, enum unit unit);

#endif
