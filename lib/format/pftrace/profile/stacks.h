/*
 * The frames of stack samples. A symbolizer appends its packets to a trace, so a sample's record
 * holds only its frames, and their names are looked up in the second pass.
 */
#ifndef FORMAT_PFTRACE_PROFILE_STACKS_H
#define FORMAT_PFTRACE_PROFILE_STACKS_H

#include "ev/sample.h"
#include "format/pftrace/profile/profile.pb-c.h"
#include "format/pftrace/read/sequence.h"

/* What a stack has allocated and freed so far, in bytes and in calls. */
struct pf_heap_totals {
	uint64_t allocated, freed, allocations, frees;
};

struct pf_stacks {
	struct table modules, frames;
	struct table symbols; /* bufs of frames, by a module's path or build id and an address */
	struct table heap_totals;
	struct ev_stack stack;
	struct buf key, name, file, demangled;
	bool adds_libraries;
};

struct pf_stacks pf_stacks_new(struct diag *diag);
void pf_stacks_free(struct pf_stacks *stacks);

/* Appends the frames of an InlineCallstack or, if its ptr is NULL, of an interned one. */
void pf_stacks_add(struct pf_stacks *stacks, const struct pf_sequence *sequence, struct str given,
    uint64_t iid, struct buf *frames);

void pf_stacks_take_symbols(struct pf_stacks *stacks, const Pf__Symbols *symbols);

/* Makes `stacks->stack` hold such frames, by the symbols so far. */
void pf_stacks_spell(struct pf_stacks *stacks, struct str frames);

#endif
