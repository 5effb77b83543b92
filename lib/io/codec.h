/* Compressed streams behind one interface. */
#ifndef IO_CODEC_H
#define IO_CODEC_H

#include "base/buf.h"

struct source;

/* Unpacking CODEC_GZIP also takes a zlib stream. CODEC_FILTER is xz, bzip2 or lz4. */
enum codec_kind { CODEC_NONE, CODEC_GZIP, CODEC_ZSTD, CODEC_FILTER };

/* The first member of a library's own state. Only the files that implement one look inside. */
struct codec {
	/* Makes some progress if it can. Returns NULL, or what is wrong with the data. */
	const char *(*unpack)(struct codec *codec, struct str *packed, struct buf *to);
	void (*pack)(struct codec *codec, struct str plain, bool last, struct buf *to);
	void (*close)(struct codec *codec);
	bool at_boundary;
	uint64_t position; /* of the first compressed byte that is not known to be sound */
};

/* For codec.c. The codecs for gzip are in io/gzip.h. */
MUST_USE struct codec *zstd_open(bool packs, struct diag *diag);

/*
 * The unpacker of CODEC_FILTER. It is given no bytes, but reads on in a source from which `start`
 * has been read, and may wait for that.
 */
MUST_USE struct codec *filter_open(struct source *packed, struct str start, struct diag *diag);

/* For the other kinds. NULL with the run failed. */
MUST_USE struct codec *unpacker_open(enum codec_kind kind, struct diag *diag);
void codec_close(struct codec *codec);

/*
 * Consumes from *packed and appends to `to`, up to its capacity. Streams may follow one another.
 * Returns NULL, or what is wrong with the data. Call again while it fills `to`.
 */
MUST_USE const char *codec_unpack(struct codec *codec, struct str *packed, struct buf *to);

/* Whether the data so far ends where a stream does. */
bool unpacker_at_boundary(const struct codec *codec);

/*
 * For an unpacker of zstd. Replaces the contents of `to` with the frame that `packed` starts with,
 * and returns its packed size. That is 0, and `to` is empty, unless it is sound and tells its size.
 */
MUST_USE size_t zstd_unpack_frame(
    struct codec *codec, struct str packed, struct buf *to, size_t limit);

enum unpacked { UNPACKED_WHOLE, UNPACKED_DAMAGED, UNPACKED_TOO_BIG };

/* Replaces the contents of `to` with all of `packed`, or as much as could be read. */
MUST_USE enum unpacked unpack_all(
    enum codec_kind kind, struct str packed, struct buf *to, size_t limit);

/*
 * Each call of codec_pack() gives a zstd frame, or deflate blocks that refer to nothing before
 * them, so that several packers can share a stream. io/gzip.h has gzip's header and trailer.
 */
MUST_USE struct codec *packer_open(enum codec_kind kind, struct diag *diag);

/* For a packer of zstd, in place of its default. */
void zstd_set_level(struct codec *codec, int level);

/* Consumes all of `plain`, and appends to `to`. `last` ends the stream. */
void codec_pack(struct codec *codec, struct str plain, bool last, struct buf *to);

#endif
