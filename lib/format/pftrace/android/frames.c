/* A frame's arguments, with Perfetto's names and words; and the way back to its message. */
#include "format/pftrace/android/frames.h"

#include "ev/fields.h"
#include "proto/message.h"

enum {
	JANK_NONE = 1,
	JANK_SF_SCHEDULING = 2,
	JANK_PREDICTION = 4,
	JANK_DISPLAY_HAL = 8,
	JANK_SF_CPU = 16,
	JANK_SF_GPU = 32,
	JANK_APP_DEADLINE = 64,
	JANK_BUFFER_STUFFING = 128,
	JANK_UNKNOWN = 256,
	JANK_SF_STUFFING = 512,
	JANK_DROPPED = 1024,
	JANK_NON_ANIMATING = 2048,
	JANK_APP_JITTER = 4096,
	JANK_DISPLAY_OFF = 8192,
	JANK_MODE_CHANGE = 16384,
	JANK_POWER_CHANGE = 32768,

	JANKS_KNOWN = 2 * JANK_POWER_CHANGE - 1,
	JANKS_OF_APP = JANK_APP_DEADLINE | JANK_UNKNOWN | JANK_APP_JITTER,
	JANKS_OF_SF =
	    JANK_SF_SCHEDULING | JANK_PREDICTION | JANK_DISPLAY_HAL | JANK_SF_CPU | JANK_SF_GPU,
};

enum { FRAME_TOKEN = 2, SURFACE_DISPLAY_TOKEN = 3, SURFACE_LAYER = 5 };
enum { PRESENT_DROPPED = 4, SEVERITY_NONE = 1 };

static const struct {
	uint32_t bit;
	const char *name;
} janks[] = {
    {JANK_SF_SCHEDULING, "SurfaceFlinger Scheduling"},
    {JANK_PREDICTION, "Prediction Error"},
    {JANK_DISPLAY_HAL, "Display HAL"},
    {JANK_SF_CPU, "SurfaceFlinger CPU Deadline Missed"},
    {JANK_SF_GPU, "SurfaceFlinger GPU Deadline Missed"},
    {JANK_APP_DEADLINE, "App Deadline Missed"},
    {JANK_APP_JITTER, "App Resynced Jitter"},
    {JANK_BUFFER_STUFFING, "Buffer Stuffing"},
    {JANK_UNKNOWN, "Unknown Jank"},
    {JANK_SF_STUFFING, "SurfaceFlinger Stuffing"},
    {JANK_DROPPED, "Dropped Frame"},
    {JANK_NON_ANIMATING, "Non Animating"},
    {JANK_DISPLAY_OFF, "Display not ON"},
    {JANK_MODE_CHANGE, "ModeChange in progress"},
    {JANK_POWER_CHANGE, "PowerModeChange in progress"},
};

static const char *const presents[] = {"Unspecified Present", "On-time Present", "Late Present",
    "Early Present", "Dropped Frame", "Unknown Present", NULL};
static const char *const predictions[] = {
    "Unspecified Prediction", "Valid Prediction", "Expired Prediction", "Unknown Prediction", NULL};
static const char *const severities[] = {"Unknown", "None", "Partial", "Full", NULL};
static const char *const fences[] = {
    "Unknown", "Latched Signaled", "Latched Unsignaled", "Delayed Latch Fence Unsignaled", NULL};
static const char *const answers[] = {"No", "Yes", NULL};
static const char *const plain_masks[] = {"Unspecified", "None", NULL};

enum form { AS_NUMBER, AS_FLOAT, AS_WORD, AS_MASK, AS_TAG };

/* What an argument is when its field is absent. */
enum absence { IS_ZERO, IS_LEFT_OUT, IS_UNSPECIFIED, FOLLOWS_MASK };

/* In the order of the output. A tag is made from the mask and the present type before it. */
static const struct argument {
	struct text key;
	uint8_t numbers[2]; /* in a DisplayFrame and in a SurfaceFrame; 0 for none */
	enum form form;
	const char *const *words;
	enum absence absence;
} arguments[] = {
    {TEXT_INIT("Present type"), {4, 6}, AS_WORD, presents},
    {TEXT_INIT("On time finish"), {5, 7}, AS_NUMBER},
    {TEXT_INIT("GPU composition"), {6, 8}, AS_NUMBER},
    {TEXT_INIT("Jank type"), {7, 9}, AS_MASK},
    {TEXT_INIT("Jank severity type"), {9, 12}, AS_WORD, severities, FOLLOWS_MASK},
    {TEXT_INIT("Prediction type"), {8, 10}, AS_WORD, predictions},
    {TEXT_INIT("Jank tag"), {7, 9}, AS_TAG},
    {TEXT_INIT("Present Delay (ms)"), {10, 13}, AS_FLOAT},
    {TEXT_INIT("Jank Severity Score"), {11, 15}, AS_FLOAT},
    {TEXT_INIT("Present type (experimental)"), {13, 17}, AS_WORD, presents},
    {TEXT_INIT("Jank type (experimental)"), {12, 16}, AS_MASK},
    {TEXT_INIT("Jank tag (experimental)"), {12, 16}, AS_TAG},
    {TEXT_INIT("Jank Metadata (debugging only)"), {14, 18}, AS_FLOAT},
    {TEXT_INIT("Is Buffer?"), {0, 11}, AS_WORD, answers, IS_UNSPECIFIED},
    {TEXT_INIT("Vsync Resynced Jitter (ms)"), {0, 14}, AS_FLOAT},
    {TEXT_INIT("Latched fence state"), {0, 19}, AS_WORD, fences, IS_LEFT_OUT},
    {TEXT_INIT("Animation Time (ms)"), {0, 20}, AS_FLOAT, NULL, IS_LEFT_OUT},
    {TEXT_INIT("Latched unsignaled count"), {15, 0}, AS_NUMBER, NULL, IS_LEFT_OUT},
    {TEXT_INIT("Addressable unsignaled latch count"), {16, 0}, AS_NUMBER, NULL, IS_LEFT_OUT},
};

/* False if the frame lacks the field. A float comes as its bits. */
static bool
get_field(const ProtobufCMessage *frame, unsigned number, uint64_t *value)
{
	const ProtobufCFieldDescriptor *field =
	    protobuf_c_message_descriptor_get_field(frame->descriptor, number);
	const char *at = (const char *)frame + field->offset;

	*value = field->type == PROTOBUF_C_TYPE_INT64 ? load_u64(at) : load_u32(at);
	return load_u32((const char *)frame + field->quantifier_offset) != 0;
}

/* A value with no word stays a number. */
static void
add_word(struct buf *fields, struct text key, const char *const *words, uint64_t value)
{
	for (uint64_t i = 0; words[i]; i++) {
		if (i == value) {
			ev_add_string(fields, key, str_from(words[i]));
			return;
		}
	}
	ev_add_uint(fields, key, value);
}

static void
add_mask(struct buf *fields, struct text key, uint64_t mask)
{
	const char *separator = "";

	if (mask <= JANK_NONE) {
		add_word(fields, key, plain_masks, mask);
		return;
	}
	ev_add_text(fields, key, TEXT(""));
	for (size_t i = 0; i < COUNT_OF(janks); i++) {
		if (mask & janks[i].bit) {
			buf_add(fields, str_from(separator));
			buf_add(fields, str_from(janks[i].name));
			separator = ", ";
		}
	}
	if (mask > JANKS_KNOWN) {
		buf_add(fields, str_from(separator));
		text_add_uint(fields, mask & ~(uint64_t)JANKS_KNOWN);
	}
}

static struct text
tag_of(uint64_t mask, uint64_t present, bool is_surface)
{
	if (!mask)
		return TEXT("Unspecified");
	if (mask & (is_surface ? JANKS_OF_APP : JANKS_OF_SF))
		return TEXT("Self Jank");
	if (mask & JANKS_OF_SF)
		return TEXT("Other Jank");
	if (is_surface && mask == JANK_BUFFER_STUFFING)
		return TEXT("Buffer Stuffing");
	if (mask == JANK_SF_STUFFING)
		return TEXT("SurfaceFlinger Stuffing");
	if (is_surface ? present == PRESENT_DROPPED : mask == JANK_DROPPED)
		return TEXT("Dropped Frame");
	if (mask == JANK_NON_ANIMATING || mask == JANK_DISPLAY_OFF || mask == JANK_POWER_CHANGE)
		return TEXT("Non-perceivable Jank");
	return mask > JANKS_KNOWN ? TEXT("Unknown Jank") : TEXT("No Jank");
}

void
pf_add_jank(struct buf *fields, const ProtobufCMessage *frame)
{
	bool is_surface = frame->descriptor == &pf__surface_frame__descriptor;
	uint64_t mask = 0;
	uint64_t present = 0;

	for (const struct argument *arg = arguments; arg < arguments + COUNT_OF(arguments); arg++) {
		uint64_t value;

		if (!arg->numbers[is_surface])
			continue;

		bool is_absent = !get_field(frame, arg->numbers[is_surface], &value);
		if (is_absent && arg->absence == IS_LEFT_OUT)
			continue;
		if (is_absent && arg->absence == FOLLOWS_MASK && mask == JANK_NONE)
			value = SEVERITY_NONE;
		if (arg->words == presents)
			present = value;
		if (is_absent && arg->absence == IS_UNSPECIFIED)
			ev_add_text(fields, arg->key, TEXT("Unspecified"));
		else if (arg->form == AS_WORD)
			add_word(fields, arg->key, arg->words, value);
		else if (arg->form == AS_MASK)
			add_mask(fields, arg->key, mask = value);
		else if (arg->form == AS_TAG)
			ev_add_text(fields, arg->key, tag_of(mask, present, is_surface));
		else if (arg->form == AS_FLOAT)
			ev_add_double(fields, arg->key, float_of_bits(value));
		else
			ev_add_int(fields, arg->key, (int64_t)value);
	}
}

static bool
parse_word(struct str text, const char *const *words, uint64_t *value)
{
	for (*value = 0; words[*value]; ++*value) {
		if (str_equal(text, str_from(words[*value])))
			return true;
	}
	return parse_uint(text, value);
}

static bool
parse_mask(struct str text, uint64_t *mask)
{
	uint64_t unknown = 0;

	if (parse_word(text, plain_masks, mask))
		return true;
	*mask = 0;
	for (size_t i = 0; i < COUNT_OF(janks); i++) {
		if (str_starts(text, str_from(janks[i].name))) {
			*mask |= janks[i].bit;
			text = str_after(text, strlen(janks[i].name));
			text = str_after(text, str_starts(text, STR(", ")) ? 2 : 0);
		}
	}
	if (text.len && !parse_uint(text, &unknown))
		return false;
	*mask |= unknown;
	return true;
}

static bool
pack_float(struct buf *to, unsigned number, struct str text)
{
	double value;

	if (!parse_double(text, &value))
		return false;
	pb_add_fixed(to, number, STR_OF((float){(float)value}));
	return true;
}

/* Appends an argument as a field of a frame. False if it is none of a frame's. */
static bool
pack_jank(struct buf *to, const struct ev_field *field, bool is_surface)
{
	const struct argument *arg = arguments;
	struct str text = text_str(field->value);
	uint64_t value;

	while (arg < arguments + COUNT_OF(arguments) && !text_equal(arg->key, field->key))
		arg++;
	if (arg == arguments + COUNT_OF(arguments) || !arg->numbers[is_surface])
		return false;
	if (arg->form == AS_TAG ||
	    (arg->absence == IS_UNSPECIFIED && str_equal(text, STR("Unspecified"))))
		return true;
	if (arg->form == AS_FLOAT)
		return pack_float(to, arg->numbers[is_surface], text);
	if (arg->form == AS_MASK       ? !parse_mask(text, &value)
		: arg->form == AS_WORD ? !parse_word(text, arg->words, &value)
				       : !parse_int(text, (int64_t *)&value))
		return false;
	pb_add_number(to, arg->numbers[is_surface], value);
	return true;
}

static bool
pack_token(struct buf *message, uint32_t number, struct text digits)
{
	int64_t token;

	if (!parse_int(text_str(digits), &token))
		return false;
	pb_add_number(message, number, (uint64_t)token);
	return true;
}

enum pf_frame_kind
pf_frame_pack(const struct ev *ev, struct buf *message, struct buf *scratch)
{
	if (ev->kind != EV_SLICE || !pf_is_on_timeline(ev))
		return FRAME_NONE;

	struct text display = ev_find_field(ev->fields, TEXT(FRAME_DISPLAY_TOKEN));
	struct text surface = ev_find_field(ev->fields, TEXT(FRAME_SURFACE_TOKEN));
	bool is_actual = text_equal(ev->track, TEXT(FRAME_ACTUAL_TRACK));
	bool is_surface = surface.ptr != NULL;
	struct ev_field field;

	message->len = 0;
	if (!text_equal(ev->name, is_surface ? surface : display) ||
	    !pack_token(message, FRAME_TOKEN, ev->name) ||
	    (is_surface && !pack_token(message, SURFACE_DISPLAY_TOKEN, display)))
		return FRAME_NONE;
	for (struct text rest = ev->fields; ev_next_field(&rest, &field);) {
		if (field.value.ptr == display.ptr || field.value.ptr == surface.ptr ||
		    text_equal(field.key, TEXT("@lane")) || text_equal(field.key, TEXT("@open")))
			continue;
		if (is_surface && text_equal(field.key, TEXT(FRAME_LAYER)))
			pb_add_bytes(
			    message, SURFACE_LAYER, text_bytes(ev_unquoted(field.value), scratch));
		else if (!is_actual || !pack_jank(message, &field, is_surface))
			return FRAME_NONE;
	}
	if (is_surface)
		return is_actual ? FRAME_ACTUAL_SURFACE : FRAME_EXPECTED_SURFACE;
	return is_actual ? FRAME_ACTUAL_DISPLAY : FRAME_EXPECTED_DISPLAY;
}
