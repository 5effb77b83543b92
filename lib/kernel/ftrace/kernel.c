/* Slices of the kernel's own work: interrupts, workqueues, reclaim, suspend and GPU fences. */
#include "kernel/ftrace/model.h"

/* Fences that are never signalled must not fill the memory. */
#define MOST_WAITING_FENCES 4096

struct text
ftrace_function(struct ftrace_model *model, const struct ftrace_value *value)
{
	char digits[NUMBER_SIZE];
	struct str name = value->text;
	const char *offset = name.len ? memchr(name.ptr, '+', name.len) : NULL;

	if (offset)
		name = str_between(name.ptr, offset);
	if (!name.len && value->number)
		name = str_between(digits, put_hex(digits, (uint64_t)value->number));
	return text_of(&model->name, name);
}

static bool
play_irq_entry(struct ftrace_model *model, const struct ftrace_event *event)
{
	enum { IRQ, NAME };
	struct slice_stack *stack = ftrace_cpu_track(model, event->cpu, CPU_IRQ);

	text_keep(&model->name, TEXT("IRQ ("));
	text_add_bytes(&model->name, event->values[NAME].text);
	text_add(&model->name, TEXT(")"));
	ev_add_int(ftrace_start_fields(model, TEXT("irq")), TEXT("irq"), event->values[IRQ].number);
	slice_begin(model, stack, event->time, text_in(&model->name), TAG_ANY);
	return true;
}

static bool
play_irq_exit(struct ftrace_model *model, const struct ftrace_event *event)
{
	const struct ftrace_value *result = &event->values[0];
	bool handled = result->number || str_equal(result->text, STR("handled"));

	slice_end(model, ftrace_cpu_track(model, event->cpu, CPU_IRQ), event->time, TAG_ANY,
	    handled ? TEXT("\thandled=true") : TEXT("\thandled=false"));
	return true;
}

static bool
play_softirq_entry(struct ftrace_model *model, const struct ftrace_event *event)
{
	static const struct text names[] = {TEXT_INIT("HI"), TEXT_INIT("TIMER"),
	    TEXT_INIT("NET_TX"), TEXT_INIT("NET_RX"), TEXT_INIT("BLOCK"), TEXT_INIT("IRQ_POLL"),
	    TEXT_INIT("TASKLET"), TEXT_INIT("SCHED"), TEXT_INIT("HRTIMER"), TEXT_INIT("RCU")};
	uint64_t vector = (uint64_t)event->values[0].number;
	struct slice_stack *stack = ftrace_cpu_track(model, event->cpu, CPU_SOFTIRQ);

	ev_add_uint(ftrace_start_fields(model, TEXT("irq")), TEXT("vector"), vector);
	slice_begin(model, stack, event->time,
	    vector < COUNT_OF(names) ? names[vector] : TEXT("softirq"), TAG_ANY);
	return true;
}

static bool
play_softirq_exit(struct ftrace_model *model, const struct ftrace_event *event)
{
	slice_end(model, ftrace_cpu_track(model, event->cpu, CPU_SOFTIRQ), event->time, TAG_ANY,
	    TEXT(""));
	return true;
}

static bool
play_work_start(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct slice_stack *stack = ftrace_thread_track(model, event);

	ev_add_uint(ftrace_start_fields(model, TEXT("workqueue")), TEXT("cpu"), event->cpu);
	slice_begin(model, stack, event->time, ftrace_function(model, &event->values[0]), TAG_WORK);
	return true;
}

static bool
play_work_end(struct ftrace_model *model, const struct ftrace_event *event)
{
	slice_end(model, ftrace_thread_track(model, event), event->time, TAG_WORK, TEXT(""));
	return true;
}

static bool
play_reclaim_begin(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct slice_stack *stack = ftrace_thread_track(model, event);

	ev_add_int(
	    ftrace_start_fields(model, TEXT("memory")), TEXT("order"), event->values[0].number);
	slice_begin(model, stack, event->time, TEXT("mm_vmscan_direct_reclaim"), TAG_RECLAIM);
	return true;
}

static bool
play_reclaim_end(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct slice_stack *stack = ftrace_thread_track(model, event);

	model->fields.len = 0;
	ev_add_int(&model->fields, TEXT("pages"), event->values[0].number);
	slice_end(model, stack, event->time, TAG_RECLAIM, text_in(&model->fields));
	return true;
}

/* The steps overlap, so each is paired by its name. One of them ends on another CPU. */
static bool
play_suspend(struct ftrace_model *model, const struct ftrace_event *event)
{
	enum { ACTION, VALUE, STARTS };
	struct str action = event->values[ACTION].text;

	text_of(&model->name, action);
	text_add(&model->name, TEXT("("));
	text_add_int(&model->name,
	    str_equal(action, STR("timekeeping_freeze")) ? 0 : event->values[VALUE].number);
	text_add(&model->name, TEXT(")"));

	struct async_key key = {
	    NULL, STR("Suspend and resume"), (int64_t)stable_hash(buf_str(&model->name), 0)};
	ftrace_start_fields(model, TEXT("power"));
	if (event->values[STARTS].number)
		async_begin(model, key, event->time, text_in(&model->name), true);
	else
		async_end(model, key, event->time);
	return action.len > 0;
}

#define FENCE_FIELDS "timeline context seqno"
enum { TIMELINE, CONTEXT, SEQNO };

static struct fence_timeline *
find_timeline(struct ftrace_model *model, const struct ftrace_event *event)
{
	if (str_equal(event->values[TIMELINE].text, STR("unbound")))
		return NULL;

	struct fence_timeline *timeline =
	    table_add(&model->fences, STR_OF(event->values[CONTEXT].number), NULL);
	if (timeline && !timeline->track.len) {
		timeline->waiting = timeline->track = buf_new(model->diag);
		buf_add(&timeline->track, STR("fence-"));
		buf_add(&timeline->track, event->values[TIMELINE].text);
		buf_add_byte(&timeline->track, '-');
		text_add_int(&timeline->track, event->values[CONTEXT].number);
	}
	return timeline;
}

static struct async_key
key_of(const struct fence_timeline *timeline)
{
	return (struct async_key){NULL, buf_str(&timeline->track), 0};
}

/* A timeline's slice is the wait for its oldest fence. */
static void
begin_oldest(struct ftrace_model *model, const struct fence_timeline *timeline, int64_t time)
{
	ev_add_int(ftrace_start_fields(model, TEXT("fence")), TEXT("seqno"),
	    *BUF_ITEMS(&timeline->waiting, int64_t));
	async_begin(model, key_of(timeline), time, TEXT("fence"), false);
}

static bool
add_fence(
    struct ftrace_model *model, const struct ftrace_event *event, struct fence_timeline *timeline)
{
	if (BUF_COUNT(&timeline->waiting, int64_t) == MOST_WAITING_FENCES)
		return false;
	BUF_PUSH(&timeline->waiting, event->values[SEQNO].number);
	if (BUF_COUNT(&timeline->waiting, int64_t) == 1)
		begin_oldest(model, timeline, event->time);
	return true;
}

static bool
play_fence_init(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct fence_timeline *timeline = find_timeline(model, event);

	return timeline && !timeline->is_emitted && add_fence(model, event, timeline);
}

static bool
play_fence_emit(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct fence_timeline *timeline = find_timeline(model, event);

	if (!timeline)
		return false;
	if (!timeline->is_emitted && timeline->waiting.len) {
		async_end(model, key_of(timeline), event->time);
		timeline->waiting.len = 0;
	}
	timeline->is_emitted = true;
	return add_fence(model, event, timeline);
}

static bool
play_fence_signal(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct fence_timeline *timeline = find_timeline(model, event);
	struct buf *waiting = timeline ? &timeline->waiting : NULL;

	if (!waiting || !waiting->len || event->values[SEQNO].number < *BUF_ITEMS(waiting, int64_t))
		return false;
	BUF_POP(waiting, int64_t);
	memmove(waiting->data, waiting->data + sizeof(int64_t), waiting->len);
	async_end(model, key_of(timeline), event->time);
	if (waiting->len)
		begin_oldest(model, timeline, event->time);
	return true;
}

static bool
play_fence_wait_start(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct slice_stack *stack = ftrace_thread_track(model, event);
	struct buf *fields = ftrace_start_fields(model, TEXT("fence"));

	ev_add_int(fields, TEXT("context"), event->values[CONTEXT].number);
	ev_add_int(fields, TEXT("seqno"), event->values[SEQNO].number);
	slice_begin(model, stack, event->time, TEXT("dma_fence_wait"), TAG_FENCE_WAIT);
	return true;
}

static bool
play_fence_wait_end(struct ftrace_model *model, const struct ftrace_event *event)
{
	slice_end(model, ftrace_thread_track(model, event), event->time, TAG_FENCE_WAIT, TEXT(""));
	return true;
}

const struct ftrace_kind ftrace_kernel_kinds[] = {
    {"irq_handler_entry", "irq name", play_irq_entry},
    {"irq_handler_exit", "ret", play_irq_exit},
    {"softirq_entry", "vec", play_softirq_entry},
    {"softirq_exit", "", play_softirq_exit},
    {"workqueue_execute_start", "function", play_work_start},
    {"workqueue_execute_end", "", play_work_end},
    {"mm_vmscan_direct_reclaim_begin", "order", play_reclaim_begin},
    {"mm_vmscan_direct_reclaim_end", "nr_reclaimed", play_reclaim_end},
    {"suspend_resume", "action val start", play_suspend},
    {"dma_fence_init", FENCE_FIELDS, play_fence_init},
    {"dma_fence_emit", FENCE_FIELDS, play_fence_emit},
    {"dma_fence_signaled", FENCE_FIELDS, play_fence_signal},
    {"dma_fence_wait_start", FENCE_FIELDS, play_fence_wait_start},
    {"dma_fence_wait_end", "", play_fence_wait_end},
    {0},
};
