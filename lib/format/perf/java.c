#include "format/perf/java.h"

static bool
is_java(const struct perf_frame *frame)
{
	return frame->code == PERF_JAVA_INTERPRETED || frame->code == PERF_JAVA_COMPILED;
}

/* It calls a method that is written in C++. */
static bool
is_trampoline(const struct perf_frame *frame)
{
	return !is_java(frame) &&
	    str_ends((struct str){frame->name, frame->name_len}, STR("jni_trampoline"));
}

static bool
is_runtime(const struct perf_frame *frame)
{
	return frame->code == PERF_JAVA_RUNTIME || is_trampoline(frame);
}

/* Leaves those that are to be shown at the front, and returns their number. */
static size_t
drop_runtime(struct perf_frame *all, size_t count)
{
	size_t kept = 0;

	for (size_t start = 0, end; start < count; start = end) {
		for (end = start; end < count && is_runtime(&all[end]);)
			end++;

		bool is_hidden = end > start &&
		    ((kept && is_java(&all[kept - 1])) || (end < count && is_java(&all[end])));
		end += end == start;
		for (size_t i = start; i < end; i++) {
			if (!is_hidden || (i + 1 < end && is_trampoline(&all[i + 1])))
				all[kept++] = all[i];
		}
	}
	return kept;
}

/* The interpreter hands a method over to its compiled form, which is no second call. */
static bool
is_handed_over(const struct perf_frame *frame, const struct perf_frame *caller)
{
	return frame->code == PERF_JAVA_COMPILED && caller->code == PERF_JAVA_INTERPRETED &&
	    frame->name_len && frame->name == caller->name;
}

void
perf_hide_java_runtime(
    struct perf_frames *frames, struct buf *addresses, uint64_t time, struct buf *scratch)
{
	struct perf_address *items = BUF_ITEMS(addresses, struct perf_address);
	size_t count = BUF_COUNT(addresses, struct perf_address);
	struct perf_frame *all = (void *)buf_room(scratch, count * sizeof *all);
	size_t shown = 0;

	if (!all)
		return;
	for (size_t i = 0; i < count; i++)
		all[i] = perf_frames_find(frames, items[i], time);

	size_t kept = drop_runtime(all, count);
	for (size_t i = 0; i < kept; i++) {
		if (i + 1 == kept || !is_handed_over(&all[i], &all[i + 1]))
			items[shown++] = all[i].address;
	}
	addresses->len = shown * sizeof *items;
	frames->hidden += count - shown;
}
