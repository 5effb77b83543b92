/* The codecs for zstd. Each is NULL with the run failed. */
#ifndef IO_ZSTD_H
#define IO_ZSTD_H

#include "io/codec.h"

MUST_USE struct codec *zstd_unpacker_open(struct diag *diag);
MUST_USE struct codec *zstd_packer_open(struct diag *diag);

#endif
