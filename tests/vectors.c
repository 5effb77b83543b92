/* Each vector path that this machine has finds what a loop over the bytes finds. */
#include "base/vector.h"
#include "support/check.h"

#define ROUNDS 20000

struct pair {
	char a[3 * VECTOR_SLACK], b[3 * VECTOR_SLACK];
	size_t len;
};

static bool
is_in(struct byte_set set, char byte)
{
	return (signed char)byte < set.least || (signed char)byte > set.most ||
	    (byte && (byte == set.marks[0] || byte == set.marks[1]));
}

ALWAYS_INLINE void
check_set(enum vector_path path, const char *bytes, struct byte_set set)
{
	uint64_t expected = 0;

	for (unsigned i = 0; i < VECTOR_WIDTH; i++)
		expected |= (uint64_t)is_in(set, bytes[i]) << i;
	CHECK(vector_find(path, bytes, set) == expected);
}

ALWAYS_INLINE void
check_pair(enum vector_path path, struct pair *pair)
{
	uint64_t differing = 0;

	check_set(path, pair->a, BYTES_OUTSIDE(' ', '~', '"', '\\'));
	check_set(path, pair->a, BYTES_OUTSIDE('0', '9', 0));
	check_set(path, pair->a, BYTES_OUTSIDE(0, SCHAR_MAX, '\t'));
	check_set(path, pair->a, BYTES_AMONG('\n', '\xe9'));
	for (unsigned i = 0; i < VECTOR_WIDTH; i++)
		differing |= (uint64_t)(pair->a[i] != pair->b[i]) << i;
	CHECK(vector_differ(path, pair->a, pair->b) == differing);

	pair->a[pair->len] = '"';
	CHECK(vector_next(path, pair->a, BYTES_AMONG('"')) == memchr(pair->a, '"', pair->len + 1));
	CHECK(vector_put(path, pair->b, pair->a, pair->len) == pair->b + pair->len);
	CHECK(memcmp(pair->a, pair->b, pair->len) == 0);
}

VECTOR_VERSIONS(checks, check_pair, struct pair *);

int
main(void)
{
	uint64_t seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		struct pair pair = {.len = random_below(&seed, 2 * VECTOR_SLACK)};

		for (size_t i = 0; i < sizeof pair.a; i++) {
			pair.a[i] = (char)random_below(&seed, 256);
			pair.b[i] = (char)(pair.a[i] ^ (random_below(&seed, 8) ? 0 : 1 << i % 8));
		}
		for (enum vector_path path = 0; path <= vector_best_path(); path++) {
			struct pair copy = pair;

			checks[path](&copy);
		}
	}
	return 0;
}
