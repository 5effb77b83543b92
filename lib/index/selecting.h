/* The part of an indexed file that a selector needs. */
#ifndef INDEX_SELECTING_H
#define INDEX_SELECTING_H

#include "index/index.h"
#include "select/selector.h"

/* Gives `tracks` their names. The input must be narrowed again before it is read. */
void index_read_names(struct index *index, struct ev_tracks *tracks);

/*
 * Narrows a part to what the selector may keep. The tracks must have their names if it tests those.
 * The part lasts until the next call.
 */
void index_select(struct index *index, const struct selector *selector, struct ev_tracks *tracks,
    struct index_part *part);

/* As ev_decode(), but with an index it heeds the sink's `only_tracks`. */
ev_decoder indexed_decode;

#endif
