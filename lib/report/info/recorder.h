/* What recorded a trace, and on what, by the facts and names that each profiler leaves in it. */
#ifndef REPORT_INFO_RECORDER_H
#define REPORT_INFO_RECORDER_H

#include "format/format.h"

/* The zero value, with a diag in each buf, has seen nothing. */
struct recorder {
	struct buf program, machine;
	size_t sign; /* 1 plus the index of the one that gave the program; 0 for none */
};

void recorder_see_fact(struct recorder *recorder, const struct ev *fact);

/* Appends its words, if it has any. `has` tells whether a slice has some name. */
void recorder_describe(struct recorder *recorder, const struct format *format,
    bool has(void *context, struct text name), void *context, struct buf *to);

#endif
