#include "filter/cut/cut.h"

#include "filter/cut/plan.h"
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
cut_into(struct ev_sink *sink, struct plan *plan, struct input *in, size_t budget)
{
	struct sink_receiver receiver = {{put_in_sink}, sink};

	plan_carry_out(plan, in, budget, &receiver.receiver);
}

void
cut_decode(struct input *in, const void *given, struct ev_sink *sink)
{
	const struct cut_options *options = given;
	struct plan plan;

	if (plan_make(&plan, in, options, false))
		cut_into(sink, &plan, in, options->budget);
	plan_free(&plan);
}

void
cut_split(struct input *in, const struct cut_options *options, struct cut_pieces *pieces)
{
	struct plan plan;

	if (plan_make(&plan, in, options, true)) {
		struct ev_window span = {plan.span.start - plan.zero, plan.span.end - plan.zero};
		struct ev_sink *sink = splitter_open(pieces, span, options->budget / 2, in->diag);

		if (sink) {
			cut_into(sink, &plan, in, options->budget / 2);
			sink->end(sink);
		}
	}
	plan_free(&plan);
}
