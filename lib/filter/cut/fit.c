/*
 * Finding what must go for a trace to fit. A dry run of the cut weighs the slices. If the trace is
 * too large even without them, they get half of the room, and another dry run weighs the points.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "ev/writer.h"
#include "filter/cut/passes.h"
#include "store/saved_input.h"
#include "store/sorter.h"

/* For the trailer's count of dropped events, which only the real pass knows. */
#define TRAILER_ALLOWANCE sizeof "\tcut.dropped_events=999999999999"

/* Slices of one length go or stay together if the result still fills this much of the room. */
#define FULL_ENOUGH_PERCENT 90

struct size {
	uint64_t bytes, events;
};

struct scales {
	struct receiver receiver;
	struct output counter;
	struct ev_sink *writer;
	struct sorter *highest_first; /* the bytes of each event that may go */
	struct size fixed, points;
	bool has_scheduling;
};

/* What stays when all that ranks below `least` goes. */
struct choice {
	cut_priority least;
	struct size size;
	bool splits_tie;
};

static struct size
sum(struct size a, struct size b)
{
	return (struct size){a.bytes + b.bytes, a.events + b.events};
}

static bool
fits(struct size size, struct size room)
{
	return size.bytes <= room.bytes && size.events <= room.events;
}

static bool
is_full_enough(struct size size, struct size room)
{
	return (uint128)size.bytes * 100 >= (uint128)room.bytes * FULL_ENOUGH_PERCENT ||
	    (uint128)size.events * 100 >= (uint128)room.events * FULL_ENOUGH_PERCENT;
}

static void
weigh(struct receiver *receiver, const struct ev *ev, cut_priority priority)
{
	struct scales *scales = (struct scales *)receiver;
	uint64_t before = output_size(&scales->counter);

	ev_put(scales->writer, ev);

	uint32_t bytes = (uint32_t)(output_size(&scales->counter) - before);
	if (priority >= PRIORITY_OF_POINTS) {
		struct size *size = priority == PRIORITY_ALWAYS ? &scales->fixed : &scales->points;

		*size = sum(*size, (struct size){bytes, 1});
		return;
	}
	scales->has_scheduling |= priority < PRIORITY_ABOVE_SCHEDULING;
	sorter_add_bytes(scales->highest_first,
	    (struct sort_key){~(int64_t)(priority >> 64), {~(uint64_t)priority}}, STR_OF(bytes));
}

static void
weigh_pass(struct cut *cut, struct input *in, struct scales *scales)
{
	struct output *counter = &scales->counter;

	*counter = output_new(NULL, CODEC_NONE, in->diag);
	if ((scales->writer = ev_writer_open(counter, NULL))) {
		scales->fixed.bytes = output_size(counter);
		cut_pass(cut, in, &scales->receiver);
		cut_rewind(in);

		uint64_t events_end = output_size(counter);
		scales->writer->end(scales->writer);
		scales->fixed.bytes += output_size(counter) - events_end + TRAILER_ALLOWANCE;
	}
	output_close(counter);
}

/* False with the run failed. Close the sorter either way. */
static bool
weigh_all(struct cut *cut, struct input *in, struct size room, struct scales *scales)
{
	struct diag *diag = in->diag;
	struct diag *trial;

	*scales =
	    (struct scales){.receiver.put = weigh, .highest_first = sorter_open(SHARE_LARGE, diag)};
	if (!scales->highest_first || !(trial = allocate(diag, sizeof *trial)))
		return false;

	/* Counts lengthen the trailer, so a trial counts as the real pass will, in its own diag. */
	diag_mute(diag, trial);
	trial->position = diag->position;
	trial->status = diag->status;
	for (size_t i = 0; i < diag->tally_count; i++)
		diag_inherit(
		    trial, str_from(diag->tallies[i].name), tally_total(&diag->tallies[i]));
	in->diag = trial;
	weigh_pass(cut, in, scales);
	in->diag = diag;
	diag_take_failure(diag, trial);
	free(trial);
	if (diag->status != STATUS_ERROR && !fits(scales->fixed, room))
		diag_fail(diag,
		    "names, facts and what is open at the edges alone are %" PRIu64
		    " events in %" PRIu64 " bytes; drop some tracks with -x",
		    scales->fixed.events, scales->fixed.bytes);
	return diag->status != STATUS_ERROR;
}

/*
 * Adds events to `size` from the highest down, while they fit. *by_length is the last choice that
 * kept all slices of one length together.
 */
static struct choice
choose(struct scales *scales, struct size size, struct size room, struct choice *by_length)
{
	struct choice best = *by_length = (struct choice){PRIORITY_OF_POINTS, size, false};
	cut_priority last = PRIORITY_OF_POINTS;
	struct sort_key key;

	for (struct str bytes; sorter_next(scales->highest_first, &key, &bytes);) {
		cut_priority priority = (cut_priority)~key.major << 64 | ~key.minor[0];

		if (priority != last)
			best =
			    (struct choice){last, size, priority >> TIE_BITS == last >> TIE_BITS};
		if (!best.splits_tie)
			*by_length = best;
		last = priority;
		size = sum(size, (struct size){load_u32(bytes.ptr), 1});
		if (!fits(size, room))
			return best;
	}
	return *by_length = (struct choice){0, size, false};
}

static void
report_slices(struct choice choice, bool has_scheduling, struct diag *diag)
{
	bool only_scheduling = choice.least < PRIORITY_ABOVE_SCHEDULING;
	ev_time length = length_of_priority(choice.least);
	char shortest[NUMBER_SIZE + 4];

	*put_duration(shortest, MIN(length, EV_TIME_MAX)) = '\0';
	if (choice.least == PRIORITY_OF_POINTS)
		diag_say(diag, "to fit, dropped all slices that are not open");
	else if (only_scheduling && length > EV_TIME_MAX)
		diag_say(diag, "to fit, dropped all scheduling but some slices that are open");
	else
		diag_say(diag, "to fit, dropped %sthe %sslices shorter than %s%s",
		    has_scheduling && !only_scheduling ? "all scheduling and " : "",
		    only_scheduling ? "scheduling " : "", shortest,
		    choice.splits_tie ? ", and some of just that length" : "");
}

/* False if the points must be thinned too. */
static bool
fit_slices(struct cut *cut, struct scales *scales, struct size room, struct diag *diag)
{
	struct size size = sum(scales->fixed, scales->points);
	bool is_enough = fits(size, room);
	struct choice by_length;

	if (!is_enough) {
		size = scales->fixed;
		room.bytes -= (room.bytes - size.bytes) / 2;
		room.events -= (room.events - size.events) / 2;
	}

	struct choice choice = choose(scales, size, room, &by_length);
	if (is_full_enough(by_length.size, room))
		choice = by_length;
	cut->thinning.least_slice = choice.least;
	if (choice.least)
		report_slices(choice, scales->has_scheduling, diag);
	return is_enough;
}

bool
cut_fit(struct cut *cut, struct input *in)
{
	const struct cut_options *options = cut->options;
	struct size room = {options->most_bytes ? options->most_bytes : UINT64_MAX,
	    options->most_events ? options->most_events : UINT64_MAX};
	struct scales scales;
	struct choice by_length;

	if (!input_make_seekable(in))
		return false;
	cut->thinning.scale = SCALE_SLICES;
	cut->thinning.is_trial = true;
	if (weigh_all(cut, in, room, &scales) && !fit_slices(cut, &scales, room, in->diag)) {
		sorter_close(scales.highest_first);
		cut->thinning.scale = SCALE_POINTS;
		if (weigh_all(cut, in, room, &scales))
			cut->thinning.least_point =
			    choose(&scales, scales.fixed, room, &by_length).least;
	}
	sorter_close(scales.highest_first);
	cut->thinning.is_trial = false;
	return in->diag->status != STATUS_ERROR;
}
