#include "format/gotrace/work.h"

#include "ev/fields.h"
#include "format/gotrace/goroutines.h"
#include "format/gotrace/spans.h"

/* With the runtime's fields. */
static void
put_point(struct go_runtime *runtime, enum ev_kind kind, struct place place, struct text name)
{
	task_output_put(&runtime->out, task_output_ticket(&runtime->out),
	    &(struct task_event){kind, runtime->now, 0, place, name, text_in(&runtime->fields)});
}

static void
put_counter(struct go_runtime *runtime, struct text name, uint64_t value, struct text unit)
{
	struct place place = {PLACE_PROCESS, runtime->process, TEXT("")};

	if (task_output_count(&runtime->out, BULK_COUNTERS, runtime->now, place))
		return;
	runtime->fields.len = 0;
	ev_add_uint(&runtime->fields, TEXT("value"), value);
	ev_add_attr(&runtime->fields, TEXT("unit"), unit);
	put_point(runtime, EV_COUNTER, place, name);
}

/* The trace does not say how often they were taken, so each weighs 1. */
static void
put_sample(struct go_runtime *runtime, uint64_t id, uint64_t stack_id)
{
	struct go_tables *tables = runtime->tables;
	const struct goroutine *goroutine = goroutine_find(runtime, id);
	const struct go_stack *stack = go_stack(tables, stack_id);
	struct ev_digits digits;
	struct place place = {PLACE_PROCESS, runtime->process, TEXT("scheduler")};

	ev_stack_clear(&runtime->stack);
	for (size_t i = stack ? stack->depth : 0; i-- > 0;) {
		const struct go_frame *frame = go_frame(tables, stack, i);
		struct text function = go_string(tables, frame->function);

		ev_stack_add(&runtime->stack, function.len ? function : EV_UNKNOWN_FRAME,
		    go_string(tables, frame->file), frame->line);
	}
	ev_stack_finish(&runtime->stack, TEXT("cpu"), EV_WEIGHT_ONE, TEXT(""));
	text_keep(&runtime->fields, text_in(&runtime->stack.fields));
	if (goroutine_own_id(goroutine))
		ev_add_uint(&runtime->fields, TEXT("goroutine"), id);
	if (goroutine)
		place = (struct place){PLACE_THREAD, goroutine->task, TEXT("")};
	else if (id)
		place.track = ev_id(&digits, id);
	put_point(runtime, EV_INSTANT, place, runtime->stack.leaf);
}

/* The begin or the end of a task, or a log. */
static void
put_annotation(
    struct go_runtime *runtime, const struct goroutine *own, const struct go_event *event)
{
	const uint64_t *arguments = event->arguments;
	struct buf *fields = &runtime->fields;
	struct place place = {PLACE_THREAD, own->task, TEXT("")};
	bool is_log = event->type == GO_LOG;

	text_keep(fields, is_log ? TEXT("\t@cat=go.log") : TEXT("\t@cat=go.task"));
	if (!is_log)
		ev_add_attr_uint(fields, TEXT("id"), arguments[0]);
	if (event->type == GO_TASK_END) {
		put_point(runtime, EV_ASYNC_END, place, TEXT(""));
		return;
	}
	if (goroutine_own_id(own))
		ev_add_uint(fields, TEXT("goroutine"), own->id);
	if (arguments[0])
		ev_add_uint(fields, TEXT("task"), arguments[0]);
	if (is_log)
		ev_add_text(fields, TEXT("message"), go_string(runtime->tables, arguments[2]));
	else if (arguments[1])
		ev_add_uint(fields, TEXT("parent"), arguments[1]);

	struct text name = go_string(runtime->tables, arguments[is_log ? 1 : 2]);
	put_point(runtime, is_log ? EV_INSTANT : EV_ASYNC_BEGIN, place,
	    is_log && !name.len ? TEXT("log") : name);
}

/* A generation says what is under way as it starts, which is news only in the first. */
static void
begin(struct go_runtime *runtime, struct go_span *slot, struct go_span span, bool is_under_way)
{
	span.lacks_start = is_under_way;
	if (!is_under_way || !slot->name.ptr)
		go_span_begin(runtime, slot, span);
}

static void
play_cycle(struct go_runtime *runtime, const struct go_event *event)
{
	if (event->arguments[0] != runtime->cycle_turn + 1)
		go_span_lose(runtime, &runtime->cycle);
	runtime->cycle_turn = event->arguments[0];
	if (event->type == GO_CYCLE_END)
		go_span_end(runtime, &runtime->cycle, TEXT(""));
	else
		begin(runtime, &runtime->cycle, (struct go_span){TEXT("GC cycle"), TEXT("GC")},
		    event->type == GO_CYCLE_ACTIVE);
}

static void
begin_pause(struct go_runtime *runtime, uint64_t reason)
{
	text_keep(&runtime->text, TEXT("stop the world: "));
	text_add(&runtime->text, go_string(runtime->tables, reason));
	go_span_begin(runtime, &runtime->pause,
	    (struct go_span){go_keep(runtime->tables, text_in(&runtime->text)), TEXT("pauses")});
}

/* A sweep belongs to a proc, which nearly always has a goroutine. */
static bool
play_sweep(struct go_runtime *runtime, const struct go_thread *thread, const struct go_event *event)
{
	bool is_under_way = event->type == GO_SWEEP_ACTIVE;
	uint64_t id = is_under_way ? event->arguments[0] : thread->proc;
	const struct goroutine *own = goroutine_find(runtime, thread->goroutine);
	struct go_proc *proc = go_proc(runtime, id);
	struct buf *text = &runtime->text;

	if (!proc)
		return false;
	text->len = 0;
	if (event->type == GO_SWEEP_END) {
		ev_add_uint(text, TEXT("swept_bytes"), event->arguments[0]);
		ev_add_uint(text, TEXT("reclaimed_bytes"), event->arguments[1]);
		go_span_end(runtime, &proc->sweep, text_in(text));
	} else if (own) {
		begin(runtime, &proc->sweep, go_span_of(own, TEXT("GC sweep")), is_under_way);
	} else {
		text_add(text, TEXT("sweep "));
		text_add_uint(text, id);
		begin(runtime, &proc->sweep,
		    (struct go_span){TEXT("GC sweep"), go_keep(runtime->tables, text_in(text))},
		    is_under_way);
	}
	return true;
}

static void
play_of_goroutine(struct go_runtime *runtime, struct goroutine *own, const struct go_event *event)
{
	const uint64_t *arguments = event->arguments;
	struct go_tables *tables = runtime->tables;

	switch (event->type) {
	case GO_ASSIST_ACTIVE:
	case GO_ASSIST_BEGIN:
		begin(runtime, &own->assist, go_span_of(own, TEXT("GC assist")),
		    event->type == GO_ASSIST_ACTIVE);
		break;
	case GO_ASSIST_END:
		go_span_end(runtime, &own->assist, TEXT(""));
		break;
	case GO_LABEL:
		if (own->label.name.ptr)
			go_span_end(runtime, &own->label, TEXT(""));
		go_span_begin(
		    runtime, &own->label, go_span_of(own, go_kept_string(tables, arguments[0])));
		break;
	case GO_REGION_BEGIN:
		goroutine_name(runtime, own, arguments[2]);
		go_region_begin(runtime, own, arguments[0], go_kept_string(tables, arguments[1]));
		break;
	case GO_REGION_END:
		go_region_end(runtime, own, arguments[0], go_kept_string(tables, arguments[1]));
		break;
	default:
		put_annotation(runtime, own, event);
	}
}

bool
go_work_play(
    struct go_runtime *runtime, const struct go_thread *thread, const struct go_event *event)
{
	const uint64_t *arguments = event->arguments;
	struct goroutine *own;

	switch (event->type) {
	case GO_HEAP_SIZE:
		put_counter(runtime, TEXT("heap"), arguments[0], EV_UNIT_BYTES);
		return true;
	case GO_HEAP_GOAL:
		put_counter(runtime, TEXT("heap goal"), arguments[0], EV_UNIT_BYTES);
		return true;
	case GO_PROC_COUNT:
		put_counter(runtime, TEXT("GOMAXPROCS"), arguments[0], TEXT(""));
		return true;
	case GO_SAMPLE:
		put_sample(runtime, arguments[2], arguments[3]);
		return true;
	case GO_CYCLE_ACTIVE:
	case GO_CYCLE_BEGIN:
	case GO_CYCLE_END:
		play_cycle(runtime, event);
		return true;
	case GO_PAUSE_BEGIN:
		begin_pause(runtime, arguments[0]);
		return true;
	case GO_PAUSE_END:
		go_span_end(runtime, &runtime->pause, TEXT(""));
		return true;
	case GO_SWEEP_ACTIVE:
	case GO_SWEEP_BEGIN:
	case GO_SWEEP_END:
		return play_sweep(runtime, thread, event);
	default:
		own = goroutine_find(
		    runtime, event->type == GO_ASSIST_ACTIVE ? arguments[0] : thread->goroutine);
		if (own)
			play_of_goroutine(runtime, own, event);
		return own != NULL;
	}
}
