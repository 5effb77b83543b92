/* Counter values: those of track events, made absolute, and those of the system. */
#ifndef FORMAT_PFTRACE_READ_COUNTERS_H
#define FORMAT_PFTRACE_READ_COUNTERS_H

#include "format/pftrace/read/reader.h"

/* Integers stay exact for as long as they fit. */
struct pf_value {
	bool is_real;
	int64_t integer;
	double real;
};

static inline struct pf_value
pf_integer(int64_t value)
{
	return (struct pf_value){false, value, (double)value};
}

static inline struct pf_value
pf_real(double value)
{
	return (struct pf_value){true, 0, value};
}

static inline struct pf_value
pf_product(uint64_t count, uint64_t unit)
{
	int64_t product;

	return __builtin_mul_overflow(count, unit, &product) ? pf_real((double)count * (double)unit)
							     : pf_integer(product);
}

/* Adds a value of a counter's track, which may be NULL. */
void pf_put_value(
    struct pf_reader *reader, struct pf_track *track, struct pf_value value, struct text attrs);

/* Adds a value of a counter that has no descriptor. Overwrites the reader's fields. */
void pf_put_counter(struct pf_reader *reader, struct pf_head head, struct text name,
    struct pf_value value, struct text unit);

/* The value of an event of the type counter. */
void pf_read_value(
    struct pf_reader *reader, const Pf__Event *event, struct pf_track *track, struct text attrs);

/* The values that any event may carry beside its own, such as its thread's CPU time. */
void pf_read_extra_values(struct pf_reader *reader, const Pf__Event *event, struct pf_head head);

#endif
