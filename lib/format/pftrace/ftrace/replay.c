/* The second pass: the events of all CPUs, played to the model in time order. */
#include "format/pftrace/ftrace/reader.h"

/* A FtraceClock. */
enum { CLOCK_IS_BOOT = 0, CLOCK_IS_MONOTONIC_RAW = 4 };

struct replay {
	struct pf_ftrace *ftrace;

	struct pf_reading clock; /* that times are on once the pairs have moved them */
	bool converts;
	size_t pair;
	int64_t time; /* on the trace's clock, of the last entry */

	struct sort_key listed_key;
	struct str listed; /* the next task of a list; empty after the last */
};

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
static NOINLINE int64_t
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

static void
play_compact(
    struct pf_ftrace *ftrace, struct run_origin origin, const struct entry *entry, int64_t time)
{
	struct ftrace_compact event = {time, entry->tid, entry->priority, origin.cpu, entry->detail,
	    entry->name, &ftrace->names};

	if (origin.form == RUN_SWITCHES) {
		ftrace_play_compact_switch(ftrace->model, &event);
	} else {
		ftrace_expect_thread(ftrace->model, entry->next_tid);
		ftrace_play_compact_waking(ftrace->model, &event);
	}
}

/* Most entries are on the trace's clock already, and come before the next list. */
static inline int64_t
end_of_plain_times(const struct replay *replay)
{
	if (replay->converts || replay->ftrace->clock_pairs.len)
		return INT64_MIN;
	return replay->listed.len ? replay->listed_key.major : INT64_MAX;
}

static NOINLINE void
play_block(struct replay *replay, struct str block)
{
	struct pf_ftrace *ftrace = replay->ftrace;
	int64_t plain_end = end_of_plain_times(replay), time = replay->time;

	for (const char *at = block.ptr; at < block.ptr + block.len && !ftrace->diag->stopped;) {
		struct run_origin origin = *(const struct run_origin *)at;
		const struct entry *entry = (const struct entry *)(at + sizeof origin);

		FETCH_AHEAD(at);
		if ((time = entry->time) >= plain_end) {
			play_lists_until(replay, time = trace_time(replay, time));
			plain_end = end_of_plain_times(replay);
		}
		at += sizeof origin + entry->size;
		if (origin.form == RUN_EVENTS)
			pf_event_play(ftrace, entry, time, origin.cpu);
		else if (origin.form == RUN_LOSS)
			ftrace_play_loss(ftrace->model, time, origin.cpu, 0);
		else
			play_compact(ftrace, origin, entry, time);
	}
	replay->time = time;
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
	for (struct str block; (block = pf_merge_next(&ftrace->runs)).len;)
		play_block(replay, block);
	play_lists_until(replay, INT64_MAX);
	for (size_t cpu = 0; cpu < ftrace->losses.len; cpu++) {
		if (BUF_ITEMS(&ftrace->losses, bool)[cpu])
			ftrace_play_loss(ftrace->model, replay->time, (int)cpu, 0);
	}
}

void
pf_ftrace_settle(struct pf_ftrace *ftrace, struct ev_sink *names, const struct ev_sink *sink)
{
	struct ftrace_settings settings = {ftrace->keeps_all, true, sink, ftrace->owns_threads};
	struct replay replay = {ftrace, .time = ftrace->run_count ? INT64_MIN : 0};
	bool saw_bundle = ftrace->losses.len > 0;

	if (!saw_bundle || !(ftrace->model = ftrace_model_open(&settings, names, ftrace->diag)))
		return;
	ftrace_set_kernel(ftrace->model, buf_str(&ftrace->kernel));
	pf_event_types_count(ftrace);
	play(&replay);
	queue_close(&ftrace->runs);
	ftrace->out = ftrace_model_finish(ftrace->model);
}
