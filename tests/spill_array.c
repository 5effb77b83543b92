/* A spill array holds what an array would, wherever its records lie. */
#include "store/spill_array.h"

#include "support/check.h"

static void
check_tape(uint64_t seed, struct diag *diag)
{
	const uint64_t in_memory = SPILL_ARRAY_MEMORY / sizeof(uint64_t);
	struct spill_array tested = spill_array_new(sizeof(uint64_t), diag);
	struct buf array = buf_new(diag);

	for (int round = 0; round < 3; round++) {
		for (uint64_t left = 1 + random_below(&seed, 2 * in_memory); left; left--) {
			uint64_t record = random_word(&seed);

			SPILL_ARRAY_ADD(&tested, record);
			BUF_PUSH(&array, record);
		}
		for (int change = 0; change < 100; change++) {
			uint64_t index = random_below(&seed, tested.count);

			BUF_ITEMS(&array, uint64_t)[index] = index;
			spill_array_set(&tested, index, &index);
		}

		uint64_t kept = tested.count - random_below(&seed, tested.count) / 2;
		spill_array_shorten(&tested, kept);
		array.len = kept * sizeof(uint64_t);
	}
	for (size_t i = 0; i < BUF_COUNT(&array, uint64_t); i++) {
		const uint64_t *record = spill_array_next(&tested);

		CHECK(record && *record == BUF_ITEMS(&array, uint64_t)[i]);
	}
	CHECK(!spill_array_next(&tested) && diag->status == STATUS_OK);
	spill_array_free(&tested);
	buf_free(&array);
}

int
main(void)
{
	static struct diag diag = {.program = "spill_array", .host = &process_host};

	for (uint64_t seed = 0; seed < 5; seed++)
		check_tape(seed, &diag);
	return 0;
}
