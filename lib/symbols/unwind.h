/* From a thread's registers and a copy of the top of its stack, to its callers. */
#ifndef SYMBOLS_UNWIND_H
#define SYMBOLS_UNWIND_H

#include "symbols/symbols.h"

#define UNWIND_REGISTERS 32

/* arm64 signs a return address in the bits above these. */
#define UNWIND_ADDRESS_MASK (((uint64_t)1 << 48) - 1)

/* A thread as it is in one frame. Registers have DWARF's numbers. */
struct unwind_state {
	uint16_t machine; /* EM_X86_64 or EM_AARCH64 */
	uint64_t pc;
	bool is_return; /* the pc follows a call, and is not where the thread was stopped */
	uint64_t registers[UNWIND_REGISTERS];
	uint64_t stack_start;
	struct str stack;
};

static inline unsigned
unwind_stack_pointer(uint16_t machine)
{
	return machine == EM_X86_64 ? 7 : 31;
}

enum unwind_result {
	UNWIND_CALLER, /* the state is now the caller's */
	UNWIND_ROOT,
	UNWIND_PAST_COPY, /* the caller is in a part of the stack that was not copied */
	UNWIND_LOST,
};

struct unwinder;

/* NULL with the run failed. Close it before the symbols whose files it has seen. */
MUST_USE struct unwinder *unwinder_open(struct diag *diag);
void unwinder_close(struct unwinder *unwinder);

/*
 * `offset` is that of the pc in `file`, which must have kept its images, or be NULL. Where the file
 * does not describe the frame, the frame pointer is followed.
 */
enum unwind_result unwind_step(struct unwinder *unwinder, const struct symbol_file *file,
    uint64_t offset, struct unwind_state *state);

enum unwind_link { UNWIND_LINK_UNKNOWN, UNWIND_LINK_IN_REGISTER, UNWIND_LINK_SAVED };

/* Where the return address is, for a thread that was stopped at such an offset. */
enum unwind_link unwind_find_link(
    struct unwinder *unwinder, const struct symbol_file *file, uint64_t offset);

#endif
