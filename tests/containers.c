/* The hash table agrees with an array, and each way of scanning with a plain loop. */
#include "base/scan.h"
#include "base/table.h"
#include "support/check.h"

#define KEYS 500
#define ROUNDS 200000

static struct diag diag = {.program = "containers", .fd = STDERR_FILENO};

static void
check_table(uint64_t *seed)
{
	struct table table = table_new(sizeof(uint64_t), &diag);
	static uint64_t model[KEYS];
	size_t count = 0;

	for (uint64_t round = 1; round <= ROUNDS; round++) {
		uint64_t words[] = {random_below(seed, KEYS), 0, 0};
		struct str key = {(const char *)words, 8 + words[0] % 17};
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
			CHECK(value && added && *value == 0);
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

int
main(void)
{
	uint64_t seed = 1;

	check_table(&seed);
	check_scan(&seed);
	return 0;
}
