/* Memory for protobuf-c that is given back all at once, so that unpacking calls no malloc. */
#ifndef PROTO_ARENA_H
#define PROTO_ARENA_H

#include <protobuf-c/protobuf-c.h>
#include <stdalign.h>

#include "base/buf.h"
#include "base/slabs.h"
#include "proto/unpack.h"

/* Set the diag and zero the rest. In the end, free the slabs. */
struct arena {
	struct diag *diag;
	struct slabs slabs;
	size_t allowance; /* what the message in hand may still take */
	struct unpack_layout layouts[32]; /* of recent types */
};

/* The message, or NULL if it is damaged. It may borrow the bytes, and lasts until the next call. */
MUST_USE void *arena_unpack(
    struct arena *arena, const ProtobufCMessageDescriptor *descriptor, struct str bytes);

/* NULL past the allowance, or with the run failed. */
ALWAYS_INLINE void *
arena_take(struct arena *arena, size_t size)
{
	size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	if (size > arena->allowance)
		return NULL;
	arena->allowance -= size;
	return slabs_take(&arena->slabs, size, alignof(max_align_t), arena->diag);
}

static inline struct str
str_from_binary(ProtobufCBinaryData binary)
{
	return (struct str){(const char *)binary.data, binary.len};
}

static inline ProtobufCBinaryData
binary_from_str(struct str s)
{
	ProtobufCBinaryData binary = {s.len};

	memcpy(&binary.data, &s.ptr, sizeof binary.data); /* protobuf-c has no const bytes */
	return binary;
}

#endif
