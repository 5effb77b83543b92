/* The second pass: the runs of all CPUs, merged by time and played to the model. */
#include "base/heap.h"
#include "format/pftrace/ftrace/reader.h"

/* A FtraceClock. */
enum { CLOCK_IS_BOOT = 0, CLOCK_IS_MONOTONIC_RAW = 4 };

#define MOST_TIES 512

struct run {
	struct run_head head;
	struct buf entries;
	size_t played;
};

/*
 * A run's place in the heap, as one number so that two compare without a branch. From the top: the
 * time of its next entry, its CPU, its place in the file, and its index among the runs.
 */
typedef uint128 turn;

#define TURN_CPU_SHIFT 48
#define TURN_INDEX_BITS 20
#define MOST_RUNS (1 << TURN_INDEX_BITS)

static inline int64_t
time_of(turn run)
{
	return (int64_t)(run >> 64);
}

static inline uint16_t
cpu_of(turn run)
{
	return (uint16_t)(run >> TURN_CPU_SHIFT);
}

struct replay {
	struct pf_ftrace *ftrace;
	struct buf runs, turns, spare_runs;
	uint16_t last_cpu;
	size_t held; /* bytes, in the runs that have begun and not ended */

	struct pf_reading clock; /* that times are on once the pairs have moved them */
	bool converts;
	size_t pair;
	int64_t time; /* on the trace's clock, of the last entry */

	struct sort_key listed_key;
	struct str listed; /* the next task of a list; empty after the last */
};

static inline bool
turn_before(const void *a, const void *b)
{
	return *(const turn *)a < *(const turn *)b;
}

static void
start_clock(struct replay *replay)
{
	struct pf_ftrace *ftrace = replay->ftrace;
	bool is_paired = ftrace->clock == CLOCK_IS_BOOT || ftrace->clock_pairs.len;
	bool is_raw = !is_paired && ftrace->clock == CLOCK_IS_MONOTONIC_RAW;
	uint32_t id = is_raw ? MONOTONIC_RAW_CLOCK : BOOTTIME_CLOCK;
	struct pf_reading trial = replay->clock = pf_clocks_read(ftrace->clocks, 0, id, 0);
	bool is_tied = pf_clocks_convert(ftrace->clocks, &trial);

	replay->converts =
	    is_tied && id != (ftrace->clocks->trace_id ? ftrace->clocks->trace_id : BOOTTIME_CLOCK);
	if (!is_tied || (!is_paired && !is_raw))
		diag_note(ftrace->diag, "pftrace.unsynced_times",
		    "no snapshot ties ftrace's clock to the trace's; kept its events on their own");
}

/* A snapshot may step the clock back a little, which must not reorder the events. */
static inline int64_t
trace_time(struct replay *replay, int64_t time)
{
	const struct buf *pairs = &replay->ftrace->clock_pairs;

	if (!pairs->len && !replay->converts)
		return replay->time = time;

	struct pf_reading reading = {replay->clock.clock, time, true};
	if (pairs->len) {
		const struct clock_pair *pair = &BUF_ITEMS(pairs, struct clock_pair)[replay->pair];

		for (; pair != BUF_LAST(pairs, struct clock_pair) && pair[1].ftrace <= time; pair++)
			replay->pair++;
		if (__builtin_add_overflow(time - pair->ftrace, pair->boot, &reading.ns))
			reading.ns = INT64_MAX;
	}
	if (replay->converts && !pf_clocks_convert(replay->ftrace->clocks, &reading))
		reading.ns = time;
	return replay->time = MAX(replay->time, reading.ns);
}

static void
fetch_listed(struct replay *replay)
{
	if (!sorter_next(replay->ftrace->listed, &replay->listed_key, &replay->listed))
		replay->listed.len = 0;
}

static void
play_lists_until(struct replay *replay, int64_t until)
{
	for (; replay->listed.len && replay->listed_key.major <= until; fetch_listed(replay)) {
		struct ftrace_model *model = replay->ftrace->model;
		struct listed_task task;
		struct text name = text_trusted(str_after(replay->listed, sizeof task));

		memcpy(&task, replay->listed.ptr, sizeof task);
		if (task.tid)
			ftrace_list_thread(
			    model, replay->listed_key.major, task.pid, task.tid, name);
		else
			ftrace_list_process(model, replay->listed_key.major, task.pid, name);
	}
}

static inline uint64_t
take_varint(struct str *rest)
{
	uint64_t value;

	return wire_varint(rest, &value) ? value : 0;
}

/* These play an entry, and return its size. */
static size_t
play_compact(struct pf_ftrace *ftrace, const struct run *run, const char *at, int64_t time)
{
	struct compact_entry entry;

	memcpy(&entry, at, sizeof entry);

	struct ftrace_compact event = {time, entry.tid, entry.priority, run->head.cpu, entry.detail,
	    text_trusted(table_key(&ftrace->names, table_at(&ftrace->names, entry.name)))};
	if (run->head.form == RUN_SWITCHES)
		ftrace_play_compact_switch(ftrace->model, &event);
	else
		ftrace_play_compact_waking(ftrace->model, &event);
	return sizeof entry;
}

static size_t
play_event(struct pf_ftrace *ftrace, const struct run *run, const char *at, int64_t time)
{
	struct str rest = str_between(at + sizeof time, run->entries.data + run->entries.len);
	uint64_t tid = take_varint(&rest), number = take_varint(&rest);
	size_t message_len = take_varint(&rest), symbol_len = take_varint(&rest);
	struct ftrace_event event;

	event.time = time;
	event.tid = (uint32_t)tid;
	event.cpu = run->head.cpu;
	pf_event_play(&ftrace->types, ftrace->model, &event, (uint32_t)number,
	    (struct str){rest.ptr, message_len}, (struct str){rest.ptr + message_len, symbol_len});
	return (size_t)(rest.ptr - at) + message_len + symbol_len;
}

/*
 * Of entries with the same time, Perfetto takes first those of the CPU that it took the last from.
 * With a coarse clock that decides whether a thread was woken before it slept, or after.
 */
static inline void
prefer_last_cpu(struct replay *replay)
{
	turn *turns = BUF_ITEMS(&replay->turns, turn);
	size_t count = MIN(BUF_COUNT(&replay->turns, turn), MOST_TIES);
	size_t best = 0;

	if (count > 2 && time_of(turns[1]) != time_of(*turns) &&
	    time_of(turns[2]) != time_of(*turns))
		return;
	for (size_t i = 1; i < count; i++) {
		if (time_of(turns[i]) == time_of(*turns) && cpu_of(turns[i]) == replay->last_cpu &&
		    (cpu_of(turns[best]) != replay->last_cpu || turns[i] < turns[best]))
			best = i;
	}

	turn chosen = turns[best];
	for (; best; best = (best - 1) / 2)
		turns[best] = turns[(best - 1) / 2];
	*turns = chosen;
}

static void
play_next(struct replay *replay)
{
	prefer_last_cpu(replay);

	struct pf_ftrace *ftrace = replay->ftrace;
	turn next = *BUF_ITEMS(&replay->turns, turn);
	size_t index = (size_t)next % MOST_RUNS;
	struct run *run = &BUF_ITEMS(&replay->runs, struct run)[index];
	const char *at = run->entries.data + run->played;
	int64_t time = trace_time(replay, time_of(next));

	replay->last_cpu = run->head.cpu;
	if (replay->listed.len)
		play_lists_until(replay, time);
	if (run->head.form == RUN_EVENTS) {
		run->played += play_event(ftrace, run, at, time);
	} else if (run->head.form == RUN_LOSS) {
		ftrace_play_loss(ftrace->model, time, run->head.cpu, 0);
		run->played += sizeof time;
	} else {
		run->played += play_compact(ftrace, run, at, time);
	}
	if (run->played < run->entries.len) {
		next = (turn)load_u64(run->entries.data + run->played) << 64 | (uint64_t)next;
		heap_replace(&replay->turns, &next, sizeof next, turn_before);
		return;
	}
	replay->held -= run->entries.len;
	BUF_PUSH(&replay->spare_runs, index);
	heap_pop(&replay->turns, sizeof next, turn_before);
}

static void
begin_run(struct replay *replay, int64_t time, struct str bytes)
{
	size_t index = BUF_COUNT(&replay->runs, struct run);

	if (replay->spare_runs.len) {
		index = *BUF_LAST(&replay->spare_runs, size_t);
		BUF_POP(&replay->spare_runs, size_t);
	}

	struct run *run = BUF_SLOT(&replay->runs, struct run, index);
	if (!run)
		return;
	memcpy(&run->head, bytes.ptr, sizeof run->head);
	run->entries.diag = replay->runs.diag;
	run->played = run->entries.len = 0;
	buf_add(&run->entries, str_after(bytes, sizeof run->head));
	replay->held += run->entries.len;
	if (replay->held + (index + 1) * (LIMIT_RECORD / MOST_RUNS) > LIMIT_RECORD)
		diag_fail_limit(replay->runs.diag,
		    "the size of the ftrace bundles that overlap in time", LIMIT_RECORD);

	turn first = (turn)time << 64 | (uint64_t)run->head.cpu << TURN_CPU_SHIFT |
	    bits(run->head.serial, 0, TURN_CPU_SHIFT - TURN_INDEX_BITS - 1) << TURN_INDEX_BITS |
	    index;
	heap_push(&replay->turns, &first, sizeof first, turn_before);
}

static void
merge_runs(struct replay *replay)
{
	struct sort_key key;
	struct str next;

	for (bool more = true; more;) {
		more = sorter_next(replay->ftrace->runs, &key, &next);
		while (replay->turns.len && !replay->ftrace->diag->stopped &&
		    (!more || time_of(*BUF_ITEMS(&replay->turns, turn)) < key.major))
			play_next(replay);
		if (more)
			begin_run(replay, key.major, next);
	}
}

/* A kernel that counts lost events without saying where is marked at the start. */
static void
play(struct replay *replay)
{
	struct pf_ftrace *ftrace = replay->ftrace;

	start_clock(replay);
	fetch_listed(replay);
	if (!ftrace->saw_loss && ftrace->lost_after > ftrace->lost_before && ftrace->run_count)
		ftrace_play_loss(ftrace->model, trace_time(replay, ftrace->earliest),
		    FTRACE_EVERY_CPU, ftrace->lost_after - ftrace->lost_before);
	merge_runs(replay);
	play_lists_until(replay, INT64_MAX);
	for (size_t cpu = 0; cpu < ftrace->losses.len; cpu++) {
		if (BUF_ITEMS(&ftrace->losses, bool)[cpu])
			ftrace_play_loss(ftrace->model, replay->time, (int)cpu, 0);
	}
}

void
pf_ftrace_settle(struct pf_ftrace *ftrace, struct ev_sink *names)
{
	struct ftrace_settings settings = {ftrace->types.keeps_all, true, ftrace->budget};
	struct buf empty = buf_new(ftrace->diag);
	struct replay replay = {
	    ftrace, empty, empty, empty, .time = ftrace->run_count ? INT64_MIN : 0};
	bool saw_bundle = ftrace->losses.len > 0;

	if (!saw_bundle || !(ftrace->model = ftrace_model_open(&settings, names, ftrace->diag)))
		return;
	ftrace_set_kernel(ftrace->model, buf_str(&ftrace->kernel));
	pf_event_types_count(&ftrace->types, ftrace->model);
	play(&replay);
	for (size_t i = 0; i < BUF_COUNT(&replay.runs, struct run); i++)
		buf_free(&BUF_ITEMS(&replay.runs, struct run)[i].entries);
	buf_free(&replay.runs);
	buf_free(&replay.turns);
	buf_free(&replay.spare_runs);
	sorter_close(ftrace->runs);
	ftrace->runs = NULL;
	ftrace->out = ftrace_model_finish(ftrace->model);
}
