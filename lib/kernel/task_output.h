/*
 * The events of tasks, on their way to ev. Here the tracks of ev/scheduling.h are spelled.
 *
 * A trace often tells a thread's process and name only after its first events. So an output that
 * holds keeps each event in a short form, and spells it once all is known, in the order of their
 * starts. One that does not hold gives each event to the sink at once, with what is known then.
 */
#ifndef KERNEL_TASK_OUTPUT_H
#define KERNEL_TASK_OUTPUT_H

#include "kernel/bulk.h"
#include "timeline/begin_order.h"
#include "timeline/tasks.h"

struct task_output {
	struct tasks *tasks; /* whose sink is this one's too */
	bool holds;
	bool names_only_states; /* the reader names threads and processes itself */
	struct begin_order held;
	struct bulk bulk; /* off, unless the owner of an output that holds replaces it */
	struct text next; /* the record that is to be given next, if it has been taken */
	struct buf name, fields;
};

enum place_kind {
	PLACE_THREAD, /* the task's own track */
	PLACE_PROCESS, /* a track, or none, in the task's process */
	PLACE_CPUS,
	PLACE_SYSTEM,
};

struct place {
	enum place_kind kind;
	struct task *task;
	struct text track;
};

/* Says that it has an event, and so needs a name. */
static inline void
place_use(const struct place *place)
{
	if (place->task)
		place->task->used |= place->kind == PLACE_THREAD || !task_process(place->task)
		    ? TASK_OWN_TRACK
		    : TASK_AS_PROCESS;
}

struct task_event {
	enum ev_kind kind;
	int64_t time;
	uint64_t duration;
	struct place place;
	struct text name, fields;
};

struct task_state {
	struct text name;
	struct text letters; /* as Perfetto and ps spell it */
	bool has_reason; /* which may be told after it has ended */
	bool is_final; /* it has no length unless another follows */
	uint8_t number; /* for bulk: one that no state of another name has */
};

#define NO_CPU UINT16_MAX
#define NO_PRIORITY INT16_MIN
#define NO_WAKER UINT32_MAX

/* A slice of ev/scheduling.h. It is small, since there are millions. */
struct scheduling_slice {
	char kind; /* enum scheduling_kind */
	bool is_open;
	int16_t priority;
	uint16_t cpu;
	uint32_t task, waker; /* an index, and a tid */
	int64_t time;
	uint64_t duration;
	const struct task_state *state; /* on a CPU, the end state or NULL */
} __attribute__((packed, may_alias));

void task_output_init(struct task_output *out, struct tasks *tasks, bool holds, struct diag *diag);
void task_output_free(struct task_output *out);

/* Each event takes a ticket when it starts, and is put exactly once, when it ends. */
static inline uint64_t
task_output_ticket(struct task_output *out)
{
	return out->holds ? begin_order_ticket(&out->held) : 0;
}

void task_output_put(struct task_output *out, uint64_t ticket, const struct task_event *event);

/* In place of both, for a counter or a flow that is only counted. False if it must be put. */
static inline bool
task_output_count(struct task_output *out, enum bulk_kind kind, int64_t time, struct place place)
{
	if (!out->bulk.is_on[kind]) {
		bulk_note(&out->bulk, kind);
		return false;
	}
	place_use(&place);
	bulk_count(&out->bulk, kind, time);
	return true;
}

#define NO_TICKET UINT64_MAX

/* The same two for a scheduling slice. One that may go in bulk has no ticket. */
static inline uint64_t
task_output_scheduling_ticket(struct task_output *out, enum scheduling_kind kind)
{
	if (out->bulk.is_on[kind])
		return NO_TICKET;
	bulk_note(&out->bulk, kind);
	return task_output_ticket(out);
}

void task_output_put_alone(struct task_output *out, uint64_t ticket,
    const struct scheduling_slice *slice, struct text fields);

/* As that, if it has no fields of its reader's, and then perhaps in bulk. `kind` is its own. */
ALWAYS_INLINE void
task_output_put_scheduling(struct task_output *out, uint64_t ticket, enum scheduling_kind kind,
    const struct scheduling_slice *slice)
{
	struct bulk *bulk = &out->bulk;

	if (ticket != NO_TICKET || slice->is_open || slice->duration > UINT32_MAX) {
		task_output_put_alone(out, ticket, slice, TEXT(""));
		return;
	}
	bulk->latest = MAX(bulk->latest, slice->time + (int64_t)slice->duration);
	if (kind == SCHEDULING_STATE)
		bulk_add_to(bulk, &bulk->by_state, BULK_STATE_GROUP, slice->state->number,
		    slice->state, slice->task, (uint32_t)slice->duration);
	else
		bulk_add_to(bulk, &bulk->by_task, BULK_TASK_GROUP, slice->task, NULL, slice->task,
		    (uint32_t)slice->duration);
}

/* Once all is put: gives the sink the P and T lines that it has not had. */
void task_output_give_names(struct task_output *out);

/* After that, gives the next held events that start by a time; with EV_TIME_MAX, the bulk too. */
void task_output_give_until(struct task_output *out, ev_time until, struct ev_sink *sink);

#endif
