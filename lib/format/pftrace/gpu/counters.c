/* A GPU's hardware counters and its memory. */

#include "format/pftrace/gpu/gpu.pb-c.h"
#include "format/pftrace/read/payloads.h"

enum { INTERNED_DESCRIPTOR = 2, INTERNED_GPU };
enum { DESCRIPTOR_SPEC = 1 };
enum { SPEC_ID = 1, SPEC_NAME, SPEC_DESCRIPTION, SPEC_NUMERATOR = 7, SPEC_DENOMINATOR };

static const char *const units[] = {"", "bit", "Kb", "Mb", "Gb", "Tb", "Pb", "B", "KB", "MB", "GB",
    "TB", "PB", "Hz", "KHz", "MHz", "GHz", "THz", "PHz", "ns", "us", "ms", "s", "min", "h",
    "Vertex", "Pixel", "Triangle", "mW", "W", "kW", "J", "V", "A", "C", "F", "K", "%", "Primitive",
    "Fragment", "Instruction"};

struct pf_head
pf_at_gpu(struct pf_reader *reader, int64_t gpu, struct text track)
{
	struct buf *process = &reader->tracks.process;

	text_keep(process, TEXT("GPU "));
	text_add_int(process, gpu);
	return pf_at_place(
	    reader, text_in(process), track.len ? ev_label(&reader->tracks.label, track) : track);
}

/*
 * A set is the track that stands for an interned descriptor, or NULL for the ids of the whole
 * trace. A descriptor may come after the values, and gives a better name.
 */
static struct pf_track *
find_counter(struct pf_reader *reader, const struct pf_track *set, int32_t gpu, uint32_t id)
{
	uint64_t key[] = {KEY_GPU_COUNTER, (uintptr_t)set, id};
	struct pf_track *counter = pf_track_of_key(&reader->tracks, STR_OF(key));

	if (counter && !counter->home) {
		counter->home = pf_at_gpu(reader, gpu, TEXT("")).place;
		text_keep(&counter->name, TEXT("gpu_counter "));
		text_add_uint(&counter->name, id);
	}
	return counter;
}

static void
add_units(struct pf_reader *reader, struct buf *to, struct pb_numbers given, struct text separator)
{
	for (uint64_t unit; pb_next_number(&given, &unit);) {
		if (unit) {
			text_add(to, separator);
			text_add(to, PF_WORD(&reader->name, units, unit));
			separator = TEXT(":");
		}
	}
}

static void
describe(struct pf_reader *reader, const struct pf_track *set, int32_t gpu, struct str descriptor)
{
	/* The rest says how the counters can be chosen and shown. */
	pf_skip_field(&reader->skipped, "GpuCounters", "groups_and_limits", 0);
	for (struct str spec; pb_next_bytes(&descriptor, DESCRIPTOR_SPEC, &spec);) {
		struct pf_track *counter =
		    find_counter(reader, set, gpu, (uint32_t)pb_number(spec, SPEC_ID));

		if (!counter)
			return;
		if (pb_bytes(spec, SPEC_NAME).len)
			text_of(&counter->name, pb_bytes(spec, SPEC_NAME));
		text_of(&counter->description, pb_bytes(spec, SPEC_DESCRIPTION));
		counter->unit.len = 0;
		add_units(
		    reader, &counter->unit, (struct pb_numbers){spec, SPEC_NUMERATOR}, TEXT(""));
		add_units(reader, &counter->unit, (struct pb_numbers){spec, SPEC_DENOMINATOR},
		    counter->unit.len ? TEXT("/") : TEXT("1/"));
	}
	if (descriptor.len)
		pf_count_damage(reader);
}

/* A descriptor is interned anew whenever its sequence is cleared, and stays the same set. */
static const struct pf_track *
interned_set(struct pf_reader *reader, uint64_t iid)
{
	void **made = pf_sequence_slot(reader->sequence, INTERNED_GPU_COUNTERS, iid);
	struct str entry = pf_sequence_message(reader->sequence, INTERNED_GPU_COUNTERS, iid);
	uint64_t kind = KEY_GPU_COUNTER_SET;

	if (made && !*made) {
		reader->scratch.len = 0;
		BUF_PUSH(&reader->scratch, kind);
		buf_add(&reader->scratch, entry);
		*made = pf_track_of_key(&reader->tracks, buf_str(&reader->scratch));
		describe(reader, *made, (int32_t)pb_number(entry, INTERNED_GPU),
		    pb_bytes(entry, INTERNED_DESCRIPTOR));
	}
	return made ? *made : NULL;
}

void
pf_read_gpu_counters(struct pf_reader *reader, const void *message)
{
	const Pf__GpuCounters *given = message;
	const struct pf_track *set = NULL;

	if (given->has_counter_descriptor_iid)
		set = interned_set(reader, given->counter_descriptor_iid);
	else if (given->has_counter_descriptor)
		describe(reader, NULL, given->gpu_id, str_from_binary(given->counter_descriptor));
	for (size_t i = 0; i < given->n_counters; i++) {
		const Pf__GpuValue *value = given->counters[i];

		if (value->has_int_value || value->has_double_value)
			pf_put_value(reader,
			    find_counter(reader, set, given->gpu_id, value->counter_id),
			    value->has_int_value ? pf_integer(value->int_value)
						 : pf_real(value->double_value),
			    TEXT(""));
		else
			diag_warn(reader->diag, "pftrace.bad_counters",
			    "a counter has no value; skipped it");
	}
}

/* Pid 0 stands for the total. */
void
pf_read_gpu_memory(struct pf_reader *reader, const void *message)
{
	const Pf__GpuMemory *given = message;

	text_keep(&reader->name, TEXT("GPU Memory"));
	if (given->gpu_id) {
		text_add(&reader->name, TEXT(" "));
		text_add_uint(&reader->name, given->gpu_id);
	}
	pf_put_counter(reader, given->pid ? pf_in_process(given->pid) : pf_at_system(reader),
	    text_in(&reader->name), pf_product(given->size, 1), TEXT("bytes"));
}
