/* Events to the groups of their subjects. */
#ifndef REPORT_STAT_GATHER_H
#define REPORT_STAT_GATHER_H

#include "report/stat/subjects.h"

/* The work that only some columns need. A set of these is their bits together. */
enum gather_need {
	NEED_NESTING = 1, /* which takes a sort */
	NEED_COUNTS = 2, /* of the samples that each record stands for */
	NEED_LOADS = 4, /* the weight of each track's samples */
	NEED_EVERY_TYPE = 8, /* the callers in samples that those of a higher rank would displace */
};

struct gathered {
	struct subjects subjects;
	struct diag *diag;
	bool is_window; /* so a slice that lacks its end may only have been cut */
	void (*use)(struct gathered *gathered); /* NULL, or called once it is complete */
	const struct ev_tracks *tracks; /* while it is */

	/* NULL, or without keys: starts the key of a slice of work, or of an instant. */
	void (*add_place)(struct gathered *gathered, const struct ev *ev, struct buf *key);

	/* NULL, or makes a watcher for nesting.h, which has all the tracks of its processes. */
	struct nest_visitor *(*watch)(struct gathered *gathered, struct diag *diag);
};

struct gathered gathered_new(const struct stat_options *options, struct diag *diag);
void gathered_free(struct gathered *gathered);

/* What a column needs. */
unsigned gather_needs_of(enum stat_column column);

/* `into` is complete once the sink is ended. */
MUST_USE struct ev_sink *gather_open(unsigned needs, struct gathered *into);

#endif
