/*
 * libdw reads the call frame information, which says for each address where the caller's registers
 * are. Its rules are kept and applied here, since its own unwinder finds them anew for each frame
 * and opens files by itself.
 */
#include "symbols/unwind.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>

#include "symbols/files.h"

#define RECENT_BITS 12
#define EXPRESSION_DEPTH 16

struct frame_tables {
	Dwarf_CFI *eh_frame;
	Dwarf *dwarf; /* for .debug_frame */
	bool tried_dwarf;
};

/*
 * Nearly every rule says that a register is unchanged, or is saved so far below the frame's
 * address. Those are noted when first seen, as asking libdw each time would take most of a walk.
 */
struct rules {
	const struct symbol_file *file;
	uint64_t address;
	Dwarf_Frame *frame; /* NULL if there are none */
	int return_register;
	bool is_signal;
	uint32_t unchanged, undefined, saved; /* a bit for each register */
	uint16_t distances[UNWIND_REGISTERS];
};

struct unwinder {
	struct diag *diag;
	struct table tables; /* by file */
	struct rules recent[1 << RECENT_BITS];
};

struct unwinder *
unwinder_open(struct diag *diag)
{
	struct unwinder *unwinder = allocate(diag, sizeof *unwinder);

	if (!unwinder)
		return NULL;
	unwinder->diag = diag;
	unwinder->tables = table_new(sizeof(struct frame_tables), diag);
	return unwinder;
}

void
unwinder_close(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	for (size_t i = 0; i < COUNT_OF(unwinder->recent); i++)
		free(unwinder->recent[i].frame);
	TABLE_EACH (struct frame_tables, tables, &unwinder->tables) {
		dwarf_cfi_end(tables->eh_frame);
		dwarf_end(tables->dwarf);
	}
	table_free(&unwinder->tables);
	free(unwinder);
}

static bool
has_debug_frame(const struct image *image)
{
	for (struct image_section section = {0};
	     image->elf && image_next_section(image, &section);) {
		if (str_ends(section.name, STR("debug_frame")))
			return true;
	}
	return false;
}

static Dwarf_Frame *
read_rules(struct unwinder *unwinder, const struct symbol_file *file, uint64_t address)
{
	uintptr_t key = (uintptr_t)file;
	bool is_new = false;
	struct frame_tables *tables = table_add(&unwinder->tables, STR_OF(key), &is_new);
	Dwarf_Frame *frame;

	if (!tables)
		return NULL;
	errno = 0;
	if (is_new)
		tables->eh_frame = dwarf_getcfi_elf(file->code.elf);
	if (dwarf_cfi_addrframe(tables->eh_frame, address, &frame) == 0)
		return frame;
	fail_if_starved(unwinder->diag);

	/* This unpacks all of a file's debug data, so it waits until it is needed. */
	const struct image *debug = file->debug.elf ? &file->debug : &file->code;
	if (!tables->tried_dwarf && has_debug_frame(debug))
		tables->dwarf = dwarf_begin_elf(debug->elf, DWARF_C_READ, NULL);
	tables->tried_dwarf = true;
	if (dwarf_cfi_addrframe(dwarf_getcfi(tables->dwarf), address, &frame) == 0)
		return frame;
	fail_if_starved(unwinder->diag);
	return NULL;
}

/* NULL if the file, which may be NULL, has none for an offset. */
static struct rules *
find_rules(struct unwinder *unwinder, const struct symbol_file *file, uint64_t offset)
{
	uint64_t address;

	if (!file || !(file->code.elf || file->debug.elf) ||
	    !symbol_file_address(file, offset, &address))
		return NULL;

	uint64_t hash = (address ^ (uintptr_t)file) * 0x9e3779b97f4a7c15;
	struct rules *rules = &unwinder->recent[hash >> (64 - RECENT_BITS)];
	if (rules->file != file || rules->address != address) {
		free(rules->frame);
		*rules = (struct rules){file, address, read_rules(unwinder, file, address)};
		if (rules->frame)
			rules->return_register =
			    dwarf_frame_info(rules->frame, NULL, NULL, &rules->is_signal);
	}
	return rules->frame ? rules : NULL;
}

/* Works out values in one frame. After a failure they mean nothing. */
struct evaluator {
	const struct unwind_state *state;
	struct diag *diag;
	uint64_t frame_address; /* the caller's stack pointer */
	enum unwind_result result;
};

static uint64_t
fail(struct evaluator *evaluator, enum unwind_result why)
{
	if (evaluator->result == UNWIND_CALLER)
		evaluator->result = why;
	return 0;
}

static uint64_t
read_stack(struct evaluator *evaluator, uint64_t address)
{
	const struct unwind_state *state = evaluator->state;
	uint64_t at = address - state->stack_start;

	if (at < state->stack.len && state->stack.len - at >= sizeof(uint64_t))
		return load_u64(state->stack.ptr + at);
	return fail(evaluator, address >= state->stack_start ? UNWIND_PAST_COPY : UNWIND_LOST);
}

static uint64_t
read_register(struct evaluator *evaluator, uint64_t number)
{
	const struct unwind_state *state = evaluator->state;

	if (state->machine == EM_X86_64 && number == 16)
		return state->pc;
	return number < UNWIND_REGISTERS ? state->registers[number] : fail(evaluator, UNWIND_LOST);
}

/* False for an operation that needs other values. */
static bool
read_operand(struct evaluator *evaluator, const Dwarf_Op *op, uint64_t *value)
{
	if (op->atom == DW_OP_call_frame_cfa)
		*value = evaluator->frame_address;
	else if (op->atom == DW_OP_bregx)
		*value = read_register(evaluator, op->number) + op->number2;
	else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		*value = read_register(evaluator, op->atom - (unsigned)DW_OP_breg0) + op->number;
	else if (op->atom == DW_OP_regx)
		*value = read_register(evaluator, op->number);
	else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		*value = op->atom - (unsigned)DW_OP_lit0;
	else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		*value = op->number;
	else
		return false;
	return true;
}

/* The operations that compilers, linkers and C libraries use. */
static uint64_t
combine(struct evaluator *evaluator, uint8_t atom, uint64_t a, uint64_t b)
{
	switch (atom) {
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_and:
		return a & b;
	case DW_OP_shl:
		return a << b % 64;
	case DW_OP_ge:
		return (int64_t)a >= (int64_t)b;
	case DW_OP_drop:
		return a;
	default:
		return fail(evaluator, UNWIND_LOST);
	}
}

static uint64_t
evaluate(struct evaluator *evaluator, const Dwarf_Op *ops, size_t count)
{
	uint64_t stack[EXPRESSION_DEPTH + 1];
	size_t depth = 0;

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		if (depth < EXPRESSION_DEPTH && read_operand(evaluator, op, &stack[depth + 1])) {
			depth++;
		} else if (depth && op->atom == DW_OP_plus_uconst) {
			stack[depth] += op->number;
		} else if (depth && op->atom == DW_OP_deref) {
			stack[depth] = read_stack(evaluator, stack[depth]);
		} else if (depth > 1) {
			depth--;
			stack[depth] = combine(evaluator, op->atom, stack[depth], stack[depth + 1]);
		} else {
			return fail(evaluator, UNWIND_LOST);
		}
	}
	return depth ? stack[depth] : fail(evaluator, UNWIND_LOST);
}

static uint32_t
bit_of(int number)
{
	return number >= 0 && number < UNWIND_REGISTERS ? 1U << number : 0;
}

static uint64_t
restore_anew(struct evaluator *evaluator, struct rules *rules, int number)
{
	Dwarf_Op room[3];
	Dwarf_Op *ops;
	size_t count;

	errno = 0;
	if (dwarf_frame_register(rules->frame, number, room, &ops, &count) != 0) {
		fail_if_starved(evaluator->diag);
		return fail(evaluator, UNWIND_LOST);
	}
	if (!count) {
		*(ops ? &rules->undefined : &rules->unchanged) |= bit_of(number);
		return ops ? fail(evaluator, UNWIND_ROOT)
			   : read_register(evaluator, (uint64_t)number);
	}
	if (count == 2 && bit_of(number) && ops[0].atom == DW_OP_call_frame_cfa &&
	    ops[1].atom == DW_OP_plus_uconst && -ops[1].number <= UINT16_MAX) {
		rules->saved |= bit_of(number);
		rules->distances[number] = (uint16_t)-ops[1].number;
	}
	if (ops[count - 1].atom == DW_OP_stack_value)
		return evaluate(evaluator, ops, count - 1);

	uint64_t value = evaluate(evaluator, ops, count);
	return ops[count - 1].atom == DW_OP_regx ? value : read_stack(evaluator, value);
}

/* A register's value in the caller. Where the rules give it none, the result is the root. */
ALWAYS_INLINE uint64_t
restore(struct evaluator *evaluator, struct rules *rules, int number)
{
	if (rules->saved & bit_of(number))
		return read_stack(evaluator, evaluator->frame_address - rules->distances[number]);
	if (rules->unchanged & bit_of(number))
		return read_register(evaluator, (uint64_t)number);
	return rules->undefined & bit_of(number) ? fail(evaluator, UNWIND_ROOT)
						 : restore_anew(evaluator, rules, number);
}

static enum unwind_result
follow_rules(const struct unwinder *unwinder, struct rules *rules, const struct unwind_state *state,
    struct unwind_state *caller)
{
	/* Those that a function must preserve. On arm64 the link register is among them. */
	uint32_t preserved = state->machine == EM_X86_64 ? 0xf048 : 0x7ff80000;
	struct evaluator evaluator = {state, unwinder->diag};
	Dwarf_Op *ops;
	size_t count;

	errno = 0;
	if (dwarf_frame_cfa(rules->frame, &ops, &count) != 0 || !count) {
		fail_if_starved(unwinder->diag);
		return UNWIND_LOST;
	}
	evaluator.frame_address = evaluate(&evaluator, ops, count);
	caller->pc = restore(&evaluator, rules, rules->return_register);
	caller->is_return = !rules->is_signal;
	caller->registers[unwind_stack_pointer(state->machine)] = evaluator.frame_address;
	for (preserved &= ~(rules->unchanged | rules->undefined); preserved;
	     preserved &= preserved - 1) {
		int number = __builtin_ctz(preserved);
		struct evaluator own = {state, unwinder->diag, evaluator.frame_address};
		uint64_t value = restore(&own, rules, number);

		/* One that lies below the stack pointer has been popped already. */
		if (own.result == UNWIND_CALLER)
			caller->registers[number] = value;
	}
	return evaluator.result;
}

/* On both machines it points at its own previous value, and the return address follows. */
static enum unwind_result
follow_frame_pointer(const struct unwind_state *state, struct unwind_state *caller)
{
	unsigned number = state->machine == EM_X86_64 ? 6 : 29;
	uint64_t frame = state->registers[number];
	struct evaluator evaluator = {state};

	if (!frame)
		return UNWIND_ROOT;
	caller->registers[number] = read_stack(&evaluator, frame);
	caller->pc = read_stack(&evaluator, frame + 8);
	caller->is_return = true;
	caller->registers[unwind_stack_pointer(state->machine)] = frame + 16;
	return evaluator.result == UNWIND_CALLER ? UNWIND_CALLER : UNWIND_LOST;
}

enum unwind_result
unwind_step(struct unwinder *unwinder, const struct symbol_file *file, uint64_t offset,
    struct unwind_state *state)
{
	unsigned sp = unwind_stack_pointer(state->machine);
	struct unwind_state caller = *state;
	/* A call may be the last thing in its function. */
	struct rules *rules = find_rules(unwinder, file, offset - state->is_return);
	enum unwind_result result = rules ? follow_rules(unwinder, rules, state, &caller)
					  : follow_frame_pointer(state, &caller);

	if (result != UNWIND_CALLER)
		return result;
	if (state->machine == EM_AARCH64)
		caller.pc &= UNWIND_ADDRESS_MASK;
	if (!caller.pc)
		return UNWIND_ROOT;
	/* Only a leaf on arm64 leaves the stack as it is. So every walk ends. */
	if (caller.registers[sp] < state->registers[sp] + (state->is_return || !caller.is_return))
		return UNWIND_LOST;
	if (caller.registers[sp] - state->stack_start > state->stack.len + sizeof(uint64_t))
		return UNWIND_PAST_COPY;
	*state = caller;
	return UNWIND_CALLER;
}

enum unwind_link
unwind_find_link(struct unwinder *unwinder, const struct symbol_file *file, uint64_t offset)
{
	const struct rules *rules = find_rules(unwinder, file, offset);
	Dwarf_Op room[3];
	Dwarf_Op *ops;
	size_t count;

	if (!rules ||
	    dwarf_frame_register(rules->frame, rules->return_register, room, &ops, &count) != 0)
		return UNWIND_LINK_UNKNOWN;
	return count || ops ? UNWIND_LINK_SAVED : UNWIND_LINK_IN_REGISTER;
}
