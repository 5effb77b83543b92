#include "cli/viewer/trace.h"

#include "cli/host.h"
#include "cli/input_file.h"
#include "cli/os.h"
#include "ev/reader.h"
#include "store/saved_input.h"
#include "view/recorder.h"
#include "view/text/timeline.h"

static void
close_input(struct trace *trace)
{
	if (trace->index)
		picture_close(&trace->picture);
	index_close(trace->index);
	if (trace->is_scratch)
		input_close(&trace->in);
	else if (trace->has_input)
		cli_close_input(trace->cli, &trace->in);
	trace->index = NULL;
	trace->has_input = false;
}

static bool
open_picture(struct trace *trace)
{
	if ((trace->index = index_open(&trace->in)))
		picture_open(&trace->picture, trace->index, &trace->cli->diag);
	return trace->index && !trace->cli->diag.stopped;
}

/* Reads the input that is open, or else all that were named. */
static bool
index_to_scratch(struct trace *trace)
{
	struct diag *diag = &trace->cli->diag;
	struct saved *scratch = saved_open(diag);

	if (!scratch)
		return false;

	struct output out = output_new(&scratch->destination, CODEC_NONE, diag);
	struct ev_sink *indexer = indexer_open(&out, false, recorder_open);
	if (!trace->has_input) {
		cli_run(trace->cli, indexer);
	} else if (indexer) {
		any_decode(&trace->in, &trace->cli->reading, indexer);
		if (trace->index)
			frame_source_report(trace->index->frames, diag);
		indexer->end(indexer);
	}
	output_close(&out);
	saved_settle(scratch);
	close_input(trace);
	progress_erase();
	diag_report(diag);
	trace->has_input = trace->is_scratch = true;
	return input_open(&trace->in, &scratch->source, NULL, diag) && open_picture(trace);
}

static void
ignore(struct ev_sink *sink, const struct ev *ev)
{
	(void)sink;
	(void)ev;
}

/* The trailer says whether the trace was whole. */
static void
read_status(struct trace *trace)
{
	format_check_options(format_named("ev"), &trace->cli->reading, &trace->in);
	index_narrow(trace->index, &(struct index_part){.window = WINDOW_OF_ALL_TIME});
	ev_decode(&trace->in, NULL, &(struct ev_sink){ignore});
	frame_source_report(trace->index->frames, trace->in.diag);
	diag_report(trace->in.diag);
}

static void
add_title(struct buf *to, char **operands)
{
	struct str path = str_from(names_file(*operands) ? *operands : "standard input");

	text_add_bytes(to, str_file_name(str_without(path, STR("/"))));
	if (*operands && operands[1])
		text_add(to, TEXT(" and others"));
}

/* An XSpace has flows only if they are asked for. As an option, that is in a saved range's command
 * too. */
static void
ask_for_flows(struct trace *trace)
{
	struct reader_options *reading = &trace->cli->reading;
	const struct format *xspace = format_named("xspace");

	if (!reading->flows &&
	    (trace->has_input
		    ? format_certain(&trace->in) == xspace
		    : format_suffix_in(xspace->suffixes, str_from(trace->cli->operands[0])).len)) {
		reading->flows = true;
		reading->given[READER_OPTIONS - 1] = "add-flows";
	}
}

bool
trace_open(struct trace *trace, struct cli *cli)
{
	*trace =
	    (struct trace){cli, .title = buf_new(&cli->diag), .has_input = cli->operand_count <= 1};
	add_title(&trace->title, cli->typed_operands);
	if (trace->has_input && !cli_open_input(cli, &trace->in))
		return false;
	if (!trace->has_input || !open_picture(trace)) {
		ask_for_flows(trace);
		return !cli->diag.stopped && index_to_scratch(trace);
	}
	if (trace_is_damaged(trace))
		return trace_mend(trace);
	input_file_hush(frame_source_file(trace->index->frames));
	read_status(trace);
	return !cli->diag.stopped;
}

void
trace_close(struct trace *trace)
{
	close_input(trace);
	buf_free(&trace->title);
}

bool
trace_mend(struct trace *trace)
{
	struct diag *diag = &trace->cli->diag;

	if (!trace_is_damaged(trace) || diag->stopped)
		return false;
	if (trace->is_scratch) {
		diag_fail(diag, "cannot read the index back from scratch space");
		return false;
	}
	frame_source_doubt_index(trace->index->frames, trace->picture.pages.damage, diag);
	trace_rewind(trace);
	return index_to_scratch(trace);
}

struct input *
trace_rewind(struct trace *trace)
{
	index_narrow(trace->index, &INDEX_WHOLE);
	return &trace->in;
}

/* An open slice has a window that never ends. */
static struct placed_bar
slice_of_window(struct picture *picture, struct ev_window window, const struct selector *selector)
{
	struct buf scratch = buf_new(picture->rows.diag);
	struct placed_bar found = {0};

	for (uint32_t row = 0;
	     row < BUF_COUNT(&picture->rows, struct picture_row) && !found.bar.count; row++) {
		struct bar bar = picture_track_of(picture, row)->is_counter
		    ? (struct bar){0}
		    : slice_at(picture, row, window.start);

		if (!bar.count || bar.start != window.start ||
		    (MAX(bar.end, bar.start + 1) != window.end && window.end <= EV_TIME_MAX))
			continue;

		struct ev named =
		    ev_new(EV_SLICE, TEXT(""), TEXT(""), picture_name(picture, bar.label));
		if (selector_passes(selector, SET_OF(KEY_NAME), &named, &scratch))
			found = (struct placed_bar){bar, row};
	}
	buf_free(&scratch);
	return found;
}

struct first_view
trace_first_view(struct trace *trace, const struct view_options *options, struct lineup *lineup)
{
	const struct cut_options *asked = &options->window;
	struct ev_window whole = timeline_whole(&trace->picture);
	struct first_view view = {WINDOW_OF_ALL_TIME};
	struct buf words = buf_new(trace->in.diag);

	if (asked->begin.kind || asked->end.kind || asked->slice.count)
		view.window = cut_find_window(trace_rewind(trace), asked);
	if (asked->slice.count)
		view.slice = slice_of_window(&trace->picture, view.window, &asked->slice);
	if (view.window.start < EV_TIME_MIN)
		view.window.start = MIN(whole.start, view.window.end - EV_NS);
	if (view.window.end > EV_TIME_MAX)
		view.window.end = MAX(whole.end, view.window.start + 1);
	lineup_filter(lineup, text_of(&words, str_from(options->tracks)));
	view.track =
	    view.slice.bar.count ? picture_row(&trace->picture, view.slice.row)->track : NO_TRACK;
	buf_free(&words);
	return view;
}
