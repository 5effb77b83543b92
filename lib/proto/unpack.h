/* What arena_unpack() tries before protobuf-c. */
#ifndef PROTO_UNPACK_H
#define PROTO_UNPACK_H

#include <protobuf-c/protobuf-c.h>

#include "base/buf.h"

struct arena;

/* Where the fields of a type are, by number. */
struct unpack_layout {
	const ProtobufCMessageDescriptor *type;
	bool is_plain;
	uint8_t fields[63]; /* 1 plus the index, or 0 */
};

/* NULL for all but a sound message of the usual form, such as one with no packed field. */
MUST_USE void *unpack_usual(
    struct arena *arena, const ProtobufCMessageDescriptor *type, struct str bytes);

#endif
