/*
 * Finding what must go for a trace to fit. A trial of the cut weighs the slices and the points. If
 * the trace is too large even without the slices, they get half of the room and the points the
 * rest. Flows are then weighed again, since they go with their slices.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "ev/writer.h"
#include "filter/cut/passes.h"
#include "filter/cut/scale.h"

/* For the trailer's count of dropped events, which only the real pass knows. */
#define TRAILER_ALLOWANCE sizeof "\tcut.dropped_events=999999999999"

/* Slices of one length go or stay together if the result still fills this much of the room. */
#define FULL_ENOUGH_PERCENT 90

struct scales {
	struct receiver receiver;
	struct cut *cut;
	struct diag *diag, *trial;
	struct size room;
	struct output counter;
	struct ev_sink *writer;

	struct size fixed; /* what stays in any case, but for the first and the last line */
	struct size bound_to_points; /* flows that stay as long as all points do */
	struct scale slices, points;
	bool has_scheduling;
};

static bool
is_full_enough(struct size size, struct size room)
{
	return (uint128)size.bytes * 100 >= (uint128)room.bytes * FULL_ENOUGH_PERCENT ||
	    (uint128)size.events * 100 >= (uint128)room.events * FULL_ENOUGH_PERCENT;
}

/* Fields are written as they are, so they need not be. */
static void
weigh(struct receiver *receiver, const struct ev *ev, cut_priority priority)
{
	struct scales *scales = (struct scales *)receiver;
	uint64_t before = output_size(&scales->counter);
	bool is_flow = ev_is_flow(ev->kind);
	struct ev bare = *ev;

	bare.fields.len = 0;
	ev_put(scales->writer, &bare);

	uint32_t bytes = (uint32_t)(output_size(&scales->counter) - before + ev->fields.len);
	if (priority >= PRIORITY_OF_POINTS) {
		struct size *size =
		    priority == PRIORITY_ALWAYS ? &scales->fixed : &scales->bound_to_points;

		*size = size_sum(*size, size_of_event(bytes, is_flow));
	} else if (priority & IS_POINT_RANK || scales->cut->thinning.scale == SCALE_POINTS) {
		scale_add(&scales->points, priority & ~IS_POINT_RANK, bytes, is_flow);
	} else {
		scales->has_scheduling |= priority < PRIORITY_ABOVE_SCHEDULING;
		scale_add(&scales->slices, priority, bytes, is_flow);
	}
}

/* Adds the first line and the trailer to what must stay. False with the run failed. */
static bool
add_frame(struct scales *scales, struct size *size)
{
	struct output counter = output_new(NULL, CODEC_NONE, scales->trial);
	struct ev_sink *writer = ev_writer_open(&counter, NULL);
	struct diag *diag = scales->diag;

	if (writer)
		writer->end(writer);
	size->bytes += output_size(&counter) + TRAILER_ALLOWANCE;
	output_close(&counter);
	diag_take_failure(diag, scales->trial);
	if (diag->status != STATUS_ERROR && !size_fits(*size, scales->room))
		diag_fail(diag,
		    "names, facts and what is open at the edges alone are %" PRIu64
		    " events in %" PRIu64 " bytes; drop some tracks with -x",
		    size->events, size->bytes);
	return diag->status != STATUS_ERROR;
}

/* Counts lengthen the trailer, so a trial counts as the real pass will, in its own diag. */
static void
start_trial(const struct diag *diag, struct diag *trial)
{
	diag_mute(diag, trial);
	trial->position = diag->position;
	trial->status = diag->status;
	for (size_t i = 0; i < diag->tally_count; i++)
		diag_inherit(
		    trial, str_from(diag->tallies[i].name), tally_total(&diag->tallies[i]));
}

static void
report_slices(struct scale_choice choice, bool has_scheduling, struct diag *diag)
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

/* Returns `size` with the slices that stay. */
static struct size
fit_slices(struct scales *scales, struct size size, struct size room)
{
	struct scale_choice by_length;
	struct scale_choice choice = scale_choose(&scales->slices, size, room, &by_length);

	if (is_full_enough(by_length.size, room))
		choice = by_length;
	scales->cut->thinning.least_slice = choice.least;
	if (choice.least)
		report_slices(choice, scales->has_scheduling, scales->diag);
	return choice.size;
}

/* `fixed` is what must stay with the slices that do, and `all` what the trial gave. */
static void
fit_points(struct scales *scales, struct size fixed, struct size all)
{
	struct cut *cut = scales->cut;
	struct scale_choice by_length;

	cut->thinning.scale = SCALE_POINTS;
	cut_pass_flows(cut, &scales->receiver, scales->trial);
	fixed = (struct size){fixed.bytes - fixed.flow_bytes, fixed.events - fixed.flows};
	diag_count(scales->trial, "cut.dropped_events",
	    all.events - fixed.events - scales->points.all.events);
	for (uint64_t i = 0; i < cut->bad_weights; i++)
		ev_count_bad_weight(scales->trial);
	if (add_frame(scales, &fixed))
		cut->thinning.least_point =
		    scale_choose(&scales->points, fixed, scales->room, &by_length).least;
}

static void
fit(struct scales *scales)
{
	struct size room = scales->room;
	struct size fixed = scales->fixed;
	struct size points = size_sum(scales->points.all, scales->bound_to_points);

	if (!add_frame(scales, &fixed))
		return;
	if (size_fits(size_sum(fixed, points), room)) {
		fit_slices(scales, size_sum(fixed, points), room);
		return;
	}
	room.bytes -= (room.bytes - fixed.bytes) / 2;
	room.events -= (room.events - fixed.events) / 2;

	struct size kept = fit_slices(scales, fixed, room);
	kept.bytes -= fixed.bytes - scales->fixed.bytes;
	fit_points(scales, kept, size_sum(size_sum(fixed, points), scales->slices.all));
}

bool
cut_fit(struct cut *cut, struct input *in)
{
	const struct cut_options *options = cut->options;
	struct diag *diag = in->diag;
	struct size room = {options->most_bytes ? options->most_bytes : UINT64_MAX,
	    options->most_events ? options->most_events : UINT64_MAX};
	struct diag *trial = cut_keep_input(cut, in) ? allocate(diag, sizeof *trial) : NULL;

	if (!trial)
		return false;
	start_trial(diag, trial);

	struct scales scales = {{weigh}, cut, diag, trial, room,
	    output_new(NULL, CODEC_NONE, trial), .slices = scale_new(room, diag),
	    .points = scale_new(room, diag)};
	cut->thinning.scale = SCALE_SLICES;
	cut->thinning.is_trial = true;
	if ((scales.writer = ev_writer_open(&scales.counter, NULL))) {
		in->diag = trial;
		cut_pass(cut, in, &scales.receiver);
		cut_rewind(cut, in);
		in->diag = diag;
		fit(&scales);
		scales.writer->end(scales.writer);
	}
	cut->thinning.is_trial = false;
	output_close(&scales.counter);
	diag_take_failure(diag, trial);
	scale_free(&scales.slices);
	scale_free(&scales.points);
	spool_free(&cut->flows);
	free(trial);
	return diag->status != STATUS_ERROR;
}
