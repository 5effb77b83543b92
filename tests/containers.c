/* The hash table agrees with an array, and each quick way with a plain one. */
#include "base/table.h"
#include "support/check.h"

#define KEYS 500
#define ROUNDS 200000

static struct diag diag = {.program = "containers", .host = &process_host};

static void
check_table(uint64_t *seed, size_t value_size)
{
	struct table table = table_new(value_size, &diag);
	uint64_t model[KEYS] = {0};
	size_t count = 0;

	for (uint64_t round = 1; round <= ROUNDS; round++) {
		uint64_t words[40] = {random_below(seed, KEYS)};
		struct str key = {(const char *)words, 2 + words[0] % (words[0] % 3 ? 23 : 307)};
		uint64_t *value = table_find(&table, key);
		bool added;

		CHECK((value ? *value : 0) == model[words[0]] && table_count(&table) == count);
		if (value) {
			CHECK(table_at(&table, table_index(value)) == value);
			CHECK(str_equal(table_key(&table, value), key));
			table_remove(&table, value);
			model[words[0]] = 0;
			count--;
		} else {
			value = table_add(&table, key, &added);
			CHECK(value && added && *value == 0 && (uintptr_t)value % value_size == 0);
			*value = model[words[0]] = round;
			count++;
		}
	}
	table_free(&table);
}

static void
check_scan(uint64_t *seed)
{
	for (int round = 0; round < ROUNDS; round++) {
		char bytes[3 * SCAN_WIDTH + SCAN_SLACK];
		size_t len = random_below(seed, 3 * SCAN_WIDTH + 1);
		size_t first = 0;

		for (size_t i = 0; i < sizeof bytes; i++)
			bytes[i] = (char)(random_below(seed, 12) ? 'a' : random_word(seed));
		while (first < len && (unsigned char)bytes[first] >= ' ' &&
		    (unsigned char)bytes[first] <= '~' && bytes[first] != '\\')
			first++;

		scan_block found = find_unplain(scan_load(bytes));
		CHECK(scan_bits(found) == scan_bits_plain(found));
		CHECK(scan(bytes, len, find_unplain) == first);
	}
}

static void
check_comparing(uint64_t *seed)
{
	for (int round = 0; round < ROUNDS; round++) {
		char left[3 * SCAN_WIDTH + SCAN_SLACK] = "";
		char right[sizeof left] = "";
		size_t differs_at = random_below(seed, sizeof left);
		struct text a = {left, random_below(seed, 3 * SCAN_WIDTH + 1)};
		struct text b = {right, round % 2 ? a.len : random_below(seed, 3 * SCAN_WIDTH + 1)};

		right[differs_at] = 'x';
		CHECK(text_common_length(a, b) == MIN(differs_at, MIN(a.len, b.len)));
		CHECK(text_equal(a, b) == (a.len == b.len && differs_at >= a.len));
	}
}

int
main(void)
{
	uint64_t seed = 1;

	check_table(&seed, 8);
	check_table(&seed, 16);
	check_scan(&seed);
	check_comparing(&seed);
	return 0;
}
