/* Linux's switches and wakeups. The rules are Perfetto's, so that the two agree on a trace. */
#include "kernel/ftrace/model.h"

/* The letters of a state, in the order in which they are written. A set has a bit for each. */
static const char all_letters[] = "SDTtXZPxKWNI+";
enum {
	UNINTERRUPTIBLE = 1 << 1,
	PARKED = 1 << 6,
	TASK_DEAD = 1 << 7,
	WAKEKILL = 1 << 8,
	WAKING = 1 << 9,
	NOLOAD = 1 << 10,
	IDLE = 1 << 11,
	PREEMPTED = 1 << 12,
	UNKNOWN = 1 << 13,
};

/* A lower number stands for a name that the trace has lost. */
#define LOWEST_KERNEL_ADDRESS 0x40000000

static const struct task_state runnable = {TEXT_INIT("Runnable"), TEXT_INIT("R"), .number = 1};
static const struct task_state preempted = {TEXT_INIT("Preempted"), TEXT_INIT("R+"), .number = 2};
static const struct task_state unknown = {TEXT_INIT("Unknown"), TEXT_INIT("?"), .number = 3};

/* A set is named for its first letter. */
static const struct task_state by_letter[] = {
    {TEXT_INIT("Sleeping")},
    {TEXT_INIT("Uninterruptible"), .has_reason = true},
    {TEXT_INIT("Stopped")},
    {TEXT_INIT("Traced")},
    {TEXT_INIT("Dead"), .is_final = true},
    {TEXT_INIT("Zombie"), .is_final = true},
    {TEXT_INIT("Parked")},
    {TEXT_INIT("Dead"), .is_final = true},
    {TEXT_INIT("Killable")},
    {TEXT_INIT("Waking")},
    {TEXT_INIT("Idle")},
    {TEXT_INIT("Idle"), .has_reason = true},
};

void
ftrace_set_kernel(struct ftrace_model *model, struct str release)
{
	struct str first = str_digits(release);
	uint64_t major, minor;

	if (first.len < release.len && parse_uint(first, &major) &&
	    parse_uint(str_digits(str_after(release, first.len + 1)), &minor))
		model->kernel = (int)(MIN(major, 1000) * 100 + MIN(minor, 99));
}

/* The six low bits have never changed. Traces too old to name their kernel are from before 4.8. */
static unsigned
set_of_bits(const struct ftrace_model *model, uint64_t raw)
{
	unsigned set = raw & 0x3f;

	if (model->kernel >= 414)
		return set | (raw & 0x40 ? PARKED : 0) | (raw & 0x80 ? IDLE : 0) |
		    (raw & 0x100 ? PREEMPTED : 0) | (raw & 0xfe00 ? UNKNOWN : 0);
	return set | (raw & 0x40 ? TASK_DEAD : 0) | (raw & 0x80 ? WAKEKILL : 0) |
	    (raw & 0x100 ? WAKING : 0) | (raw & 0x200 ? PARKED : 0) | (raw & 0x400 ? NOLOAD : 0) |
	    (raw & (model->kernel >= 408 ? 0x1000 : 0x800) ? PREEMPTED : 0);
}

/* As in "D|K". */
static unsigned
set_of_letters(struct str letters)
{
	unsigned set = 0;

	for (size_t i = 0; i < letters.len; i++) {
		const char *known = letters.ptr[i] ? strchr(all_letters, letters.ptr[i]) : NULL;

		if (known)
			set |= 1U << (known - all_letters);
		else if (letters.ptr[i] != 'R' && letters.ptr[i] != '|')
			set |= UNKNOWN;
	}
	return set;
}

static COLD NOINLINE const struct task_state *
add_state(struct ftrace_model *model, unsigned set)
{
	char letters[sizeof all_letters];
	size_t len = 0;

	for (size_t i = 0; set >> i; i++) {
		if (set >> i & 1)
			letters[len++] = all_letters[i];
	}

	struct task_state *state = table_add(&model->states, (struct str){letters, len}, NULL);
	if (!state)
		return &unknown;
	*state = by_letter[__builtin_ctz(set)];
	state->number = (uint8_t)(unknown.number + 1 + __builtin_ctz(set));
	state->letters = text_trusted(table_key(&model->states, state));
	return state;
}

static const struct task_state *
state_of_set(struct ftrace_model *model, unsigned set)
{
	if (set & UNKNOWN)
		return &unknown;
	if (!(set & ~(unsigned)PREEMPTED))
		return set ? &preempted : &runnable;
	set = set == (UNINTERRUPTIBLE | NOLOAD) ? IDLE : set & ~(unsigned)PREEMPTED;

	const struct task_state **state =
	    BUF_SLOT(&model->states_by_bits, const struct task_state *, set);
	if (state && !*state)
		*state = add_state(model, set);
	return state ? *state : &unknown;
}

static struct scheduling_change
change_of(int64_t time, struct task *task, uint16_t cpu, int16_t priority)
{
	return (struct scheduling_change){
	    time, task, cpu, priority, NO_WAKER, {NULL, 0}, {NULL, 0}};
}

/* NULL for the idle task. */
static struct task *
scheduled_task(struct ftrace_model *model, uint32_t tid, int64_t time)
{
	return tid ? ftrace_active_task(model, tid, time) : NULL;
}

static void
switch_out(struct ftrace_model *model, const struct scheduling_change *change, unsigned set)
{
	if (!change->task)
		return;

	const struct task_state *state = scheduling_state_of(&model->scheduling, change->task);
	if (state && state != &task_running)
		scheduling_lose_thread(&model->scheduling, change->task, INT64_MIN);
	scheduling_switch_out(&model->scheduling, change, state_of_set(model, set));
}

static void
set_running(
    struct ftrace_model *model, struct ftrace_cpu *cpu, const struct scheduling_change *change)
{
	if (!cpu->tracks[CPU_OWN])
		ftrace_cpu_track(model, change->cpu, CPU_OWN);
	cpu->has_switched = cpu->knows_task = true;
	cpu->task = change->task;
	cpu->priority = change->priority;
}

static NOINLINE struct text
spell_latency(struct ftrace_model *model, int64_t woken, int64_t time)
{
	model->fields.len = 0;
	ev_add_uint(
	    &model->fields, TEXT("latency_ns"), (uint64_t)MAX(time, woken) - (uint64_t)woken);
	return text_in(&model->fields);
}

static void
switch_in(struct ftrace_model *model, struct scheduling_change *change)
{
	struct ftrace_thread *thread =
	    change->task ? ftrace_known_thread(model, change->task) : NULL;

	if (thread && thread->was_woken) {
		thread->was_woken = false;
		change->waker = thread->waker;
		if (model->spells_arguments)
			change->fields = spell_latency(model, thread->woken, change->time);
	}
	scheduling_switch_in(&model->scheduling, change);
}

static bool
play_switch(struct ftrace_model *model, const struct ftrace_event *event)
{
	enum { PREV, NEXT = 3, STATE = 6 };
	enum { COMM, TID, PRIORITY };
	const struct ftrace_value *state = &event->values[STATE];
	struct scheduling_change sides[2];

	if (!event->values[PREV + TID].has_number && !event->values[NEXT + TID].has_number)
		return false;
	for (size_t i = 0; i < COUNT_OF(sides); i++) {
		const struct ftrace_value *values = &event->values[i ? NEXT : PREV];
		struct task *task =
		    scheduled_task(model, (uint32_t)values[TID].number, event->time);

		ftrace_rename(model, task, values[COMM].text);
		sides[i] =
		    change_of(event->time, task, event->cpu, (int16_t)values[PRIORITY].number);
	}
	switch_out(model, &sides[0],
	    state->text.len && !state->has_number ? set_of_letters(state->text)
						  : set_of_bits(model, (uint64_t)state->number));
	switch_in(model, &sides[1]);
	set_running(model, ftrace_cpu_at(model, event->cpu), &sides[1]);
	return true;
}

ALWAYS_INLINE void
prefetch_item(const struct buf *items, size_t index, size_t size)
{
	uintptr_t item = (uintptr_t)items->data + index * size;

	PREFETCH(item);
	PREFETCH(item + size / 2);
	PREFETCH(item + size - 1);
}

/* The task is fetched now, and what its index leads to at the next call. */
void
ftrace_expect_thread(struct ftrace_model *model, uint32_t tid)
{
	size_t index = model->expected ? model->expected->index : 0;

	model->expected = model->tasks.firsts[tid % COUNT_OF(model->tasks.firsts)];
	PREFETCH((uintptr_t)model->expected);
	PREFETCH((uintptr_t)model->expected + offsetof(struct task, is_chosen));
	prefetch_item(&model->threads, index, sizeof(struct ftrace_thread));
	prefetch_item(&model->scheduling.threads, index, sizeof(struct thread_slices));
	prefetch_item(&model->out.bulk.by_task, index, BULK_TASK_GROUP);
}

static NOINLINE void
take_name(struct ftrace_model *model, struct task *task, const struct ftrace_compact *event)
{
	task_rename(task, text_of(&model->name, interner_at(event->names, event->name)));
	task->name_number = event->name;
}

FLATTEN void
ftrace_play_compact_switch(struct ftrace_model *model, const struct ftrace_compact *event)
{
	struct ftrace_cpu *cpu = ftrace_note_time(model, event->cpu, event->time);
	struct scheduling_change next = change_of(event->time,
	    scheduled_task(model, event->tid, event->time), event->cpu, event->priority);

	if (!cpu)
		return;
	if (next.task && next.task->name_number != event->name)
		take_name(model, next.task, event);
	if (cpu->knows_task) {
		struct scheduling_change last =
		    change_of(event->time, cpu->task, event->cpu, cpu->priority);

		switch_out(model, &last, set_of_bits(model, event->detail));
	}
	if (cpu->has_switched)
		switch_in(model, &next);
	else
		model->unattributed++;
	set_running(model, cpu, &next);
}

/* A thread may be woken again while it waits for a CPU, or before it has left one. */
static bool
can_wake(struct ftrace_model *model, const struct task *task)
{
	const struct task_state *state =
	    task ? scheduling_state_of(&model->scheduling, task) : NULL;

	return task && state != &runnable && state != &task_running;
}

static void
wake(struct ftrace_model *model, struct scheduling_change *change, uint32_t waker)
{
	if (!can_wake(model, change->task))
		return;
	ftrace_known_thread(model, change->task)->was_woken = false;
	change->waker = waker;
	scheduling_set_state(&model->scheduling, change, &runnable);
}

void
ftrace_start_task(struct ftrace_model *model, const struct ftrace_event *event, struct task *task)
{
	struct scheduling_change change = change_of(event->time, task, event->cpu, NO_PRIORITY);

	wake(model, &change, event->tid);
}

FLATTEN void
ftrace_play_compact_waking(struct ftrace_model *model, const struct ftrace_compact *event)
{
	struct ftrace_cpu *cpu = ftrace_note_time(model, event->cpu, event->time);

	if (!cpu || !cpu->has_switched) {
		model->unattributed++;
		return;
	}

	struct scheduling_change change = change_of(event->time,
	    scheduled_task(model, event->tid, event->time), event->detail, event->priority);
	if (change.task && !change.task->name_number && !change.task->name.len)
		take_name(model, change.task, event);
	if (!cpu->knows_task)
		wake(model, &change, NO_WAKER);
	else
		wake(model, &change, cpu->task ? (uint32_t)cpu->task->tid : 0);
}

#define WAKE_FIELDS "comm pid prio target_cpu"
enum { WAKE_COMM, WAKE_TID, WAKE_PRIORITY, WAKE_CPU };

static struct task *
woken_task(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct task *task =
	    scheduled_task(model, (uint32_t)event->values[WAKE_TID].number, event->time);

	ftrace_rename(model, task, event->values[WAKE_COMM].text);
	return task;
}

static bool
play_waking(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct scheduling_change change = change_of(event->time, woken_task(model, event),
	    (uint16_t)event->values[WAKE_CPU].number, (int16_t)event->values[WAKE_PRIORITY].number);

	wake(model, &change, event->tid);
	return event->values[WAKE_TID].has_number;
}

/* Perfetto begins no state here, so what this tells goes on the thread's next time on a CPU. */
static bool
play_wakeup(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct task *task = woken_task(model, event);
	struct ftrace_thread *thread = ftrace_thread_of(model, task);

	if (thread && !thread->was_woken && can_wake(model, task)) {
		thread->was_woken = true;
		thread->waker = event->tid;
		thread->woken = event->time;
	}
	return event->values[WAKE_TID].has_number;
}

static struct text
spell_reason(struct ftrace_model *model, const struct ftrace_value *caller, bool is_io_wait)
{
	model->fields.len = 0;
	ev_add_bool(&model->fields, TEXT("io_wait"), is_io_wait);
	if (caller->text.len && !caller->has_number)
		ev_add_text(
		    &model->fields, TEXT("blocked_function"), ftrace_function(model, caller));
	else if ((uint64_t)caller->number >= LOWEST_KERNEL_ADDRESS)
		ev_add_address(&model->fields, TEXT("blocked_function"), (uint64_t)caller->number);
	return text_in(&model->fields);
}

static bool
play_blocked_reason(struct ftrace_model *model, const struct ftrace_event *event)
{
	enum { TID, CALLER, IO_WAIT };
	const struct ftrace_value *values = event->values;
	struct task *task = scheduled_task(model, (uint32_t)values[TID].number, event->time);
	struct text reason = model->spells_arguments
	    ? spell_reason(model, &values[CALLER], values[IO_WAIT].number != 0)
	    : TEXT("");

	return task && scheduling_add_reason(&model->scheduling, task, reason);
}

const struct ftrace_kind ftrace_scheduling_kinds[] = {
    {"sched_switch", "prev_comm prev_pid prev_prio next_comm next_pid next_prio prev_state",
	play_switch},
    {"sched_waking", WAKE_FIELDS, play_waking},
    {"sched_wakeup", WAKE_FIELDS, play_wakeup},
    {"sched_wakeup_new", WAKE_FIELDS, play_wakeup},
    {"sched_blocked_reason", "pid caller io_wait|iowait", play_blocked_reason},
    {0},
};
