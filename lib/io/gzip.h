/*
 * The codecs for gzip. Each is NULL with the run failed.
 *
 * Whole files go through ISA-L, which is several times as fast as zlib. Debian has no static copy
 * of it, so a build with WITHOUT_ISAL defined uses zlib for those too.
 */
#ifndef IO_GZIP_H
#define IO_GZIP_H

#include "io/codec.h"

#define GZIP_HEADER "\x1f\x8b\x08\0\0\0\0\0\x04\x03"

/* The two libraries report damage in the same words. */
#define GZIP_BAD_HEADER "a gzip header is damaged"
#define GZIP_BAD_DATA "the gzip data is damaged"
#define GZIP_BAD_CHECKSUM "the gzip checksum is wrong"

MUST_USE struct codec *gzip_unpacker_open(struct diag *diag);
MUST_USE struct codec *gzip_packer_open(struct diag *diag);
uint32_t gzip_checksum(uint32_t before, struct str bytes);

/* This one also takes a zlib stream, and is quick to open. */
MUST_USE struct codec *zlib_unpacker_open(struct diag *diag);

/* Passes over the zeros with which tapes and dd pad a file, as gzip does. True if data follows. */
static inline bool
gzip_has_work(struct codec *codec, struct str *packed)
{
	for (; codec->at_boundary && packed->len && !*packed->ptr; codec->position++)
		*packed = str_after(*packed, 1);
	return packed->len || !codec->at_boundary;
}

#endif
