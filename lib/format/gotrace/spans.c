#include "format/gotrace/spans.h"

#include "ev/fields.h"
#include "format/gotrace/goroutines.h"

/* Regions ought to nest. An end is sought only among so many of the innermost. */
#define MOST_SEARCHED 64

static void
put(struct go_runtime *runtime, struct go_span *span, int64_t end, bool is_seen,
    struct text arguments)
{
	static const struct text edges[] = {
	    TEXT_INIT(""), TEXT_INIT("start"), TEXT_INIT("end"), TEXT_INIT("both")};
	struct buf *fields = &runtime->fields;
	bool awaits_work = runtime->out.bulk.awaits_work;

	text_keep(
	    fields, span->is_region ? TEXT("\t@cat=go.region") : TEXT("\t@cat=" EV_GC_CATEGORY));
	if (go_wants_arguments(runtime)) {
		if (span->goroutine)
			ev_add_uint(fields, TEXT("goroutine"), span->goroutine);
		if (span->user_task)
			ev_add_uint(fields, TEXT("task"), span->user_task);
		text_add(fields, arguments);
	}
	ev_add_attr(fields, TEXT("open"), edges[span->lacks_start + 2 * !is_seen]);
	task_output_put(&runtime->out, span->ticket,
	    &(struct task_event){EV_SLICE, span->start,
		(uint64_t)(MAX(end, span->start) - span->start),
		{span->task ? PLACE_THREAD : PLACE_PROCESS,
		    span->task ? span->task : runtime->process, span->track},
		span->name, text_in(fields)});

	/* Reports prefer scheduling to the collector's slices, so those do not count as work. */
	if (!span->is_region)
		runtime->out.bulk.awaits_work = awaits_work;
	span->name.ptr = NULL;
}

void
go_span_begin(struct go_runtime *runtime, struct go_span *slot, struct go_span span)
{
	go_span_lose(runtime, slot);
	*slot = span;
	slot->start = span.lacks_start ? runtime->start : runtime->now;
	slot->ticket = task_output_ticket(&runtime->out);
}

void
go_span_end(struct go_runtime *runtime, struct go_span *slot, struct text arguments)
{
	if (slot->name.ptr)
		put(runtime, slot, runtime->now, true, arguments);
	else
		diag_skip(runtime->diag, "order.lone_ends", 1, "an end has no begin; dropped it");
}

void
go_span_lose(struct go_runtime *runtime, struct go_span *slot)
{
	if (slot->name.ptr)
		put(runtime, slot, go_sure_until(runtime), false, TEXT(""));
}

struct go_span
go_span_of(const struct goroutine *goroutine, struct text name)
{
	return (struct go_span){name, TEXT(""), goroutine->task, 0, 0, goroutine_own_id(goroutine)};
}

static struct go_span
region_of(const struct goroutine *goroutine, uint64_t task, struct text name)
{
	struct go_span region = go_span_of(goroutine, name);

	region.user_task = task;
	region.is_region = true;
	return region;
}

void
go_region_begin(
    struct go_runtime *runtime, struct goroutine *goroutine, uint64_t task, struct text name)
{
	struct go_span *slot = BUF_NEW(&goroutine->regions, struct go_span);

	if (slot) {
		slot->name.ptr = NULL;
		go_span_begin(runtime, slot, region_of(goroutine, task, name));
	}
}

void
go_region_end(
    struct go_runtime *runtime, struct goroutine *goroutine, uint64_t task, struct text name)
{
	struct go_span *regions = BUF_ITEMS(&goroutine->regions, struct go_span);
	size_t count = BUF_COUNT(&goroutine->regions, struct go_span);
	struct go_span ended = {0};

	for (size_t i = count; i-- > count - MIN(count, MOST_SEARCHED) && !ended.name.ptr;) {
		/* A generation that is not whole may lack the name. */
		if (regions[i].user_task == task &&
		    (regions[i].name.ptr == name.ptr || !runtime->tables->is_whole)) {
			ended = regions[i];
			memmove(&regions[i], &regions[i + 1], (count - i - 1) * sizeof *regions);
			BUF_POP(&goroutine->regions, struct go_span);
		}
	}
	if (!ended.name.ptr && goroutine->is_older) {
		struct go_span older = region_of(goroutine, task, name);

		older.lacks_start = true;
		go_span_begin(runtime, &ended, older);
	}
	go_span_end(runtime, &ended, TEXT(""));
}
