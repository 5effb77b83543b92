/* The bytes of a compressed file, unpacked by a job a little ahead of their reader. */
#ifndef IO_UNPACKED_SOURCE_H
#define IO_UNPACKED_SOURCE_H

#include "io/codec.h"
#include "io/source.h"

/* What the first bytes of a file say that it is. */
enum codec_kind codec_of_start(struct str start);

/*
 * Takes over `packed`, from which `start` has been read, up to `offset`. Damage reads as the end,
 * and is reported only then, with `position` set to it. NULL with the run failed, and `packed` left
 * to the caller.
 */
MUST_USE struct source *unpacked_source_open(struct source *packed, struct str start,
    uint64_t offset, struct position *position, struct diag *diag);

#endif
