/*
 * A trace is a header and then generations, each of about a second. A generation is a run of
 * batches: of one thread's events, or of strings, stacks, CPU samples or the clock. Its ids of
 * strings and stacks are its own, and it tells the status of each goroutine anew.
 *
 * A record is a byte for its type and then varints. Later versions have only added types.
 */
#ifndef FORMAT_GOTRACE_LAYOUT_H
#define FORMAT_GOTRACE_LAYOUT_H

#include "base/limits.h"
#include "proto/wire.h"

#define GO_OLDEST_VERSION 22
#define GO_NEWEST_VERSION 26

#define GO_MOST_BATCH (64 * KIB)
#define GO_MOST_FRAMES 128
#define GO_MOST_ARGUMENTS 4

/* An event has the ticks since the one before, and then the arguments that are listed here. */
enum go_type {
	GO_BATCH = 1, /* generation, thread, ticks, size */
	GO_STACKS,
	GO_STACK, /* id, depth; from the leaf, each frame's address, function, file and line */
	GO_STRINGS,
	GO_STRING, /* id, length, bytes */
	GO_SAMPLES,
	GO_SAMPLE, /* thread, proc, goroutine, stack. Its ticks count from 0 */
	GO_FREQUENCY, /* ticks in a second */
	GO_PROC_COUNT, /* count, stack */
	GO_PROC_START, /* proc, turn */
	GO_PROC_STOP,
	GO_PROC_STEAL, /* proc, turn, thread */
	GO_PROC_STATUS, /* proc, status */
	GO_CREATE, /* goroutine, its stack, stack */
	GO_CREATE_IN_SYSCALL, /* goroutine */
	GO_START, /* goroutine, turn */
	GO_EXIT,
	GO_EXIT_IN_SYSCALL,
	GO_YIELD, /* reason, stack */
	GO_BLOCK, /* reason, stack */
	GO_UNBLOCK, /* goroutine, turn, stack */
	GO_SYSCALL_BEGIN, /* the proc's turn, stack */
	GO_SYSCALL_END,
	GO_SYSCALL_END_BLOCKED,
	GO_STATUS, /* goroutine, thread, status */
	GO_PAUSE_BEGIN, /* reason, stack */
	GO_PAUSE_END,
	GO_CYCLE_ACTIVE, /* turn */
	GO_CYCLE_BEGIN, /* turn, stack */
	GO_CYCLE_END, /* turn */
	GO_SWEEP_ACTIVE, /* proc */
	GO_SWEEP_BEGIN, /* stack */
	GO_SWEEP_END, /* bytes swept, bytes reclaimed */
	GO_ASSIST_ACTIVE, /* goroutine */
	GO_ASSIST_BEGIN, /* stack */
	GO_ASSIST_END,
	GO_HEAP_SIZE, /* bytes */
	GO_HEAP_GOAL, /* bytes */
	GO_LABEL, /* label */
	GO_TASK_BEGIN, /* task, parent, name, stack */
	GO_TASK_END, /* task, stack */
	GO_REGION_BEGIN, /* task, name, stack */
	GO_REGION_END, /* task, name, stack */
	GO_LOG, /* task, category, message, stack */
	GO_SWITCH, /* goroutine, turn */
	GO_SWITCH_AND_EXIT, /* goroutine, turn */
	GO_CREATE_BLOCKED, /* goroutine, its stack, stack */
	GO_STATUS_WITH_STACK, /* goroutine, thread, status, stack */
	GO_EXPERIMENT_BATCH, /* a byte for the experiment, and then as GO_BATCH */
	GO_CLOCK, /* starts a batch of GO_FREQUENCY and GO_SNAPSHOT */
	GO_SNAPSHOT, /* monotonic ns, Unix seconds, ns */
	GO_GENERATION_END, /* in place of a batch, from version 26 on */

	/* Three each for spans, objects and stacks, with GODEBUG=traceallocfree=1. */
	GO_ALLOCATIONS = 128,
};

enum go_status { GO_UNKNOWN, GO_RUNNABLE, GO_RUNNING, GO_IN_SYSCALL, GO_WAITING };

/* A proc, or P, is the right to run Go code. A thread in a system call may have it stolen. */
enum go_proc_status { PROC_UNKNOWN, PROC_RUNNING, PROC_IDLE, PROC_IN_SYSCALL, PROC_ABANDONED };

struct go_event {
	enum go_type type;
	int64_t time;
	uint64_t arguments[GO_MOST_ARGUMENTS];
};

MUST_USE ALWAYS_INLINE bool
go_take_numbers(struct str *rest, uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!wire_varint(rest, &numbers[i]))
			return false;
	}
	return true;
}

/* Consumes the type of a record, if it is this one. */
MUST_USE static inline bool
go_take_type(struct str *rest, enum go_type type)
{
	bool is_next = rest->len && (unsigned char)*rest->ptr == type;

	*rest = str_after(*rest, is_next);
	return is_next;
}

#endif
