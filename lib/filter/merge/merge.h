/* Many streams on one timeline. Inputs are read one after another, so any number may be merged. */
#ifndef FILTER_MERGE_MERGE_H
#define FILTER_MERGE_MERGE_H

#include "filter/merge/labels.h"

enum merge_alignment { ALIGN_NOTHING, ALIGN_WALL_CLOCKS, ALIGN_STARTS, ALIGN_SLICES };

struct merge_options {
	enum merge_alignment alignment; /* any but the first holds all events in a scratch file */
	struct text slice; /* the name for ALIGN_SLICES */
};

struct merger;

/* Treats `next` as a filter does. The options must last until merger_end(). */
MUST_USE struct merger *merger_open(
    const struct merge_options *options, struct ev_sink *next, struct diag *diag);

/*
 * The sink for the next input, or NULL with the run failed. Open the input with `part`, which this
 * starts, so that its failure spares the others; end the sink before adding another.
 * The label comes from labels.h, and must last until merger_end().
 */
MUST_USE struct ev_sink *merger_add(
    struct merger *merger, struct text label, ev_time offset, struct diag *part);

/* Has it warn of an input that holds a merge of another. The labels must last until its end. */
void merger_expect(struct merger *merger, const struct labels *all);

/* Fails the run if every input failed. Ends the next sink, and frees the merger. */
void merger_end(struct merger *merger);

#endif
