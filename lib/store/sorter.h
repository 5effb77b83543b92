/*
 * The one sorter: stable, for records of any bytes, within a share of the budget. What does not
 * fit spills to a scratch file. Records that come in order are never compared twice, nor merged.
 */
#ifndef STORE_SORTER_H
#define STORE_SORTER_H

#include "run/budget.h"
#include "store/record.h"

struct sorter;

/* NULL with the run failed. A single record may exceed the budget. */
MUST_USE struct sorter *sorter_open(enum budget_share share, struct diag *diag);
void sorter_close(struct sorter *sorter);

/* Empties it, and keeps its memory for more. One that has spilled is closed, and this is NULL. */
MUST_USE struct sorter *sorter_reuse(struct sorter *sorter);

MUST_USE char *sorter_add_words(
    struct sorter *sorter, int64_t major, uint64_t minor, uint64_t least, size_t len);

/* Where to write a new record of `len` bytes, with slack; NULL with the run failed. */
MUST_USE static inline char *
sorter_add(struct sorter *sorter, struct sort_key key, size_t len)
{
	/* Words go in registers, where the struct would go through memory. */
	return sorter_add_words(sorter, key.major, key.minor[0], key.minor[1], len);
}

void sorter_add_bytes(struct sorter *sorter, struct sort_key key, struct str record);

/* Before reading: gives the sorter another diag, which must outlast it. */
void sorter_move_to(struct sorter *sorter, struct diag *diag);

MUST_USE struct str sorter_next_with_head(struct sorter *sorter);

/*
 * The next record in order, which has slack and lasts until the next call. The first call ends
 * adding. False at the end, and once the run has failed.
 */
MUST_USE static inline bool
sorter_next(struct sorter *sorter, struct sort_key *key, struct str *record)
{
	struct str next = sorter_next_with_head(sorter);

	if (!next.len)
		return false;
	*key = record_key(next.ptr);
	*record = str_after(next, RECORD_HEAD_SIZE);
	return true;
}

#endif
