#include "cli/viewer/print.h"

#include "view/text/flame.h"
#include "view/text/timeline.h"

struct memory {
	struct destination destination;
	struct buf bytes;
};

static bool
remember(struct destination *to, struct str bytes, struct diag *diag)
{
	buf_add(&((struct memory *)to)->bytes, bytes);
	return !diag->stopped;
}

static void
draw_flame_graph(struct trace *trace, const struct view_options *options, struct canvas *canvas)
{
	struct diag *diag = trace->in.diag;
	struct memory memory = {{remember}, buf_new(diag)};
	struct output out = output_new(&memory.destination, CODEC_NONE, diag);
	struct flame_graph graph = {buf_new(diag)};
	struct ev_sink *sink = flame_graph_open(NULL, &out);

	if (sink) {
		any_decode(trace_rewind(trace), NULL, sink);
		sink->end(sink);
	}
	output_close(&out);
	flame_graph_read(&graph, buf_str(&memory.bytes));
	flame_draw_all(&graph, canvas, options->width, options->most_lines, text_in(&trace->title));
	BUFS_FREE(&graph.frames, &memory.bytes);
}

static void
draw_timeline(struct trace *trace, const struct view_options *options, struct canvas *canvas)
{
	struct lineup lineup = lineup_new(&trace->picture, trace->in.diag);
	struct timeline timeline = timeline_new(&lineup, trace->in.diag);
	struct first_view view = trace_first_view(trace, options, &lineup);

	lineup.hides_idle = true;
	lineup_fit(&lineup, view.window, options->most_lines, view.track);
	timeline.window = view.window;
	timeline_draw_all(
	    &timeline, canvas, options->width, options->most_lines, text_in(&trace->title));
	timeline_free(&timeline);
	lineup_free(&lineup);
}

void
view_print(struct trace *trace, const struct view_options *options, struct output *out)
{
	struct canvas canvas = canvas_new(options->is_ascii, false, out->diag);

	if (trace_is_timeless(trace) && !options->window.slice.count)
		draw_flame_graph(trace, options, &canvas);
	else
		draw_timeline(trace, options, &canvas);
	if (!trace_is_damaged(trace) && !out->diag->stopped)
		canvas_write(&canvas, out);
	canvas_free(&canvas);
}
