#include "filter/cut/cut.h"

#include "filter/cut/passes.h"
#include "filter/cut/split.h"

struct sink_receiver {
	struct receiver receiver;
	struct ev_sink *sink;
};

static void
put_in_sink(struct receiver *receiver, const struct ev *ev, cut_priority priority)
{
	(void)priority;
	ev_put(((struct sink_receiver *)receiver)->sink, ev);
}

static void
cut_into(struct ev_sink *sink, struct cut *cut, struct input *in)
{
	struct sink_receiver receiver = {{put_in_sink}, sink};

	cut_pass(cut, in, &receiver.receiver);
}

void
cut_decode(struct input *in, const void *given, struct ev_sink *sink)
{
	const struct cut_options *options = given;
	struct cut cut;

	if (cut_prepare(&cut, in, options, false))
		cut_into(sink, &cut, in);
	cut_free(&cut);
}

struct ev_window
cut_find_window(struct input *in, const struct cut_options *options)
{
	struct cut cut;
	struct ev_window window =
	    cut_prepare(&cut, in, options, false) ? cut.window : WINDOW_OF_ALL_TIME;

	cut_free(&cut);
	return window;
}

void
cut_split(struct input *in, const struct cut_options *options, struct cut_pieces *pieces)
{
	struct cut cut;

	if (cut_prepare(&cut, in, options, true)) {
		struct ev_window span = {cut.span.start - cut.zero, cut.span.end - cut.zero};
		struct ev_sink *sink = splitter_open(pieces, span, in->diag);

		if (sink) {
			cut_into(sink, &cut, in);
			sink->end(sink);
		}
	}
	cut_free(&cut);
}
