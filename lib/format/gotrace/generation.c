#include "format/gotrace/generation.h"

#include <inttypes.h>

#define NS_IN_SECOND UINT64_C(1000000000)
#define USUAL_TICK (UINT64_C(64) << 32) /* on all systems but Windows */
#define FIRST_WITH_END_MARK 26
#define HEAD_SIZE (2 + 4 * WIRE_VARINT_SIZE)

/* Ids count from 1 and each takes bytes, so a generation's size and this bound them. */
#define SPARE_IDS 256
#define MOST_IDS (64 * MIB)

struct head {
	uint64_t generation, thread, ticks, size;
	size_t len;
	bool is_experiment;
};

struct go_generation
go_generation_new(struct input *in, uint64_t version)
{
	return (struct go_generation){in, version, .tick = USUAL_TICK,
	    .tables = go_tables_new(in->diag), .batches = buf_new(in->diag),
	    .file = paged_file_new(SHARE_LARGE, in->diag)};
}

void
go_generation_free(struct go_generation *generation)
{
	go_tables_free(&generation->tables);
	buf_free(&generation->batches);
	paged_file_free(&generation->file);
}

static void
report_cut(struct go_generation *generation)
{
	if (!generation->is_last)
		diag_damage(generation->in->diag, "gotrace.cut_files",
		    "the trace is cut, or its program never called trace.Stop; its last second may "
		    "lack events and names");
	generation->is_last = true;
}

/* Consumes nothing. False once it is reported. */
static bool
peek_head(struct go_generation *generation, struct head *head)
{
	struct input *in = generation->in;
	bool has_room = input_need(in, HEAD_SIZE);
	struct str rest = input_window(in);
	uint64_t parts[4];

	head->is_experiment = go_take_type(&rest, GO_EXPERIMENT_BATCH);
	if (head->is_experiment)
		rest = str_after(rest, rest.len > 0);

	bool is_batch = head->is_experiment || go_take_type(&rest, GO_BATCH);
	bool has_parts = is_batch && go_take_numbers(&rest, parts, COUNT_OF(parts));
	if (has_parts && parts[0] && parts[3] <= GO_MOST_BATCH) {
		*head = (struct head){parts[0], parts[1], parts[2], parts[3],
		    (size_t)(rest.ptr - in->at), head->is_experiment};
		return true;
	}
	if (is_batch && !has_parts && !has_room)
		report_cut(generation);
	else
		diag_damage(in->diag, "gotrace.bad_records", "%s; skipped the rest of the file",
		    str_starts(rest, STR("go 1.")) ? "another trace starts here"
						   : "this is not the head of a batch");
	generation->is_last = true;
	return false;
}

static bool
read_clock(struct go_generation *generation, struct str records, uint64_t ticks)
{
	uint64_t frequency, snapshot[4];

	if (!go_take_type(&records, GO_FREQUENCY) || !wire_varint(&records, &frequency) ||
	    !frequency)
		return false;
	generation->tick = (NS_IN_SECOND << 32) / frequency;
	generation->has_tick = true;
	if (!go_take_type(&records, GO_SNAPSHOT))
		return !records.len;
	if (!go_take_numbers(&records, snapshot, COUNT_OF(snapshot)))
		return false;
	generation->has_epoch = true;
	generation->epoch = (int64_t)(snapshot[2] * NS_IN_SECOND + snapshot[3] -
	    (uint64_t)go_time(generation, ticks + snapshot[0]));
	return !records.len;
}

/* The records lie in the input's window. False at a bad one. */
static bool
take_records(struct go_generation *generation, const struct head *head, struct str records)
{
	uint64_t limit = MIN(generation->size + SPARE_IDS, MOST_IDS);

	if (go_take_type(&records, GO_STRINGS)) {
		generation->has_strings = true;
		return go_read_strings(&generation->tables, records, limit);
	}
	if (go_take_type(&records, GO_STACKS))
		return go_read_stacks(&generation->tables, records, limit);
	if (go_take_type(&records, GO_CLOCK) || (records.len && *records.ptr == GO_FREQUENCY))
		return read_clock(generation, records, head->ticks);

	bool has_samples = go_take_type(&records, GO_SAMPLES);
	struct go_batch batch = {head->thread, head->ticks,
	    input_offset(generation->in) + (uint64_t)(records.ptr - generation->in->at),
	    paged_file_append(&generation->file, records), has_samples};
	BUF_PUSH(&generation->batches, batch);
	return true;
}

static void
read_batch(struct go_generation *generation, const struct head *head)
{
	struct input *in = generation->in;
	bool is_whole = input_need(in, head->len + (size_t)head->size);
	struct str records = {
	    in->at + head->len, MIN((size_t)head->size, input_left(in) - head->len)};

	generation->number = head->generation;
	generation->size += records.len;
	generation->first_ticks = MIN(generation->first_ticks, head->ticks);
	if (head->is_experiment)
		diag_count(in->diag, "gotrace.experiment_batches", 1);
	else if (!take_records(generation, head, records) && is_whole)
		diag_damage(in->diag, "gotrace.bad_records",
		    "a batch of strings, stacks or clocks has a bad record; skipped the rest of "
		    "it");
	in->at = records.ptr + records.len;
	if (!is_whole)
		report_cut(generation);
}

/* Whether it met an end mark. */
static bool
read_batches(struct go_generation *generation)
{
	struct input *in = generation->in;
	struct head head;

	while (!generation->is_last && !in->diag->stopped && input_need(in, 1)) {
		input_mark(in);
		if (*in->at == GO_GENERATION_END) {
			in->at++;
			if (generation->number)
				return true;
		} else if (peek_head(generation, &head)) {
			if (generation->number && head.generation != generation->number)
				break;
			read_batch(generation, &head);
		}
	}
	return false;
}

bool
go_generation_read(struct go_generation *generation)
{
	struct input *in = generation->in;
	struct go_tables *tables = &generation->tables;

	go_tables_clear(tables);
	generation->number = generation->size = generation->file.size = generation->batches.len = 0;
	generation->first_ticks = UINT64_MAX;
	generation->has_tick = generation->has_strings = false;

	bool has_end = read_batches(generation);
	if (!generation->number || in->diag->stopped)
		return false;

	/* With no mark, the sign of an end is the strings, which come last. */
	if (generation->version < FIRST_WITH_END_MARK)
		has_end = generation->has_strings && !generation->is_last;
	tables->is_whole = has_end && generation->has_tick;
	if (tables->is_whole || generation->is_last)
		return true;
	input_mark(in);
	if (!input_need(in, 1))
		report_cut(generation);
	else
		diag_damage(in->diag, "gotrace.gaps", "a part of generation %" PRIu64 " is missing",
		    generation->number);
	return true;
}
