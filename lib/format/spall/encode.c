#include <inttypes.h>
#include <stdlib.h>

#include "ev/block.h"
#include "ev/numbering.h"
#include "format/spall/caption.h"
#include "format/spall/layout.h"
#include "format/spall/spall.h"
#include "stacks/flame_chart.h"
#include "timeline/nester.h"

/* A tick is a nanosecond. A trace that starts before this has as long again of exact doubles. */
#define LATEST_KEPT_START (1LL << 52)
#define LAST_EXACT_TICK (1ULL << 53)

/* The viewer's limits. The tick is the last double below 2^63. */
#define LAST_TICK ((1ULL << 63) - 1024)
#define MOST_DEPTH UINT16_MAX

/* A buffer starts with its size, so it stays in memory until it ends. */
#define BUFFER_SIZE (128 * KIB)

/* What the slice whose texts start at some place in a block came to. */
struct site {
	uint64_t block;
	const struct ev_track *track;
	uint32_t start;
	char excerpt[SCAN_WIDTH];
};

struct encoder {
	struct nest_visitor visitor;
	struct output *out;
	enum spall_version version;
	struct ev_numbering numbering;
	bool has_origin;
	int64_t origin; /* nanoseconds */

	/* Of the last record. Its buffer is not yet flushed, and starts at `buffer_at`. */
	const struct ev_track *track;
	uint32_t pid, tid;
	size_t buffer_at;
	uint64_t next_break; /* the size of the output at which a new buffer starts in any case */

	struct captions captions;
	struct buf title, title_bytes;
	uint64_t instants, counters, flows, facts; /* which Spall cannot show */

	uint64_t block_count;
	struct site sites[1024];
};

static void
note(struct nest_visitor *visitor, const struct ev *ev)
{
	struct encoder *encoder = (struct encoder *)visitor;

	encoder->instants += ev->kind == EV_INSTANT || ev->kind == EV_ASYNC_INSTANT;
	encoder->counters += ev->kind == EV_COUNTER;
	encoder->flows += ev_is_flow(ev->kind);
	encoder->facts += ev->kind == EV_FACT;
}

static struct str
excerpt(struct nest_visitor *visitor, const struct ev *slice)
{
	return caption_excerpt(&((struct encoder *)visitor)->captions, slice);
}

/* Slices that share their texts in a block, as a CPU profile's do, are looked at only once. */
static void
take(struct ev_sink *sink, const struct ev_block *block)
{
	struct encoder *encoder = (struct encoder *)nester_visitor(sink);
	const struct block_event *events = BUF_ITEMS(&block->events, struct block_event);

	encoder->block_count++;
	for (size_t i = 0; i < ev_block_count(block) && !encoder->out->diag->stopped; i++) {
		struct site *site =
		    &encoder->sites[events[i].start / 32 % COUNT_OF(encoder->sites)];
		const struct ev_track *track = site->track;
		struct str bytes = {site->excerpt, CAPTION_PLACE_SIZE};

		FETCH_AHEAD(&events[i]);
		if (site->block != encoder->block_count || site->start != events[i].start) {
			struct ev ev = ev_block_visit(block, i);

			if (ev.kind != EV_SLICE)
				ev_put(sink, &ev);
			if (ev.kind != EV_SLICE || !(track = nester_track(sink, &ev)))
				continue;
			bytes = caption_excerpt(&encoder->captions, &ev);
			if (bytes.len == CAPTION_PLACE_SIZE) {
				*site = (struct site){encoder->block_count, track, events[i].start};
				memcpy(site->excerpt, bytes.ptr, CAPTION_PLACE_SIZE);
			}
		}
		nester_add(sink, track, events[i].time, events[i].duration, bytes);
	}
}

static void
choose_origin(struct encoder *encoder, int64_t start)
{
	encoder->has_origin = true;
	if (start >= 0 && start < LATEST_KEPT_START)
		return;
	encoder->origin = start;
	diag_warn(encoder->out->diag, "spall.shifted_clocks",
	    "Spall cannot hold these times as they are; its 0 stands for %" PRId64 " ns", start);
}

ALWAYS_INLINE uint64_t
ticks_of(struct encoder *encoder, ev_time time)
{
	/* As ev_round_ns() rounds, but a span from the origin is quicker to divide. */
	uint64_t ticks =
	    ev_span_of(MIN(time + EV_NS / 2, EV_TIME_MAX) - encoder->origin * EV_NS).ns;

	if (ticks > (encoder->version == SPALL_V1 ? LAST_EXACT_TICK : LAST_TICK))
		diag_warn(encoder->out->diag, "spall.blurred_times",
		    "a time is too far from the first for Spall to hold exactly");
	return MIN(ticks, LAST_TICK);
}

/* Names lead their buffer, since the viewer fails on a short one at the end. */
static void
write_title(struct encoder *encoder, enum spall_type type)
{
	struct str title = spall_text(text_in(&encoder->title), &encoder->title_bytes);
	struct spall_name name = {(uint8_t)type, (uint8_t)title.len};

	if (title.len && encoder->version == SPALL_V1) {
		diag_warn(encoder->out->diag, "spall.names",
		    "version 1 has no names of processes or threads; left out \"%.*s\"",
		    STR_ARG(title));
	} else if (title.len) {
		BUF_PUSH(&encoder->out->buf, name);
		buf_add(&encoder->out->buf, title);
	}
	encoder->title.len = 0;
}

static void
close_buffer(struct encoder *encoder)
{
	struct buf *to = &encoder->out->buf;

	if (encoder->track && encoder->version == SPALL_V3 && !to->diag->stopped) {
		uint32_t size =
		    (uint32_t)(to->len - encoder->buffer_at - sizeof(struct spall_buffer));

		put_bytes(to->data + encoder->buffer_at, &size, sizeof size);
	}
	if (output_size(encoder->out) >= encoder->next_break)
		encoder->next_break = output_size(encoder->out) + BUFFER_SIZE;
	output_tick(encoder->out);
}

/* A new buffer for each change of thread costs a few bytes, and no memory for each thread. */
static NOINLINE void
open_buffer(struct encoder *encoder, const struct ev_track *track)
{
	struct buf *to = &encoder->out->buf;
	struct ev_number pid = ev_pid(&encoder->numbering, track->process);
	struct ev_number tid = ev_tid(&encoder->numbering, track);
	struct spall_buffer buffer = {.tid = tid.value, .pid = pid.value};

	close_buffer(encoder);
	encoder->track = track;
	encoder->pid = pid.value;
	encoder->tid = tid.value;
	encoder->buffer_at = to->len;
	if (encoder->version == SPALL_V3)
		BUF_PUSH(to, buffer);
	if (pid.is_new && (!pid.own || track->process->naming.name.len)) {
		ev_add_process_title(&encoder->title, track->process, !pid.own);
		write_title(encoder, SPALL_PROCESS_NAME);
	}
	if (tid.is_new && (!tid.own || track->naming.name.len)) {
		ev_add_track_title(&encoder->title, track, !tid.own);
		write_title(encoder, SPALL_THREAD_NAME);
	}
}

static inline void
select_thread(struct encoder *encoder, const struct ev_track *track)
{
	if (track != encoder->track || output_size(encoder->out) >= encoder->next_break)
		open_buffer(encoder, track);
}

/* Records are filled in place, since copying one that was just built would stall the processor. */
static void
write_begin(struct encoder *encoder, uint64_t ticks, struct caption caption)
{
	struct buf *out = &encoder->out->buf;
	size_t len = (size_t)caption.name_len + caption.args_len;
	char *to = buf_room(out, sizeof(struct spall_v1_begin) + len);

	if (!to)
		return;
	buf_claim_ahead(out, USUAL_LINE_SIZE);
	if (encoder->version == SPALL_V1) {
		*(struct spall_v1_begin *)to = (struct spall_v1_begin){SPALL_BEGIN, 0, encoder->pid,
		    encoder->tid, (double)ticks, caption.name_len, caption.args_len};
		to += sizeof(struct spall_v1_begin);
	} else {
		*(struct spall_begin *)to =
		    (struct spall_begin){SPALL_BEGIN, ticks, caption.name_len, caption.args_len};
		to += sizeof(struct spall_begin);
	}
	buf_commit(out, put_padded(to, caption.bytes, len));
}

static void
write_end(struct encoder *encoder, uint64_t ticks)
{
	struct spall_v1_end *old;
	struct spall_end *end;

	if (encoder->version == SPALL_V3 && (end = BUF_NEW(&encoder->out->buf, struct spall_end)))
		*end = (struct spall_end){SPALL_END, ticks};
	else if (encoder->version == SPALL_V1 &&
	    (old = BUF_NEW(&encoder->out->buf, struct spall_v1_end)))
		*old = (struct spall_v1_end){SPALL_END, encoder->pid, encoder->tid, (double)ticks};
}

/* A slice's tag is its depth, from 1. */
static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str caption,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct encoder *encoder = (struct encoder *)visitor;

	slice->tag = parent ? parent->tag + 1 : 1;
	if (slice->tag > MOST_DEPTH) {
		diag_warn(encoder->out->diag, "spall.deep_slices",
		    "Spall cannot show a slice more than %d deep; left it out", MOST_DEPTH);
		return;
	}
	if (!encoder->has_origin)
		choose_origin(encoder, ev_round_ns(slice->start));
	select_thread(encoder, track);
	write_begin(
	    encoder, ticks_of(encoder, slice->start), caption_of(&encoder->captions, caption));
}

static void
leave(struct nest_visitor *visitor, const struct ev_track *track, const struct nest_slice *slice)
{
	struct encoder *encoder = (struct encoder *)visitor;

	if (slice->tag > MOST_DEPTH)
		return;

	uint64_t ticks = ticks_of(encoder, slice->end);
	select_thread(encoder, track);
	write_end(encoder, ticks);
}

static void
report_unshown(struct diag *diag, const char *kind, const char *what, uint64_t count)
{
	diag_tally(diag, DIAG_WARNING, kind, count, "Spall cannot show %s; left it out", what);
}

static void
finish(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct encoder *encoder = (struct encoder *)visitor;
	struct diag *diag = encoder->out->diag;

	(void)tracks;
	report_unshown(diag, "spall.instants", "an instant", encoder->instants);
	report_unshown(diag, "spall.counters", "a counter", encoder->counters);
	report_unshown(diag, "spall.flows", "a flow", encoder->flows);
	diag_count(diag, "spall.facts", encoder->facts);
	close_buffer(encoder);
	ev_numbering_free(&encoder->numbering);
	captions_free(&encoder->captions);
	BUFS_FREE(&encoder->title, &encoder->title_bytes);
	free(encoder);
}

struct ev_sink *
spall_encoder_open(struct output *out, const void *given)
{
	const struct spall_options *options = EV_OPTIONS(struct spall_options, given);
	enum spall_version version = options->version_1 ? SPALL_V1 : SPALL_V3;
	struct diag *diag = out->diag;
	struct encoder *encoder = allocate(diag, sizeof *encoder);
	struct spall_header header = {SPALL_MAGIC, version, version == SPALL_V1 ? 0.001 : 1};

	if (!encoder)
		return NULL;
	*encoder = (struct encoder){.visitor = {note, excerpt, enter, leave, .end = finish},
	    .out = out,
	    .version = version,
	    .numbering = ev_numbering_new(0, UINT32_MAX, diag),
	    .next_break = BUFFER_SIZE,
	    .captions = captions_new(diag),
	    .title = buf_new(diag),
	    .title_bytes = buf_new(diag)};
	BUF_PUSH(&out->buf, header);

	struct ev_sink *nester = nester_open(PAIR_ASYNC_TOO, &encoder->visitor, diag);
	if (nester)
		nester->take = take;
	return flame_chart_open(nester, diag);
}
