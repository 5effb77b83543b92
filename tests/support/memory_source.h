/* An input for the tests that needs no file. */
#ifndef SUPPORT_MEMORY_SOURCE_H
#define SUPPORT_MEMORY_SOURCE_H

#include <stdlib.h>

#include "base/buf.h"
#include "io/source.h"

struct memory_source {
	struct source source;
	const char *bytes;
};

static inline size_t
read_memory(struct source *source, char *to, size_t room, uint64_t offset, struct diag *diag)
{
	size_t len = offset < source->size ? (size_t)MIN(room, source->size - offset) : 0;

	(void)diag;
	if (len)
		memcpy(to, ((struct memory_source *)source)->bytes + offset, len);
	return len;
}

static inline void
close_memory(struct source *source)
{
	free(source);
}

/* A seekable source of bytes in memory, which it borrows. */
static inline struct source *
source_of_bytes(struct str bytes, struct diag *diag)
{
	struct memory_source *memory = allocate(diag, sizeof *memory);

	if (!memory)
		return NULL;
	*memory = (struct memory_source){{read_memory, close_memory, true, bytes.len}, bytes.ptr};
	return &memory->source;
}

#endif
