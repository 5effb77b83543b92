#include "format/spe/stream.h"

#include <inttypes.h>

#include "format/spe/names.h"
#include "format/spe/noting.h"

bool
spe_context_open(struct spe_context *context, struct spe_system system, struct diag *diag)
{
	*context = (struct spe_context){
	    spe_samples_open(system, diag), diag, vector_path(diag), .work = buf_new(diag)};
	return context->samples;
}

void
spe_context_close(struct spe_context *context)
{
	spe_samples_close(context->samples);
	buf_free(&context->work);
}

void
spe_stream_init(struct spe_stream *stream, struct spe_context *context, uint32_t cpu, uint32_t tid)
{
	*stream = (struct spe_stream){.context = context,
	    .cpu = cpu,
	    .tid = tid,
	    .source_names = spe_source_names(0),
	    .timeline = spe_timeline_new(context->diag),
	    .rest = buf_new(context->diag),
	    .sync = context->is_raw ? SPE_AFTER_LOSS : SPE_IN_SYNC};
}

void
spe_stream_free(struct spe_stream *stream)
{
	spe_timeline_free(&stream->timeline);
	buf_free(&stream->rest);
}

void
spe_stream_put_loss(struct spe_stream *stream, const struct spe_loss *loss, uint64_t time)
{
	struct spe_origin origin = {time, stream->cpu, stream->tid, stream->source_names};

	spe_put_loss(stream->context->samples, loss, &origin);
}

/* Marks a loss just after the last record. */
static void
mark_loss(struct spe_stream *stream, struct spe_loss loss)
{
	spe_stream_put_loss(stream, &loss, stream->time ? stream->time : stream->arrival);
}

/* The thread of a record. `running` is the one that the timeline gives. */
ALWAYS_INLINE uint32_t
thread_of(const struct spe_stream *stream, struct spe_record record, uint32_t running)
{
	/* With both, the first is the host's thread and the second a guest's. */
	if (spe_has(record, SPE_CONTEXT_EL2))
		return (uint32_t)spe_payload(record, SPE_CONTEXT_EL2);
	if (spe_has(record, SPE_CONTEXT_EL1))
		return (uint32_t)spe_payload(record, SPE_CONTEXT_EL1);
	return stream->tid == NO_ID ? running : stream->tid;
}

/* False if the record has to wait. */
ALWAYS_INLINE bool
take_record(struct spe_stream *stream, struct spe_record record, uint64_t offset, bool may_wait)
{
	const struct spe_context *context = stream->context;
	struct spe_origin origin = {0, stream->cpu, stream->tid, stream->source_names};
	bool timed = spe_has(record, SPE_TIMESTAMP) && context->clock.is_known;
	uint32_t running;

	if (timed) {
		origin.time = spe_nanoseconds(&context->clock, spe_payload(record, SPE_TIMESTAMP));
		running = spe_timeline_thread(&stream->timeline, origin.time);
	} else {
		const struct spe_run *run =
		    spe_timeline_run(&stream->timeline, offset + record.layout->len);

		origin.time = run && run->time ? run->time : MAX(stream->time, stream->arrival);
		spe_timeline_thread(&stream->timeline, origin.time);
		running = run ? run->tid : NO_ID;
	}
	origin.tid = thread_of(stream, record, running);

	if (!spe_put_sample(context->samples, record, &origin, may_wait))
		return false;
	stream->time = origin.time;
	stream->unknown_packets += record.layout->unknown_packets;
	if (!timed)
		stream->untimed++;
	if (origin.tid == NO_ID)
		stream->threadless++;
	return true;
}

/* Random bytes often parse as a record, so one with no PC must have only known packets. */
static bool
is_sample(struct spe_record record)
{
	return spe_has(record, SPE_PC) ||
	    (spe_has(record, SPE_OPERATION) && !record.layout->unknown_packets);
}

/* After a loss or a search, bytes that parse as a record may be pieces of two others. */
static bool
is_real_record(enum spe_sync sync, struct str bytes, struct spe_record record)
{
	if (sync == SPE_SEARCHING)
		return spe_has(record, SPE_OPERATION);
	return spe_starts_with_pc(bytes) ||
	    (spe_has(record, SPE_PC) && !record.layout->unknown_packets);
}

static void
end_search(struct spe_stream *stream)
{
	if (stream->skipped) {
		diag_count(stream->context->diag, "spe.skipped_bytes", stream->skipped);
		mark_loss(stream, (struct spe_loss){TEXT("unreadable"), stream->skipped});
	}
	stream->skipped = 0;
	stream->sync = SPE_IN_SYNC;
}

/* Passes over bytes that are no record, up to the next that may be one. Returns how many. */
COLD static size_t
skip_unreadable(struct spe_stream *stream, struct str bytes, uint64_t offset)
{
	const struct spe_context *context = stream->context;
	size_t len = 1;

	/* After a loss, the rest of a record is to be expected. */
	if (stream->sync == SPE_IN_SYNC || (stream->sync == SPE_AFTER_LOSS && context->is_raw))
		diag_damage(context->diag, "spe.bad_records",
		    "no valid SPE record at byte %" PRIu64 " of %s; skipped to the next", offset,
		    context->is_raw ? "the input" : "a stream");
	while (len < bytes.len && !spe_starts_with_pc(str_after(bytes, len)))
		len++;
	stream->sync = SPE_SEARCHING;
	stream->skipped += len;
	return len;
}

/* A lone End or Timestamp holds no sample. */
static bool
pass_empty_record(struct spe_stream *stream, struct spe_record record)
{
	const struct spe_context *context = stream->context;

	if (record.layout->present & ~(1U << SPE_TIMESTAMP) || record.layout->unknown_packets)
		return false;
	if (spe_has(record, SPE_TIMESTAMP) && context->clock.is_known)
		stream->time = spe_nanoseconds(&context->clock, spe_payload(record, SPE_TIMESTAMP));
	diag_count_note(context->diag, "spe.empty_records", 1);
	return true;
}

/*
 * True if the bytes start with a sample. Otherwise the layout's length is how many of them to pass
 * over, or 0 to wait for more.
 */
static NOINLINE bool
find_sample(struct spe_stream *stream, struct str bytes, uint64_t offset, struct spe_layout *layout)
{
	struct spe_record record = {bytes.ptr, layout};
	enum spe_parsed parsed = SPE_INVALID;

	if (stream->sync != SPE_SEARCHING || spe_starts_with_pc(bytes))
		parsed = spe_parse(bytes, layout);
	if (parsed == SPE_WHOLE && stream->sync != SPE_IN_SYNC &&
	    is_real_record(stream->sync, bytes, record))
		end_search(stream);
	if (parsed == SPE_WHOLE && stream->sync == SPE_IN_SYNC && is_sample(record))
		return true;
	if (parsed == SPE_INVALID || (parsed == SPE_WHOLE && !pass_empty_record(stream, record)))
		layout->len = skip_unreadable(stream, bytes, offset);
	return false;
}

struct decoding {
	struct spe_stream *stream;
	struct str left;
	uint64_t end; /* the offset after it */
	bool may_wait;
};

/* The next record's layout is sought before a record is taken, since all else must wait for it. */
ALWAYS_INLINE void
decode_on_path(enum vector_path path, struct decoding *decoding)
{
	struct spe_stream *stream = decoding->stream;
	struct spe_layouts *layouts = &stream->context->layouts;
	struct str bytes = spe_after_padding(decoding->left);
	const struct spe_layout *known = NULL;
	struct spe_layout parsed;

	while (bytes.len) {
		uint64_t offset = decoding->end - bytes.len;
		struct spe_record record = {bytes.ptr, known ? known : &parsed};

		if (!known) {
			bool may_be_known =
			    stream->sync == SPE_IN_SYNC && bytes.len >= SPE_USUAL_SIZE;

			if (may_be_known && (known = spe_layouts_find(path, layouts, bytes.ptr)))
				continue;
			if (!find_sample(stream, bytes, offset, &parsed)) {
				if (!parsed.len)
					break;
				bytes = spe_after_padding(str_after(bytes, parsed.len));
				continue;
			}
			if (may_be_known)
				spe_layouts_add(layouts, record);
		}

		struct str rest = spe_after_padding(str_after(bytes, record.layout->len));
		known =
		    rest.len >= SPE_USUAL_SIZE ? spe_layouts_find(path, layouts, rest.ptr) : NULL;
		if (!take_record(stream, record, offset, decoding->may_wait)) {
			stream->is_waiting = true;
			break;
		}
		bytes = rest;
	}
	decoding->left = bytes;
}

VECTOR_VERSIONS(versions, decode_on_path, struct decoding *);

/* Decodes bytes that end at offset `end`, and returns what is left of them. */
static struct str
decode_records(struct spe_stream *stream, struct str bytes, uint64_t end, bool may_wait)
{
	struct decoding decoding = {stream, bytes, end, may_wait};

	stream->context->samples->next.tid = UINT64_MAX;
	versions[stream->context->path](&decoding);
	return decoding.left;
}

/* The next bytes do not continue these, so the record that these begin is lost. */
static void
drop_unfinished(struct spe_stream *stream, struct str bytes)
{
	if (bytes.len && !stream->context->is_raw)
		diag_warn(stream->context->diag, "spe.cut_records",
		    "dropped a record whose end is missing");
	end_search(stream);
	stream->sync = SPE_AFTER_LOSS;
}

static void
take_break(struct spe_stream *stream, size_t dropped)
{
	const struct spe_break *interruption = spe_queue_first(&stream->timeline.breaks);

	if (interruption->lost_data)
		spe_stream_put_loss(
		    stream, &(struct spe_loss){TEXT("truncated"), dropped}, interruption->time);
	else if (dropped)
		mark_loss(stream, (struct spe_loss){TEXT("restart"), dropped});
	stream->timeline.breaks.taken += sizeof *interruption;
}

/* Decodes bytes that end at stream->end, and returns what is left of them. */
static struct str
decode_between_breaks(struct spe_stream *stream, struct str bytes, bool may_wait)
{
	const struct spe_break *next;

	while ((next = spe_queue_first(&stream->timeline.breaks)) != NULL &&
	    next->offset <= stream->end) {
		uint64_t after = stream->end - next->offset;
		struct str left = {0};

		if (after <= bytes.len) {
			struct str before = {bytes.ptr, bytes.len - (size_t)after};

			left = decode_records(stream, before, next->offset, may_wait);
			if (stream->is_waiting)
				return str_after(bytes, before.len - left.len);
			drop_unfinished(stream, left);
			bytes = str_after(bytes, before.len);
		}
		take_break(stream, left.len);
	}
	return decode_records(stream, bytes, stream->end, may_wait);
}

void
spe_stream_decode(struct spe_stream *stream, struct str bytes, size_t padding, bool may_wait)
{
	struct buf *work = &stream->context->work;
	size_t zeros = 0;

	while (zeros < MIN(padding, bytes.len) && !bytes.ptr[bytes.len - zeros - 1])
		zeros++;
	if (bytes.len)
		stream->zeros = zeros;
	bytes.len -= zeros;
	stream->end += bytes.len;
	stream->is_waiting = false;
	if (stream->rest.len) {
		work->len = 0;
		buf_add(work, buf_str(&stream->rest));
		buf_add(work, bytes);
		bytes = buf_str(work);
	}

	struct str left = decode_between_breaks(stream, bytes, may_wait);
	if (stream->rest.capacity > SPE_RECORD_LIMIT)
		buf_free(&stream->rest);
	stream->rest.len = 0;
	if (left.len)
		buf_add(&stream->rest, left);
	spe_timeline_run(&stream->timeline, stream->end - left.len);
}

/* Takes this many of the zeros that might have been padding as data. */
static void
accept_zeros(struct spe_stream *stream, size_t count)
{
	static const char zeros[SPE_MOST_PADDING + SCAN_SLACK];

	spe_stream_decode(stream, (struct str){zeros, count}, 0, false);
	stream->zeros = 0;
}

/* Where no next buffer says how many zeros were padding, the end of an AUX record may. */
static void
decide_padding(struct spe_stream *stream)
{
	const struct spe_queue *runs = &stream->timeline.runs;
	uint64_t padded_end = stream->end + stream->zeros;
	uint64_t end = padded_end;

	for (size_t at = runs->taken; at < runs->items.len; at += sizeof(struct spe_run)) {
		const struct spe_run *run = (const void *)(runs->items.data + at);

		if (run->start >= padded_end)
			break;
		if (run->end > padded_end) {
			end = MAX(run->start, stream->end);
			break;
		}
		if (run->end >= stream->end)
			end = run->end;
	}
	accept_zeros(stream, (size_t)(end - stream->end));
}

static void
mark_gap(struct spe_stream *stream, uint64_t missing)
{
	struct diag *diag = stream->context->diag;

	diag_warn(diag, "spe.gaps", "%" PRIu64 " bytes of SPE data are missing", missing);
	diag_count(diag, "spe.lost_bytes", missing);
	mark_loss(stream, (struct spe_loss){TEXT("gap"), missing + stream->rest.len});
}

void
spe_stream_seek(struct spe_stream *stream, uint64_t offset)
{
	if (offset >= stream->end && offset - stream->end <= stream->zeros) {
		accept_zeros(stream, (size_t)(offset - stream->end));
		return;
	}
	decide_padding(stream);
	drop_unfinished(stream, buf_str(&stream->rest));
	if (offset > stream->end) {
		mark_gap(stream, offset - stream->end);
	} else {
		diag_warn(stream->context->diag, "spe.overlaps",
		    "buffers overlap, as snapshots can; some samples may come twice");
		mark_loss(stream, (struct spe_loss){TEXT("overlap"), stream->rest.len});
	}
	stream->rest.len = 0;
	stream->end = offset;
}

void
spe_stream_halve_timeline(struct spe_stream *stream)
{
	const struct spe_queue *breaks = &stream->timeline.breaks;
	size_t middle = breaks->taken + (breaks->items.len - breaks->taken) / 2;

	while (breaks->taken < middle)
		take_break(stream, 0);
	spe_timeline_halve(&stream->timeline);
}

/* A raw buffer may be a fragment that someone wants to read, so the mark shows what there is. */
static void
mark_cut(struct spe_stream *stream)
{
	struct spe_loss loss = {TEXT("cut"), stream->rest.len};
	struct spe_layout layout;

	if (stream->context->is_raw &&
	    spe_parse(buf_str(&stream->rest), &layout) == SPE_UNFINISHED &&
	    layout.present >> SPE_PC & 1)
		loss.partial = (struct spe_record){stream->rest.data, &layout};
	mark_loss(stream, loss);
}

bool
spe_stream_finish(struct spe_stream *stream)
{
	struct diag *diag = stream->context->diag;

	decide_padding(stream);
	drop_unfinished(stream, buf_str(&stream->rest));

	bool has_gap = stream->timeline.announced > stream->end;
	if (has_gap)
		mark_gap(stream, stream->timeline.announced - stream->end);
	else if (stream->rest.len)
		mark_cut(stream);
	while (spe_queue_first(&stream->timeline.breaks))
		take_break(stream, 0);
	diag_count(diag, "spe.unknown_packets", stream->unknown_packets);
	diag_count_note(diag, "spe.no_timestamp", stream->untimed);
	diag_count_note(diag, "spe.no_thread", stream->threadless);
	return !has_gap && !stream->rest.len;
}
