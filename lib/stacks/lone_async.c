#include "stacks/lone_async.h"

#include <stdlib.h>

#include "ev/sample.h"
#include "store/ev_spool.h"

struct lone_async {
	struct ev_sink sink;
	struct ev_sink *next;
	struct diag *diag;
	bool has_others;
	uint64_t begins;
	struct ev_spool held;
};

static bool
makes_a_stack(const struct ev *ev)
{
	return ev->kind == EV_SLICE || ev->kind == EV_BEGIN || ev_has_stack(ev) ||
	    ev_is_spe_record(ev);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct lone_async *filter = (struct lone_async *)sink;

	if (ev->kind != EV_ASYNC_BEGIN && ev->kind != EV_ASYNC_END) {
		filter->has_others = filter->has_others || makes_a_stack(ev);
		ev_put(filter->next, ev);
		return;
	}
	if (!ev_check_time(ev, filter->diag))
		return;
	filter->begins += ev->kind == EV_ASYNC_BEGIN;
	if (!filter->has_others)
		ev_spool_add(&filter->held, ev, 0);

	/* Its time still tells how long the open slices of its track last. */
	struct ev instant = *ev;
	instant.kind = EV_ASYNC_INSTANT;
	ev_put(filter->next, &instant);
}

static void
end(struct ev_sink *sink)
{
	struct lone_async *filter = (struct lone_async *)sink;
	struct ev_sink *next = filter->next;
	uint64_t note;

	if (filter->has_others) {
		diag_count(filter->diag, "fold.async_slices", filter->begins);
	} else {
		for (struct ev ev; ev_spool_next(&filter->held, &ev, &note);)
			ev_put(next, &ev);
	}
	ev_spool_free(&filter->held);
	free(filter);
	next->end(next);
}

struct ev_sink *
lone_async_open(struct ev_sink *next, struct diag *diag)
{
	struct lone_async *filter = ev_filter_allocate(sizeof *filter, next, diag);

	if (!filter)
		return NULL;
	*filter = (struct lone_async){{put, end, next->needs}, next, diag};
	ev_spool_start(&filter->held, diag);
	return &filter->sink;
}
