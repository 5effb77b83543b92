/* Samples are in one table and their frames in another. A sort brings them together. */
#include "ev/sample.h"
#include "format/nsys/reader.h"

struct frame {
	int64_t depth; /* 0 for the leaf */
	int64_t symbol, module;
	bool is_unresolved; /* so its symbol is only an address */
} __attribute__((packed, may_alias));

struct sample {
	int64_t time, thread, cpu;
} __attribute__((packed, may_alias));

#define NO_CPU (-1)

/* In the order in which they sort, under the sample's id. */
enum { FRAMES, SAMPLE };

static void
sort_samples(struct nsys_reader *reader, struct sorter *sorter)
{
	enum { ID, START, THREAD, CPU, CYCLES };

	SQL_EACH (row, &reader->database, NSYS_SAMPLES, "id start globalTid cpu cpuCycles") {
		int64_t time;
		int64_t cpu = NO_CPU;
		int64_t cycles;

		sql_has_int(row, CPU, &cpu);
		if (!sql_has_int(row, START, &time)) {
			nsys_skip_bad_row(row, "has no start");
		} else if (sql_has_int(row, CYCLES, &cycles) && !cycles) {
			diag_skip(reader->diag, "nsys.switch_stacks", 1,
			    "skipped a stack that was taken as its thread left a CPU, and is no "
			    "sample");
		} else {
			struct sample sample = {time, sql_int(row, THREAD), cpu};

			sorter_add_bytes(
			    sorter, (struct sort_key){sql_int(row, ID), {SAMPLE}}, STR_OF(sample));
		}
	}
}

static void
sort_run(struct sorter *sorter, int64_t id, struct buf *frames)
{
	if (frames->len)
		sorter_add_bytes(sorter, (struct sort_key){id, {FRAMES}}, buf_str(frames));
	frames->len = 0;
}

/* A sample's frames nearly always follow each other, and then make one record. */
static void
sort_frames(struct nsys_reader *reader, struct sorter *sorter, struct buf *frames)
{
	enum { ID, DEPTH, SYMBOL, MODULE, UNRESOLVED };
	int64_t run_id = 0;

	SQL_EACH (row, &reader->database, "SAMPLING_CALLCHAINS",
	    "id stackDepth symbol module unresolved") {
		int64_t id = sql_int(row, ID);
		struct frame frame = {sql_int(row, DEPTH), sql_int(row, SYMBOL),
		    sql_int(row, MODULE), sql_int(row, UNRESOLVED)};

		if (id != run_id)
			sort_run(sorter, run_id, frames);
		run_id = id;
		BUF_PUSH(frames, frame);
	}
	sort_run(sorter, run_id, frames);
}

static int
by_depth(const void *a, const void *b)
{
	const struct frame *left = a;
	const struct frame *right = b;

	return left->depth != right->depth ? (left->depth > right->depth ? 1 : -1)
					   : memcmp(a, b, sizeof *left);
}

static void
order_frames(struct buf *frames)
{
	const struct frame *all = BUF_ITEMS(frames, struct frame);

	for (size_t i = 1; i < BUF_COUNT(frames, struct frame); i++) {
		if (all[i].depth <= all[i - 1].depth) {
			BUF_SORT(frames, struct frame, by_depth);
			return;
		}
	}
}

/* Code that has no symbol is named after its file, as perf does. */
static struct text
name_of(struct nsys_reader *reader, const struct frame *frame)
{
	if (!frame->is_unresolved)
		return nsys_string(&reader->strings, frame->symbol);

	struct text module = nsys_string(&reader->strings, frame->module);
	if (str_starts(text_str(module), STR("[")))
		return module;
	text_keep(&reader->scratch, TEXT("["));
	buf_add(&reader->scratch, str_file_name(text_str(module)));
	buf_add_byte(&reader->scratch, ']');
	return text_in(&reader->scratch);
}

static void
put_sample(struct nsys_reader *reader, const struct sample *sample, const struct buf *frames,
    struct ev_stack *stack)
{
	const struct nsys_place *thread = nsys_thread(&reader->places, sample->thread);

	if (!thread)
		return;
	ev_stack_clear(stack);
	for (size_t i = BUF_COUNT(frames, struct frame); i-- && !reader->diag->stopped;) {
		const struct frame *frame = &BUF_ITEMS(frames, struct frame)[i];
		struct text name = name_of(reader, frame);

		ev_stack_add(stack, i ? name : text_keep(&reader->name, name), TEXT(""), 0);
		if (reader->sink->needs.libraries)
			ev_stack_add_library(stack, nsys_string(&reader->strings, frame->module));
	}
	ev_stack_finish(stack, TEXT(""), EV_WEIGHT_ONE, TEXT(""));
	if (sample->cpu != NO_CPU)
		ev_add_int(&stack->fields, TEXT("cpu"), sample->cpu);

	struct ev ev = ev_stack_event(stack, sample->time * EV_NS, thread->process, thread->track);
	if (!reader->diag->stopped)
		ev_put(reader->sink, &ev);
}

void
nsys_put_samples(struct nsys_reader *reader)
{
	struct sorter *sorter = sorter_open(SHARE_SMALL, reader->diag);
	struct ev_stack stack = ev_stack_new(reader->diag);
	struct buf frames = buf_new(reader->diag);
	struct sort_key key;
	int64_t id = 0;

	if (!sorter)
		return;
	sort_samples(reader, sorter);
	sort_frames(reader, sorter, &frames);
	for (struct str record; sorter_next(sorter, &key, &record); id = key.major) {
		if (key.major != id)
			frames.len = 0;
		if (key.minor[0] == FRAMES) {
			buf_add(&frames, record);
			continue;
		}
		order_frames(&frames);
		put_sample(reader, (const struct sample *)record.ptr, &frames, &stack);
		frames.len = 0;
	}
	sorter_close(sorter);
	ev_stack_free(&stack);
	buf_free(&frames);
}
