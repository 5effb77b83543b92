/*
 * Each track becomes a profile: evented for slices, and sampled for samples. Frames are opened and
 * closed by name, so speedscope never has to add a duration to a time to learn the nesting.
 */
#include "ev/millisecond.h"
#include "format/speedscope/speedscope.h"
#include "stacks/call_profile.h"
#include "store/spool.h"
#include "json/json.h"

struct encoder {
	struct call_profile *profile;
	struct output *out;
	struct buf places; /* by frame: its place in the file's list plus 1, once it is used */
	struct buf frames; /* that list */
	struct buf path, text, bytes;
	struct millisecond latest;
	uint64_t profiles, heaviest;
	ev_weight heaviest_weight;

	/* Of the profile in hand. */
	bool is_empty;
	ev_weight end, weight;
	uint32_t open; /* the node whose frames are */
	struct spool weights;
};

static void
add_text(struct encoder *encoder, struct text text)
{
	if (json_add_string(&encoder->out->buf, text_bytes(text, &encoder->bytes)))
		diag_warn(encoder->out->diag, "speedscope.not_utf8",
		    "a name is not UTF-8, which JSON must be; replaced the bad bytes");
}

static void
add_weight(struct buf *to, struct str before, ev_weight weight)
{
	char *at = buf_room(to, before.len + NUMBER_SIZE);

	if (at)
		buf_commit(to, put_weight(put_bytes(at, before.ptr, before.len), weight));
}

ALWAYS_INLINE char *
put_frame_number(struct encoder *encoder, char *to, uint32_t node)
{
	uint32_t frame = call_tree_node(encoder->profile->tree, node)->frame;
	uint32_t *place = BUF_SLOT(&encoder->places, uint32_t, frame);

	if (place && !*place) {
		BUF_PUSH(&encoder->frames, frame);
		*place = (uint32_t)BUF_COUNT(&encoder->frames, uint32_t);
	}
	return put_uint(to, place ? *place - 1 : 0);
}

/* Where to write up to `room` bytes of the next item of a list, or NULL. */
ALWAYS_INLINE char *
start_item(struct encoder *encoder, size_t room)
{
	char *to = buf_room(&encoder->out->buf, sizeof ",\n" + room);

	if (!to)
		return NULL;
	*to = ',';
	to += !encoder->is_empty;
	encoder->is_empty = false;
	return PUT(to, "\n");
}

ALWAYS_INLINE void
write_event(struct encoder *encoder, bool opens, uint32_t node, ev_time time)
{
	char *to = start_item(encoder, 3 * (size_t)NUMBER_SIZE);
	uint32_t ps;

	if (!to)
		return;
	to = opens ? PUT(to, "{\"type\":\"O\",\"frame\":") : PUT(to, "{\"type\":\"C\",\"frame\":");
	to = PUT(put_frame_number(encoder, to, node), ",\"at\":");

	char *after =
	    time <= EV_TIME_MAX ? put_whole_microseconds(&encoder->latest, to, time, &ps) : NULL;
	to =
	    after ? put_fraction(put_triple(after, ps / 1000), ps % 1000, 0) : put_weight(to, time);
	buf_commit(&encoder->out->buf, PUT(to, "}"));
	output_tick(encoder->out);
}

/* Nearly all steps open or close one frame. */
static void
write_events(struct encoder *encoder, const struct call_step *step)
{
	const struct call_tree *tree = encoder->profile->tree;
	uint32_t open = encoder->open;

	if (open != step->root)
		encoder->weight += step->time - encoder->end;
	encoder->end = step->time;
	encoder->open = step->node;
	if (call_tree_node(tree, step->node)->parent == open) {
		write_event(encoder, true, step->node, step->time);
		return;
	}

	uint32_t shared = call_tree_path(tree, step->node, open, &encoder->path);
	for (; open != shared; open = call_tree_node(tree, open)->parent)
		write_event(encoder, false, open, step->time);
	for (; encoder->path.len; BUF_POP(&encoder->path, uint32_t))
		write_event(encoder, true, *BUF_LAST(&encoder->path, uint32_t), step->time);
}

static void
write_sample(struct encoder *encoder, const struct call_step *step)
{
	struct buf *path = &encoder->path;

	if (step->weight < 0)
		diag_warn(encoder->out->diag, "speedscope.negative_weights",
		    "left out a sample with a negative weight, which speedscope refuses");
	if (step->weight <= 0 || step->node == step->root)
		return;
	call_tree_path(encoder->profile->tree, step->node, step->root, path);

	char *to =
	    start_item(encoder, BUF_COUNT(path, uint32_t) * sizeof "4294967295" + NUMBER_SIZE);
	if (!to)
		return;
	for (char mark = '['; path->len; BUF_POP(path, uint32_t), mark = ',') {
		*to = mark;
		to = put_frame_number(encoder, to + 1, *BUF_LAST(path, uint32_t));
	}
	buf_commit(&encoder->out->buf, PUT(to, "]"));
	SPOOL_ADD(&encoder->weights, step->weight);
	encoder->end = encoder->weight += step->weight;
	output_tick(encoder->out);
}

/* Its name is in `text`. */
static void
start_profile(struct encoder *encoder)
{
	const struct call_profile *profile = encoder->profile;
	struct buf *to = &encoder->out->buf;

	buf_add(to, encoder->profiles++ ? STR(",\n{\"name\":") : STR("\n{\"name\":"));
	add_text(encoder,
	    encoder->text.len	    ? text_in(&encoder->text)
		: profile->type.len ? profile->type
				    : TEXT("profile"));
	buf_add(to, STR(",\"unit\":"));
	add_text(encoder,
	    text_equal(profile->unit, EV_UNIT_TIME)	   ? TEXT("nanoseconds")
		: text_equal(profile->unit, EV_UNIT_BYTES) ? EV_UNIT_BYTES
							   : TEXT("none"));
	buf_add(to,
	    profile->is_slices ? STR(",\"type\":\"evented\",\"events\":[")
			       : STR(",\"type\":\"sampled\",\"samples\":["));
	encoder->is_empty = true;
	encoder->end = encoder->weight = 0;
}

static void
end_profile(struct encoder *encoder)
{
	struct buf *to = &encoder->out->buf;
	struct str comma = STR("");

	if (!encoder->profile->is_slices)
		buf_add(to, STR("],\n\"weights\":["));
	for (const ev_weight *weight; (weight = SPOOL_TAKE(&encoder->weights, ev_weight));) {
		add_weight(to, comma, *weight);
		comma = STR(",");
		output_tick(encoder->out);
	}
	spool_free(&encoder->weights);
	add_weight(to, STR("],\n\"startValue\":0,\"endValue\":"), encoder->end);
	buf_add_byte(to, '}');
	if (encoder->weight > encoder->heaviest_weight) {
		encoder->heaviest_weight = encoder->weight;
		encoder->heaviest = encoder->profiles - 1;
	}
}

static void
write_profiles(struct encoder *encoder)
{
	struct call_profile *profile = encoder->profile;
	struct call_step step;
	bool has_step = call_profile_next_step(profile, &step);

	/* speedscope cannot open a file with no profile, so there is always one. */
	do {
		uint32_t track = has_step ? step.track : 0;

		encoder->text.len = 0;
		if (has_step)
			call_profile_title(profile, track, &encoder->text);
		start_profile(encoder);
		encoder->open = has_step ? step.root : 0;
		for (; has_step && step.track == track;
		     has_step = call_profile_next_step(profile, &step))
			(profile->is_slices ? write_events : write_sample)(encoder, &step);
		end_profile(encoder);
	} while (has_step);
}

static void
write_frame(struct encoder *encoder, struct call_frame frame)
{
	struct buf *to = &encoder->out->buf;

	text_keep(&encoder->text, frame.name);
	if (encoder->profile->options->lines) {
		encoder->text.len = 0;
		call_frame_add_label(&encoder->text, frame);
	}

	char *start = start_item(encoder, NUMBER_SIZE);
	if (start)
		buf_commit(to, PUT(start, "{\"name\":"));
	add_text(encoder, text_in(&encoder->text));

	uint64_t line = ev_take_line(&frame.source);
	if (frame.source.len) {
		buf_add(to, STR(",\"file\":"));
		add_text(encoder, frame.source);
	}
	if (line) {
		buf_add(to, STR(",\"line\":"));
		text_add_uint(to, line);
	}
	buf_add_byte(to, '}');
	output_tick(encoder->out);
}

static void
write_file(struct call_profile *profile, struct output *out, const void *context)
{
	struct diag *diag = out->diag;
	struct encoder encoder = {profile, out, .weights = spool_new(diag)};

	(void)context;
	encoder.places = encoder.frames = encoder.path = encoder.text = encoder.bytes =
	    buf_new(diag);
	buf_add(&out->buf,
	    STR("{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
		"\"exporter\":\"evtools\",\"profiles\":["));
	write_profiles(&encoder);
	buf_add(&out->buf, STR("],\n\"activeProfileIndex\":"));
	text_add_uint(&out->buf, encoder.heaviest);
	buf_add(&out->buf, STR(",\"shared\":{\"frames\":["));
	encoder.is_empty = true;
	BUF_EACH (const uint32_t, frame, &encoder.frames)
		write_frame(&encoder, call_tree_frame_at(profile->tree, *frame));
	buf_add(&out->buf, STR("]}}\n"));
	BUFS_FREE(&encoder.places, &encoder.frames, &encoder.path, &encoder.text, &encoder.bytes);
}

struct ev_sink *
speedscope_open(struct output *out, const void *options)
{
	return call_profile_open(options,
	    &(struct call_writer){write_file, .detail = CALL_FILES, .needs_times = true}, out);
}
