/*
 * The tracks that slices begin and end on. An output that holds gets each as one X event. Another
 * gets a B and an E, so that a slice shows as soon as it begins.
 */
#include "ev/lane_pool.h"
#include "ev/store.h"
#include "kernel/ftrace/model.h"

/* How far an end looks for its begin. */
#define MOST_SEARCHED 64

/* A deeper slice is never in bulk, where its name is sought among those around it. */
#define DEEPEST_IN_BULK 32

struct open_slice {
	int64_t time;
	uint64_t ticket; /* NO_TICKET while it may go in bulk. Then so may all inside it */
	uint64_t in_bulk; /* the length of its children that did */
	size_t name_at, fields_at; /* in the stack's texts */
	enum slice_tag tag;
};

struct async_track {
	struct lane_pool lanes;
	size_t users;
};

struct async_slices {
	struct slice_stack stack;
	struct async_track *track;
};

void
slices_init(struct ftrace_model *model)
{
	model->cpu_tracks = table_new(sizeof(struct slice_stack), model->diag);
	model->async_tracks = table_new(sizeof(struct async_track), model->diag);
	model->async_slices = table_new(sizeof(struct async_slices), model->diag);
}

NOINLINE static void
name_idle_task(struct task *task)
{
	task_place(task, task);
	task_rename(task, TEXT("swapper"));
}

struct slice_stack *
ftrace_thread_track(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct task *task = ftrace_active_task(model, event->tid, event->time);

	if (!task)
		return NULL;
	if (!event->tid && !task->name.len)
		name_idle_task(task);

	struct slice_stack *stack = &ftrace_known_thread(model, task)->slices;
	stack->place = (struct place){PLACE_THREAD, task, {NULL, 0}};
	return stack;
}

struct slice_stack *
ftrace_cpu_track(struct ftrace_model *model, uint16_t number, enum cpu_track which)
{
	static const struct text names[CPU_TRACKS] = {
	    TEXT_INIT(EV_CPU_TRACK), TEXT_INIT("irq "), TEXT_INIT("softirq ")};
	struct ftrace_cpu *cpu = ftrace_cpu_at(model, number);

	if (!cpu || cpu->tracks[which])
		return cpu ? cpu->tracks[which] : NULL;
	text_keep(&model->key, names[which]);
	text_add_uint(&model->key, number);

	struct slice_stack *stack = table_add(&model->cpu_tracks, buf_str(&model->key), NULL);
	if (!stack)
		return NULL;
	stack->place =
	    (struct place){PLACE_CPUS, NULL, text_trusted(table_key(&model->cpu_tracks, stack))};

	struct ev name = ev_new(EV_TRACK_NAME, TEXT(EV_CPU_PROCESS), stack->place.track, TEXT(""));
	model->key.len = 0;
	ev_add_attr_uint(&model->key, TEXT("sort"), (uint64_t)which * MOST_CPUS + number);
	name.fields = text_in(&model->key);
	ev_put(model->tasks.sink, &name);
	return cpu->tracks[which] = stack;
}

/* NULL without memory. */
static struct nested_slice *
add_to_bulk(struct ftrace_model *model, const struct place *place, struct text texts, int64_t end)
{
	struct bulk *bulk = &model->out.bulk;

	place_use(place);
	bulk->latest = MAX(bulk->latest, end);
	return nested_bulk_add(&bulk->work, texts);
}

void
ftrace_put(struct ftrace_model *model, enum ev_kind kind, int64_t time, struct place place,
    struct text name)
{
	model->scheduling.latest = MAX(model->scheduling.latest, time);
	if (kind == EV_SLICE && model->out.bulk.is_on[BULK_WORK]) {
		text_keep(&model->key, name);
		text_add(&model->key, text_in(&model->fields));
		add_to_bulk(model, &place, text_in(&model->key), time);
		return;
	}
	task_output_put(&model->out, task_output_ticket(&model->out),
	    &(struct task_event){kind, time, 0, place, name, text_in(&model->fields)});
}

static void
add_lane(struct buf *fields, const struct slice_stack *stack)
{
	if (stack->lane)
		ev_add_attr_uint(fields, TEXT("lane"), stack->lane);
}

/* A B and its E must be in the same process, whatever is learnt between them. */
static void
pin_thread(struct ftrace_model *model, const struct slice_stack *stack)
{
	struct task *task = stack->place.task;

	if (model->out.holds || stack->place.kind != PLACE_THREAD)
		return;
	task->process = task_process(task);
	task->is_pinned = stack->open.len > 0;
}

/* Gives tickets to all that lack them, from the outermost on, since ties nest in that order. */
static void
take_tickets(struct ftrace_model *model, struct slice_stack *stack)
{
	struct open_slice *open = BUF_ITEMS(&stack->open, struct open_slice);
	size_t count = BUF_COUNT(&stack->open, struct open_slice), first = count;

	while (first && open[first - 1].ticket == NO_TICKET)
		first--;
	for (; first < count; first++)
		open[first].ticket = task_output_ticket(&model->out);
	bulk_note(&model->out.bulk, BULK_WORK);
}

/* Other tracks have lanes. */
static bool
may_go_in_bulk(const struct ftrace_model *model, const struct slice_stack *stack, struct text name)
{
	return model->out.bulk.is_on[BULK_WORK] && bulk_is_name_of_work(name) &&
	    (stack->place.kind == PLACE_THREAD || stack->place.kind == PLACE_CPUS) &&
	    BUF_COUNT(&stack->open, struct open_slice) <= DEEPEST_IN_BULK;
}

void
slice_begin(struct ftrace_model *model, struct slice_stack *stack, int64_t time, struct text name,
    enum slice_tag tag)
{
	if (!stack)
		return;
	stack->open.diag = stack->texts.diag = model->diag;

	size_t name_at = stack->texts.len;
	text_add(&stack->texts, name);

	struct open_slice *slice = BUF_NEW(&stack->open, struct open_slice);
	if (!slice)
		return;
	*slice = (struct open_slice){time, NO_TICKET, 0, name_at, stack->texts.len, tag};
	if (!may_go_in_bulk(model, stack, name))
		take_tickets(model, stack);
	if (model->out.holds) {
		text_add(&stack->texts, text_in(&model->fields));
		return;
	}
	pin_thread(model, stack);
	add_lane(&model->fields, stack);
	ftrace_put(model, EV_BEGIN, time, stack->place, name);
}

bool
slice_is_innermost(const struct slice_stack *stack, enum slice_tag tag)
{
	return stack && stack->open.len && BUF_LAST(&stack->open, struct open_slice)->tag == tag;
}

void
slice_add_fields(struct slice_stack *stack, struct text fields)
{
	if (fields.len)
		text_add(&stack->texts, fields);
}

static inline struct text
name_of(const struct slice_stack *stack, const struct open_slice *slice)
{
	return (struct text){stack->texts.data + slice->name_at, slice->fields_at - slice->name_at};
}

/* Its name and its fields, if it is the innermost. */
static inline struct text
texts_of(const struct slice_stack *stack, const struct open_slice *slice)
{
	return text_after(text_in(&stack->texts), slice->name_at);
}

static void
put_in_bulk(struct ftrace_model *model, struct slice_stack *stack, int64_t time)
{
	struct open_slice *outermost = BUF_ITEMS(&stack->open, struct open_slice);
	struct open_slice *slice = BUF_LAST(&stack->open, struct open_slice);
	uint32_t length = (uint32_t)(time - slice->time);
	bool is_recursive = false;

	for (const struct open_slice *outer = outermost; outer < slice; outer++)
		is_recursive |= text_equal(name_of(stack, outer), name_of(stack, slice));
	if (slice > outermost)
		slice[-1].in_bulk += length;

	struct nested_slice *added =
	    add_to_bulk(model, &stack->place, texts_of(stack, slice), time);
	if (added) {
		added->length = length;
		added->in_children = slice->in_bulk;
		added->is_recursive = is_recursive;
	}
}

static NOINLINE void
put_innermost(struct ftrace_model *model, struct slice_stack *stack, int64_t time, bool seen)
{
	const struct open_slice *slice = BUF_LAST(&stack->open, struct open_slice);
	struct nested_slice *parent;

	if (slice->ticket == NO_TICKET)
		take_tickets(model, stack);
	if (slice->in_bulk &&
	    (parent = nested_bulk_add(&model->out.bulk.work, texts_of(stack, slice)))) {
		parent->in_children = slice->in_bulk;
		parent->is_put = true;
	}
	add_lane(&stack->texts, stack);
	if (!seen || time < slice->time)
		ev_add_open(&stack->texts, EV_OPEN_END);
	time = MAX(time, slice->time);

	struct task_event event = {EV_END, time, 0, stack->place, name_of(stack, slice),
	    text_after(text_in(&stack->texts), slice->fields_at)};
	if (model->out.holds) {
		event.kind = EV_SLICE;
		event.time = slice->time;
		event.duration = (uint64_t)time - (uint64_t)slice->time;
	}
	task_output_put(&model->out, slice->ticket, &event);
}

static void
end_innermost(struct ftrace_model *model, struct slice_stack *stack, int64_t time, bool seen)
{
	const struct open_slice *slice = BUF_LAST(&stack->open, struct open_slice);

	if (slice->ticket == NO_TICKET && seen &&
	    (uint64_t)time - (uint64_t)slice->time <= UINT32_MAX)
		put_in_bulk(model, stack, time);
	else
		put_innermost(model, stack, time, seen);
	stack->texts.len = slice->name_at;
	BUF_POP(&stack->open, struct open_slice);
	pin_thread(model, stack);
}

void
slice_end(struct ftrace_model *model, struct slice_stack *stack, int64_t time, enum slice_tag tag,
    struct text fields)
{
	if (!stack)
		return;

	const struct open_slice *open = BUF_ITEMS(&stack->open, struct open_slice);
	size_t count = BUF_COUNT(&stack->open, struct open_slice);
	size_t searched = MIN(count, MOST_SEARCHED);
	size_t inside = 0;
	while (tag != TAG_ANY && inside < searched && open[count - 1 - inside].tag != tag)
		inside++;
	if (inside == searched) {
		ev_count_lone_end(model->diag, TEXT(""));
		return;
	}
	for (; inside; inside--)
		end_innermost(model, stack, time, false);
	slice_add_fields(stack, fields);
	end_innermost(model, stack, time, true);
}

void
slices_abandon(struct ftrace_model *model, struct slice_stack *stack, int64_t until)
{
	while (stack && stack->open.len)
		end_innermost(model, stack, until, false);
}

struct place
async_place(struct ftrace_model *model, struct async_key key)
{
	return (struct place){key.process ? PLACE_PROCESS : PLACE_SYSTEM, key.process,
	    ev_label(&model->track, text_of(&model->key, key.track))};
}

/* The key in async_slices. Less its cookie, it is that in async_tracks. */
static struct str
spell_key(struct ftrace_model *model, struct async_key key)
{
	struct text label = async_place(model, key).track;

	model->key.len = 0;
	BUF_PUSH(&model->key, key.cookie);
	buf_add(&model->key, (struct str){(const char *)&key.process, sizeof(void *)});
	text_add(&model->key, label);
	return buf_str(&model->key);
}

static struct async_slices *
add_async(struct ftrace_model *model, struct async_key key, struct str spelling)
{
	struct async_track *track =
	    table_add(&model->async_tracks, str_after(spelling, sizeof key.cookie), NULL);
	struct async_slices *slices =
	    track ? table_add(&model->async_slices, spelling, NULL) : NULL;

	if (!slices)
		return NULL;
	if (model->spare_stacks.len) {
		slices->stack = *BUF_LAST(&model->spare_stacks, struct slice_stack);
		BUF_POP(&model->spare_stacks, struct slice_stack);
	}
	track->users++;
	track->lanes.returned.diag = model->diag;
	slices->track = track;
	slices->stack.lane = lane_pool_take(&track->lanes);
	slices->stack.place = async_place(model, key);
	slices->stack.place.track =
	    text_trusted(str_after(table_key(&model->async_tracks, track), sizeof(void *)));
	return slices;
}

static void
remove_async(struct ftrace_model *model, struct async_slices *slices)
{
	struct async_track *track = slices->track;

	if (--track->users) {
		lane_pool_return(&track->lanes, slices->stack.lane);
	} else {
		buf_free(&track->lanes.returned);
		table_remove(&model->async_tracks, track);
	}
	BUF_PUSH(&model->spare_stacks, slices->stack);
	table_remove(&model->async_slices, slices);
}

void
async_begin(
    struct ftrace_model *model, struct async_key key, int64_t time, struct text name, bool nests)
{
	struct str spelling = spell_key(model, key);
	struct async_slices *slices = table_find(&model->async_slices, spelling);

	if (model->diag->stopped)
		return;
	if (slices && !nests)
		diag_skip(model->diag, "ftrace.repeated_begins", 1,
		    "\"%.*s\" begins again before it has ended; kept the first begin",
		    STR_ARG(name));
	else if (slices || (slices = add_async(model, key, spelling)))
		slice_begin(model, &slices->stack, time, name, TAG_ANY);
}

void
async_end(struct ftrace_model *model, struct async_key key, int64_t time)
{
	struct async_slices *slices = table_find(&model->async_slices, spell_key(model, key));

	if (!slices) {
		ev_count_lone_end(model->diag, TEXT(""));
		return;
	}
	slice_end(model, &slices->stack, time, TAG_ANY, TEXT(""));
	if (!slices->stack.open.len)
		remove_async(model, slices);
}

static void
finish_stack(struct ftrace_model *model, struct slice_stack *stack)
{
	slices_abandon(model, stack, model->scheduling.latest);
	BUFS_FREE(&stack->open, &stack->texts);
}

void
slices_finish(struct ftrace_model *model)
{
	BUF_EACH (struct ftrace_thread, thread, &model->threads)
		finish_stack(model, &thread->slices);
	TABLE_EACH (struct slice_stack, stack, &model->cpu_tracks)
		finish_stack(model, stack);
	TABLE_EACH (struct async_slices, slices, &model->async_slices)
		finish_stack(model, &slices->stack);
	BUF_EACH (struct slice_stack, stack, &model->spare_stacks)
		finish_stack(model, stack);
	TABLE_EACH (struct async_track, track, &model->async_tracks)
		buf_free(&track->lanes.returned);
	table_free(&model->cpu_tracks);
	table_free(&model->async_slices);
	table_free(&model->async_tracks);
	buf_free(&model->spare_stacks);
}
