/* The counter values of a track event, made absolute. */
#ifndef PFTRACE_COUNTERS_H
#define PFTRACE_COUNTERS_H

#include <stdbool.h>

#include "pftrace/pftrace.pb-c.h"

struct pf_reader;

/* Integers stay exact for as long as they fit. */
struct pf_value {
	bool is_real;
	int64_t integer;
	double real;
};

/* Adds a record for its own value, and for each extra one. */
void pf_read_counters(struct pf_reader *reader, const Pf__Event *event, uint64_t track);

#endif
