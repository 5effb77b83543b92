#include "proto/arena.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/limits.h"

/*
 * No sound message needs more for each of its bytes. One that repeats a singular field would:
 * protobuf-c merges the copies, at a quadratic cost.
 */
#define MOST_GROWTH 256

struct arena
arena_new(struct diag *diag)
{
	return (struct arena){.current = buf_new(diag), .outgrown = buf_new(diag)};
}

static void
reset(struct arena *arena)
{
	for (size_t i = 0; i < BUF_COUNT(&arena->outgrown, char *); i++)
		free(BUF_ITEMS(&arena->outgrown, char *)[i]);
	arena->outgrown.len = 0;
	arena->current.len = 0;
}

void
arena_free(struct arena *arena)
{
	reset(arena);
	BUFS_FREE(&arena->current, &arena->outgrown);
}

static void *
take(void *context, size_t size)
{
	struct arena *arena = context;
	struct buf *block = &arena->current;

	size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	if (size > arena->allowance)
		return NULL;
	arena->allowance -= size;
	if (size >= block->capacity - block->len) {
		struct buf bigger = buf_new(block->diag);

		if (!buf_resize(&bigger, 2 * block->capacity + size + 16 * KIB))
			return NULL;
		BUF_PUSH(&arena->outgrown, block->data);
		*block = bigger;
	}
	block->len += size;
	return block->data + block->len - size;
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

	reset(arena);
	arena->allowance = 64 * KIB + MOST_GROWTH * bytes.len;
	return protobuf_c_message_unpack(
	    descriptor, &allocator, bytes.len, (const uint8_t *)bytes.ptr);
}
