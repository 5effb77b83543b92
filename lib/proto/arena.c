#include "proto/arena.h"

#include "base/limits.h"

/*
 * No sound message needs more for each of its bytes. One that repeats a singular field would:
 * protobuf-c merges the copies, at a quadratic cost.
 */
#define MOST_GROWTH 256

static void *
lend(void *arena, size_t size)
{
	return arena_take(arena, size);
}

static void
give_back(void *arena, void *memory)
{
	(void)arena;
	(void)memory;
}

static void
start_again(struct arena *arena, struct str bytes)
{
	slabs_rewind(&arena->slabs);
	arena->allowance = 64 * KIB + MOST_GROWTH * bytes.len;
}

void *
arena_unpack(struct arena *arena, const ProtobufCMessageDescriptor *descriptor, struct str bytes)
{
	start_again(arena, bytes);

	void *message = unpack_usual(arena, descriptor, bytes);
	if (message)
		return message;
	start_again(arena, bytes);
	return protobuf_c_message_unpack(descriptor, &(ProtobufCAllocator){lend, give_back, arena},
	    bytes.len, (const uint8_t *)bytes.ptr);
}
