#include "format/pftrace/ftrace/merge.h"

#include "store/sorter.h"

#define BLOCK_SIZE (256 * KIB)

/* Copying this much of every entry is quicker than a loop of the right length. */
#define USUAL_SIZE 64

#define MOST_TIES 512

struct run {
	struct run_origin origin;
	struct buf entries;
	size_t moved; /* of their bytes, to blocks */
};

/*
 * A run's place in the order, as one number so that two compare without a branch. From the top: the
 * time of its next entry, its CPU, its place in the file, and its index among the runs.
 */
typedef uint128 turn;

#define TURN_CPU_SHIFT 48
#define TURN_INDEX_BITS 20
#define MOST_RUNS (1 << TURN_INDEX_BITS)
#define NO_TURN (~(turn)0)

static inline uint64_t
time_of(turn run)
{
	return (uint64_t)(run >> 64);
}

static inline uint16_t
cpu_of(turn run)
{
	return (uint16_t)(run >> TURN_CPU_SHIFT);
}

struct merge {
	struct queue_job job;
	bool is_reading;
	struct buf given; /* the block that the owner has, and the job leaves alone */
	struct sorter *sorted;
	struct sort_key next_key;
	struct str next; /* the first run that has not begun; empty if there is none */
	struct buf runs, spare_runs;
	struct buf
	    turns; /* a tree: from 1, each is the lesser of its two, down to those of the runs */
	uint16_t last_cpu;
	size_t held; /* bytes, in the runs that have begun and not ended */
	struct buf block;
};

static inline size_t
leaf_count(const struct merge *merge)
{
	return BUF_COUNT(&merge->turns, turn) / 2;
}

static inline turn
least_turn(const struct merge *merge)
{
	return merge->turns.len ? BUF_ITEMS(&merge->turns, turn)[1] : NO_TURN;
}

/* Returns the least of all. Unlike a heap's, its steps do not depend on the times. */
static inline turn
set_turn(struct merge *merge, size_t index, turn least)
{
	turn *turns = BUF_ITEMS(&merge->turns, turn);

	for (size_t at = leaf_count(merge) + index; at > 1; at /= 2) {
		turns[at] = least;
		least = MIN(least, turns[at ^ 1]);
	}
	return turns[1] = least;
}

static bool
double_tree(struct merge *merge)
{
	size_t old = leaf_count(merge), count = MAX(2 * old, 1);

	if (!BUF_SLOT(&merge->turns, turn, 2 * count - 1))
		return false;

	turn *turns = BUF_ITEMS(&merge->turns, turn);
	for (size_t i = 0; i < count; i++)
		turns[count + i] = i < old ? turns[old + i] : NO_TURN;
	for (size_t at = count - 1; at; at--)
		turns[at] = MIN(turns[2 * at], turns[2 * at + 1]);
	return true;
}

static inline struct run *
run_of(const struct merge *merge, turn at)
{
	return &BUF_ITEMS(&merge->runs, struct run)[(size_t)at % MOST_RUNS];
}

/* Gives a run the turn of its entry after this one, whose size it sets. Returns the least turn. */
static inline turn
pass_turn(struct merge *merge, turn at, size_t *size)
{
	const struct run *run = run_of(merge, at);
	const char *entry = run->entries.data + run->moved;

	*size = entry_size(run->origin, entry);
	return set_turn(merge, (size_t)at % MOST_RUNS,
	    run->moved + *size < run->entries.len
		? (turn)load_u64(entry + *size) << 64 | (uint64_t)at
		: NO_TURN);
}

/*
 * Of entries with the same time, Perfetto takes first those of the CPU that it took the last from.
 * With a coarse clock that decides whether a thread was woken before it slept, or after.
 */
static NOINLINE turn
break_tie(struct merge *merge, turn best)
{
	const turn *turns = BUF_ITEMS(&merge->turns, turn) + leaf_count(merge);

	set_turn(merge, (size_t)best % MOST_RUNS, best);
	for (size_t at = 0; at < MIN(leaf_count(merge), MOST_TIES); at++) {
		if (time_of(turns[at]) == time_of(best) && cpu_of(turns[at]) == merge->last_cpu &&
		    (cpu_of(best) != merge->last_cpu || turns[at] < best))
			best = turns[at];
	}
	return best;
}

/* Takes the least turn, and returns the one that is then the least. */
static inline turn
move_entry(struct merge *merge, turn next)
{
	size_t size;
	turn least = pass_turn(merge, next, &size);

	if (time_of(least) == time_of(next) && cpu_of(next) != merge->last_cpu)
		least = pass_turn(merge, next = break_tie(merge, next), &size);

	struct run *run = run_of(merge, next);
	const char *entry = run->entries.data + run->moved;
	char *to = buf_room(&merge->block, sizeof run->origin + MAX(size, USUAL_SIZE));
	if (!to)
		return least;
	buf_claim_ahead(&merge->block, USUAL_SIZE);
	to = put_bytes(to, &run->origin, sizeof run->origin);
	memcpy(to, entry, USUAL_SIZE);
	if (size > USUAL_SIZE)
		memcpy(to, entry, size);
	buf_commit(&merge->block, to + size);
	merge->last_cpu = run->origin.cpu;
	if ((run->moved += size) == run->entries.len) {
		size_t index = (size_t)next % MOST_RUNS;

		merge->held -= run->entries.len;
		BUF_PUSH(&merge->spare_runs, index);
	}
	return least;
}

static void
begin_run(struct merge *merge, int64_t time, struct str bytes)
{
	const struct run_head *head = (const struct run_head *)bytes.ptr;
	size_t index = BUF_COUNT(&merge->runs, struct run);

	if (merge->spare_runs.len) {
		index = *BUF_LAST(&merge->spare_runs, size_t);
		BUF_POP(&merge->spare_runs, size_t);
	}

	struct run *run = BUF_SLOT(&merge->runs, struct run, index);
	if (!run || (index == leaf_count(merge) && !double_tree(merge)))
		return;
	run->origin = head->origin;
	run->entries.diag = &merge->job.diag;
	run->moved = run->entries.len = 0;
	if (!buf_room(&run->entries, bytes.len + USUAL_SIZE))
		return;
	buf_add(&run->entries, str_after(bytes, sizeof *head));
	merge->held += run->entries.len;
	if (merge->held + (index + 1) * (LIMIT_RECORD / MOST_RUNS) > LIMIT_RECORD)
		diag_fail_limit(&merge->job.diag,
		    "the size of the ftrace bundles that overlap in time", LIMIT_RECORD);

	turn first = (turn)time << 64 | (uint64_t)head->origin.cpu << TURN_CPU_SHIFT |
	    bits(head->serial, 0, TURN_CPU_SHIFT - TURN_INDEX_BITS - 1) << TURN_INDEX_BITS | index;
	set_turn(merge, index, first);
}

static void
fetch_run(struct merge *merge)
{
	if (!sorter_next(merge->sorted, &merge->next_key, &merge->next))
		merge->next.len = 0;
}

static void
fill_block(struct queue_job *job)
{
	struct merge *merge = (struct merge *)job;
	turn least = least_turn(merge);

	while (merge->block.len < BLOCK_SIZE && !merge->job.diag.stopped) {
		if (merge->held &&
		    (!merge->next.len || time_of(least) < (uint64_t)merge->next_key.major)) {
			least = move_entry(merge, least);
		} else if (merge->next.len) {
			begin_run(merge, merge->next_key.major, merge->next);
			fetch_run(merge);
			least = least_turn(merge);
		} else {
			return;
		}
	}
}

static void
open_job(struct queue_job *job)
{
	struct merge *merge = (struct merge *)job;

	merge->runs = merge->turns = merge->spare_runs = merge->block = merge->given =
	    buf_new(&job->diag);
	merge->sorted = sorter_open(SHARE_MEDIUM, &job->diag);
}

static void
close_job(struct queue_job *job)
{
	struct merge *merge = (struct merge *)job;

	BUF_EACH (struct run, run, &merge->runs)
		buf_free(&run->entries);
	BUFS_FREE(&merge->runs, &merge->turns, &merge->spare_runs, &merge->block, &merge->given);
	sorter_close(merge->sorted);
}

const struct queue_steps pf_merge_steps = {
    sizeof(struct merge), open_job, fill_block, NULL, close_job};

void
pf_merge_add(struct queue *queue, struct run_head head, struct str entries)
{
	struct merge *merge = queue_next(queue);
	struct sort_key key = {.major = (int64_t)load_u64(entries.ptr)};
	char *to = merge ? sorter_add(merge->sorted, key, sizeof head + entries.len) : NULL;

	if (to)
		put_bytes(put_bytes(to, &head, sizeof head), entries.ptr, entries.len);
	if (merge)
		diag_take_failure(queue->diag, &merge->job.diag);
}

struct str
pf_merge_next(struct queue *queue)
{
	struct merge *merge = queue_next(queue);

	if (merge && !merge->is_reading) {
		merge->is_reading = true;
		fetch_run(merge);
		fill_block(&merge->job);
		diag_take_failure(queue->diag, &merge->job.diag);
	}
	if (!merge || queue->diag->stopped)
		return STR("");
	buf_swap(&merge->given, &merge->block);
	merge->block.len = 0;
	if (merge->given.len >= BLOCK_SIZE)
		queue_start(queue);
	return buf_str(&merge->given);
}
