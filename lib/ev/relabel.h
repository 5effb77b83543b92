/* Moving an event into a merge: its process and id get the input's label, and its time a shift. */
#ifndef EV_RELABEL_H
#define EV_RELABEL_H

#include "ev/ev.h"

struct relabeller {
	ev_time shift;
	struct text label;
	struct buf no_process; /* the label as a process */
	struct buf process; /* starts with the prefix, which is kept between events */
	size_t prefix_len;
	struct buf name, fields;
};

struct relabeller relabeller_new(struct diag *diag);
void relabeller_free(struct relabeller *relabeller);

/* For the events that follow. The label must last as long as they do. */
void relabeller_set(struct relabeller *relabeller, struct text label, ev_time shift);

void relabel(struct relabeller *relabeller, const struct ev *ev, struct ev_sink *next);

#endif
