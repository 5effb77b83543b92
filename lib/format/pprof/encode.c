/* A frame of the tree is a location with one line, and its id is the frame's number plus 1. */
#include "format/pprof/names.h"
#include "format/pprof/numbers.h"
#include "format/pprof/pprof.h"
#include "proto/message.h"
#include "stacks/call_profile.h"

#define ONLY_MAPPING 1

struct encoder {
	const struct call_profile *profile;
	struct output *out;
	struct interner strings;
	struct interner functions; /* by the indexes of name and file */
	struct buf is_written; /* by frame */
	struct buf message, inner, label, bytes;
	ev_weight remainder;
};

/* Fields may come in any order, so a string is written when it is first used. */
static uint32_t
string_index(struct encoder *encoder, struct text text)
{
	uint32_t count = interner_count(&encoder->strings);
	uint32_t index = interner_add(&encoder->strings, text_str(text));

	if (index == count)
		pb_add_bytes(&encoder->out->buf, PROFILE_STRING, text_bytes(text, &encoder->bytes));
	return index;
}

static void
write_head(struct encoder *encoder)
{
	const struct call_profile *profile = encoder->profile;
	bool is_time = text_equal(profile->unit, EV_UNIT_TIME);
	bool is_count = text_equal(profile->unit, EV_UNIT_SAMPLES);
	struct text type = profile->type.len ? profile->type
	    : is_time			     ? TEXT("time")
					     : profile->unit;
	struct text unit = is_time ? TEXT("nanoseconds") : is_count ? TEXT("count") : profile->unit;

	(void)string_index(encoder, TEXT(""));
	pb_add_number(&encoder->message, VALUE_TYPE, string_index(encoder, type));
	pb_add_number(&encoder->message, VALUE_UNIT, string_index(encoder, unit));
	pb_move(&encoder->out->buf, PROFILE_SAMPLE_TYPE, &encoder->message);

	/* This keeps pprof from looking for a program to take the names from. */
	pb_add_number(&encoder->message, MAPPING_ID, ONLY_MAPPING);
	pb_add_number(&encoder->message, MAPPING_HAS_FUNCTIONS, true);
	pb_add_number(&encoder->message, MAPPING_HAS_FILES, true);
	pb_add_number(&encoder->message, MAPPING_HAS_LINES, true);
	pb_move(&encoder->out->buf, PROFILE_MAPPING, &encoder->message);
}

static uint32_t
function_id(struct encoder *encoder, struct text name, struct text file)
{
	uint32_t key[2];

	key[0] = string_index(encoder, name);
	key[1] = string_index(encoder, file);

	uint32_t count = interner_count(&encoder->functions);
	uint32_t id = interner_add(&encoder->functions, STR_OF(key)) + 1;
	if (id > count) {
		pb_add_number(&encoder->message, FUNCTION_ID, id);
		pb_add_number(&encoder->message, FUNCTION_NAME, key[0]);
		/* pprof demangles only a name that is also the system name. */
		if (!pprof_would_shorten(text_str(name)))
			pb_add_number(&encoder->message, FUNCTION_SYSTEM_NAME, key[0]);
		pb_add_number(&encoder->message, FUNCTION_FILE, key[1]);
		pb_move(&encoder->out->buf, PROFILE_FUNCTION, &encoder->message);
	}
	return id;
}

static void
write_location(struct encoder *encoder, uint32_t number)
{
	bool *is_written = BUF_SLOT(&encoder->is_written, bool, number);

	if (!is_written || *is_written)
		return;
	*is_written = true;

	struct call_frame frame = call_tree_frame_at(encoder->profile->tree, number);
	if (encoder->profile->options->lines) {
		encoder->label.len = 0;
		call_frame_add_label(&encoder->label, frame);
		frame.name = text_in(&encoder->label);
	}

	uint64_t line = ev_take_line(&frame.source);
	pb_add_number(
	    &encoder->inner, LINE_FUNCTION, function_id(encoder, frame.name, frame.source));
	pb_add_number(&encoder->inner, LINE_NUMBER, line);
	pb_add_number(&encoder->message, LOCATION_ID, number + 1ULL);
	pb_add_number(&encoder->message, LOCATION_MAPPING, ONLY_MAPPING);
	pb_move(&encoder->message, LOCATION_LINE, &encoder->inner);
	pb_move(&encoder->out->buf, PROFILE_LOCATION, &encoder->message);
}

/* What rounding takes from one stack goes to the next, so that the total holds. */
static int64_t
value_of(struct encoder *encoder, ev_weight weight)
{
	ev_weight whole = ev_round_weight(weight + encoder->remainder);

	encoder->remainder += weight - whole;
	whole /= EV_WEIGHT_ONE;
	if (whole > INT64_MAX || whole < INT64_MIN)
		diag_damage(encoder->out->diag, "pprof.huge_weights",
		    "a stack weighs more than pprof's 64 bits can hold; wrote the most that they "
		    "can");
	return (int64_t)MAX(MIN(whole, INT64_MAX), INT64_MIN);
}

static void
write_sample(struct encoder *encoder, const struct call_tree_node *node, ev_weight self)
{
	int64_t value = value_of(encoder, self);

	for (; node->parent; node = call_tree_node(encoder->profile->tree, node->parent))
		pb_add_varint(&encoder->inner, node->frame + 1ULL);
	pb_move(&encoder->message, SAMPLE_LOCATION, &encoder->inner);
	pb_add_number(&encoder->message, SAMPLE_VALUE, (uint64_t)value);
	pb_move(&encoder->out->buf, PROFILE_SAMPLE, &encoder->message);
}

static void
write_profile(struct call_profile *profile, struct output *out, const void *context)
{
	struct encoder encoder = {profile, out, interner_new(out->diag), interner_new(out->diag)};
	struct call_walk walk = call_walk_start(profile->tree, profile->root, CALL_BY_NAME);

	(void)context;
	encoder.is_written = encoder.message = encoder.inner = buf_new(out->diag);
	encoder.label = encoder.bytes = buf_new(out->diag);
	write_head(&encoder);
	while (call_walk_next(&walk)) {
		if (walk.leaving)
			continue;

		const struct call_tree_node *node = call_tree_node(profile->tree, walk.node);
		ev_weight self = call_tree_self(profile->tree, walk.node);
		write_location(&encoder, node->frame);
		if (self)
			write_sample(&encoder, node, self);
		output_tick(out);
	}
	call_walk_free(&walk);
	interner_free(&encoder.strings);
	interner_free(&encoder.functions);
	BUFS_FREE(
	    &encoder.is_written, &encoder.message, &encoder.inner, &encoder.label, &encoder.bytes);
}

struct ev_sink *
pprof_open(struct output *out, const void *given)
{
	/* The lines of a function that calls itself would keep its frames from merging. */
	bool merges = EV_OPTIONS(struct call_options, given)->merges_recursion;

	return call_profile_open(given,
	    &(struct call_writer){write_profile, .detail = merges ? CALL_FILES : CALL_LINES}, out);
}
