/* The model as a whole: its kinds of event, and those that it has no meaning for. */
#include <stdio.h>
#include <stdlib.h>

#include "kernel/ftrace/model.h"

/* Other names are counted together, since the trailer has room for only so many. */
#define MOST_SKIPPED_NAMES 100

const struct ftrace_kind *
ftrace_kind_named(struct str name)
{
	const struct ftrace_kind *const parts[] = {ftrace_scheduling_kinds, ftrace_task_kinds,
	    ftrace_marker_kinds, ftrace_binder_kinds, ftrace_kernel_kinds, ftrace_counter_kinds};

	/* Vendors' drivers each have their own, such as dpu_tracing_mark_write. */
	if (str_ends(name, STR("tracing_mark_write")))
		name = STR("print");
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		for (const struct ftrace_kind *kind = parts[i]; kind->name; kind++) {
			if (name.len && *name.ptr == *kind->name &&
			    str_equal(name, str_from(kind->name)))
				return kind;
		}
	}
	return NULL;
}

int
ftrace_value_index(const struct ftrace_kind *kind, struct str field)
{
	int index = 0;

	for (const char *at = kind->fields; *at;) {
		size_t len = strcspn(at, " |");

		if (str_equal(field, (struct str){at, len}))
			return index;
		index += at[len] == ' ';
		at += len + (at[len] != '\0');
	}
	return -1;
}

struct ftrace_model *
ftrace_model_open(const struct ftrace_settings *settings, struct ev_sink *sink, struct diag *diag)
{
	struct ftrace_model *model = allocate(diag, sizeof *model);

	if (!model)
		return NULL;
	model->diag = diag;
	tasks_init(&model->tasks, sink, diag);
	task_output_init(&model->out, &model->tasks, settings->holds, diag);
	model->out.bulk =
	    bulk_new(settings->holds ? settings->last : NULL, settings->nests_work, diag);
	model->spells_arguments = !settings->last || !settings->last->needs.ignores_slice_arguments;
	model->scheduling = scheduling_new(&model->out, diag);
	model->scheduling.awaits_process = !settings->holds;
	model->keeps_all = settings->keeps_all;
	model->threads = model->cpus = model->states_by_bits = model->spare_stacks = model->name =
	    model->track = model->fields = model->key = buf_new(diag);
	model->states = table_new(sizeof(struct task_state), diag);
	model->skipped = table_new(sizeof(uint64_t), diag);
	model->transactions = table_new(sizeof(struct transaction), diag);
	model->address_spaces = table_new(sizeof(struct task *), diag);
	model->fences = table_new(sizeof(struct fence_timeline), diag);
	slices_init(model);
	return model;
}

bool
ftrace_play(
    struct ftrace_model *model, const struct ftrace_kind *kind, const struct ftrace_event *event)
{
	model->kind = kind;
	return !ftrace_note_time(model, event->cpu, event->time) || kind->play(model, event);
}

void
ftrace_count_other(struct ftrace_model *model, struct text name, uint64_t count)
{
	uint64_t *total = table_find(&model->skipped, text_str(name));

	if (!total)
		total = table_add(&model->skipped,
		    table_count(&model->skipped) < MOST_SKIPPED_NAMES ? text_str(name)
								      : STR("other"),
		    NULL);
	if (total)
		*total += count;
}

void
ftrace_play_other(struct ftrace_model *model, const struct ftrace_event *event, struct text name,
    struct text fields)
{
	if (!model->keeps_all) {
		ftrace_count_other(model, name, 1);
		return;
	}

	struct slice_stack *track = ftrace_thread_track(model, event);
	ev_add_uint(ftrace_start_fields(model, TEXT("ftrace")), TEXT("common_cpu"), event->cpu);
	text_add(&model->fields, fields);
	if (track)
		ftrace_put(model, EV_INSTANT, event->time, track->place, name);
}

void
ftrace_play_loss(struct ftrace_model *model, int64_t time, int number, uint64_t count)
{
	struct place place = {PLACE_CPUS};
	struct ftrace_cpu *cpu = number < 0 ? NULL : ftrace_cpu_at(model, (uint16_t)number);

	if (cpu) {
		struct slice_stack *own = ftrace_cpu_track(model, (uint16_t)number, CPU_OWN);

		scheduling_lose_cpu(&model->scheduling, (uint16_t)number, cpu->latest);
		slices_abandon(model, cpu->tracks[CPU_IRQ], cpu->latest);
		slices_abandon(model, cpu->tracks[CPU_SOFTIRQ], cpu->latest);
		cpu->knows_task = false;
		place = own ? own->place : place;
	}
	diag_warn(model->diag, "ftrace.losses",
	    "the kernel lost events, since its buffer was full; marked the place as \"lost\"");
	ftrace_start_fields(model, TEXT(EV_LOSS_CATEGORY));
	if (!cpu)
		ev_add_attr(&model->fields, TEXT("scope"), TEXT("global"));
	if (count)
		ev_add_uint(&model->fields, TEXT("events"), count);
	ftrace_put(model, EV_INSTANT, time, place, TEXT(EV_LOSS_NAME));
}

struct task_output *
ftrace_model_finish(struct ftrace_model *model)
{
	slices_finish(model);
	scheduling_finish(&model->scheduling);
	TABLE_EACH (const uint64_t, count, &model->skipped) {
		struct str name = table_key(&model->skipped, count);
		char kind[2 * DIAG_NAME_SIZE];

		snprintf(kind, sizeof kind, "ftrace.skipped.%.*s", STR_ARG(name));
		diag_skip(model->diag, kind, *count, "skipped the ftrace event %.*s, %s",
		    STR_ARG(name),
		    ftrace_kind_named(name) ? "where it fits no known thread or slice"
					    : "which is not interpreted");
	}
	diag_count(model->diag, "ftrace.before_first_switch", model->unattributed);
	task_output_give_names(&model->out);
	return &model->out;
}

void
ftrace_model_close(struct ftrace_model *model)
{
	if (!model)
		return;
	TABLE_EACH (struct fence_timeline, timeline, &model->fences)
		BUFS_FREE(&timeline->track, &timeline->waiting);
	BUFS_FREE(&model->threads, &model->cpus, &model->states_by_bits, &model->name,
	    &model->track, &model->fields, &model->key);
	table_free(&model->states);
	table_free(&model->skipped);
	table_free(&model->transactions);
	table_free(&model->address_spaces);
	table_free(&model->fences);
	task_output_free(&model->out);
	tasks_free(&model->tasks);
	free(model);
}
