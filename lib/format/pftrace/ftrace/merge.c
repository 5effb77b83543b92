#include "format/pftrace/ftrace/merge.h"

#include "format/pftrace/ftrace/reader.h"
#include "store/sorter.h"

#define BLOCK_SIZE (256 * KIB)

/* Copying this much of every entry is quicker than a loop of the right length. */
#define USUAL_SIZE 64

#define MOST_TIES 2048

/* An entry of no size, at a time that no other has, ends it. */
struct run {
	const char *next; /* entry */
	uint64_t time_after; /* that of the entry after the next */
	struct run_origin origin;
	struct buf entries;
};

#define END_OF_RUN UINT64_MAX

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
	struct buf turns; /* a tree from 1: each is the lesser of two, and the runs are leaves */
	uint16_t last_cpu;
	size_t held; /* bytes, in the runs that have begun and not ended */
	struct buf block;

	/* For a skimmed bundle. */
	struct run_maker maker;
	struct run_head head;
	struct buf bundle, run;
	bool has_changed; /* since it was skimmed */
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

/* Gives a run the turn of its entry after the next. Returns the least turn. */
static inline turn
pass_turn(struct merge *merge, turn at)
{
	return set_turn(merge, (size_t)at % MOST_RUNS,
	    (turn)run_of(merge, at)->time_after << 64 | (uint64_t)at);
}

static inline void
move_to(struct run *run, const char *entry)
{
	run->next = entry;
	run->time_after = load_u64(entry + ((const struct entry *)entry)->size);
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
	turn least = pass_turn(merge, next);

	if (time_of(least) == time_of(next) && cpu_of(next) != merge->last_cpu)
		least = pass_turn(merge, next = break_tie(merge, next));

	struct run *run = run_of(merge, next);
	const char *entry = run->next;
	size_t size = ((const struct entry *)entry)->size;
	char *to = buf_room(&merge->block, sizeof run->origin + size + USUAL_SIZE);
	if (!to)
		return least;
	buf_claim_ahead(&merge->block, USUAL_SIZE);
	to = put_bytes(to, &run->origin, sizeof run->origin);
	memcpy(to, entry, USUAL_SIZE);
	if (size > USUAL_SIZE)
		memcpy(to, entry, size);
	buf_commit(&merge->block, to + size);
	merge->last_cpu = run->origin.cpu;
	if (run->time_after == END_OF_RUN) {
		size_t index = (size_t)next % MOST_RUNS;

		merge->held -= run->entries.len;
		BUF_PUSH(&merge->spare_runs, index);
	}
	move_to(run, entry + size);
	return least;
}

/* It takes the entries from merge->run, and leaves that empty. */
static void
begin_run(struct merge *merge, struct run_origin origin, uint64_t serial)
{
	size_t index = BUF_COUNT(&merge->runs, struct run);
	struct entry *end = (struct entry *)buf_room(&merge->run, USUAL_SIZE);

	if (merge->spare_runs.len) {
		index = *BUF_LAST(&merge->spare_runs, size_t);
		BUF_POP(&merge->spare_runs, size_t);
	}

	struct run *run = BUF_SLOT(&merge->runs, struct run, index);
	if (!end || !run || (index == leaf_count(merge) && !double_tree(merge)))
		return;
	*end = (struct entry){(int64_t)END_OF_RUN};
	run->origin = origin;
	buf_swap(&run->entries, &merge->run);
	merge->run.len = 0;
	move_to(run, run->entries.data);
	merge->held += run->entries.len;
	if (merge->held + (index + 1) * (LIMIT_RECORD / MOST_RUNS) > LIMIT_RECORD)
		diag_fail_limit(&merge->job.diag,
		    "the size of the ftrace bundles that overlap in time", LIMIT_RECORD);

	turn first = (turn)load_u64(run->next) << 64 | (uint64_t)origin.cpu << TURN_CPU_SHIFT |
	    bits(serial, 0, TURN_CPU_SHIFT - TURN_INDEX_BITS - 1) << TURN_INDEX_BITS | index;
	set_turn(merge, index, first);
}

static void
take_run(struct run_maker *maker)
{
	struct merge *merge = OWNER_OF(maker, struct merge, maker);

	begin_run(merge, (struct run_origin){merge->head.origin.cpu, (uint16_t)maker->form},
	    merge->head.serial + maker->form);
}

static void
note_change(struct run_maker *maker, const char *what)
{
	(void)what;
	OWNER_OF(maker, struct merge, maker)->has_changed = true;
}

static void
begin_skimmed_runs(struct merge *merge, struct str record)
{
	const struct bundle_place *place = (const struct bundle_place *)record.ptr;
	struct pf_ftrace *ftrace = merge->job.owner;
	char *bytes = buf_room(&merge->bundle, place->len);
	struct compact_events compact;

	merge->maker = (struct run_maker){
	    ftrace, &merge->run, take_run, note_change, str_after(record, sizeof *place)};
	if (bytes &&
	    source_fill(ftrace->source, bytes, place->len, place->offset, NULL) == place->len) {
		pf_split_compact((struct str){bytes + place->compact_at, place->compact_len},
		    &compact, NULL, NULL);
		pf_make_runs(&merge->maker, (struct str){bytes, place->len}, &compact);
	} else {
		merge->has_changed = true;
	}
}

static void
fetch_record(struct merge *merge)
{
	if (!sorter_next(merge->sorted, &merge->next_key, &merge->next))
		merge->next.len = 0;
}

static void
begin_next(struct merge *merge)
{
	struct str rest = str_after(merge->next, sizeof merge->head);

	merge->head = *(const struct run_head *)merge->next.ptr;
	if (merge->head.origin.form == RUN_FORMS) {
		begin_skimmed_runs(merge, rest);
	} else if (buf_room(&merge->run, rest.len + USUAL_SIZE)) {
		buf_add(&merge->run, rest);
		begin_run(merge, merge->head.origin, merge->head.serial);
	}
	fetch_record(merge);
}

static void
fill_block(struct queue_job *job)
{
	struct merge *merge = (struct merge *)job;

	while (merge->block.len < BLOCK_SIZE && !merge->job.diag.stopped) {
		uint64_t until = merge->next.len ? (uint64_t)merge->next_key.major : END_OF_RUN;
		turn least = least_turn(merge);

		while (time_of(least) < until && merge->block.len < BLOCK_SIZE &&
		    !merge->job.diag.stopped)
			least = move_entry(merge, least);
		if (time_of(least) < until || !merge->next.len)
			return;
		begin_next(merge);
	}
}

static void
open_job(struct queue_job *job)
{
	struct merge *merge = (struct merge *)job;

	merge->runs = merge->turns = merge->spare_runs = merge->block = merge->given =
	    merge->bundle = merge->run = buf_new(&job->diag);
	merge->sorted = sorter_open(SHARE_MEDIUM, &job->diag);
}

static void
close_job(struct queue_job *job)
{
	struct merge *merge = (struct merge *)job;

	BUF_EACH (struct run, run, &merge->runs)
		buf_free(&run->entries);
	BUFS_FREE(&merge->runs, &merge->turns, &merge->spare_runs, &merge->block, &merge->given,
	    &merge->bundle, &merge->run);
	sorter_close(merge->sorted);
}

const struct queue_steps pf_merge_steps = {
    sizeof(struct merge), open_job, fill_block, NULL, close_job};

static void
add_record(struct queue *queue, struct run_head head, struct str start, struct str rest)
{
	struct merge *merge = queue_next(queue);
	char *to = merge ? sorter_add(merge->sorted, (struct sort_key){.major = head.first},
			       sizeof head + start.len + rest.len)
			 : NULL;

	if (to)
		put_bytes(put_bytes(put_bytes(to, &head, sizeof head), start.ptr, start.len),
		    rest.ptr, rest.len);
	if (merge)
		diag_take_failure(queue->diag, &merge->job.diag);
}

void
pf_merge_add_run(struct queue *queue, struct run_head head, struct str entries)
{
	add_record(queue, head, entries, STR(""));
}

void
pf_merge_add_place(
    struct queue *queue, struct run_head head, struct bundle_place place, struct str names)
{
	add_record(queue, head, STR_OF(place), names);
}

struct str
pf_merge_next(struct queue *queue)
{
	struct merge *merge = queue_next(queue);

	if (merge && !merge->is_reading) {
		merge->is_reading = true;
		fetch_record(merge);
		fill_block(&merge->job);
		diag_take_failure(queue->diag, &merge->job.diag);
	}
	if (!merge || queue->diag->stopped)
		return STR("");
	if (merge->has_changed)
		diag_damage(queue->diag, "pftrace.bad_ftrace",
		    "the file changed while it was read; kept what could be read");
	merge->has_changed = false;
	buf_swap(&merge->given, &merge->block);
	merge->block.len = 0;
	if (merge->given.len >= BLOCK_SIZE)
		queue_start(queue);
	return buf_str(&merge->given);
}
