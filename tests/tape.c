/* A tape holds what an array would, wherever its records lie. */
#include "io/tape.h"

#include "support/check.h"

static void
check_tape(uint64_t seed, struct diag *diag)
{
	const uint64_t in_memory = TAPE_MEMORY / sizeof(uint64_t);
	struct tape tape = tape_new(sizeof(uint64_t), diag);
	struct buf array = buf_new(diag);

	for (int round = 0; round < 3; round++) {
		for (uint64_t left = 1 + random_below(&seed, 2 * in_memory); left; left--) {
			uint64_t record = random_word(&seed);

			TAPE_ADD(&tape, record);
			BUF_PUSH(&array, record);
		}
		for (int change = 0; change < 100; change++) {
			uint64_t index = random_below(&seed, tape.count);

			BUF_ITEMS(&array, uint64_t)[index] = index;
			tape_set(&tape, index, &index);
		}

		uint64_t kept = tape.count - random_below(&seed, tape.count) / 2;
		tape_shorten(&tape, kept);
		array.len = kept * sizeof(uint64_t);
	}
	for (size_t i = 0; i < BUF_COUNT(&array, uint64_t); i++) {
		const uint64_t *record = tape_next(&tape);

		CHECK(record && *record == BUF_ITEMS(&array, uint64_t)[i]);
	}
	CHECK(!tape_next(&tape) && diag->status == STATUS_OK);
	tape_free(&tape);
	buf_free(&array);
}

int
main(void)
{
	static struct diag diag = {.program = "tape", .fd = STDERR_FILENO};

	for (uint64_t seed = 0; seed < 5; seed++)
		check_tape(seed, &diag);
	return 0;
}
