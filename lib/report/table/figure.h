/* Exact figures, and their rounded form for people. */
#ifndef REPORT_TABLE_FIGURE_H
#define REPORT_TABLE_FIGURE_H

#include "ev/text.h"
#include "ev/time.h"

#define FIGURE_PLACES 9
#define FIGURE_ONE ((int128)1000000000)

enum unit {
	UNIT_COUNT,
	UNIT_TIME, /* picoseconds */
	UNIT_NUMBER, /* 1 is FIGURE_ONE */
	UNIT_BYTES, /* 1 is FIGURE_ONE */
	UNIT_PERCENT, /* 1% is FIGURE_ONE */
};

/* A field's value as UNIT_NUMBER. False unless it is a number below 1e21. */
MUST_USE bool parse_figure(struct text value, int128 *number);

/* Both need NUMBER_SIZE of room. */

/* To three digits, and a time or a size with its unit: "1.25ms", "3.5MiB". */
char *put_figure(char *to, int128 value, enum unit unit);

/* With all its digits, and a time in nanoseconds. */
char *put_exact_figure(char *to, int128 value, enum unit unit);

#endif
