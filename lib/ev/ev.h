/* The event, and the sink that takes events. ev(5) says what each part means. */
#ifndef EV_EV_H
#define EV_EV_H

#include "ev/text.h"
#include "ev/time.h"
#include "io/output.h"
#include "io/probe.h"

enum ev_kind {
	EV_SLICE = 'X',
	EV_BEGIN = 'B',
	EV_END = 'E',
	EV_INSTANT = 'I',
	EV_COUNTER = 'C',
	EV_ASYNC_BEGIN = 'b',
	EV_ASYNC_INSTANT = 'n',
	EV_ASYNC_END = 'e',
	EV_FLOW_START = 's',
	EV_FLOW_STEP = 't',
	EV_FLOW_FINISH = 'f',
	EV_PROCESS_NAME = 'P',
	EV_TRACK_NAME = 'T',
	EV_FACT = 'M',
};

/* The instant that marks where data is missing. */
#define EV_LOSS_NAME "lost"
#define EV_LOSS_CATEGORY "ev.loss"

/* Of a collector's slices in a trace with scheduling, which tells better where the time went. */
#define EV_GC_CATEGORY "go.gc"

/* Of a slice in which a thread only waits, for another thread or for something to do. */
#define EV_WAIT_CATEGORY "ev.wait"

/* An event borrows all its texts. What a kind lacks is zero. */
struct ev {
	ev_time time, duration;
	struct text process, track; /* from ev_id() or ev_label(); empty for none */
	struct text name;
	struct text fields; /* written with fields.h, read with args.h */
	enum ev_kind kind;
};

struct selector;

/* What a sink asks of its decoder. Zero asks for what the format's reader gives with no options. */
struct ev_needs {
	/*
	 * So a decoder may leave them out, and a sample's @source, but no other attribute. It keeps
	 * those of a slice that is known by one of them: see ev_argument_is_telling().
	 */
	bool ignores_slice_arguments;
	bool skims_arguments; /* so past EV_SKIMMED it may, unless one of them tells of work */
	bool ignores_flow_ids; /* so flows that share one need not be told apart */

	/* These ask for what a reader leaves out by default. */
	bool device_work; /* all of it, with a TPU's async ops */
	bool launches; /* flows, unless the work shares a correlation id with its launch */
	bool flows;
	bool op_names; /* the arguments op_name, scope and pass */
	bool hidden_arguments;
	bool source_lines; /* of native code, with a frame for each inlined function */
	bool libraries; /* a sample's @library */

	/* For a sink that needs no times: V8's samples by line, in place of its flame chart. */
	bool hot_lines;

	/* For a sink that takes other events in bulk. */
	bool takes_nested; /* other slices too, if the decoder has nested them */
	bool sums_samples; /* and the samples of a track that share a stack */
	bool counters; /* each of them */
	bool scheduling_alone; /* each slice of it, until it has had a slice of work */

	/* Where one document or stream follows another in the input, a fact named EV_NEXT_TRACE. */
	bool trace_starts;

	/* For a sink that adds up one kind of event, and drops the tracks that fail these tests. */
	const struct selector *only_tracks;
};

#define EV_SKIMMED 8192

/* For each slice that has arguments, or sample. *count starts at 0. */
static inline bool
ev_may_omit_arguments(const struct ev_needs *needs, uint64_t *count)
{
	return needs->ignores_slice_arguments || (needs->skims_arguments && ++*count > EV_SKIMMED);
}

static inline bool
ev_argument_tells_of_work(struct str key)
{
	return str_equal(key, STR("step_num")) || str_equal(key, STR("step_name")) ||
	    str_equal(key, STR("hlo_category"));
}

/* The argument by which LLVM's totals are known. A decoder never leaves it out. */
#define LLVM_TOTAL_KEY "avg ms"

/* Whether reports know a slice by such an argument, as one of LLVM's totals or of V8's frames. */
static inline bool
ev_argument_is_telling(struct str key)
{
	return str_equal(key, STR(LLVM_TOTAL_KEY)) || str_equal(key, STR("line"));
}

#define EV_NEXT_TRACE "ev.next_trace"

/* Asks for an argument that the user has named, if a reader would leave it out. */
void ev_need_argument(struct ev_needs *needs, struct str key);

struct ev_block;

/*
 * Many events at once, for a sink that only adds them up: scheduling slices that share a kind and a
 * name, and are not open; or counters or flows, unless it needs those. A decoder gives them last,
 * and only such as follow both a slice and an event of their own kind that the sink was put.
 *
 * With `takes_nested` they may be any slices that share a name and a category, and are not open.
 * No slice that the sink is put lies inside one of them. Their count may be 0.
 *
 * With `sums_samples` they may be samples of one track, and come at any time after its earliest.
 * `like` is then a whole sample, with the sums of their values, and there are no lengths.
 */
struct ev_bulk {
	struct ev like; /* in kind, category and name. Its time is the latest end of any in bulk */
	size_t count;
	const uint32_t *lengths; /* of slices, in ns */
	ev_time in_children; /* in bulk, of these and of any slices of their name that are put */
	ev_time in_recursion; /* the length of those that lie inside another of their name */
};

/*
 * A filter or an encoder, as the first member of its own struct. Errors go to the run's diag.
 *
 * put  takes an event, whose texts last only for the call.
 * end  finishes the output, ends any sink after this one, and frees the sink. It is called exactly
 *      once, after a failure too.
 *
 * A sink may also take events a block at a time, with the result that `put` would give. It is then
 * given its events in any mixture of the two ways.
 *
 * prepare  runs on any thread, beside other blocks and beside `take`. It may read only what never
 *          changes in the sink. It may drop events from the block, and fill the block's `result`.
 * take     gets each prepared block, in order. Without it, `put` gets the events that are left.
 *
 * put_bulk  is NULL, unless the sink can do with no more than an ev_bulk tells.
 *
 * A function that makes a sink returns NULL with the run failed. If it was given a next sink, it
 * has then ended that one; and given NULL as the next sink, it returns NULL.
 */
struct ev_sink {
	void (*put)(struct ev_sink *sink, const struct ev *ev);
	void (*end)(struct ev_sink *sink);
	struct ev_needs needs;
	void (*prepare)(const struct ev_sink *sink, struct ev_block *block);
	void (*take)(struct ev_sink *sink, const struct ev_block *block);
	void (*put_bulk)(struct ev_sink *sink, const struct ev_bulk *bulk);
};

/*
 * Reads all of an input into a sink, which it does not end. Errors go to the input's diag.
 * `options` is a struct reader_options, or NULL for the defaults. The same bytes give the same
 * events, so a seekable input may be decoded again. Any bytes are safe, probed or not.
 */
typedef void ev_decoder(struct input *in, const void *options, struct ev_sink *sink);

/* Makes a sink that writes a format. `options` is the format's own struct, or NULL. */
typedef struct ev_sink *ev_encoder(struct output *out, const void *options);

/* A decoder's or an encoder's options as their type, whose zero value holds the defaults. */
#define EV_OPTIONS(type, options) ((options) ? (const type *)(options) : &(const type){0})

/* An event at time 0 with no fields. An initializer that leaves members out is slow in gcc. */
static inline struct ev
ev_new(enum ev_kind kind, struct text process, struct text track, struct text name)
{
	return (struct ev){0, 0, process, track, name, {NULL, 0}, kind};
}

static inline void
ev_put(struct ev_sink *sink, const struct ev *ev)
{
	sink->put(sink, ev);
}

/* For a decoder, before each document or stream but the first. */
void ev_mark_next_trace(struct ev_sink *sink);

/* Zeroed memory for a sink that feeds `next`, with the rule above for failure. */
MUST_USE void *ev_filter_allocate(size_t size, struct ev_sink *next, struct diag *diag);

static inline bool
ev_is_timed(enum ev_kind kind)
{
	return kind != EV_PROCESS_NAME && kind != EV_TRACK_NAME && kind != EV_FACT;
}

static inline bool
ev_is_async(enum ev_kind kind)
{
	return kind == EV_ASYNC_BEGIN || kind == EV_ASYNC_INSTANT || kind == EV_ASYNC_END;
}

static inline bool
ev_is_flow(enum ev_kind kind)
{
	return kind == EV_FLOW_START || kind == EV_FLOW_STEP || kind == EV_FLOW_FINISH;
}

static inline ev_time
ev_end_time(const struct ev *ev)
{
	return ev->time + ev->duration;
}

/* Whether a stream can hold the event's time. The first test settles nearly all, and quickly. */
static inline bool
ev_is_in_range(const struct ev *ev)
{
	return (ev->time | ev->duration) >> 71 == 0 ||
	    (ev->time >= EV_TIME_MIN && ev->duration >= 0 && ev_end_time(ev) <= EV_TIME_MAX);
}

/* The same, counting damage if not. */
static inline bool
ev_check_time(const struct ev *ev, struct diag *diag)
{
	if (ev_is_in_range(ev))
		return true;
	diag_damage(diag, "ev.bad_times", "an event's time is out of range; skipped it");
	return false;
}

/* Room for the text of an id. */
struct ev_digits {
	char text[NUMBER_SIZE];
};

static inline struct text
ev_id(struct ev_digits *store, uint64_t id)
{
	return (struct text){store->text, (size_t)(put_uint(store->text, id) - store->text)};
}

/* The same for a number that may be negative, and is then a label. */
static inline struct text
ev_signed_id(struct ev_digits *store, int64_t number)
{
	return (struct text){store->text, (size_t)(put_int(store->text, number) - store->text)};
}

/* Whether a process or track is an id, and which. */
MUST_USE bool ev_is_id(struct text place, uint64_t *id);

/* Whether a label must be quoted, so as not to read as an id or as none. */
bool ev_label_needs_quote(struct text name);

/* Appends the label with this name, which must lie elsewhere. */
void ev_add_label(struct buf *to, struct text name);

/* Makes `store` hold the label with this name, and returns it. `name` must lie elsewhere. */
struct text ev_label(struct buf *store, struct text name);

/* A label without its quote; an id as it is. */
static inline struct text
ev_unquoted(struct text text)
{
	return text.len && *text.ptr == '\'' ? (struct text){text.ptr + 1, text.len - 1} : text;
}

#endif
