/* The limits that evtools(7) states. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

#include <stddef.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

#define LIMIT_LINE (64 * MIB) /* a line of ev text, without its newline */
#define LIMIT_RECORD (64 * MIB) /* a record, message or JSON value that is held whole */
#define LIMIT_ZSTD_WINDOW_BITS 31 /* 2 GiB, the most that zstd --long makes */
#define LIMIT_NESTING 256 /* arrays and objects inside one value */

/* Archives may unpack to this much, and this many times what has been read of them. */
#define LIMIT_ARCHIVE_FREE (64 * MIB)
#define LIMIT_ARCHIVE_GROWTH 500
#define LIMIT_ARCHIVE_FILES 200000
#define LIMIT_ARCHIVE_DEPTH 4

#endif
