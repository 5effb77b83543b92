#include "format/perf/recording.h"

#include <inttypes.h>
#include <stdlib.h>

#include "ev/fields.h"
#include "format/perf/callers.h"
#include "format/perf/pending.h"
#include "format/perf/queue.h"
#include "format/perf/switches.h"

enum { KSYMBOL_REMOVED = 1 };

struct perf_recording {
	const struct perf_file *file;
	struct perf_system *system;
	struct ev_sink *sink;
	struct diag *diag;
	struct ev_stack stack;
	struct perf_switches switches;
	struct perf_queue queue;
	struct perf_pending pending;
	struct perf_callers callers;
	struct table totals; /* of the counts in samples, by event and thread */
	uint64_t samples, unread_details;
	uint64_t lost_as_seen, lost_in_all;
	bool is_shared, has_begun;
	bool is_in_round, has_rounds; /* of samples */
	struct perf_frames frames;
};

/* Before the first event. */
static void
begin(struct perf_recording *recording)
{
	const struct perf_header *header = &recording->file->header;
	struct buf *fields = &recording->stack.fields;

	recording->has_begun = true;
	if (recording->is_shared)
		return;
	fields->len = 0;
	ev_add_text(fields, TEXT("kind"), header->attrs.clock);
	if (header->has_epoch)
		ev_add_int(fields, TEXT("epoch"), header->epoch);
	ev_put(recording->sink,
	    &(struct ev){.kind = EV_FACT, .name = TEXT("clock"), .fields = text_in(fields)});
	tasks_note_name(&recording->system->tasks, 0, 0, 0, TEXT("swapper"));
}

static struct perf_origin
origin_of(struct perf_recording *recording, const struct perf_trailer *trailer)
{
	struct tasks *tasks = &recording->system->tasks;
	int64_t time = (int64_t)MIN(trailer->time, INT64_MAX);
	struct task *task = NULL;

	if (!recording->has_begun)
		begin(recording);
	if (trailer->tid != NO_ID)
		task = tasks_find_at(tasks, trailer->tid, time);
	if (task && !task->process) {
		tasks_note_process(tasks, trailer->pid, trailer->tid);
		task = tasks_find_at(tasks, trailer->tid, time);
	}
	return perf_origin_of(trailer->time * EV_NS, trailer->cpu, task);
}

static void
put_sample(struct perf_recording *recording, const struct perf_sample *sample,
    const struct perf_event *event, uint64_t period)
{
	struct perf_origin origin = origin_of(recording, &sample->origin);
	struct ev_stack *stack = &recording->stack;

	if (event->is_off_cpu)
		origin.time = perf_sleep_start(origin.time, period, origin.time);
	perf_frames_fill_stack(
	    &recording->frames, &recording->callers.addresses, sample->origin.time, stack);
	perf_finish_stack(stack,
	    &(struct perf_weight){text_in(&event->name), event->is_time,
		period || event->parts & PERF_HAS_PERIOD || event->starts_sleep, period},
	    origin.cpu);
	if (sample->address)
		ev_add_address(&stack->fields, TEXT("addr"), sample->address);
	if (sample->latency)
		ev_add_uint(&stack->fields, TEXT("lat"), sample->latency);
	perf_put_sample(recording->sink, stack, &origin);
}

/* Each event of the group that has counted anything since its last sample gets one. */
static void
put_group(struct perf_recording *recording, struct perf_sample *sample)
{
	uint64_t key[] = {0, sample->event->is_inherited ? sample->origin.tid : 0};
	uint64_t total;

	while (perf_next_count(sample, &key[0], &total)) {
		const struct perf_event *event =
		    perf_event_with_id(&recording->file->header.attrs, key[0]);
		uint64_t *last = event ? table_add(&recording->totals, STR_OF(key), NULL) : NULL;

		if (!event)
			diag_count(recording->diag, "perf.unknown_counts", 1);
		if (!last || total == *last)
			continue;
		put_sample(recording, sample, event, total > *last ? total - *last : total);
		*last = total;
	}
}

static void
take_whole_sample(void *context, struct perf_sample *sample)
{
	struct perf_recording *recording = context;

	perf_callers_find(&recording->callers, sample);
	if (sample->counts.len)
		put_group(recording, sample);
	else
		put_sample(recording, sample, sample->event, sample->period);
}

struct perf_recording *
perf_recording_open(const struct perf_file *file, struct perf_system *system,
    const struct reader_options *options, struct ev_sink *sink)
{
	struct diag *diag = file->in->diag;
	struct perf_recording *recording = allocate(diag, sizeof *recording);

	if (!recording)
		return NULL;
	recording->file = file;
	recording->system = system;
	recording->sink = sink;
	recording->diag = diag;
	recording->stack = ev_stack_new(diag);
	recording->switches = (struct perf_switches){&system->tasks, diag};
	recording->queue = perf_queue_new(file->in);
	recording->pending = perf_pending_new(&file->header.attrs, diag);
	recording->pending.put = take_whole_sample;
	recording->pending.context = recording;
	recording->callers =
	    (struct perf_callers){buf_new(diag), buf_new(diag), &recording->frames};
	recording->totals = table_new(sizeof(uint64_t), diag);
	perf_frames_init(&recording->frames, &system->maps, &file->header, options, &sink->needs);
	recording->frames.is_live = file->is_live;
	return recording;
}

/* perf record --off-cpu ends with sums of sleeps, which have a dummy for a time. */
static bool
is_sum_of_sleeps(const struct perf_sample *sample)
{
	return sample->event->is_off_cpu && sample->origin.time > INT64_MAX;
}

static void
take_sample(struct perf_recording *recording, const struct perf_record *record)
{
	const struct perf_header *header = &recording->file->header;
	struct perf_sample sample;

	if (!perf_sample_parse(&header->attrs, record, &sample))
		return;
	if (is_sum_of_sleeps(&sample))
		sample.origin.time = recording->queue.newest;
	if (header->simpleperf.traces_sleeps)
		perf_pending_wake(&recording->pending, &sample.origin);
	if (perf_sample_is_pending(&sample))
		perf_pending_add(&recording->pending, record, &sample);
	else
		take_whole_sample(recording, &sample);
}

static void
take_loss(struct perf_recording *recording, const struct perf_record *record)
{
	uint64_t count = perf_u64(record, record->type == PERF_LOST ? 8 : 0);

	if (record->type == PERF_LOST_SAMPLES && record->misc & PERF_MISC_FILTERED)
		return;
	/* At its end perf adds each event's total, with no time. It includes those told before. */
	if (record->type == PERF_LOST_SAMPLES && !record->trailer.time) {
		recording->lost_in_all += count;
		return;
	}
	if (record->type == PERF_LOST)
		recording->lost_as_seen += count;

	struct perf_origin origin = origin_of(recording, &record->trailer);
	perf_put_loss(recording->sink, &origin, count, &recording->stack.fields);
	if (record->type == PERF_LOST)
		perf_switches_lose(&recording->switches, &origin);
}

static void
take_kernel_function(struct perf_recording *recording, const struct perf_record *record)
{
	struct new_mapping mmap = {record->trailer.time, NO_ID, perf_u64(record, 0),
	    perf_u32(record, 8), .name = perf_string(record->body, 16), .is_function = true};

	if (!(load_u16(record->body.ptr + 14) & KSYMBOL_REMOVED))
		maps_add(&recording->system->maps, &mmap);
}

static void
take_switch(struct perf_recording *recording, const struct perf_record *record)
{
	enum perf_change_kind kind = PERF_RUNS;

	if (record->misc & PERF_MISC_SWITCH_OUT)
		kind = record->misc & PERF_MISC_PREEMPTED ? PERF_IS_PREEMPTED : PERF_SLEEPS;
	else if (recording->file->header.simpleperf.traces_sleeps)
		perf_pending_wake(&recording->pending, &record->trailer);

	struct perf_origin origin = origin_of(recording, &record->trailer);
	perf_switches_take(&recording->switches, &origin, kind);
}

static void
take_thread_change(
    struct perf_recording *recording, const struct perf_record *record, enum perf_change_kind kind)
{
	struct perf_trailer thread = {perf_u32(record, 0),
	    perf_u32(record, kind == PERF_IS_RENAMED ? 4 : 8), record->trailer.cpu,
	    record->trailer.time};

	perf_system_take(recording->system, record);
	if (!recording->switches.has_begun)
		return;

	struct perf_origin origin = origin_of(recording, &thread);
	perf_switches_take(&recording->switches, &origin, kind);
}

static void
take_in_order(struct perf_recording *recording, const struct perf_record *record)
{
	switch (record->type) {
	case PERF_SAMPLE:
		take_sample(recording, record);
		break;
	case PERF_USER_CHAIN:
		perf_pending_add_callers(&recording->pending, record);
		break;
	case PERF_SWITCH:
	case PERF_SWITCH_CPU_WIDE:
		take_switch(recording, record);
		break;
	case PERF_FORK:
		take_thread_change(recording, record, PERF_IS_BORN);
		break;
	case PERF_COMM:
		take_thread_change(recording, record, PERF_IS_RENAMED);
		break;
	case PERF_EXIT:
		perf_pending_exit(&recording->pending, perf_u32(record, 8));
		take_thread_change(recording, record, PERF_EXITS);
		break;
	case PERF_LOST:
	case PERF_LOST_SAMPLES:
		take_loss(recording, record);
		break;
	case PERF_THROTTLE:
		diag_note(recording->diag, "perf.throttled",
		    "the kernel paused the sampling, so some time has no samples; record at a "
		    "lower frequency");
		break;
	case PERF_KSYMBOL:
		take_kernel_function(recording, record);
		break;
	default:
		perf_system_take(recording->system, record);
	}
}

static void
end_round(struct perf_recording *recording)
{
	struct perf_record record;

	/* The input has moved on, so its position would mislead. */
	input_nowhere(recording->file->in);
	while (perf_queue_next(&recording->queue, &record))
		take_in_order(recording, &record);
}

static void
queue_sample(struct perf_recording *recording, struct perf_record record)
{
	struct perf_sample sample;

	if (!perf_sample_parse(&recording->file->header.attrs, &record, &sample)) {
		diag_damage(recording->diag, perf_damage_kind(recording->file),
		    "a sample is too short, or of no recorded event; skipped it");
		return;
	}
	recording->samples++;
	recording->unread_details += perf_sample_has_more(&sample);
	recording->is_in_round |= !is_sum_of_sleeps(&sample);
	record.trailer = sample.origin;
	perf_queue_add(&recording->queue, &record);
}

void
perf_recording_take(struct perf_recording *recording, const struct perf_record *record)
{
	if (record->type == PERF_SAMPLE) {
		queue_sample(recording, *record);
	} else if (record->type == PERF_FINISHED_ROUND) {
		recording->has_rounds |= recording->is_in_round;
		recording->is_in_round = false;
		end_round(recording);
	} else if (record->type < PERF_FIRST_UNKNOWN) {
		perf_queue_add(&recording->queue, record);
	} else if (record->type < PERF_ATTR) {
		diag_warn(recording->diag, "perf.unknown_records",
		    "skipped a record of type %" PRIu32 ", which is from a later kernel",
		    record->type);
	} else {
		perf_system_take(recording->system, record);
	}
}

static void
flush(struct perf_recording *recording)
{
	end_round(recording);
	end_round(recording);
}

void
perf_recording_share(struct perf_recording *recording)
{
	recording->is_shared = true;
	flush(recording);
}

static void
report(struct perf_recording *recording)
{
	struct input *in = recording->file->in;

	diag_count(in->diag, "perf.unread_details", recording->unread_details);
	if (recording->is_shared)
		return;
	if (recording->lost_in_all > recording->lost_as_seen)
		perf_count_loss(in->diag, recording->lost_in_all - recording->lost_as_seen);
	if (!recording->has_begun && in->diag->status == STATUS_OK)
		diag_note(in->diag, "perf.no_samples", "this recording has no samples");
	/* A pipe has no length to go by, but perf ends every round that it starts. */
	if (in->diag->status == STATUS_OK && recording->file->is_live && recording->has_rounds &&
	    recording->is_in_round) {
		input_mark(in);
		diag_damage(in->diag, perf_cut_kind(recording->file),
		    "the stream ends before perf had finished");
	}
}

bool
perf_recording_close(struct perf_recording *recording)
{
	bool had_samples = recording->samples;

	flush(recording);
	perf_pending_finish(&recording->pending);
	perf_switches_finish(&recording->switches, recording->queue.newest * EV_NS);
	perf_callers_finish(&recording->callers);
	perf_frames_finish(&recording->frames);
	report(recording);
	perf_queue_free(&recording->queue);
	ev_stack_free(&recording->stack);
	table_free(&recording->totals);
	free(recording);
	return had_samples;
}
