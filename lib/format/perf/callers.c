#include "format/perf/callers.h"

#include "format/perf/java.h"

enum { ARM64_LINK = 30, ARM64_PC = 32 };

void
perf_callers_finish(struct perf_callers *callers)
{
	struct diag *diag = callers->addresses.diag;

	diag_tally(diag, DIAG_NOTE, "perf.deep_stacks", callers->past_copy,
	    "a stack is deeper than the part that perf copied, so its outer frames are "
	    "missing; record with --call-graph dwarf,65528");
	diag_tally(diag, DIAG_WARNING, "perf.unwinding_stopped", callers->lost,
	    "a stack could not be unwound to its root; if a program or library is not on "
	    "this machine, supply it (see --symbols)");
	unwinder_close(callers->unwinder);
	BUFS_FREE(&callers->addresses, &callers->scratch);
}

static void
add_address(struct perf_callers *callers, uint64_t value, uint32_t pid, bool is_return)
{
	struct perf_address *address = BUF_NEW(&callers->addresses, struct perf_address);

	if (address)
		*address = (struct perf_address){value, pid, is_return};
}

/* `pid` is whose addresses come first, and `user` the thread's process. */
ALWAYS_INLINE void
add_chain(
    struct perf_callers *callers, struct str chain, uint32_t pid, uint32_t user, bool only_kernel)
{
	struct perf_address *to =
	    (void *)buf_room(&callers->addresses, chain.len / sizeof(uint64_t) * sizeof *to);
	bool is_return = false;

	if (!to)
		return;
	for (size_t at = 0; at < chain.len; at += sizeof(uint64_t)) {
		uint64_t value = load_u64(chain.ptr + at);

		if (value >= PERF_FIRST_MARK) {
			if (value == PERF_MARK_USER_LATER ||
			    (value == PERF_MARK_USER && only_kernel))
				break;
			pid = value == PERF_MARK_KERNEL ? NO_ID
			    : value == PERF_MARK_USER	? user
							: PERF_ELSEWHERE;
			is_return = false;
			continue;
		}
		*to++ = (struct perf_address){value, pid, is_return};
		/* In the kernel, any frame may be one that was interrupted. */
		is_return = pid != NO_ID;
	}
	buf_commit(&callers->addresses, (char *)to);
}

/* The processor keeps the calls that have not returned. */
static void
add_branches(struct perf_callers *callers, struct str branches, uint64_t leaf, uint32_t pid)
{
	add_address(callers, leaf ? leaf : load_u64(branches.ptr + sizeof(uint64_t)), pid, false);
	for (size_t at = 0; at < branches.len; at += PERF_BRANCH_SIZE)
		add_address(callers, load_u64(branches.ptr + at), pid, false);
}

/* 0 if the register was not recorded. */
static uint64_t
register_in(const struct perf_sample *sample, unsigned number)
{
	uint64_t mask = sample->event->register_mask;
	size_t index = (size_t)__builtin_popcountll(mask & (((uint64_t)1 << number) - 1));

	return mask >> number & 1 ? load_u64(sample->registers.ptr + index * sizeof(uint64_t)) : 0;
}

/* False for a machine whose registers are not known here. */
static bool
read_state(const struct perf_sample *sample, struct str architecture, struct unwind_state *state)
{
	/* perf's number for each of DWARF's. On arm64 they are the same. */
	static const uint8_t x86_numbers[] = {
	    0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23};
	enum { X86_PC = 8 };
	/* A cut recording does not name its machine, but perf's choice of registers does. */
	bool is_x86 = str_equal(architecture, STR("x86_64")) ||
	    (!architecture.len && sample->event->register_mask == 0xff0fff);
	bool is_arm64 = str_equal(architecture, STR("aarch64")) ||
	    (!architecture.len && sample->event->register_mask >> ARM64_PC & 1);

	if (!sample->has_64_bit_registers || !(is_x86 || is_arm64))
		return false;
	*state = (struct unwind_state){is_x86 ? EM_X86_64 : EM_AARCH64,
	    register_in(sample, is_x86 ? X86_PC : ARM64_PC), .stack = sample->stack};
	for (unsigned i = 0; i < (is_x86 ? COUNT_OF(x86_numbers) : UNWIND_REGISTERS); i++)
		state->registers[i] = register_in(sample, is_x86 ? x86_numbers[i] : i);
	state->stack_start = state->registers[unwind_stack_pointer(state->machine)];
	return true;
}

/* False with the run failed. */
static bool
has_unwinder(struct perf_callers *callers)
{
	if (!callers->unwinder)
		callers->unwinder = unwinder_open(callers->addresses.diag);
	return !callers->addresses.diag->stopped;
}

static NOINLINE void
add_unwound(struct perf_callers *callers, const struct perf_sample *sample, uint32_t pid)
{
	struct diag *diag = callers->addresses.diag;
	enum unwind_result result = UNWIND_CALLER;
	struct unwind_state state;

	if (!read_state(sample, buf_str(&callers->frames->header->architecture), &state)) {
		diag_warn(diag, "perf.not_unwound",
		    "only x86-64 and arm64 stacks are unwound, so callers are missing; pipe "
		    "perf script to this program for them");
		return;
	}
	while (result == UNWIND_CALLER && has_unwinder(callers)) {
		struct perf_address address = {state.pc, pid, state.is_return};
		uint64_t offset = 0;
		const struct symbol_file *file =
		    perf_frames_file(callers->frames, address, sample->origin.time, &offset);

		BUF_PUSH(&callers->addresses, address);
		result = unwind_step(callers->unwinder, file, offset, &state);
	}
	callers->past_copy += result == UNWIND_PAST_COPY;
	callers->lost += result == UNWIND_LOST;
}

/* A recording that was cut does not name its machine, but perf asks for just that register. */
static bool
has_link_register(const struct perf_sample *sample, struct str architecture)
{
	uint64_t mask = sample->event->register_mask;

	return sample->has_64_bit_registers && mask >> ARM64_LINK & 1 &&
	    (architecture.len ? str_equal(architecture, STR("aarch64")) : mask == 1 << ARM64_LINK);
}

/* Where a file has no rules: once a function has made a call, the link leads back into it. */
static bool
is_link_to_caller(
    struct perf_callers *callers, struct perf_address leaf, struct perf_address link, uint64_t time)
{
	uint64_t offset = 0;
	const struct symbol_file *file = perf_frames_file(callers->frames, leaf, time, &offset);
	enum unwind_link found = has_unwinder(callers)
	    ? unwind_find_link(callers->unwinder, file, offset)
	    : UNWIND_LINK_SAVED;

	if (found != UNWIND_LINK_UNKNOWN)
		return found == UNWIND_LINK_IN_REGISTER;

	const char *own = perf_frames_find(callers->frames, leaf, time).name;
	const char *other = perf_frames_find(callers->frames, link, time).name;
	return other && other != own;
}

/* On arm64 a leaf need not make a frame, and the frame pointer then passes over its caller. */
static NOINLINE void
insert_link(struct perf_callers *callers, const struct perf_sample *sample, uint32_t pid)
{
	struct perf_address link = {
	    register_in(sample, ARM64_LINK) & UNWIND_ADDRESS_MASK, pid, true};
	struct perf_address *all = BUF_ITEMS(&callers->addresses, struct perf_address);
	size_t count = BUF_COUNT(&callers->addresses, struct perf_address);
	size_t leaf = 0;

	while (leaf < count && all[leaf].pid != pid)
		leaf++;
	if (leaf == count || !link.value ||
	    (leaf + 1 < count && all[leaf + 1].value == link.value) ||
	    !is_link_to_caller(callers, all[leaf], link, sample->origin.time) ||
	    !BUF_NEW(&callers->addresses, struct perf_address))
		return;
	all = BUF_ITEMS(&callers->addresses, struct perf_address);
	memmove(&all[leaf + 2], &all[leaf + 1], (count - leaf - 1) * sizeof *all);
	all[leaf + 1] = link;
}

void
perf_callers_find(struct perf_callers *callers, const struct perf_sample *sample)
{
	const struct perf_header *header = callers->frames->header;
	unsigned mode = sample->mode;
	uint32_t user = MIN(sample->origin.pid, PERF_ELSEWHERE);
	uint32_t pid = mode == PERF_IN_KERNEL ? NO_ID
	    : mode == PERF_IN_USER	      ? user
					      : PERF_ELSEWHERE;
	bool has_calls = perf_sample_has_calls(sample);
	bool has_copy = sample->registers.len && sample->event->parts & PERF_HAS_STACK;

	callers->addresses.len = 0;
	add_chain(callers, sample->chain, pid, user, has_calls || has_copy);
	if (mode != PERF_IN_USER && !callers->addresses.len && sample->event->parts & PERF_HAS_IP &&
	    (has_calls || has_copy))
		add_address(callers, sample->ip, pid, false);
	if (has_calls)
		add_branches(
		    callers, sample->branches, mode == PERF_IN_USER ? sample->ip : 0, user);
	else if (has_copy)
		add_unwound(callers, sample, user);
	else if (sample->user_chain.len)
		add_chain(callers, sample->user_chain, user, user, false);
	if (!has_calls && !has_copy && has_link_register(sample, buf_str(&header->architecture)))
		insert_link(callers, sample, user);
	if (!callers->addresses.len && sample->event->parts & PERF_HAS_IP)
		add_address(callers, sample->ip, pid, false);
	if (header->simpleperf.has_java)
		perf_hide_java_runtime(
		    callers->frames, &callers->addresses, sample->origin.time, &callers->scratch);
}
