/* The quick ways of reading ftrace's events and varints agree with the general ones. */
#include "format/pftrace/ftrace/event.h"
#include "support/check.h"

#define ROUNDS 200000

static char *
put_random_field(char *to, uint64_t *seed)
{
	static const enum wire_type types[] = {
	    WIRE_VARINT, WIRE_VARINT, WIRE_VARINT, WIRE_BYTES, WIRE_BYTES, WIRE_FIXED32};
	enum wire_type type = types[random_below(seed, COUNT_OF(types))];
	size_t len = type == WIRE_BYTES ? (size_t)random_below(seed, 140) : sizeof(uint32_t);

	to = put_varint(to, WIRE_TAG(1 + random_below(seed, 17), type));
	if (type == WIRE_VARINT)
		return put_varint(to, random_magnitude(seed));
	if (type == WIRE_BYTES)
		to = put_varint(to, len);
	while (len--)
		*to++ = (char)random_word(seed);
	return to;
}

static char *
put_random_event(char *to, uint64_t *seed)
{
	char message[512];
	char *end = message;

	for (uint64_t fields = random_below(seed, 4); fields; fields--)
		end = put_random_field(end, seed);
	to = put_varint(put_varint(to, WIRE_TAG(EVENT_TIME, WIRE_VARINT)), random_magnitude(seed));
	to = put_varint(put_varint(to, WIRE_TAG(EVENT_TID, WIRE_VARINT)), random_magnitude(seed));
	to = put_varint(to, WIRE_TAG(random_magnitude(seed) >> 34, WIRE_BYTES));
	to = put_bytes(put_varint(to, (uint64_t)(end - message)), message, (size_t)(end - message));
	return random_below(seed, 10) ? to : put_random_field(to, seed);
}

/* True if the quick way took it. */
static bool
check_event(struct str bytes)
{
	struct pf_event quick, general;

	if (!pf_split_usual_event(bytes, &quick))
		return false;
	CHECK(pf_split_event(bytes, &general));
	CHECK(quick.time == general.time && quick.tid == general.tid &&
	    quick.number == general.number);
	CHECK(quick.message.ptr == general.message.ptr && quick.message.len == general.message.len);
	return true;
}

static void
check_varint(struct str bytes)
{
	struct str quick = bytes;
	uint64_t value = 0, expected = 0;
	bool is_whole = wire_varint(&bytes, &expected);

	CHECK(wire_padded_varint(&quick, &value) == is_whole);
	CHECK(quick.ptr == bytes.ptr && quick.len == bytes.len && (!is_whole || value == expected));
}

int
main(void)
{
	static char bytes[1024];
	uint64_t seed = 1;
	int taken = 0;

	for (int round = 0; round < ROUNDS; round++) {
		struct str event = str_between(bytes, put_random_event(bytes, &seed));
		struct str cut = {bytes, (size_t)random_below(&seed, event.len)};

		taken += check_event(event);
		check_event(cut);
		check_varint(str_after(event, cut.len));
		check_varint(str_after(cut, cut.len > 0));
		bytes[cut.len] = (char)random_word(&seed);
		check_event(event);
	}
	CHECK(taken > ROUNDS / 10);
	return 0;
}
