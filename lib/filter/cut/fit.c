/* Finding the shortest slices that must go, from one dry run of the cut. */
#include <inttypes.h>

#include "ev/writer.h"
#include "filter/cut/plan.h"
#include "order/event_key.h"

/* For the counts that only the real pass puts in the trailer, and which the input may add to. */
#define TRAILER_ALLOWANCE 256

struct scales {
	struct receiver receiver;
	struct output counter;
	struct ev_sink *writer;
	struct sorter *heaviest_first;
	uint64_t bytes, events; /* of what is certain to stay */
};

static void
weigh(struct receiver *receiver, const struct ev *ev, ev_time weight)
{
	struct scales *scales = (struct scales *)receiver;
	uint64_t before = output_size(&scales->counter);

	ev_put(scales->writer, ev);

	uint32_t size = (uint32_t)(output_size(&scales->counter) - before);
	if (weight == WEIGHT_ALWAYS) {
		scales->bytes += size;
		scales->events++;
		return;
	}
	sorter_add_bytes(
	    scales->heaviest_first, sort_key_of_time(EV_TIME_MAX - weight, 0), STR_OF(size));
}

static bool
fits(const struct scales *scales, const struct cut_options *options)
{
	return (!options->most_bytes || scales->bytes <= options->most_bytes) &&
	    (!options->most_events || scales->events <= options->most_events);
}

static void
choose_shortest(struct plan *plan, struct scales *scales, struct diag *diag)
{
	ev_time lightest_kept = 0;
	ev_time weight = 0;
	struct sort_key key;
	struct str size;
	char text[NUMBER_SIZE + 4];

	if (!fits(scales, plan->options)) {
		diag_fail(diag,
		    "even with no slices there are %" PRIu64 " events in %" PRIu64
		    " bytes; drop more with -x or -A",
		    scales->events, scales->bytes);
		return;
	}
	while (fits(scales, plan->options)) {
		if (!sorter_next(scales->heaviest_first, &key, &size))
			return;

		ev_time next = EV_TIME_MAX - time_of_sort_key(key);
		if (next != weight)
			lightest_kept = weight;
		weight = next;
		scales->bytes += load_u32(size.ptr);
		scales->events++;
	}
	plan->shortest = lightest_kept ? lightest_kept : weight + 1;
	*put_duration(text, plan->shortest) = '\0';
	diag_say(diag, "to fit, dropped the slices shorter than %s", text);
}

bool
plan_fit(struct plan *plan, struct input *in)
{
	size_t budget = plan->options->budget;
	struct scales scales = {
	    .receiver.put = weigh, .heaviest_first = sorter_open(budget / 4, in->diag)};

	scales.counter = output_new(NULL, CODEC_NONE, in->diag);
	scales.writer = ev_writer_open(&scales.counter, NULL);
	scales.bytes = output_size(&scales.counter) + TRAILER_ALLOWANCE;
	if (scales.writer && scales.heaviest_first && dry_run_start(in)) {
		plan_carry_out(plan, in, budget - budget / 4, &scales.receiver);
		dry_run_end(in);
		choose_shortest(plan, &scales, in->diag);
	}
	if (scales.writer)
		scales.writer->end(scales.writer);
	output_close(&scales.counter);
	sorter_close(scales.heaviest_first);
	return !in->diag->stopped;
}
