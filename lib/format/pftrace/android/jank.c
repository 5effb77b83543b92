#include "format/pftrace/android/jank.h"

#include "ev/fields.h"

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

	JANKS_OF_APP = JANK_APP_DEADLINE | JANK_UNKNOWN | JANK_APP_JITTER,
	JANKS_OF_SF =
	    JANK_SF_SCHEDULING | JANK_PREDICTION | JANK_DISPLAY_HAL | JANK_SF_CPU | JANK_SF_GPU,
};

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
    "Early Present", "Dropped Frame", "Unknown Present"};
static const char *const predictions[] = {
    "Unspecified Prediction", "Valid Prediction", "Expired Prediction", "Unknown Prediction"};
static const char *const severities[] = {"Unknown", "None", "Partial", "Full"};
static const char *const fences[] = {
    "Unknown", "Latched Signaled", "Latched Unsignaled", "Delayed Latch Fence Unsignaled"};

/* An unknown value reads as the first. */
#define WORD(words, value) str_from((words)[(value) < COUNT_OF(words) ? (value) : 0])

/* Each frame is judged twice: the second way is experimental. */
struct verdict {
	uint32_t present, jank;
};

/* What a surface's frame and the display's have in common. */
struct outcome {
	bool is_surface, on_time, on_gpu, has_severity;
	struct verdict verdict, experimental;
	uint32_t prediction, severity;
	float delay, score, metadata;
};

#define OUTCOME_OF(frame, is_surface) \
	((struct outcome){is_surface, (frame)->on_time_finish, (frame)->gpu_composition, \
	    (frame)->has_jank_severity_type, {(frame)->present_type, (frame)->jank_type}, \
	    {(frame)->present_type_experimental, (frame)->jank_type_experimental}, \
	    (frame)->prediction_type, (frame)->jank_severity_type, (frame)->present_delay_millis, \
	    (frame)->jank_severity_score, (frame)->jank_debug_metadata})

static void
add_jank_type(struct buf *fields, struct text key, uint32_t mask)
{
	const char *separator = "";

	ev_add_text(fields, key, TEXT(""));
	if (mask <= JANK_NONE)
		buf_add(fields, mask ? STR("None") : STR("Unspecified"));
	for (size_t i = 0; i < COUNT_OF(janks); i++) {
		if (mask & janks[i].bit) {
			buf_add(fields, str_from(separator));
			buf_add(fields, str_from(janks[i].name));
			separator = ", ";
		}
	}
}

static struct text
tag_of(struct verdict verdict, bool is_surface)
{
	uint32_t mask = verdict.jank;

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
	if (is_surface ? verdict.present == PRESENT_DROPPED : mask == JANK_DROPPED)
		return TEXT("Dropped Frame");
	if (mask == JANK_NON_ANIMATING || mask == JANK_DISPLAY_OFF || mask == JANK_POWER_CHANGE)
		return TEXT("Non-perceivable Jank");
	return TEXT("No Jank");
}

static void
add_outcome(struct buf *fields, struct outcome outcome)
{
	if (!outcome.has_severity && outcome.verdict.jank == JANK_NONE)
		outcome.severity = SEVERITY_NONE;
	ev_add_string(fields, TEXT("Present type"), WORD(presents, outcome.verdict.present));
	ev_add_uint(fields, TEXT("On time finish"), outcome.on_time);
	ev_add_uint(fields, TEXT("GPU composition"), outcome.on_gpu);
	add_jank_type(fields, TEXT("Jank type"), outcome.verdict.jank);
	ev_add_string(fields, TEXT("Jank severity type"), WORD(severities, outcome.severity));
	ev_add_string(fields, TEXT("Prediction type"), WORD(predictions, outcome.prediction));
	ev_add_text(fields, TEXT("Jank tag"), tag_of(outcome.verdict, outcome.is_surface));
	ev_add_double(fields, TEXT("Present Delay (ms)"), outcome.delay);
	ev_add_double(fields, TEXT("Jank Severity Score"), outcome.score);
	ev_add_string(fields, TEXT("Present type (experimental)"),
	    WORD(presents, outcome.experimental.present));
	add_jank_type(fields, TEXT("Jank type (experimental)"), outcome.experimental.jank);
	ev_add_text(fields, TEXT("Jank tag (experimental)"),
	    tag_of(outcome.experimental, outcome.is_surface));
	ev_add_double(fields, TEXT("Jank Metadata (debugging only)"), outcome.metadata);
}

void
pf_add_surface_jank(struct buf *fields, const Pf__SurfaceFrame *frame)
{
	struct text is_buffer = frame->is_buffer ? TEXT("Yes") : TEXT("No");

	add_outcome(fields, OUTCOME_OF(frame, true));
	ev_add_text(
	    fields, TEXT("Is Buffer?"), frame->has_is_buffer ? is_buffer : TEXT("Unspecified"));
	ev_add_double(
	    fields, TEXT("Vsync Resynced Jitter (ms)"), frame->vsync_resynced_jitter_millis);
	if (frame->has_latched_fence_state)
		ev_add_string(
		    fields, TEXT("Latched fence state"), WORD(fences, frame->latched_fence_state));
	if (frame->has_animation_time_millis)
		ev_add_double(fields, TEXT("Animation Time (ms)"), frame->animation_time_millis);
}

void
pf_add_display_jank(struct buf *fields, const Pf__DisplayFrame *frame)
{
	add_outcome(fields, OUTCOME_OF(frame, false));
	if (frame->has_latched_unsignaled_count)
		ev_add_int(
		    fields, TEXT("Latched unsignaled count"), frame->latched_unsignaled_count);
	if (frame->has_addressable_unsignaled_latch_count)
		ev_add_int(fields, TEXT("Addressable unsignaled latch count"),
		    frame->addressable_unsignaled_latch_count);
}
