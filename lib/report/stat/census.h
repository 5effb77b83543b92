/* What a stream holds: its span, its events by their letter, and its marks of lost data. */
#ifndef REPORT_STAT_CENSUS_H
#define REPORT_STAT_CENSUS_H

#include "ev/args.h"
#include "ev/window.h"

struct stream_census {
	struct ev_window span; /* EV_NO_WINDOW at first */
	uint64_t loss_marks;
	uint64_t by_kind['z' + 1];
};

/* For an event that has a time. */
static inline void
census_add(struct stream_census *census, const struct ev *ev)
{
	ev_window_include(&census->span, ev);
	census->by_kind[ev->kind]++;
	census->loss_marks += ev->kind == EV_INSTANT && text_equal(ev->name, TEXT(EV_LOSS_NAME)) &&
	    text_equal(ev_find_attr(ev->fields, TEXT("@cat")), TEXT(EV_LOSS_CATEGORY));
}

/* Of the events with any of these letters. */
static inline uint64_t
census_count(const struct stream_census *census, const char *kinds)
{
	uint64_t count = 0;

	for (; *kinds; kinds++)
		count += census->by_kind[(size_t)*kinds];
	return count;
}

#endif
