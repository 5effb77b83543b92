/*
 * Nesting for a program that only adds up time. Each slice is cut down to its times, its track and
 * a number of the caller's before it is sorted, and what takes no time is not sorted at all.
 */
#ifndef ORDER_OUTLINE_H
#define ORDER_OUTLINE_H

#include "ev/args.h"
#include "order/nester.h"

struct outline_options {
	size_t budget;
	bool async; /* b and e become slices too */
	bool keep_arguments; /* of begins and ends */
};

struct outline {
	struct ev_sink *order;
	struct outline_options options;
	struct ev_tracks tracks;
	struct buf unsorted; /* by track: the latest time that the sorter was not shown */
	struct buf fields;
};

/* False with the run failed and the visitor ended. The visitor needs no `other`. */
MUST_USE bool outline_open(struct outline *outline, struct outline_options options,
    struct nest_visitor *visitor, struct diag *diag);

/* Takes an X, which the visitor will see with `number` unless it has no length. */
void outline_add(
    struct outline *outline, const struct ev *ev, const struct ev_attrs *attrs, uint32_t number);

/* Takes any other event, or an X that the visitor need not see. */
void outline_put(struct outline *outline, const struct ev *ev);

/* Runs and ends the visitor, and frees what the outline holds. */
void outline_end(struct outline *outline);

/* For the visitor. False for a slice that was paired: it has its name and attributes instead. */
MUST_USE static inline bool
outline_number(const struct ev *ev, uint32_t *number)
{
	/* No text holds a tab. */
	if (!ev->name.len || *ev->name.ptr != '\t')
		return false;
	*number = load_u32(ev->name.ptr + 1);
	return true;
}

#endif
