/*
 * The memory that a run may use for what could also wait in scratch space. Each sorter, spool and
 * paged file claims its part as it fills, and spills when it gets no more.
 *
 * What a claim gets depends on the others, and so on threads. It must decide only where bytes wait.
 */
#ifndef RUN_BUDGET_H
#define RUN_BUDGET_H

#include "base/diag.h"
#include "base/limits.h"

#define BUDGET_DEFAULT (64 * MIB)

/* The host has one. Set its size before the first claim. Claims may be made from any thread. */
struct budget {
	size_t size;
	_Atomic size_t claimed;
	_Atomic bool
	    has_full_spool; /* so scratch space is in use, and the others need not avoid it */
};

/* The most that one claim gets, in 32nds of the budget. */
enum budget_share {
	SHARE_SMALL = 1, /* for what is read in order, or is far less than the events */
	SHARE_MEDIUM = 4,
	SHARE_LARGE = 8,
	SHARE_MOST = 20, /* for the sorter of all events, in a program that does more */
	SHARE_ALL = 32,
};

struct claim {
	struct budget *budget;
	enum budget_share share;
	size_t size;
};

static inline struct claim
claim_new(enum budget_share share, const struct diag *diag)
{
	return (struct claim){diag->host->budget, share};
}

/* What it would get if it were the only one. */
size_t claim_most(const struct claim *claim);

/*
 * Sets its size, and returns that: as much of `wanted` as its share and the other claims allow.
 * `needed` is granted in any case, since a single record may be larger than the budget.
 */
size_t claim_resize(struct claim *claim, size_t needed, size_t wanted);

/* Leaves it empty and usable. Safe on a claim that is all zero. */
void claim_free(struct claim *claim);

#endif
