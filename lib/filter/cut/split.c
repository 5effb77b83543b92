#include "filter/cut/split.h"

#include <stdlib.h>

#include "ev/writer.h"
#include "filter/cut/counters.h"
#include "filter/cut/flows.h"

struct splitter {
	struct receiver receiver;
	struct ev_sink sink;
	struct diag *diag;
	struct cut_pieces *pieces;
	struct window span;
	ev_time length;
	uint64_t count;

	/* The piece in hand. */
	uint64_t number;
	struct window window;
	struct ev_sink *writer;
	struct flows flows;

	/* What goes on into the next. */
	struct buf names, slices;
	struct counters counters;
	struct ev_asyncs asyncs;

	struct buf reversed, fields;
};

static void
write_event(struct receiver *receiver, const struct ev *ev, ev_time weight)
{
	struct splitter *splitter = (struct splitter *)receiver;

	(void)weight;
	if (splitter->writer)
		ev_put(splitter->writer, ev);
}

/* Writes an event into the piece, and remembers what the next will need of it. */
static void
place(struct splitter *splitter, struct ev ev, struct buf *keep_in)
{
	if (ev.kind != EV_SLICE || ev_end_time(&ev) > splitter->window.end)
		ev_stack_push(keep_in, &ev, 0);
	if (ev.kind == EV_SLICE)
		window_clip(splitter->window, &ev, &splitter->fields);
	else if (ev.kind == EV_ASYNC_BEGIN)
		ev.time = MAX(ev.time, splitter->window.begin);
	write_event(&splitter->receiver, &ev, 0);
}

/* Places again all that a stack holds, the oldest first. */
static void
replay(struct splitter *splitter, struct buf *stack)
{
	struct ev ev;

	while (ev_stack_pop(stack, &ev, NULL))
		ev_stack_push(&splitter->reversed, &ev, 0);
	while (ev_stack_pop(&splitter->reversed, &ev, NULL))
		place(splitter, ev, stack);
}

static void
open_piece(struct splitter *splitter)
{
	splitter->window.begin = splitter->span.begin + splitter->number++ * splitter->length;
	splitter->window.end = splitter->number < splitter->count
	    ? splitter->window.begin + splitter->length
	    : WINDOW_OF_ALL_TIME.end;

	struct output *out =
	    splitter->pieces->open(splitter->pieces, splitter->number, splitter->count);
	splitter->writer = out ? ev_writer_open(out, NULL) : NULL;
	splitter->flows = flows_new(&splitter->receiver, splitter->diag);

	replay(splitter, &splitter->names);
	replay(splitter, &splitter->slices);
	counters_replay(&splitter->counters, splitter->window.begin, &splitter->receiver);
	for (size_t i = 0; i < table_count(&splitter->asyncs.stacks); i++)
		replay(splitter, table_at(&splitter->asyncs.stacks, i));
}

static void
end_open_asyncs(struct splitter *splitter)
{
	struct ev ev;

	for (size_t i = 0; i < table_count(&splitter->asyncs.stacks); i++) {
		struct buf view = *(struct buf *)table_at(&splitter->asyncs.stacks, i);

		while (ev_stack_pop(&view, &ev, NULL)) {
			ev.kind = EV_ASYNC_END;
			ev.time = splitter->window.end;
			write_event(&splitter->receiver, &ev, 0);
		}
	}
}

static void
close_piece(struct splitter *splitter)
{
	if (splitter->number < splitter->count)
		end_open_asyncs(splitter);
	flows_finish(&splitter->flows);
	diag_count(splitter->diag, "cut.dropped_events", splitter->flows.dropped);
	if (splitter->writer)
		splitter->writer->end(splitter->writer);
	splitter->writer = NULL;
	splitter->pieces->close(splitter->pieces);
}

static void
advance_to(struct splitter *splitter, ev_time time)
{
	while (time >= splitter->window.end && !splitter->diag->stopped) {
		close_piece(splitter);
		open_piece(splitter);
	}
}

static void
put_async_edge(struct splitter *splitter, const struct ev *ev)
{
	struct ev_attrs attrs;
	struct ev begin;

	ev_attrs_of(ev, &attrs);

	struct buf *stack = ev_asyncs_stack(&splitter->asyncs, ev, &attrs);
	if (!stack)
		return;
	if (ev->kind == EV_ASYNC_BEGIN)
		place(splitter, *ev, stack);
	else if (ev_stack_pop(stack, &begin, NULL))
		write_event(&splitter->receiver, ev, 0);
	else
		splitter->flows.dropped++;
	ev_asyncs_release(&splitter->asyncs, stack);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct splitter *splitter = OWNER_OF(sink, struct splitter, sink);

	if (ev_is_timed(ev->kind))
		advance_to(splitter, ev->time);
	if (ev->kind == EV_COUNTER)
		counters_note(&splitter->counters, ev);

	if (!ev_is_timed(ev->kind))
		place(splitter, *ev, &splitter->names);
	else if (ev->kind == EV_SLICE)
		place(splitter, *ev, &splitter->slices);
	else if (ev->kind == EV_ASYNC_BEGIN || ev->kind == EV_ASYNC_END)
		put_async_edge(splitter, ev);
	else if (ev_is_flow(ev->kind))
		flows_put(&splitter->flows, ev, true, 0);
	else
		write_event(&splitter->receiver, ev, 0);
}

static void
end(struct ev_sink *sink)
{
	struct splitter *splitter = OWNER_OF(sink, struct splitter, sink);

	advance_to(splitter, EV_TIME_MAX);
	close_piece(splitter);
	counters_free(&splitter->counters);
	ev_asyncs_free(&splitter->asyncs);
	buf_free(&splitter->names);
	buf_free(&splitter->slices);
	buf_free(&splitter->reversed);
	buf_free(&splitter->fields);
	free(splitter);
}

static ev_time
divide_up(ev_time a, ev_time b)
{
	return MAX((a + b - 1) / b, 1);
}

struct ev_sink *
splitter_open(struct cut_pieces *pieces, struct window span, struct diag *diag)
{
	ev_time whole = span.end - span.begin;
	ev_time count = pieces->count ? pieces->count : divide_up(whole, pieces->length);

	if (count > CUT_MOST_PIECES) {
		diag_fail(diag, "that is over the limit of %d pieces", CUT_MOST_PIECES);
		return NULL;
	}

	struct splitter *splitter = allocate(diag, sizeof *splitter);
	if (!splitter)
		return NULL;
	*splitter = (struct splitter){.receiver.put = write_event,
	    .sink = {put, end},
	    .diag = diag,
	    .pieces = pieces,
	    .span = span,
	    .length = pieces->count ? divide_up(whole, count) : pieces->length,
	    .count = (uint64_t)count,
	    .names = buf_new(diag),
	    .slices = buf_new(diag),
	    .counters = counters_new(diag),
	    .asyncs = ev_asyncs_new(diag),
	    .reversed = buf_new(diag),
	    .fields = buf_new(diag)};
	open_piece(splitter);
	return &splitter->sink;
}
