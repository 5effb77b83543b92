/* The quick way of reading a varint agrees with the general one, on whole ones and on cut ones. */
#include "proto/padded_varint.h"
#include "support/check.h"

#define ROUNDS 200000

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
	static char bytes[32];
	uint64_t seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		struct str whole = str_between(bytes, put_varint(bytes, random_magnitude(&seed)));
		size_t cut = (size_t)random_below(&seed, whole.len);

		check_varint(whole);
		check_varint((struct str){bytes, cut});
		bytes[cut] = (char)random_word(&seed);
		check_varint(STR_OF(bytes));
	}
	return 0;
}
