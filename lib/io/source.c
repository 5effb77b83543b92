#include "io/source.h"

#include <stdlib.h>

#include "base/buf.h"

struct memory_source {
	struct source source;
	const char *bytes;
};

static size_t
read_memory(struct source *source, char *to, size_t room, uint64_t offset, struct diag *diag)
{
	size_t len = offset < source->size ? (size_t)MIN(room, source->size - offset) : 0;

	(void)diag;
	if (len)
		memcpy(to, ((struct memory_source *)source)->bytes + offset, len);
	return len;
}

static void
close_memory(struct source *source)
{
	free(source);
}

struct source *
source_of_bytes(struct str bytes, struct diag *diag)
{
	struct memory_source *memory = allocate(diag, sizeof *memory);

	if (!memory)
		return NULL;
	*memory = (struct memory_source){{read_memory, close_memory, true, bytes.len}, bytes.ptr};
	return &memory->source;
}
