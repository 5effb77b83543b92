/*
 * The one sorter: stable, for records of any bytes, within a memory budget. What does not fit
 * spills to a scratch file. Records that come in order are never compared twice, nor merged.
 */
#ifndef ORDER_SORTER_H
#define ORDER_SORTER_H

#include "base/diag.h"
#include "base/limits.h"

#define SORT_DEFAULT_BUDGET (64 * MIB)

struct sort_key {
	int64_t major;
	uint64_t minor[2]; /* for ties, and slower to reach */
};

struct sorter;

/* NULL with the run failed. A single record may exceed the budget. */
MUST_USE struct sorter *sorter_open(size_t budget, struct diag *diag);
void sorter_close(struct sorter *sorter);

/* Where to write a new record of `len` bytes, with slack; NULL with the run failed. */
MUST_USE char *sorter_add(struct sorter *sorter, struct sort_key key, size_t len);

void sorter_add_bytes(struct sorter *sorter, struct sort_key key, struct str record);

/*
 * The next record in order, which has slack and lasts until the next call. The first call ends
 * adding. False at the end, and once the run has failed.
 */
MUST_USE bool sorter_next(struct sorter *sorter, struct sort_key *key, struct str *record);

#endif
