/* A spool gives back its bytes unchanged, wherever they lie and however they are divided. */
#include "store/spool.h"

#include "support/check.h"

/* Enough for a second scratch file. */
#define MOST_BYTES (9 * MIB)

static struct diag diag = {.program = "spool", .host = &process_host};

/* A few are larger than a block, and some are empty. */
static struct str
next_piece(struct str *rest, uint64_t *seed)
{
	size_t len = random_below(seed, random_below(seed, 2000) ? 200 : 600 * KIB);
	struct str piece = {rest->ptr, MIN(len, rest->len)};

	*rest = str_after(*rest, piece.len);
	return piece;
}

static void
check_records(struct spool *spool, struct str all, uint64_t seed)
{
	uint64_t same_seed = seed;
	struct str record;

	for (struct str rest = all; rest.len;) {
		struct str piece = next_piece(&rest, &seed);
		char *to = spool_add_record(spool, piece.len);

		CHECK(to != NULL);
		memcpy(to, piece.ptr, piece.len);
	}
	for (struct str rest = all; rest.len;)
		CHECK(spool_next_record(spool, &record) &&
		    str_equal(record, next_piece(&rest, &same_seed)));
	CHECK(!spool_next_record(spool, &record) && !spool_next_record(spool, &record));
}

static void
check_bytes(struct spool *spool, struct str all, uint64_t seed)
{
	static char copy[MOST_BYTES + 1];

	for (struct str rest = all; rest.len;)
		spool_add(spool, next_piece(&rest, &seed));
	CHECK(spool_size(spool) == all.len);
	for (int i = 0; i < 10; i++) {
		size_t offset = i ? random_below(&seed, all.len + 1) : 0;
		size_t len = i ? random_below(&seed, MIB) : sizeof copy;

		CHECK(spool_read_at(spool, offset, copy, len, &diag) == MIN(len, all.len - offset));
		CHECK(!memcmp(copy, all.ptr + offset, MIN(len, all.len - offset)));
	}
	for (struct str rest = all; rest.len;) {
		struct str piece = next_piece(&rest, &seed);
		const char *taken = spool_take(spool, piece.len);

		CHECK(taken && !memcmp(taken, piece.ptr, piece.len));
	}
	CHECK(!spool_take(spool, 1));
}

int
main(void)
{
	static const size_t budgets[] = {KIB, 4 * MIB, BUDGET_DEFAULT};
	static const size_t sizes[] = {0, 1, 32 * KIB, MIB, MOST_BYTES};
	static uint64_t words[MOST_BYTES / sizeof(uint64_t)];
	struct spool spool = spool_new(&diag);
	uint64_t seed = 1;

	thread_pool_setup();
	for (size_t i = 0; i < COUNT_OF(words); i++)
		words[i] = random_word(&seed);
	for (size_t i = 0; i < COUNT_OF(budgets) * COUNT_OF(sizes); i++) {
		struct str all = {(const char *)words, sizes[i % COUNT_OF(sizes)]};

		process_host.budget->size = budgets[i / COUNT_OF(sizes)];
		process_host.budget->has_full_spool = false;
		check_records(&spool, all, random_word(&seed));
		spool_free(&spool);
		check_bytes(&spool, all, random_word(&seed));
		spool_free(&spool);
		CHECK(diag.status == STATUS_OK && !process_host.budget->claimed);
	}
	return 0;
}
