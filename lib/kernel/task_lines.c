#include "kernel/task_lines.h"

#include "kernel/task_spelling.h"

/* The parts of lines that depend only on the task. Each is copied whole, whatever its length. */
struct task_spelling {
	char states[32], own[24]; /* the columns of its process and of a track, between tabs */
	uint8_t states_len, own_len, on_cpu_len;
	uint8_t process_len; /* at the start of `own`; 0 if its process is unknown */
	bool is_made, fits;
	char on_cpu[64]; /* its name, and the first fields */
};

#define PUT_PART(to, spelling, part) \
	(put_bytes(to, (spelling)->part, sizeof(spelling)->part) - sizeof(spelling)->part + \
	    (spelling)->part##_len)

static bool
keep_part(char *part, size_t size, uint8_t *len, struct str text)
{
	if (text.len > size)
		return false;
	memcpy(part, text.ptr, text.len);
	*len = (uint8_t)text.len;
	return true;
}

static struct str
spell_columns(char *to, const struct task *task, struct text track)
{
	return str_between(to,
	    PUT(put_line_place(put_line_place(to, process_id(task_process(task))), track), "\t"));
}

static NOINLINE void
spell_task(struct task_spelling *spelling, const struct task *task)
{
	char text[SCHED_FIELDS_SIZE];

	spelling->is_made = true;
	if (!task->name.len || task->name.len > sizeof spelling->on_cpu)
		return;
	if (task_process(task))
		spelling->process_len = (uint8_t)(1 + task_id(task_process(task)).len);
	spelling->fits = keep_part(spelling->states, sizeof spelling->states, &spelling->states_len,
			     spell_columns(text, task, task_state_track(task))) &&
	    keep_part(spelling->own, sizeof spelling->own, &spelling->own_len,
		spell_columns(text, task, task_id(task))) &&
	    keep_part(spelling->on_cpu, sizeof spelling->on_cpu, &spelling->on_cpu_len,
		str_between(text, put_cpu_owner(put_text(text, text_in(&task->name)), task)));
}

/* NULL for a task with no name, or with a long one. */
ALWAYS_INLINE const struct task_spelling *
spelling_of(struct task_lines *lines, const struct tasks *tasks, uint32_t task)
{
	struct task_spelling *spelling = BUF_SLOT(&lines->spellings, struct task_spelling, task);

	if (spelling && !spelling->is_made)
		spell_task(spelling, table_at(&tasks->all, task));
	return spelling && spelling->fits ? spelling : NULL;
}

/* These two return the end of the line, or NULL. */
ALWAYS_INLINE char *
put_sched_line(char *to, struct task_lines *lines, const struct tasks *tasks, struct text record)
{
	const struct sched_slice *slice = (const struct sched_slice *)record.ptr;
	const struct task_spelling *task = spelling_of(lines, tasks, slice->task);
	struct text more = text_after(record, sizeof *slice);

	if (!task || slice->duration > (uint64_t)(INT64_MAX - slice->time))
		return NULL;
	to = put_uint(
	    put_line_start(to, EV_SLICE, (uint64_t)slice->time, &lines->recent), slice->duration);
	if (slice->kind == SCHED_STATE)
		return put_state_fields(
		    put_text(PUT_PART(to, task, states), slice->state->name), slice, more);
	to = PUT(put_uint(PUT(to, "\t" SCHED_CPU_PROCESS "\t" SCHED_CPU_TRACK), slice->cpu), "\t");
	return put_cpu_fields(PUT_PART(to, task, on_cpu), slice, more);
}

ALWAYS_INLINE char *
put_event_line(char *to, struct task_lines *lines, const struct tasks *tasks, struct text record)
{
	const struct held_event *head = (const struct held_event *)record.ptr;
	struct text track = {record.ptr + sizeof *head, head->track_len};
	struct text name_and_fields = text_after(record, sizeof *head + track.len);

	if (head->duration > (uint64_t)(INT64_MAX - head->time))
		return NULL;
	to = put_line_start(to, (enum ev_kind)head->kind, (uint64_t)head->time, &lines->recent);
	to = head->kind == EV_SLICE ? put_uint(to, head->duration) : PUT(to, "-");
	if (head->place == PLACE_CPUS) {
		to = PUT(to, "\t" SCHED_CPU_PROCESS);
	} else if (head->place == PLACE_SYSTEM) {
		to = PUT(to, "\t" SYSTEM_PLACE);
	} else {
		const struct task_spelling *task = spelling_of(lines, tasks, head->task);

		if (!task)
			return NULL;

		char *after_own = PUT_PART(to, task, own);
		if (head->place == PLACE_THREAD || !task->process_len)
			return put_text(after_own, name_and_fields);
		to += task->process_len;
	}
	return put_text(PUT(put_line_place(to, track), "\t"), name_and_fields);
}

bool
task_lines_put(
    struct task_lines *lines, const struct tasks *tasks, struct text record, struct output *out)
{
	size_t size = 2 * SCHED_FIELDS_SIZE + record.len;
	char *to =
	    size <= EV_SHORT_LINE && time_of_record(record) >= 0 ? buf_room(&out->buf, size) : NULL;

	if (to)
		to = is_sched_record(record) ? put_sched_line(to, lines, tasks, record)
					     : put_event_line(to, lines, tasks, record);
	if (to)
		end_line(out, to);
	return to != NULL;
}
