/* What a picture leaves to the text of the index. Each of these narrows the input and reads it. */
#ifndef VIEW_EVENTS_H
#define VIEW_EVENTS_H

#include "view/slices.h"

/* Appends the fields of a slice or an instant. One that was drawn for samples has none. */
void events_add_fields(
    struct index *index, struct picture *picture, struct placed_bar slice, struct buf *to);

/* Where an arrow starts or ends. */
struct flow_end {
	bool exists;
	ev_time time;
	struct placed_bar slice; /* it has a count of 0 if no slice is there */
};

/* The far end of the first arrow that leaves a slice or its children; or of one that leads to them.
 */
struct flow_end events_follow_flow(
    struct index *index, struct picture *picture, struct placed_bar slice, bool goes_back);

#endif
