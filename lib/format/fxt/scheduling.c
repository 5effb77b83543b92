/*
 * The three layouts of a scheduling record. Zircon writes all the records of one CPU and then
 * those of the next, so they are sorted by time, and played once the trace has been read.
 */
#include "format/fxt/decoder.h"

enum { LEGACY_SWITCH, SWITCH, WAKEUP };

#define IDLE_WEIGHT INT32_MIN

/* A negative weight is -(capacity * DEADLINE_BASE + deadline), both in DEADLINE_UNIT_NS. */
#define DEADLINE_BASE 10000
#define DEADLINE_UNIT_NS 10000

static const struct task_state waking = {TEXT_INIT("Waking"), TEXT_INIT("W")};
static const struct task_state unknown = {TEXT_INIT("Unknown"), TEXT_INIT("?")};
static const struct task_state out_states[] = {
    {TEXT_INIT("Runnable"), TEXT_INIT("R")}, /* new, or preempted */
    {TEXT_INIT("Runnable"), TEXT_INIT("R")},
    {TEXT_INIT("Suspended"), TEXT_INIT("T")},
    {TEXT_INIT("Blocked"), TEXT_INIT("S")},
    {TEXT_INIT("Dying"), TEXT_INIT("Z")},
    {TEXT_INIT("Dead"), TEXT_INIT("X")},
};

struct side {
	uint64_t tid;
	int64_t weight;
};

/* A record as it waits. Its other arguments follow. A wakeup has only the side `in`. */
struct change {
	struct side out, in;
	uint16_t cpu, out_state;
	bool is_wakeup;
};

void
fxt_place_thread(struct fxt_decoder *decoder, uint64_t pid, uint64_t tid, struct text name)
{
	struct task *thread = tasks_find(&decoder->tasks, tid);

	if (thread) {
		task_place(thread, tasks_find(&decoder->tasks, pid));
		task_rename(thread, name);
	}
}

/* Consumes one of the two threads of a legacy switch, whose priority serves as its weight. */
static struct side
read_legacy_thread(
    struct fxt_decoder *decoder, struct fxt_record *record, uint64_t ref, uint64_t priority)
{
	const struct fxt_thread *thread = fxt_thread(&decoder->providers, record, ref);
	bool idle = priority == 0 && thread->pid == 0;

	if (!idle && !record->overrun)
		fxt_place_thread(decoder, thread->pid, thread->tid, TEXT(""));
	return (struct side){thread->tid, idle ? IDLE_WEIGHT : (int64_t)priority};
}

static void
read_legacy_switch(struct fxt_decoder *decoder, struct fxt_record *record, struct change *change)
{
	change->cpu = (uint16_t)fxt_bits(record, 16, 23);
	change->out_state = (uint16_t)fxt_bits(record, 24, 27);
	change->out =
	    read_legacy_thread(decoder, record, fxt_bits(record, 28, 35), fxt_bits(record, 44, 51));
	change->in =
	    read_legacy_thread(decoder, record, fxt_bits(record, 36, 43), fxt_bits(record, 52, 59));
}

static bool
take_weight(const struct fxt_arg *arg, struct text name, struct side *side)
{
	if (arg->type != FXT_INT32 || !text_equal(arg->name, name))
		return false;
	side->weight = (int64_t)arg->word;
	return true;
}

static void
read_switch(struct fxt_decoder *decoder, struct fxt_record *record, struct change *change)
{
	uint64_t arg_count = fxt_bits(record, 16, 19);

	change->cpu = (uint16_t)fxt_bits(record, 20, 35);
	change->out_state = (uint16_t)fxt_bits(record, 36, 39);
	change->out.tid = fxt_word(record);
	change->in.tid = fxt_word(record);
	for (struct fxt_arg arg; fxt_next_arg(decoder, record, &arg_count, &arg);) {
		if (take_weight(&arg, TEXT("outgoing_weight"), &change->out) ||
		    take_weight(&arg, TEXT("incoming_weight"), &change->in))
			fxt_drop_arg(decoder, &arg);
	}
}

static void
read_wakeup(struct fxt_decoder *decoder, struct fxt_record *record, struct change *change)
{
	uint64_t arg_count = fxt_bits(record, 16, 19);
	uint64_t waker = change->in.tid = fxt_word(record);

	change->is_wakeup = true;
	change->cpu = (uint16_t)fxt_bits(record, 20, 35);
	for (struct fxt_arg arg; fxt_next_arg(decoder, record, &arg_count, &arg);) {
		if (arg.type == FXT_KOID && text_equal(arg.name, TEXT("waker")))
			waker = arg.word;
		else if (!take_weight(&arg, TEXT("weight"), &change->in))
			continue;
		fxt_drop_arg(decoder, &arg);
	}
	ev_add_uint(&decoder->fields, TEXT("waker"), waker);
}

void
fxt_read_scheduling(struct fxt_decoder *decoder, struct fxt_record *record)
{
	static void (*const readers[])(
	    struct fxt_decoder *, struct fxt_record *, struct change *) = {
	    [LEGACY_SWITCH] = read_legacy_switch, [SWITCH] = read_switch, [WAKEUP] = read_wakeup};
	uint64_t kind = fxt_bits(record, 60, 63);
	struct change change = {0};
	ev_time time;

	if (kind >= COUNT_OF(readers)) {
		fxt_skip_unknown(decoder, "a scheduling record of kind", kind);
		return;
	}
	if (!fxt_time(&decoder->providers, fxt_word(record), &time))
		return;
	readers[kind](decoder, record, &change);
	if (!fxt_is_whole(decoder, record) ||
	    (!decoder->changes && !(decoder->changes = sorter_open(SHARE_MEDIUM, decoder->diag))))
		return;

	char *to = sorter_add(decoder->changes, (struct sort_key){.major = ev_round_ns(time)},
	    sizeof change + decoder->fields.len);
	if (to)
		put_text(put_bytes(to, &change, sizeof change), text_in(&decoder->fields));
}

/* Its texts are in the decoder's fields. */
static struct scheduling_change
change_of(
    struct fxt_decoder *decoder, int64_t time, uint16_t cpu, struct side side, struct text more)
{
	struct buf *fields = &decoder->fields;

	fields->len = 0;
	ev_add_int(fields, TEXT("weight"), side.weight);
	if (side.weight < 0) {
		ev_add_int(
		    fields, TEXT("capacity_ns"), -side.weight / DEADLINE_BASE * DEADLINE_UNIT_NS);
		ev_add_int(
		    fields, TEXT("deadline_ns"), -side.weight % DEADLINE_BASE * DEADLINE_UNIT_NS);
	}

	size_t weight_len = fields->len;
	text_add(fields, more);
	return (struct scheduling_change){time,
	    side.weight == IDLE_WEIGHT ? NULL : tasks_find(&decoder->tasks, side.tid), cpu,
	    NO_PRIORITY, NO_WAKER, text_in(fields), {fields->data, weight_len}};
}

void
fxt_play_scheduling(struct fxt_decoder *decoder)
{
	struct task_output out;
	struct sort_key key;
	struct change held;

	task_output_init(&out, &decoder->tasks, false, decoder->diag);
	out.names_only_states = true;

	struct scheduling scheduling = scheduling_new(&out, decoder->diag);
	for (struct str record; decoder->changes && sorter_next(decoder->changes, &key, &record);) {
		struct text more = text_trusted(str_after(record, sizeof held));
		struct scheduling_change change;

		memcpy(&held, record.ptr, sizeof held);
		if (!held.is_wakeup) {
			change = change_of(decoder, key.major, held.cpu, held.out, more);
			scheduling_switch_out(&scheduling, &change,
			    held.out_state < COUNT_OF(out_states) ? &out_states[held.out_state]
								  : &unknown);
		}
		change = change_of(decoder, key.major, held.cpu, held.in, more);
		if (held.is_wakeup)
			scheduling_set_state(&scheduling, &change, &waking);
		else
			scheduling_switch_in(&scheduling, &change);
	}
	scheduling_finish(&scheduling);
	task_output_free(&out);
}
