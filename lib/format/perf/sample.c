#include "format/perf/sample.h"

enum { COUNT_TIMES = 3, COUNT_ID = 4, COUNT_GROUP = 8, COUNT_LOST = 16 };
enum { BRANCH_INDEX = 1 << 17, BRANCH_COUNTERS = 1 << 19 };
enum { REGISTERS_64 = 2 };

#define WORD sizeof(uint64_t)

static uint64_t
words_for(uint64_t format)
{
	return (uint64_t)__builtin_popcountll(format);
}

static struct str
take_counts(struct perf_cursor *cursor, uint64_t format)
{
	if (!(format & COUNT_GROUP))
		return perf_take(
		    cursor, 1 + words_for(format & (COUNT_TIMES | COUNT_ID | COUNT_LOST)), WORD);

	uint64_t count = perf_take_u64(cursor);
	perf_take(cursor, words_for(format & COUNT_TIMES), WORD);
	return perf_take(
	    cursor, count, (1 + (size_t)words_for(format & (COUNT_ID | COUNT_LOST))) * WORD);
}

bool
perf_next_count(struct perf_sample *sample, uint64_t *id, uint64_t *total)
{
	uint64_t format = sample->event->count_format;
	struct perf_cursor cursor = {sample->counts};

	*total = perf_take_u64(&cursor);
	perf_take(&cursor, format & COUNT_GROUP ? 0 : words_for(format & COUNT_TIMES), WORD);
	*id = perf_take_u64(&cursor);
	perf_take(&cursor, words_for(format & COUNT_LOST), WORD);
	sample->counts = cursor.left;
	return !cursor.is_short;
}

static struct str
take_branches(struct perf_cursor *cursor, uint64_t format)
{
	uint64_t count = perf_take_u64(cursor);

	perf_take(cursor, words_for(format & BRANCH_INDEX), WORD);

	struct str branches = perf_take(cursor, count, PERF_BRANCH_SIZE);
	perf_take(cursor, format & BRANCH_COUNTERS ? count : 0, WORD);
	return branches;
}

/* The room for the copy, the copy, and how much of it is filled. */
static struct str
take_stack(struct perf_cursor *cursor)
{
	struct str stack = perf_take(cursor, perf_take_u64(cursor), 1);
	uint64_t filled = stack.len ? perf_take_u64(cursor) : 0;

	return (struct str){stack.ptr, (size_t)MIN(stack.len, filled)};
}

/* Returns the raw data. */
static struct str
take_lists(struct perf_cursor *cursor, const struct perf_event *event, struct perf_sample *sample)
{
	struct str raw = {0};

	sample->counts = sample->chain = sample->user_chain = sample->branches = (struct str){0};
	sample->registers = sample->stack = (struct str){0};
	sample->has_64_bit_registers = false;
	if (event->parts & PERF_HAS_COUNTS) {
		struct str counts = take_counts(cursor, event->count_format);

		/* Without ids they cannot be told apart. */
		sample->counts = event->count_format & COUNT_ID ? counts : STR("");
	}
	if (event->parts & PERF_HAS_CHAIN)
		sample->chain = perf_take(cursor, perf_take_u64(cursor), WORD);
	if (event->parts & PERF_HAS_RAW)
		raw = perf_take(cursor, perf_take_u32(cursor), 1);
	if (event->parts & PERF_HAS_BRANCHES)
		sample->branches = take_branches(cursor, event->branch_format);
	if (event->parts & PERF_HAS_REGISTERS) {
		uint64_t kind = perf_take_u64(cursor);

		sample->registers =
		    perf_take(cursor, kind ? words_for(event->register_mask) : 0, WORD);
		sample->has_64_bit_registers = kind == REGISTERS_64;
	}
	if (event->parts & PERF_HAS_STACK)
		sample->stack = take_stack(cursor);
	return raw;
}

/*
 * From perf 6.16 on, the raw data has the thread that slept, for how long, and where. The rest of
 * the record is then of whichever thread gave up the CPU to it.
 */
COLD static bool
take_sleep(struct str raw, struct perf_sample *sample)
{
	struct perf_cursor cursor = {raw};

	sample->origin.cpu = NO_ID;
	if (!(sample->event->parts & PERF_HAS_RAW))
		return true;
	sample->origin.pid = perf_take_u32(&cursor);
	sample->origin.tid = perf_take_u32(&cursor);
	sample->period = perf_take_u64(&cursor);
	sample->chain = perf_take(&cursor, perf_take_u64(&cursor), WORD);
	sample->mode = PERF_IN_USER;
	sample->ip = 0;
	sample->registers = (struct str){0};
	return !cursor.is_short;
}

static uint64_t
take_if(struct perf_cursor *cursor, bool is_there, uint64_t otherwise)
{
	return is_there ? perf_take_u64(cursor) : otherwise;
}

bool
perf_sample_parse(
    const struct perf_attrs *attrs, const struct perf_record *record, struct perf_sample *sample)
{
	const struct perf_event *event = perf_event_of_sample(attrs, record->body);
	struct perf_cursor cursor = {record->body};

	if (!event)
		return false;

	uint64_t parts = event->parts;
	sample->event = event;
	sample->mode = record->misc & PERF_MISC_MODE;
	take_if(&cursor, parts & PERF_HAS_IDENTIFIER, 0);
	sample->ip = take_if(&cursor, parts & PERF_HAS_IP, 0);

	uint64_t thread = take_if(&cursor, parts & PERF_HAS_TID, UINT64_MAX);
	sample->origin.pid = (uint32_t)thread;
	sample->origin.tid = (uint32_t)(thread >> 32);
	sample->origin.time = take_if(&cursor, parts & PERF_HAS_TIME, 0);
	sample->address = take_if(&cursor, parts & PERF_HAS_ADDRESS, 0);
	take_if(&cursor, parts & PERF_HAS_ID, 0);
	take_if(&cursor, parts & PERF_HAS_STREAM_ID, 0);
	sample->origin.cpu = (uint32_t)take_if(&cursor, parts & PERF_HAS_CPU, NO_ID);
	sample->period = take_if(&cursor, parts & PERF_HAS_PERIOD, event->period);

	struct str raw = take_lists(&cursor, event, sample);
	sample->latency = take_if(&cursor, parts & (PERF_HAS_LATENCY | PERF_HAS_LATENCIES), 0);
	/* Of several, the whole operation's is the first. */
	if (parts & PERF_HAS_LATENCIES)
		sample->latency &= UINT32_MAX;
	return !cursor.is_short && (!event->is_off_cpu || take_sleep(raw, sample));
}
