#include "filter/cut/split.h"

#include <stdlib.h>

#include "ev/writer.h"
#include "filter/cut/mender.h"
#include "filter/cut/names.h"
#include "timeline/order.h"

struct splitter {
	struct receiver receiver;
	struct ev_sink unsorted, sorted;
	struct ev_sink *sorter; /* between those two */
	struct diag *diag;
	struct cut_pieces *pieces;
	struct ev_window span;
	ev_time length;
	uint64_t count;

	/* The piece in hand. */
	uint64_t number;
	struct ev_window window;
	struct ev_sink *writer;
	struct mender mender;

	/* What goes on into the next. */
	struct names names;
	struct buf facts, slices;
	struct counter_values counters;
	struct ev_asyncs asyncs;

	struct buf reversed, fields;
};

static void
write_event(struct receiver *receiver, const struct ev *ev, cut_priority priority)
{
	struct splitter *splitter = (struct splitter *)receiver;

	(void)priority;
	if (!splitter->writer)
		return;
	if (ev_is_timed(ev->kind))
		names_write(&splitter->names, ev, splitter->number, splitter->writer);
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
		ev.time = MAX(ev.time, splitter->window.start);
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
	splitter->window.start = splitter->span.start + splitter->number++ * splitter->length;
	splitter->window.end = splitter->number < splitter->count
	    ? splitter->window.start + splitter->length
	    : WINDOW_OF_ALL_TIME.end;

	struct output *out =
	    splitter->pieces->open(splitter->pieces, splitter->number, splitter->count);
	splitter->writer = out ? ev_writer_open(out, NULL) : NULL;
	splitter->mender = mender_new(&splitter->receiver, splitter->diag);

	struct ev fact =
	    ev_window_fact(window_within(splitter->window, splitter->span), &splitter->fields);
	write_event(&splitter->receiver, &fact, 0);
	replay(splitter, &splitter->facts);
	replay(splitter, &splitter->slices);
	receive_counter_values(&splitter->receiver, &splitter->counters, splitter->window.start);
	TABLE_EACH (struct buf, stack, &splitter->asyncs.stacks)
		replay(splitter, stack);
}

static void
end_open_asyncs(struct splitter *splitter)
{
	struct ev ev;

	TABLE_EACH (const struct buf, stack, &splitter->asyncs.stacks) {
		for (struct buf view = *stack; ev_stack_pop(&view, &ev, NULL);) {
			ev.kind = EV_ASYNC_END;
			ev.time = splitter->window.end;
			write_event(&splitter->receiver, &ev, 0);
		}
	}
}

static void
close_piece(struct splitter *splitter)
{
	bool is_last = splitter->number == splitter->count;

	if (!is_last)
		end_open_asyncs(splitter);
	mender_finish(&splitter->mender);
	diag_count(splitter->diag, "cut.dropped_events",
	    splitter->mender.dropped + (is_last ? names_count_unused(&splitter->names) : 0));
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
	if (ev->kind == EV_ASYNC_BEGIN)
		ev_asyncs_begin(&splitter->asyncs, ev, &attrs, 0);
	if (ev->kind == EV_ASYNC_BEGIN ||
	    ev_asyncs_end(&splitter->asyncs, ev, &attrs, &begin, NULL))
		write_event(&splitter->receiver, ev, 0);
	else
		ev_count_lone_end(splitter->diag, ev->name);
}

static void
put_sorted(struct ev_sink *sink, const struct ev *ev)
{
	struct splitter *splitter = OWNER_OF(sink, struct splitter, sorted);

	advance_to(splitter, ev->time);
	if (ev->kind == EV_COUNTER)
		counter_values_note(&splitter->counters, ev);

	if (ev->kind == EV_SLICE)
		place(splitter, *ev, &splitter->slices);
	else if (ev->kind == EV_ASYNC_BEGIN || ev->kind == EV_ASYNC_END)
		put_async_edge(splitter, ev);
	else if (ev_is_flow(ev->kind))
		mender_put(&splitter->mender, ev, PRIORITY_ALWAYS);
	else
		write_event(&splitter->receiver, ev, 0);
}

static void
end_sorted(struct ev_sink *sink)
{
	struct splitter *splitter = OWNER_OF(sink, struct splitter, sorted);

	advance_to(splitter, EV_TIME_MAX);
	close_piece(splitter);
}

/* Each piece has a window of its own. */
static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct splitter *splitter = OWNER_OF(sink, struct splitter, unsorted);
	struct ev_window window;

	if (ev_is_timed(ev->kind))
		ev_put(splitter->sorter, ev);
	else if (ev->kind != EV_FACT)
		names_note(&splitter->names, ev);
	else if (!ev_window_of(ev, &window))
		place(splitter, *ev, &splitter->facts);
}

static void
end(struct ev_sink *sink)
{
	struct splitter *splitter = OWNER_OF(sink, struct splitter, unsorted);

	if (splitter->sorter)
		splitter->sorter->end(splitter->sorter);
	names_free(&splitter->names);
	counter_values_free(&splitter->counters);
	ev_asyncs_free(&splitter->asyncs);
	BUFS_FREE(&splitter->facts, &splitter->slices, &splitter->reversed, &splitter->fields);
	free(splitter);
}

static ev_time
divide_up(ev_time a, ev_time b)
{
	return MAX((a + b - 1) / b, 1);
}

struct ev_sink *
splitter_open(struct cut_pieces *pieces, struct ev_window span, struct diag *diag)
{
	ev_time whole = span.end - span.start;
	ev_time count = pieces->count ? pieces->count : divide_up(whole, pieces->length);

	if (count > CUT_MOST_PIECES) {
		diag_fail(diag, "that is over the limit of %d pieces", CUT_MOST_PIECES);
		return NULL;
	}

	struct splitter *splitter = allocate(diag, sizeof *splitter);
	if (!splitter)
		return NULL;
	*splitter = (struct splitter){.receiver.put = write_event,
	    .unsorted = {put, end},
	    .sorted = {put_sorted, end_sorted},
	    .diag = diag,
	    .pieces = pieces,
	    .span = span,
	    .length = pieces->count ? divide_up(whole, count) : pieces->length,
	    .count = (uint64_t)count,
	    .names = names_new(diag),
	    .facts = buf_new(diag),
	    .slices = buf_new(diag),
	    .counters = counter_values_new(diag),
	    .asyncs = ev_asyncs_new(diag),
	    .reversed = buf_new(diag),
	    .fields = buf_new(diag)};
	open_piece(splitter);
	if ((splitter->sorter = order_open(PAIR_BEGINS, SHARE_LARGE, &splitter->sorted, diag)))
		return &splitter->unsorted;
	end(&splitter->unsorted);
	return NULL;
}
