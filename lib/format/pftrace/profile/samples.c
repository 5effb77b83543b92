/* The three kinds of stack sample: traced_perf's, Chrome's, and the general one. */

#include <inttypes.h>

#include "format/pftrace/read/payloads.h"

enum { DEFAULTS_TIMEBASE = 1, DEFAULTS_FOLLOWER = 4 };
enum { TRACEPOINT_NAME = 1 };
enum { SKIPPED_OUT_OF_SCOPE = 4, UNWOUND_WHOLE = 1 };

enum { DEFAULTS_SOURCE = 1, DEFAULTS_PRIMARY, DEFAULTS_FOLLOWERS };
enum { TASK_PID = 2, TASK_TID, TASK_ASYNC };
enum { CONTEXT_CPU = 2, CONTEXT_MODE };
enum { MEASURE_NAME = 2, MEASURE_UNIT, MEASURE_UNIT_NAME, MEASURE_FACTOR };

/* The field numbers of the two messages that name a perf event. */
struct event_fields {
	uint32_t name, counter, tracepoint, raw;
};

static const struct event_fields timebase_fields = {10, 4, 3, 5};
static const struct event_fields follower_fields = {4, 1, 2, 3};

/* As perf names them. It samples the CPU's clock unless told otherwise. */
static const char *const perf_events[] = {"cpu-clock", "cpu-clock", "page-faults", "task-clock",
    "context-switches", "cpu-migrations", "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "cpu-cycles", "instructions", "cache-references", "cache-misses",
    "branch-instructions", "branch-misses", "bus-cycles", "stalled-cycles-frontend",
    "stalled-cycles-backend", "ref-cycles", "dummy"};

static const char *const perf_modes[] = {
    "unknown", "kernel", "user", "hypervisor", "guest_kernel", "guest_user"};
static const char *const general_modes[] = {
    "unknown", "user", "kernel", "hypervisor", "guest_user", "guest_kernel"};

static const char *const unwind_errors[] = {"unknown", "none", "memory_invalid", "unwind_info",
    "unsupported", "invalid_map", "max_frames_exceeded", "repeated_frame", "invalid_elf",
    "system_call", "thread_timeout", "thread_does_not_exist", "bad_arch", "maps_parse",
    "invalid_parameter", "ptrace_call"};

static const char *const units[] = {"events", "ns", "cycles", "instructions", "bytes", "faults",
    "misses", "references", "misses", "events"};

static const struct pf_weight one_sample = {1};

void
pf_put_sample(struct pf_reader *reader, struct pf_head head, struct str stack, uint64_t iid,
    struct pf_weight weight)
{
	struct pf_record record =
	    pf_record_new(head, RECORD_SAMPLE, weight.unit, text_in(&reader->fields));

	reader->message.len = 0;
	pf_stacks_add(&reader->stacks, reader->sequence, stack, iid, &reader->message);
	record.duration = (uint64_t)weight.value;
	record.message = buf_str(&reader->message);
	pf_records_add(&reader->records, &reader->time, &record);
}

void
pf_add_callstack(struct pf_reader *reader, struct str frames, uint64_t iid)
{
	struct ev_stack *stack = &reader->stacks.stack;

	reader->scratch.len = 0;
	pf_stacks_add(&reader->stacks, reader->sequence, frames, iid, &reader->scratch);
	pf_stacks_spell(&reader->stacks, buf_str(&reader->scratch));
	ev_add_text(&reader->fields, TEXT("callstack"),
	    ev_find_attr(text_in(&stack->fields), TEXT("@stack")));
	if (stack->sources.len)
		ev_add_text(&reader->fields, TEXT("callstack.source"), text_in(&stack->sources));
}

void
pf_read_symbols(struct pf_reader *reader, const void *symbols)
{
	pf_stacks_take_symbols(&reader->stacks, symbols);
}

static struct text
event_name(struct buf *store, struct str event, const struct event_fields *fields)
{
	if (pb_bytes(event, fields->name).len)
		return text_of(store, pb_bytes(event, fields->name));
	if (pb_bytes(event, fields->tracepoint).ptr)
		return text_of(
		    store, pb_bytes(pb_bytes(event, fields->tracepoint), TRACEPOINT_NAME));
	if (pb_bytes(event, fields->raw).ptr)
		return TEXT("raw");
	return pf_word(store, &(struct pf_words){perf_events, COUNT_OF(perf_events), "event "},
	    pb_number(event, fields->counter));
}

/* The counts run on for each CPU, across other processes' samples too, so are no weights. */
static void
put_counts(struct pf_reader *reader, const Pf__PerfSample *sample, struct text event)
{
	struct str defaults = buf_str(&reader->sequence->perf_defaults);
	struct pf_head cpu = pf_at_cpu(reader, sample->cpu);

	if (sample->has_timebase_count)
		pf_put_counter(reader, cpu, event, pf_product(sample->timebase_count, 1), TEXT(""));
	for (size_t i = 0; i < sample->n_follower_counts; i++) {
		struct str follower;

		if (pb_next_bytes(&defaults, DEFAULTS_FOLLOWER, &follower))
			pf_put_counter(reader, cpu,
			    event_name(&reader->name, follower, &follower_fields),
			    pf_product(sample->follower_counts[i], 1), TEXT(""));
		else
			diag_warn(reader->diag, "pftrace.bad_counters",
			    "a counter value has no track; skipped it");
	}
}

static void
mark_lost_samples(struct pf_reader *reader, const Pf__PerfSample *sample)
{
	diag_warn(reader->diag, "pftrace.sample_losses",
	    "the kernel lost %" PRIu64 " stack samples here", sample->kernel_records_lost);
	ev_add_attr(&reader->fields, TEXT("cat"), TEXT(EV_LOSS_CATEGORY));
	ev_add_uint(&reader->fields, TEXT("samples"), sample->kernel_records_lost);
	pf_put_event(reader, pf_at_cpu(reader, sample->cpu), EV_INSTANT, TEXT(EV_LOSS_NAME));
}

static void
put_perf_sample(struct pf_reader *reader, const Pf__PerfSample *sample)
{
	struct text event = event_name(&reader->categories,
	    pb_bytes(buf_str(&reader->sequence->perf_defaults), DEFAULTS_TIMEBASE),
	    &timebase_fields);
	struct buf *fields = &reader->fields;

	ev_add_attr(fields, TEXT("cat"), event);
	ev_add_uint(fields, TEXT("cpu"), sample->cpu);
	if (sample->cpu_mode)
		ev_add_literal(
		    fields, TEXT("mode"), PF_WORD(&reader->name, perf_modes, sample->cpu_mode));
	if (sample->has_unwind_error && sample->unwind_error != UNWOUND_WHOLE)
		ev_add_literal(fields, TEXT("unwind_error"),
		    PF_WORD(&reader->name, unwind_errors, sample->unwind_error));
	if (sample->has_callstack_iid)
		pf_put_sample(reader, pf_on_thread(sample->pid, sample->tid), (struct str){0},
		    sample->callstack_iid, one_sample);
	put_counts(reader, sample, event);
}

void
pf_read_perf_sample(struct pf_reader *reader, const void *message)
{
	const Pf__PerfSample *sample = message;

	if (sample->kernel_records_lost)
		mark_lost_samples(reader, sample);
	else if (sample->has_producer_event)
		diag_warn(reader->diag, "pftrace.sampler_stops",
		    "the stack sampler stopped early, at one of its limits");
	else if (sample->has_sample_skipped_reason &&
	    sample->sample_skipped_reason != SKIPPED_OUT_OF_SCOPE)
		diag_skip(reader->diag, "pftrace.stackless_samples", 1,
		    "the profiler did not record the stack of a sample; skipped it");
	else
		put_perf_sample(reader, sample);
}

void
pf_read_streamed_samples(struct pf_reader *reader, const void *message)
{
	const Pf__StreamedSamples *samples = message;
	struct pf_sequence *sequence = reader->sequence;

	if (samples->process_priority)
		ev_add_int(&reader->fields, TEXT("process_priority"), samples->process_priority);
	for (size_t i = 0; i < MAX(samples->n_callstack_iid, samples->n_timestamp_delta_us); i++) {
		reader->time.valid = false;
		if (i < samples->n_timestamp_delta_us)
			pf_set_time(reader, MONOTONIC_CLOCK,
			    sequence->reference_us += (uint64_t)samples->timestamp_delta_us[i],
			    1000);
		if (i < samples->n_callstack_iid)
			pf_put_sample(reader, pf_on_own_thread(sequence), (struct str){0},
			    samples->callstack_iid[i], one_sample);
	}
}

/* A message that is given in place, or interned, or else neither. */
static struct str
either(
    const struct pf_reader *reader, ProtobufCBinaryData given, enum pf_interned kind, uint64_t iid)
{
	return iid ? pf_sequence_message(reader->sequence, kind, iid) : str_from_binary(given);
}

static int64_t
scaled(uint64_t weight, struct str measure)
{
	int64_t product;

	return __builtin_mul_overflow(weight, MAX(pb_number(measure, MEASURE_FACTOR), 1), &product)
	    ? INT64_MAX
	    : product;
}

/* Adds what was measured and the further weights, and returns the first. */
static struct pf_weight
add_weights(struct pf_reader *reader, const Pf__StackSample *sample)
{
	struct str defaults = buf_str(&reader->sequence->sample_defaults);
	struct str measure = either(reader, sample->primary_descriptor, INTERNED_SAMPLE_COUNTER,
	    sample->primary_descriptor_iid);
	struct buf *fields = &reader->fields;

	if (!measure.len)
		measure = pb_bytes(defaults, DEFAULTS_PRIMARY);

	struct str name = pb_bytes(measure, MEASURE_NAME);
	struct str unit = pb_bytes(measure, MEASURE_UNIT_NAME);
	ev_add_attr(fields, TEXT("cat"),
	    text_of(&reader->name, name.len ? name : pb_bytes(defaults, DEFAULTS_SOURCE)));
	struct pf_weight weight = {scaled(sample->primary_weight, measure),
	    unit.len ? text_of(&reader->categories, unit)
		     : PF_WORD(&reader->categories, units, pb_number(measure, MEASURE_UNIT))};
	for (size_t i = 0; i < sample->n_follower_weights && pf_is_within_limit(fields); i++) {
		if (i < sample->n_follower_descriptors)
			measure = str_from_binary(sample->follower_descriptors[i]);
		else if (i < sample->n_follower_descriptor_iids)
			measure = pf_sequence_message(reader->sequence, INTERNED_SAMPLE_COUNTER,
			    sample->follower_descriptor_iids[i]);
		else if (!pb_next_bytes(&defaults, DEFAULTS_FOLLOWERS, &measure))
			measure = STR("");
		if (!text_of(&reader->name, pb_bytes(measure, MEASURE_NAME)).len)
			text_add_uint(&reader->name, i);
		ev_add_int(
		    fields, text_in(&reader->name), scaled(sample->follower_weights[i], measure));
	}
	return sample->has_primary_weight ? weight : one_sample;
}

void
pf_read_stack_sample(struct pf_reader *reader, const void *message)
{
	const Pf__StackSample *sample = message;
	struct buf *fields = &reader->fields;

	struct str task =
	    either(reader, sample->task_context, INTERNED_SAMPLE_TASK, sample->task_context_iid);
	struct str context = either(
	    reader, sample->execution_context, INTERNED_SAMPLE_CPU, sample->execution_context_iid);
	int32_t pid = (int32_t)pb_number(task, TASK_PID);
	int32_t tid = (int32_t)pb_number(task, TASK_TID);
	struct pf_weight weight = add_weights(reader, sample);
	if (pb_find(context, WIRE_TAG(CONTEXT_CPU, WIRE_VARINT)).tag)
		ev_add_uint(fields, TEXT("cpu"), pb_number(context, CONTEXT_CPU));
	if (pb_number(context, CONTEXT_MODE))
		ev_add_literal(fields, TEXT("mode"),
		    PF_WORD(&reader->name, general_modes, pb_number(context, CONTEXT_MODE)));
	if (pb_number(task, TASK_ASYNC))
		ev_add_uint(fields, TEXT("async_id"), pb_number(task, TASK_ASYNC));
	if (sample->has_unwind_error)
		ev_add_string(fields, TEXT("unwind_error"), str_from_binary(sample->unwind_error));
	pf_put_sample(reader, tid ? pf_on_thread(pid, tid) : pf_in_process(pid),
	    str_from_binary(sample->callstack), sample->callstack_iid, weight);
}
