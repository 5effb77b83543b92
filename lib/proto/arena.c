#include "proto/arena.h"

#include <stdalign.h>

#include "base/limits.h"

/*
 * No sound message needs more for each of its bytes. One that repeats a singular field would:
 * protobuf-c merges the copies, at a quadratic cost.
 */
#define MOST_GROWTH 256

static void *
take(void *context, size_t size)
{
	struct arena *arena = context;

	size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	if (size > arena->allowance)
		return NULL;
	arena->allowance -= size;
	return slabs_take(&arena->slabs, size, alignof(max_align_t), arena->diag);
}

static void
give_back(void *context, void *memory)
{
	(void)context;
	(void)memory;
}

void *
arena_unpack(struct arena *arena, const ProtobufCMessageDescriptor *descriptor, struct str bytes)
{
	ProtobufCAllocator allocator = {take, give_back, arena};

	slabs_rewind(&arena->slabs);
	arena->allowance = 64 * KIB + MOST_GROWTH * bytes.len;
	return protobuf_c_message_unpack(
	    descriptor, &allocator, bytes.len, (const uint8_t *)bytes.ptr);
}
