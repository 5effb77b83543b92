/* Counting the kinds of packet that are not read. */
#ifndef FORMAT_PFTRACE_READ_SKIPPED_H
#define FORMAT_PFTRACE_READ_SKIPPED_H

#include "base/diag.h"

/* Kinds with higher field numbers are counted together, under 0. */
#define PF_KINDS 160

struct pf_skipped {
	uint64_t counts[PF_KINDS];
};

static inline void
pf_skipped_count(struct pf_skipped *skipped, uint32_t kind)
{
	skipped->counts[kind < PF_KINDS ? kind : 0]++;
}

/* Counts each kind by name, and says in one line those that hold recorded data. */
void pf_skipped_report(const struct pf_skipped *skipped, struct diag *diag);

#endif
