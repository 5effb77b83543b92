/* Counters of power and memory. They have the names that Perfetto gives them. */
#include "kernel/ftrace/model.h"

static const struct place system_place = {PLACE_SYSTEM};

static struct place
process_place(struct task *task)
{
	return (struct place){PLACE_PROCESS, task, {NULL, 0}};
}

/* False if the event lacks the value. */
static bool
put_value(struct ftrace_model *model, const struct ftrace_event *event, struct place place,
    struct text name, const struct ftrace_value *value, struct text unit)
{
	if (!value->has_number || (place.kind == PLACE_PROCESS && !place.task))
		return false;
	if (!ftrace_must_put(model, BULK_COUNTERS, event->time, place))
		return true;
	model->fields.len = 0;
	ev_add_attr(&model->fields, TEXT("unit"), unit);
	ev_add_int(&model->fields, TEXT("value"), value->number);
	ftrace_put(model, EV_COUNTER, event->time, place, name);
	return true;
}

static bool
put_cpu_value(struct ftrace_model *model, const struct ftrace_event *event, struct text name,
    const struct ftrace_value *value)
{
	uint64_t cpu = (uint64_t)event->values[0].number;
	const struct slice_stack *track =
	    cpu < MOST_CPUS ? ftrace_cpu_track(model, (uint16_t)cpu, CPU_OWN) : NULL;

	return track && put_value(model, event, track->place, name, value, TEXT(""));
}

static bool
play_cpu_frequency(struct ftrace_model *model, const struct ftrace_event *event)
{
	return put_cpu_value(model, event, TEXT("cpufreq"), &event->values[1]);
}

static bool
play_cpu_limits(struct ftrace_model *model, const struct ftrace_event *event)
{
	bool has_least = put_cpu_value(model, event, TEXT("cpufreq.min"), &event->values[1]);

	return put_cpu_value(model, event, TEXT("cpufreq.max"), &event->values[2]) || has_least;
}

/* The kernel writes the -1 of a CPU that wakes as an unsigned number. */
static bool
play_cpu_idle(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct ftrace_value state = event->values[1];

	state.number = (int32_t)state.number;
	return put_cpu_value(model, event, TEXT("cpuidle"), &state);
}

/* For an event whose values are a device's name and a number. */
static bool
play_device(struct ftrace_model *model, const struct ftrace_event *event)
{
	text_of(&model->name, event->values[0].text);
	buf_add(&model->name, str_from(model->kind->label));
	return put_value(
	    model, event, system_place, text_in(&model->name), &event->values[1], TEXT(""));
}

/* These events say more than their counters do, so they are also kept whole if all are. */
static bool
play_thermal(struct ftrace_model *model, const struct ftrace_event *event)
{
	return play_device(model, event) && !model->keeps_all;
}

/* Any GPU but the first has its number in the name. */
static struct text
name_for_gpu(struct ftrace_model *model, struct text name, const struct ftrace_value *gpu)
{
	if (!gpu->number)
		return name;
	text_keep(&model->name, name);
	text_add(&model->name, TEXT(" "));
	text_add_int(&model->name, gpu->number);
	return text_in(&model->name);
}

static bool
play_gpu_frequency(struct ftrace_model *model, const struct ftrace_event *event)
{
	return put_value(model, event, system_place,
	    name_for_gpu(model, TEXT("gpufreq"), &event->values[0]), &event->values[1], TEXT(""));
}

static bool
play_gpu_memory(struct ftrace_model *model, const struct ftrace_event *event)
{
	enum { GPU, PID, SIZE };
	uint32_t pid = (uint32_t)event->values[PID].number;

	return put_value(model, event,
	    pid ? process_place(ftrace_process(model, pid)) : system_place,
	    name_for_gpu(model, TEXT("GPU Memory"), &event->values[GPU]), &event->values[SIZE],
	    TEXT("bytes"));
}

/* A thread may change another's memory, whose owner is known only if it has been seen to run. */
static struct task *
owner_of_memory(struct ftrace_model *model, struct task *running, int64_t id, bool is_own)
{
	struct task **owner = is_own ? table_add(&model->address_spaces, STR_OF(id), NULL)
				     : table_find(&model->address_spaces, STR_OF(id));

	if (!owner)
		return NULL;
	if (is_own)
		return *owner = running;

	/* A thread whose memory is no longer its own is exiting, or starting another program. */
	const struct ftrace_thread *thread = ftrace_thread_of(model, *owner);
	if (*owner != running && thread && !thread->is_gone)
		return *owner;
	table_remove(&model->address_spaces, owner);
	return NULL;
}

static bool
play_rss(struct ftrace_model *model, const struct ftrace_event *event)
{
	enum { MEMBER, SIZE, IS_OWN, ID };
	static const struct {
		const char *type;
		struct text name;
	} members[] = {
	    {"MM_FILEPAGES", TEXT_INIT("mem.rss.file")},
	    {"MM_ANONPAGES", TEXT_INIT("mem.rss.anon")},
	    {"MM_SWAPENTS", TEXT_INIT("mem.swap")},
	    {"MM_SHMEMPAGES", TEXT_INIT("mem.rss.shmem")},
	    {"MM_UNRECLAIMABLE", TEXT_INIT("mem.unreclaimable")},
	};
	const struct ftrace_value *values = event->values;
	uint64_t member = (uint64_t)values[MEMBER].number;

	while (!values[MEMBER].has_number && member < COUNT_OF(members) &&
	    !str_equal(values[MEMBER].text, str_from(members[member].type)))
		member++;
	if (member >= COUNT_OF(members) || values[SIZE].number < 0)
		return false;

	struct task *task = ftrace_active_task(model, event->tid, event->time);
	if (task && values[IS_OWN].has_number && values[ID].has_number)
		task = owner_of_memory(model, task, values[ID].number, values[IS_OWN].number != 0);
	return put_value(
	    model, event, process_place(task), members[member].name, &values[SIZE], TEXT("bytes"));
}

static bool
play_memory_event(struct ftrace_model *model, const struct ftrace_event *event)
{
	static const char *const types[] = {
	    "min_flt", "maj_flt", "read_io", "compaction", "reclaim", "swp_flt", "kern_alloc"};
	static const char *const measures[] = {".count", ".avg_lat", ".max_lat"};
	uint64_t type = (uint64_t)event->values[0].number;
	bool meant = event->values[0].has_number && type < COUNT_OF(types);
	struct place place = process_place(ftrace_active_task(model, event->tid, event->time));

	for (size_t i = 0; meant && i < COUNT_OF(measures); i++) {
		text_keep(&model->name, TEXT("mem.mm."));
		text_add_bytes(&model->name, str_from(types[type]));
		text_add_bytes(&model->name, str_from(measures[i]));
		meant = put_value(
		    model, event, place, text_in(&model->name), &event->values[1 + i], TEXT(""));
	}
	return meant;
}

/* A heap's size, and a slice for the life of each buffer. */
static bool
play_heap(struct ftrace_model *model, const struct ftrace_event *event)
{
	enum { BUFFER, CHANGE, TOTAL };
	int64_t change = event->values[CHANGE].number;
	struct async_key key = {NULL, str_from(model->kind->track), event->values[BUFFER].number};
	struct text name = text_of(&model->name, str_from(model->kind->label));

	if (!put_value(model, event, system_place, name, &event->values[TOTAL], TEXT("bytes")))
		return false;
	if (change <= 0) {
		async_end(model, key, event->time);
		return true;
	}
	model->name.len = 0;
	text_add_int(&model->name, change / 1024);
	text_add(&model->name, TEXT(" kB"));
	ev_add_int(ftrace_start_fields(model, TEXT("memory")), TEXT("bytes"), change);
	ev_add_uint(&model->fields, TEXT("tid"), event->tid);
	async_begin(model, key, event->time, text_in(&model->name), true);
	return true;
}

/* The task that an event's first value names. It may be on its way out, so is never a new one. */
static struct task *
named_task(struct ftrace_model *model, const struct ftrace_event *event)
{
	return tasks_find(&model->tasks, (uint32_t)event->values[0].number);
}

/* Some kernels write the 16 bits of a negative score as an unsigned number. */
static bool
play_oom_score(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct ftrace_value score = event->values[1];

	score.number = (int16_t)score.number;
	return put_value(model, event, process_place(named_task(model, event)),
	    TEXT("oom_score_adj"), &score, TEXT(""));
}

static bool
play_kill(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct place place = {PLACE_THREAD, named_task(model, event), {NULL, 0}};

	if (!place.task || !event->values[0].has_number)
		return false;
	ftrace_start_fields(model, TEXT("memory"));
	ftrace_put(model, EV_INSTANT, event->time, place,
	    text_of(&model->name, str_from(model->kind->label)));
	return true;
}

const struct ftrace_kind ftrace_counter_kinds[] = {
    {"cpu_frequency", "cpu_id state", play_cpu_frequency},
    {"cpu_frequency_limits", "cpu_id min_freq|min max_freq|max", play_cpu_limits},
    {"cpu_idle", "cpu_id state", play_cpu_idle},
    {"clock_set_rate", "name state", play_device, " Frequency"},
    {"clk_set_rate", "name rate", play_device, " Frequency"},
    {"devfreq_frequency", "dev_name freq", play_device, " Frequency"},
    {"clock_enable", "name state", play_device, " State"},
    {"clock_disable", "name state", play_device, " State"},
    {"thermal_temperature", "thermal_zone temp", play_thermal, " Temperature"},
    {"cdev_update", "type target", play_thermal, " Cooling Device"},
    {"gpu_frequency", "gpu_id state", play_gpu_frequency},
    {"gpu_mem_total", "gpu_id pid size", play_gpu_memory},
    {"rss_stat", "member|type size curr mm_id", play_rss},
    {"rss_stat_throttled", "member|type size curr mm_id", play_rss},
    {"mm_event_record", "type count avg_lat max_lat", play_memory_event},
    {"ion_stat", "buffer_id|id len total_allocated", play_heap, "mem.ion", "mem.ion_buffer"},
    {"dma_heap_stat", "inode len total_allocated", play_heap, "mem.dma_heap", "mem.dma_buffer"},
    {"oom_score_adj_update", "pid oom_score_adj", play_oom_score},
    {"mark_victim", "pid", play_kill, "mem.oom_kill"},
    {"lowmemory_kill", "pid", play_kill, "mem.lmk"},
    {0},
};
