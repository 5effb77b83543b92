/*
 * What the events of Linux's ftrace and Android's atrace mean, whether they come as text or in a
 * Perfetto trace. A reader finds the kind of each event by its name, fills in the values that the
 * kind asks for, and plays the events in time order. ftrace2ev(1) says what comes out.
 */
#ifndef KERNEL_FTRACE_FTRACE_H
#define KERNEL_FTRACE_FTRACE_H

#include "base/interner.h"
#include "kernel/scheduling.h"

#define FTRACE_MOST_VALUES 7

/* A field that is absent is all zero. A reader of text gives both forms. */
struct ftrace_value {
	struct str text;
	int64_t number;
	bool has_number;
};

struct ftrace_event {
	int64_t time;
	uint32_t tid; /* that was running */
	uint16_t cpu;
	struct ftrace_value values[FTRACE_MOST_VALUES];
};

/* Value by value, since gcc clears a large struct with a slow instruction. */
static inline void
ftrace_clear_values(struct ftrace_event *event)
{
#pragma GCC unroll 8
	for (size_t i = 0; i < FTRACE_MOST_VALUES; i++)
		event->values[i] = (struct ftrace_value){0};
}

struct ftrace_model;

struct ftrace_kind {
	const char *name;
	/* The fields that `values` holds, with blanks between them, and "|" between synonyms. */
	const char *fields;
	/* False if this one meant nothing, and so is for ftrace_play_other(). */
	bool (*play)(struct ftrace_model *model, const struct ftrace_event *event);
	const char *label, *track; /* where kinds share a `play`, its words for name and track */
};

/* NULL for an event that has no meaning of its own here. */
const struct ftrace_kind *ftrace_kind_named(struct str name);

/* The index of a field among a kind's values, or -1. */
int ftrace_value_index(const struct ftrace_kind *kind, struct str field);

struct ftrace_settings {
	bool keeps_all; /* other events become instants, and are not just counted */
	bool holds; /* as in task_output.h */
	const struct ev_sink *last; /* that gets the timed events, if its needs are to be heeded */
	bool nests_work; /* as in bulk.h */
};

/* NULL with the run failed. */
MUST_USE struct ftrace_model *ftrace_model_open(
    const struct ftrace_settings *settings, struct ev_sink *sink, struct diag *diag);

/* Ends what is open, reports what was skipped, and gives the names. What was held is then here. */
struct task_output *ftrace_model_finish(struct ftrace_model *model);

/* Only after ftrace_model_finish(). NULL is ignored. */
void ftrace_model_close(struct ftrace_model *model);

/* The meaning of a state's bits depends on the kernel's release, such as "5.10.43-android12". */
void ftrace_set_kernel(struct ftrace_model *model, struct str release);

MUST_USE bool ftrace_play(
    struct ftrace_model *model, const struct ftrace_kind *kind, const struct ftrace_event *event);

/* Any other event is an instant with its fields if all are kept, and is otherwise counted. */
void ftrace_play_other(struct ftrace_model *model, const struct ftrace_event *event,
    struct text name, struct text fields);
void ftrace_count_other(struct ftrace_model *model, struct text name, uint64_t count);

/* A switch or a waking in Perfetto's compact form, which leaves out the thread that was running. */
struct ftrace_compact {
	int64_t time;
	uint32_t tid; /* that runs next, or is woken */
	int16_t priority;
	uint16_t cpu;
	uint16_t detail; /* the state that the last thread is left in, or the CPU woken to */
	uint32_t name; /* its number among the reader's, of which the first is empty */
	const struct interner *names;
};

/* Says that a thread will soon wake. What is known of it has often left the processor's cache. */
void ftrace_expect_thread(struct ftrace_model *model, uint32_t tid);

void ftrace_play_compact_switch(struct ftrace_model *model, const struct ftrace_compact *event);
void ftrace_play_compact_waking(struct ftrace_model *model, const struct ftrace_compact *event);

#define FTRACE_EVERY_CPU (-1)

/* Marks that the CPU of this number lost events before a time. `count` is 0 if unknown. */
void ftrace_play_loss(struct ftrace_model *model, int64_t time, int number, uint64_t count);

/* What a list of tasks says at a time. A pid of 0 is unknown, and a name may be empty. */
void ftrace_list_thread(
    struct ftrace_model *model, int64_t time, uint32_t pid, uint32_t tid, struct text name);
void ftrace_list_process(struct ftrace_model *model, int64_t time, uint32_t pid, struct text name);

/* What a line of text says of its thread. It was looked up afterwards, so it only fills gaps. */
void ftrace_hint_thread(
    struct ftrace_model *model, int64_t time, uint32_t pid, uint32_t tid, struct str name);

#endif
