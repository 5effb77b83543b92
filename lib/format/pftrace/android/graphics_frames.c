/* SurfaceFlinger's buffer events, and the phases of each frame that follow from them. */

#include "ev/args.h"
#include "ev/fields.h"
#include "format/pftrace/read/replay.h"

enum { DEQUEUE = 1, QUEUE = 2, ACQUIRE = 4, LATCH = 5, PRESENT = 8 };

static const struct text event_names[] = {TEXT_INIT("unspecified_event"), TEXT_INIT("Dequeue"),
    TEXT_INIT("Queue"), TEXT_INIT("Post"), TEXT_INIT("AcquireFenceSignaled"), TEXT_INIT("Latch"),
    TEXT_INIT("HWCCompositionQueued"), TEXT_INIT("FallbackComposition"),
    TEXT_INIT("PresentFenceSignaled"), TEXT_INIT("ReleaseFenceSignaled"), TEXT_INIT("Modify"),
    TEXT_INIT("Detach"), TEXT_INIT("Attach"), TEXT_INIT("Cancel")};

enum stage { IDLE, APP, GPU, SF, DISPLAY, BUFFER };

static const struct text track_prefixes[] = {[APP] = TEXT_INIT("APP_"),
    [GPU] = TEXT_INIT("GPU_"),
    [SF] = TEXT_INIT("SF_"),
    [DISPLAY] = TEXT_INIT("Display_"),
    [BUFFER] = TEXT_INIT("Buffer: ")};

/* A slice on one of the tracks of a buffer or a layer. */
struct phase {
	enum stage stage;
	uint32_t buffer_id, frame;
	bool has_layer;
	struct text layer; /* in a table's key */
	int64_t start, name;
	uint64_t serial;
};

struct buffer {
	struct phase phase;
	int64_t queued, acquired, latched;
};

void
pf_graphics_start(struct pf_replay *replay)
{
	replay->buffers = table_new(sizeof(struct buffer), replay->diag);
	replay->displays = table_new(sizeof(struct phase), replay->diag);
}

/* Also starts the replay's fields. */
static struct ev
slice_of(struct pf_replay *replay, const struct phase *phase, struct text name)
{
	text_keep(&replay->scratch, track_prefixes[phase->stage]);
	if (phase->stage != DISPLAY) {
		text_add_uint(&replay->scratch, phase->buffer_id);
		buf_add_byte(&replay->scratch, ' ');
	}
	text_add(&replay->scratch, phase->layer);
	replay->fields.len = 0;
	ev_add_uint(&replay->fields, TEXT("frame_number"), phase->frame);
	ev_add_text(&replay->fields, TEXT("layer_name"),
	    phase->has_layer ? phase->layer : TEXT("no_layer_name"));
	return (struct ev){.kind = EV_SLICE,
	    .time = phase->start * EV_NS,
	    .track = text_in(&replay->scratch),
	    .name = name};
}

static void
give_phase(struct pf_replay *replay, struct phase *phase, int64_t end, enum ev_open open)
{
	struct ev_digits name;

	if (phase->stage == IDLE)
		return;

	struct ev ev = slice_of(replay, phase, ev_signed_id(&name, phase->name));
	ev.duration = end * EV_NS - ev.time;
	ev_add_open(&replay->fields, open);
	pf_give(replay, &ev, 0, phase->serial);
	phase->stage = IDLE;
}

static void
end_phase(struct pf_replay *replay, struct phase *phase, enum stage stage, int64_t time)
{
	if (phase->stage == stage)
		give_phase(replay, phase, time, EV_CLOSED);
}

static void
leave_open(struct pf_replay *replay, struct phase *phase)
{
	give_phase(replay, phase, MAX(replay->reader->records.latest, phase->start), EV_OPEN_END);
}

/* Whatever phase was still going on never ends. */
static void
begin_phase(
    struct pf_replay *replay, struct phase *phase, enum stage stage, int64_t time, uint32_t frame)
{
	leave_open(replay, phase);
	phase->stage = stage;
	phase->frame = frame;
	phase->start = time;
	phase->name = frame ? frame : time;
	phase->serial = ++replay->serial;
}

/* The application learns its frame's number only when it queues. */
static void
renumber_app(struct phase *phase, uint32_t frame)
{
	if (phase->stage == APP)
		phase->name = phase->frame = frame;
}

/* Of a buffer or a display, whose values both start with their phase. */
static void *
find_phase(struct pf_replay *replay, struct table *table, uint32_t id, const Pf__BufferEvent *event)
{
	uint32_t numbers[] = {id, event->has_layer_name != 0};
	size_t layer_len = text_of(&replay->scratch, str_from_binary(event->layer_name)).len;
	bool added;

	BUF_PUSH(&replay->scratch, numbers);

	struct phase *phase = table_add(table, buf_str(&replay->scratch), &added);
	if (added)
		*phase = (struct phase){.buffer_id = id,
		    .has_layer = event->has_layer_name,
		    .layer = {table_key(table, phase).ptr, layer_len}};
	return phase;
}

static void
follow_phases(
    struct pf_replay *replay, struct buffer *buffer, int64_t time, const Pf__BufferEvent *event)
{
	struct phase *phase = &buffer->phase;
	struct phase *display;
	uint32_t frame = event->frame_number;

	if (event->type == DEQUEUE || event->type == LATCH) {
		renumber_app(phase, 0);
		begin_phase(replay, phase, event->type == DEQUEUE ? APP : SF, time, frame);
	} else if (event->type == QUEUE) {
		bool gpu_was_done = phase->stage == APP && buffer->acquired > phase->start;

		renumber_app(phase, frame);
		end_phase(replay, phase, APP, time);
		if (!gpu_was_done)
			begin_phase(replay, phase, GPU, time, frame);
	} else if (event->type == ACQUIRE) {
		end_phase(replay, phase, GPU, time);
	} else if (event->type == PRESENT &&
	    (display = find_phase(replay, &replay->displays, 0, event))) {
		end_phase(replay, phase, SF, time);
		end_phase(replay, display, DISPLAY, time);
		begin_phase(replay, display, DISPLAY, time, frame);
	}
}

static void
add_latency(struct buf *fields, struct text key, int64_t from, int64_t to)
{
	char *at = ev_start_arg(fields, key, NUMBER_SIZE);

	if (at)
		buf_commit(fields, put_nanoseconds(at, to * EV_NS - from * EV_NS));
}

static void
give_event(struct pf_replay *replay, const struct buffer *buffer, int64_t time,
    const Pf__BufferEvent *event)
{
	bool known = event->has_type && event->type < COUNT_OF(event_names);
	struct phase phase = buffer->phase;

	phase.stage = BUFFER;
	phase.frame = event->frame_number;
	phase.start = time;

	struct ev ev =
	    slice_of(replay, &phase, known ? event_names[event->type] : TEXT("unknown_event"));
	ev.duration = event->duration_ns * EV_NS;
	add_latency(&replay->fields, TEXT("queue_to_acquire_time"), buffer->queued,
	    MAX(buffer->queued, buffer->acquired));
	add_latency(
	    &replay->fields, TEXT("acquire_to_latch_time"), buffer->acquired, buffer->latched);
	add_latency(&replay->fields, TEXT("latch_to_present_time"), buffer->latched, time);
	pf_give(replay, &ev, 0, ++replay->serial);
}

void
pf_graphics_play(struct pf_replay *replay, int64_t time, struct str message)
{
	const Pf__GraphicsFrame *frame =
	    arena_unpack(&replay->reader->arena, &pf__graphics_frame__descriptor, message);
	const Pf__BufferEvent *event = frame ? frame->buffer_event : NULL;

	if (!event || !event->has_buffer_id) {
		diag_warn(replay->diag, "pftrace.bad_buffer_events",
		    "a graphics frame event has no buffer id; skipped it");
		return;
	}

	struct buffer *buffer = find_phase(replay, &replay->buffers, event->buffer_id, event);
	if (!buffer)
		return;
	if (event->type == QUEUE)
		buffer->queued = time;
	else if (event->type == ACQUIRE)
		buffer->acquired = time;
	else if (event->type == LATCH)
		buffer->latched = time;
	give_event(replay, buffer, time, event);
	follow_phases(replay, buffer, time, event);
}

static void
finish_phases(struct pf_replay *replay, struct table *table)
{
	for (size_t i = 0; i < table_count(table); i++)
		leave_open(replay, table_at(table, i));
	table_free(table);
}

void
pf_graphics_finish(struct pf_replay *replay)
{
	finish_phases(replay, &replay->buffers);
	finish_phases(replay, &replay->displays);
}
