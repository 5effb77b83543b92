/* The numbers of a long array, many at a time. Whatever is unusual is left to the caller. */
#ifndef FORMAT_FIREFOX_NUMBERS_H
#define FORMAT_FIREFOX_NUMBERS_H

#include "base/vector.h"

/* Times are in milliseconds, so an amount of time is in nanoseconds. */
#define AMOUNT_PLACES 6
#define AMOUNT_ONE 1000000

/* A comma is at `at`, in an input's window. Both pointers move past what is read. */
struct number_run {
	const char *at;
	int64_t *cells;
	const int64_t *cells_end;
	bool is_of_amounts; /* else of whole numbers */
};

/* It stops at a comma, before a number that has a sign, an exponent or many digits. */
void number_run_read(struct number_run *run, enum vector_path path);

#endif
