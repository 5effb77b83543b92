/* The ordered queue keeps its order, its results and its failures, with jobs that own queues too.
 */
#include "run/queue.h"

#include "support/check.h"

#define JOBS 600
#define INNER_JOBS 5
#define FAILING_JOB 400

struct squares {
	struct queue queue;
	uint64_t followed; /* how many */
	bool has_inner_queues;
};

struct square {
	struct queue_job job;
	uint64_t number, result;
};

static uint64_t add_squares(uint64_t count, size_t depth, bool has_inner_queues, struct diag *diag);

/* Jobs take uneven times, so that they overtake each other. */
static void
work(struct queue_job *job)
{
	struct square *square = (struct square *)job;
	uint64_t seed = square->number;

	for (volatile uint64_t delay = random_below(&seed, 3000); delay; delay--)
		continue;
	square->result = square->number * square->number;
}

static void
follow(struct queue_job *job)
{
	struct squares *all = job->owner;
	uint64_t number = ((struct square *)job)->number;

	CHECK(number == ++all->followed);
	if (all->has_inner_queues)
		CHECK(add_squares(INNER_JOBS, 2, false, &job->diag) == 55);
	if (number == FAILING_JOB && !all->has_inner_queues)
		diag_fail(&job->diag, "job %d failed", FAILING_JOB);
}

static uint64_t
add_squares(uint64_t count, size_t depth, bool has_inner_queues, struct diag *diag)
{
	static const struct queue_steps steps = {sizeof(struct square), NULL, work, follow};
	struct squares all = {.has_inner_queues = has_inner_queues};
	struct square *square;
	uint64_t sum = 0;

	queue_open(&all.queue, &steps, &all, depth, diag);
	for (uint64_t number = 1; number <= count && (square = queue_next(&all.queue)); number++) {
		CHECK(square->number == (number > depth ? number - depth : 0));
		sum += square->result;
		square->number = number;
		queue_start(&all.queue);
	}
	while ((square = queue_take(&all.queue)))
		sum += square->result;
	queue_close(&all.queue);
	return sum;
}

int
main(void)
{
	static struct diag run = {.program = "queue", .host = &process_host};
	static struct diag diag;

	thread_pool_setup();
	for (size_t depth = 1; depth <= QUEUE_MOST_JOBS; depth *= 2) {
		diag_mute(&run, &diag);
		CHECK(add_squares(JOBS, depth, true, &diag) ==
		    (uint64_t)JOBS * (JOBS + 1) * (2 * JOBS + 1) / 6);
		CHECK(!diag.stopped);
		add_squares(JOBS, depth, false, &diag);
		CHECK(diag.stopped && strcmp(diag.failure, "job 400 failed") == 0);
	}
	return 0;
}
