/* The counter values of a track event, made absolute. */
#ifndef FORMAT_PFTRACE_READ_COUNTERS_H
#define FORMAT_PFTRACE_READ_COUNTERS_H

#include <stdbool.h>

#include "format/pftrace/pftrace.pb-c.h"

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
