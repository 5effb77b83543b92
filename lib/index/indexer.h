/* A stream as an indexed file: ev text in zstd frames, and then the index. See evindex(5). */
#ifndef INDEX_INDEXER_H
#define INDEX_INDEXER_H

#include "ev/tracks.h"
#include "index/pages.h"

/* Where a picture goes. The last two are set by its end. */
struct picture_output {
	struct page_writer pages;
	page_place root;
	struct ev_tracks laned; /* the tracks whose slices needed more than one lane */
};

/*
 * Makes a sink that keeps what a viewer needs. It is given only blocks, whose sites are numbered.
 * Nothing but a failure of its diag is heard.
 */
typedef struct ev_sink *picture_opener(struct picture_output *output, struct diag *diag);

/* The header of an index of several traces ends so, by which a search of their folder knows it. */
#define INDEX_OF_A_MERGE "\tmerged=true"

/* The output must not compress. */
MUST_USE struct ev_sink *indexer_open(
    struct output *out, bool is_merge, picture_opener *open_picture);

#endif
