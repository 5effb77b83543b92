/* The three layouts of a scheduling record. */
#include "format/fxt/decoder.h"

enum { LEGACY_SWITCH, SWITCH, WAKEUP };

/* Consumes one of the two threads of a legacy switch, whose priority serves as its weight. */
static struct fxt_change
read_legacy_thread(
    struct fxt_decoder *decoder, struct fxt_record *record, uint64_t ref, uint64_t priority)
{
	const struct fxt_thread *thread = fxt_thread(&decoder->providers, record, ref);
	bool idle = priority == 0 && thread->pid == 0;

	if (!idle && !record->overrun)
		fxt_scheduler_place(&decoder->scheduler, thread->pid, thread->tid);
	return (struct fxt_change){.cpu = fxt_bits(record, 16, 23),
	    .tid = thread->tid,
	    .weight = idle ? FXT_IDLE_WEIGHT : (int64_t)priority};
}

static void
read_legacy_switch(struct fxt_decoder *decoder, struct fxt_record *record, ev_time time)
{
	struct fxt_change out =
	    read_legacy_thread(decoder, record, fxt_bits(record, 28, 35), fxt_bits(record, 44, 51));
	struct fxt_change in =
	    read_legacy_thread(decoder, record, fxt_bits(record, 36, 43), fxt_bits(record, 52, 59));

	if (!fxt_is_whole(decoder, record))
		return;
	out.time = in.time = time;
	fxt_switch_out(&decoder->scheduler, &out, fxt_bits(record, 24, 27));
	fxt_switch_in(&decoder->scheduler, &in);
}

static bool
take_weight(const struct fxt_arg *arg, struct text name, struct fxt_change *change)
{
	if (arg->type != FXT_INT32 || !text_equal(arg->name, name))
		return false;
	change->weight = (int64_t)arg->word;
	return true;
}

static void
read_switch(struct fxt_decoder *decoder, struct fxt_record *record, ev_time time)
{
	uint64_t arg_count = fxt_bits(record, 16, 19);
	struct fxt_change out = {
	    .time = time, .cpu = fxt_bits(record, 20, 35), .tid = fxt_word(record)};
	struct fxt_change in = {.time = time, .cpu = out.cpu, .tid = fxt_word(record)};

	for (struct fxt_arg arg; fxt_next_arg(decoder, record, &arg_count, &arg);) {
		if (!take_weight(&arg, TEXT("outgoing_weight"), &out) &&
		    !take_weight(&arg, TEXT("incoming_weight"), &in))
			fxt_add_arg(decoder, &arg);
	}
	if (!fxt_is_whole(decoder, record))
		return;
	out.fields = in.fields = text_in(&decoder->fields);
	fxt_switch_out(&decoder->scheduler, &out, fxt_bits(record, 36, 39));
	fxt_switch_in(&decoder->scheduler, &in);
}

static void
read_wakeup(struct fxt_decoder *decoder, struct fxt_record *record, ev_time time)
{
	uint64_t arg_count = fxt_bits(record, 16, 19);
	struct fxt_change change = {
	    .time = time, .cpu = fxt_bits(record, 20, 35), .tid = fxt_word(record)};
	uint64_t waker = change.tid;

	for (struct fxt_arg arg; fxt_next_arg(decoder, record, &arg_count, &arg);) {
		if (arg.type == FXT_KOID && text_equal(arg.name, TEXT("waker")))
			waker = arg.word;
		else if (!take_weight(&arg, TEXT("weight"), &change))
			fxt_add_arg(decoder, &arg);
	}
	ev_add_uint(&decoder->fields, TEXT("waker"), waker);
	change.fields = text_in(&decoder->fields);
	if (fxt_is_whole(decoder, record))
		fxt_wake(&decoder->scheduler, &change);
}

void
fxt_read_scheduling(struct fxt_decoder *decoder, struct fxt_record *record)
{
	static void (*const readers[])(struct fxt_decoder *, struct fxt_record *, ev_time) = {
	    [LEGACY_SWITCH] = read_legacy_switch, [SWITCH] = read_switch, [WAKEUP] = read_wakeup};
	uint64_t kind = fxt_bits(record, 60, 63);
	ev_time time;

	if (kind >= COUNT_OF(readers))
		fxt_skip_unknown(decoder, "a scheduling record of kind", kind);
	else if (fxt_time(&decoder->providers, fxt_word(record), &time))
		readers[kind](decoder, record, time);
}
