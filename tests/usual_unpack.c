/* The tuned unpacker agrees with protobuf-c, on sound messages and on damaged ones. */
#include "format/pftrace/pftrace.pb-c.h"
#include "proto/arena.h"
#include "proto/wire.h"
#include "support/check.h"

#define ROUNDS 40000
#define MOST_DEPTH 3
#define ROOM (64 * KIB)

static struct diag diag = {.program = "usual_unpack", .host = &process_host};

static enum wire_type
wire_type_of(ProtobufCType type)
{
	if (type == PROTOBUF_C_TYPE_MESSAGE || type == PROTOBUF_C_TYPE_BYTES)
		return WIRE_BYTES;
	if (type == PROTOBUF_C_TYPE_FIXED64 || type == PROTOBUF_C_TYPE_DOUBLE)
		return WIRE_FIXED64;
	if (type == PROTOBUF_C_TYPE_FIXED32 || type == PROTOBUF_C_TYPE_FLOAT)
		return WIRE_FIXED32;
	return WIRE_VARINT;
}

/* Now and then it has more bytes than it needs. */
static char *
put_loose_varint(char *to, uint64_t value, uint64_t *seed)
{
	to = put_varint(to, value);
	for (uint64_t more = random_below(seed, 40) ? 0 : random_below(seed, 7); more; more--) {
		to[-1] |= (char)0x80;
		*to++ = 0;
	}
	return to;
}

/* Fields come in any order and in runs. Some are unknown, or of the wrong wire type. */
static char *
put_message(char *to, const ProtobufCMessageDescriptor *type, int depth, uint64_t *seed)
{
	static const enum wire_type any[] = {WIRE_VARINT, WIRE_FIXED64, WIRE_BYTES, WIRE_FIXED32};
	const ProtobufCFieldDescriptor *field = type->fields;

	for (uint64_t left = random_below(seed, depth ? 4 : 12); left; left--) {
		if (field->label != PROTOBUF_C_LABEL_REPEATED || !random_below(seed, 5))
			field = &type->fields[random_below(seed, type->n_fields)];

		bool is_odd = !random_below(seed, 8);
		enum wire_type wire =
		    is_odd ? any[random_below(seed, 4)] : wire_type_of(field->type);
		uint64_t number = is_odd ? 1 + random_below(seed, 200) : field->id;
		uint64_t value = random_magnitude(seed);

		to = put_loose_varint(to, WIRE_TAG(number, wire), seed);
		if (wire == WIRE_VARINT) {
			to = put_loose_varint(to, value, seed);
		} else if (wire != WIRE_BYTES) {
			to = put_bytes(to, &value, wire == WIRE_FIXED64 ? 8 : 4);
		} else {
			char *body = to + 16;
			char *end = field->type == PROTOBUF_C_TYPE_MESSAGE && depth < MOST_DEPTH
			    ? put_message(body, field->descriptor, depth + 1, seed)
			    : put_bytes(body, &value, value % 8);

			to = put_loose_varint(to, (uint64_t)(end - body), seed);
			memmove(to, body, (size_t)(end - body));
			to += end - body;
		}
	}
	return to;
}

/* Two messages are the same if protobuf-c packs them to the same bytes. */
static struct str
pack(const ProtobufCMessage *message, char *to)
{
	return (struct str){to, protobuf_c_message_pack(message, (uint8_t *)to)};
}

int
main(void)
{
	static const ProtobufCMessageDescriptor *const types[] = {&pf__event__descriptor,
	    &pf__track__descriptor, &pf__snapshot__descriptor, &pf__timeline_event__descriptor};
	static char bytes[ROOM], packed[2][ROOM];
	struct arena arena = {&diag};
	int taken = 0, left = 0, damaged = 0;
	uint64_t seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		const ProtobufCMessageDescriptor *type =
		    types[random_below(&seed, COUNT_OF(types))];
		struct str message = str_between(bytes, put_message(bytes, type, 0, &seed));

		if (round % 4 == 0)
			message.len = random_below(&seed, message.len + 1);
		if (round % 4 == 1)
			bytes[random_below(&seed, message.len + 1)] =
			    (char)random_below(&seed, 256);
		slabs_rewind(&arena.slabs);
		arena.allowance = SIZE_MAX;

		const ProtobufCMessage *ours = unpack_usual(&arena, type, message);
		ProtobufCMessage *theirs =
		    protobuf_c_message_unpack(type, NULL, message.len, (const uint8_t *)bytes);
		if (ours) {
			CHECK(theirs);
			CHECK(str_equal(pack(ours, packed[0]), pack(theirs, packed[1])));
		}
		*(ours ? &taken : theirs ? &left : &damaged) += 1;
		protobuf_c_message_free_unpacked(theirs, NULL);
	}
	CHECK(taken > ROUNDS / 4 && left > ROUNDS / 50 && damaged > ROUNDS / 10);
	slabs_free(&arena.slabs);
	return 0;
}
