#include "format/jfr/known.h"

#define IN_NS(type) TEXT_INIT(type), TEXT_INIT("ns")
#define IN_BYTES(type) TEXT_INIT(type), TEXT_INIT("bytes")

static const struct jfr_known all[] = {
    {"boolean", JFR_BOOLEAN},
    {"byte", JFR_BYTE},
    {"char", JFR_CHAR},
    {"short", JFR_SHORT},
    {"int", JFR_INT},
    {"long", JFR_LONG},
    {"float", JFR_FLOAT},
    {"double", JFR_DOUBLE},
    {"java.lang.String", JFR_STRING},

    {"java.lang.Thread", JFR_THREAD, {"osName", "osThreadId", "javaName", "javaThreadId"}},
    {"java.lang.Class", JFR_CLASS, {"name"}},
    {"jdk.types.Method", JFR_METHOD, {"name", "type", "descriptor", "hidden"}},
    {"jdk.types.StackFrame", JFR_FRAME, {"method", "lineNumber"}},
    {"jdk.types.StackTrace", JFR_STACK, {"truncated", "frames"}},

    {"jdk.ExecutionSample", JFR_THREAD_SAMPLE, {NULL, "state"}, TEXT_INIT(JFR_EXECUTION)},
    {"profiler.WallClockSample", JFR_THREAD_SAMPLE, {"samples", "state"}, TEXT_INIT(JFR_RUNNING)},
    {"jdk.NativeMethodSample", JFR_SAMPLE, {NULL}, TEXT_INIT("native")},
    {"jdk.CPUTimeSample", JFR_SAMPLE, {"samplingPeriod"}, IN_NS("cpu-time")},
    {"jdk.ObjectAllocationSample", JFR_SAMPLE, {"weight"}, IN_BYTES(JFR_ALLOCATION)},
    {"jdk.ObjectAllocationInNewTLAB", JFR_TLAB_SAMPLE, {"tlabSize", "allocationSize"},
	IN_BYTES("tlab")},
    {"jdk.ObjectAllocationOutsideTLAB", JFR_TLAB_SAMPLE, {"allocationSize"}, IN_BYTES("tlab")},
    {"profiler.Malloc", JFR_SAMPLE, {"size"}, IN_BYTES("malloc")},
    {"profiler.LiveObject", JFR_SAMPLE, {"allocationSize"}, IN_BYTES("live")},

    {"jdk.JavaMonitorEnter", JFR_LOCK, {NULL}, IN_NS("lock")},
    {"profiler.NativeLock", JFR_LOCK, {NULL}, IN_NS("lock")},
    {"jdk.ThreadPark", JFR_PARK, {NULL}, IN_NS("lock")},

    {"jdk.GCPhasePause", JFR_TITLED, {"name"}},
    {"jdk.GCPhasePauseLevel1", JFR_TITLED, {"name"}},
    {"jdk.GCPhasePauseLevel2", JFR_TITLED, {"name"}},
    {"jdk.GCPhasePauseLevel3", JFR_TITLED, {"name"}},
    {"jdk.GCPhasePauseLevel4", JFR_TITLED, {"name"}},
    {"jdk.GCPhaseConcurrent", JFR_TITLED, {"name"}},
    {"jdk.GCPhaseConcurrentLevel1", JFR_TITLED, {"name"}},
    {"jdk.GCPhaseConcurrentLevel2", JFR_TITLED, {"name"}},
    {"jdk.GCPhaseParallel", JFR_TITLED, {"name"}},
    {"jdk.ExecuteVMOperation", JFR_TITLED, {"operation"}},
    {"jdk.MethodTrace", JFR_TITLED, {"method"}},
    {"profiler.Span", JFR_TITLED, {"tag"}},

    {"jdk.CPULoad", JFR_COUNTER},
    {"jdk.ResidentSetSize", JFR_COUNTER},
    {"jdk.JavaThreadStatistics", JFR_COUNTER},
    {"jdk.GCHeapSummary", JFR_HEAP, {"heapUsed"}},

    {"jdk.DataLoss", JFR_LOST_BYTES, {"amount"}},
    {"jdk.CPUTimeSamplesLost", JFR_LOST_SAMPLES, {"lostSamples"}},
    {"jdk.JVMInformation", JFR_PROCESS, {"pid", "javaArguments"}},
};

const struct jfr_known *
jfr_known_as(struct text name)
{
	static const struct jfr_known plain;

	for (size_t i = 0; i < COUNT_OF(all); i++) {
		if (str_equal(text_str(name), str_from(all[i].name)))
			return &all[i];
	}
	return &plain;
}

static unsigned
slot_in(const char *const *names, unsigned first, unsigned end, struct text field)
{
	for (unsigned slot = first; slot < end && field.len; slot++) {
		if (str_equal(text_str(field), str_from(names[slot - first])))
			return slot;
	}
	return JFR_SLOTS;
}

unsigned
jfr_slot_of(const struct jfr_known *known, bool is_event, struct text field)
{
	static const char *const common[] = {"startTime", "duration", "eventThread", "stackTrace"};

	if (!is_event)
		return slot_in(known->fields, 0, COUNT_OF(known->fields), field);
	if (text_equal(field, TEXT("sampledThread")))
		return JFR_ON_THREAD;
	return MIN(slot_in(common, 0, JFR_MAIN, field),
	    slot_in(known->fields, JFR_MAIN, JFR_SLOTS, field));
}
