/* A stream as an indexed file: ev text in zstd frames, and then the index. See evindex(5). */
#ifndef INDEX_INDEXER_H
#define INDEX_INDEXER_H

#include "index/pages.h"

/*
 * Makes a sink that keeps what a viewer needs. It is given only blocks, whose sites are numbered.
 * At its end it has written its pages, and sets *root. Nothing but a failure of its diag is heard.
 */
typedef struct ev_sink *picture_opener(
    struct page_writer *pages, page_place *root, struct diag *diag);

/* The output must not compress. */
MUST_USE struct ev_sink *indexer_open(struct output *out, picture_opener *open_picture);

#endif
