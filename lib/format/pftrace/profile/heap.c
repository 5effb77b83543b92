/* heapprofd's dumps, as samples of what each stack has kept since the dump before. */

#include "format/pftrace/read/payloads.h"

enum { PROFILE_DUMP = 5 };

static void
intern_all(struct pf_reader *reader, enum pf_interned kind, const ProtobufCBinaryData *entries,
    size_t count)
{
	for (size_t i = 0;
	     i < count && pf_sequence_intern(reader->sequence, kind, str_from_binary(entries[i]));
	     i++)
		continue;
}

static void
put_change(struct pf_reader *reader, const Pf__HeapDump *dump, struct text heap,
    const Pf__HeapSample *sample)
{
	uint64_t key[] = {reader->sequence->id, (uint32_t)dump->pid, stable_hash(text_str(heap), 0),
	    sample->callstack_id};
	struct pf_heap_totals *before = table_add(&reader->stacks.heap_totals, STR_OF(key), NULL);
	struct pf_heap_totals now = {
	    sample->self_allocated, sample->self_freed, sample->alloc_count, sample->free_count};
	struct buf *fields = &reader->fields;

	if (sample->has_self_max)
		now = (struct pf_heap_totals){sample->self_max, 0, sample->self_max_count, 0};
	if (!before || memcmp(before, &now, sizeof now) == 0)
		return;
	fields->len = 0;
	ev_add_attr(fields, TEXT("cat"), heap);
	ev_add_int(fields, TEXT("allocated"), (int64_t)(now.allocated - before->allocated));
	ev_add_int(fields, TEXT("freed"), (int64_t)(now.freed - before->freed));
	ev_add_int(fields, TEXT("allocations"), (int64_t)(now.allocations - before->allocations));
	ev_add_int(fields, TEXT("frees"), (int64_t)(now.frees - before->frees));
	pf_put_sample(reader, pf_in_process(dump->pid), (struct str){0}, sample->callstack_id,
	    (struct pf_weight){
		(int64_t)(now.allocated - now.freed - (before->allocated - before->freed)),
		EV_UNIT_BYTES});
	*before = now;
}

static void
read_dump(struct pf_reader *reader, struct str bytes)
{
	const Pf__HeapDump *dump = pf_unpack(reader, &pf__heap_dump__descriptor, bytes);

	if (!dump)
		return;

	struct text heap = dump->heap_name.len
	    ? text_of(&reader->name, str_from_binary(dump->heap_name))
	    : TEXT("malloc");
	if (dump->has_timestamp)
		pf_set_time(reader, MONOTONIC_COARSE_CLOCK, dump->timestamp, 1);
	for (size_t i = 0; i < dump->n_samples; i++)
		put_change(reader, dump, heap, dump->samples[i]);
	if (dump->rejected_concurrent || dump->buffer_overran || dump->buffer_corrupted ||
	    dump->hit_guardrail || dump->client_error)
		diag_warn(reader->diag, "pftrace.heap_losses",
		    "the profiler could not follow all of the heap of process %d", dump->pid);
}

/* The stacks of a dump may be interned after it, up to the first packet that is not continued. */
void
pf_read_heap_profile(struct pf_reader *reader, const void *message)
{
	const Pf__HeapProfile *profile = message;

	intern_all(reader, INTERNED_FUNCTION, profile->strings, profile->n_strings);
	intern_all(reader, INTERNED_BUILD_ID, profile->strings, profile->n_strings);
	intern_all(reader, INTERNED_MAPPING_PATH, profile->strings, profile->n_strings);
	intern_all(reader, INTERNED_FRAME, profile->frames, profile->n_frames);
	intern_all(reader, INTERNED_CALLSTACK, profile->callstacks, profile->n_callstacks);
	intern_all(reader, INTERNED_MAPPING, profile->mappings, profile->n_mappings);
	for (size_t i = 0; i < profile->n_process_dumps; i++)
		pb_add_bytes(&reader->sequence->heap_dumps, PROFILE_DUMP,
		    str_from_binary(profile->process_dumps[i]));
	if (!profile->continued)
		pf_read_waiting_dumps(reader);
}

void
pf_read_waiting_dumps(struct pf_reader *reader)
{
	struct str rest = buf_str(&reader->sequence->heap_dumps);

	for (struct str dump; pb_next_bytes(&rest, PROFILE_DUMP, &dump);)
		read_dump(reader, dump);
	buf_free(&reader->sequence->heap_dumps);
}
