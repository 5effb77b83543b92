/* The packets that describe tracks, processes and threads. */

#include "format/pftrace/read/payloads.h"

void
pf_put_task(struct pf_reader *reader, struct pf_head head, const struct pf_task_news *news,
    struct text name, struct text facts)
{
	struct pf_record record = pf_record_new(head, RECORD_TASK, name, facts);

	record.message = STR_OF(*news);
	pf_records_add(
	    &reader->records, &(struct pf_reading){NULL, pf_packet_time(reader), true}, &record);
}

static void
add_joined(struct pf_reader *reader, struct text key, const ProtobufCBinaryData *parts,
    size_t count, struct text separator)
{
	reader->scratch.len = 0;
	for (size_t i = 0; i < count; i++) {
		text_add(&reader->scratch, i ? separator : TEXT(""));
		text_add_bytes(&reader->scratch, str_from_binary(parts[i]));
	}
	if (count)
		ev_add_text(&reader->fields, key, text_in(&reader->scratch));
}

static void
add_process_facts(
    struct pf_reader *reader, const Pf__Process *process, const Pf__ChromeProcess *chrome)
{
	struct buf *fields = &reader->fields;

	fields->len = 0;
	if (process->n_cmdline > 1 || process->process_name.len)
		add_joined(
		    reader, TEXT("cmdline"), process->cmdline, process->n_cmdline, TEXT(" "));
	add_joined(
	    reader, TEXT("labels"), process->process_labels, process->n_process_labels, TEXT(", "));
	if (process->has_start_timestamp_ns)
		ev_add_int(fields, TEXT("start"), process->start_timestamp_ns);
	if (process->has_process_priority || chrome->has_process_priority)
		ev_add_int(fields, TEXT("priority"),
		    chrome->has_process_priority ? chrome->process_priority
						 : process->process_priority);
	if (chrome->has_host_app_package_name)
		ev_add_string(
		    fields, TEXT("host_package"), str_from_binary(chrome->host_app_package_name));
	if (chrome->has_crash_trace_id)
		ev_add_uint(fields, TEXT("crash_trace_id"), chrome->crash_trace_id);
}

/* `track_name` is the last resort. */
static void
put_process(struct pf_reader *reader, struct pf_head head, const Pf__Process *process,
    const Pf__ChromeProcess *chrome, struct text track_name)
{
	struct pf_task_news news = {.rank = NAMED_BY_DESCRIPTOR,
	    .has_sort = process->has_legacy_sort_index || chrome->has_legacy_sort_index,
	    .sort = process->has_legacy_sort_index ? process->legacy_sort_index
						   : chrome->legacy_sort_index};
	struct text name = text_of(&reader->name, str_from_binary(process->process_name));

	if (!name.len && process->n_cmdline)
		name = text_of(&reader->name, str_from_binary(process->cmdline[0]));
	if (!name.len) {
		news.rank = NAMED_BY_TYPE;
		name = pf_word(&reader->name, &pf_chrome_processes,
		    chrome->process_type ? chrome->process_type : process->chrome_process_type);
	}
	add_process_facts(reader, process, chrome);
	pf_put_task(reader, head, &news, name.len ? name : track_name, text_in(&reader->fields));
}

static void
put_thread(struct pf_reader *reader, struct pf_head head, const Pf__Thread *thread,
    const Pf__ChromeThread *chrome, struct text track_name)
{
	struct pf_task_news news = {.rank = NAMED_BY_DESCRIPTOR,
	    .has_sort = thread->has_legacy_sort_index || chrome->has_legacy_sort_index,
	    .sort = thread->has_legacy_sort_index ? thread->legacy_sort_index
						  : chrome->legacy_sort_index};
	struct text name = text_of(&reader->name, str_from_binary(thread->thread_name));

	if (!name.len) {
		news.rank = NAMED_BY_TYPE;
		name = pf_word(&reader->name, &pf_chrome_threads,
		    chrome->thread_type ? chrome->thread_type : thread->chrome_thread_type);
	}
	pf_put_task(reader, head, &news, name.len ? name : track_name, TEXT(""));
	/* Inside a namespace, the ids are not those that the kernel's events have. */
	if (!chrome->is_sandboxed_tid &&
	    (!reader->trusted_pid || reader->trusted_pid == thread->pid) &&
	    thread->tid == (int32_t)thread->tid)
		pf_ftrace_name_thread(reader->ftrace, pf_packet_time(reader), thread->pid,
		    (int32_t)thread->tid, name);
}

static const Pf__ChromeProcess no_chrome_process;
static const Pf__ChromeThread no_chrome_thread;

void
pf_read_track(struct pf_reader *reader, const void *message)
{
	const Pf__Track *given = message;
	struct pf_track *track = pf_tracks_describe(&reader->tracks, given, reader->trusted_pid);

	if (!track)
		return;
	if (given->thread)
		pf_sequence_set_thread(reader->sequence, given->thread, track);
	if (given->origin) {
		reader->sequence->changes += !reader->sequence->own;
		reader->saw_own = reader->sequence->own = true;
		if (given->origin->has_time_shift)
			reader->sequence->time_shift = given->origin->time_shift;
		return;
	}
	if (given->child_ordering && given->child_ordering != CHILDREN_BY_RANK &&
	    !reader->sequence->own)
		pf_skip_field(&reader->skipped, "Track", "child_ordering", 0);
	if (given->thread)
		put_thread(reader, pf_on_track(track), given->thread,
		    given->chrome_thread ? given->chrome_thread : &no_chrome_thread,
		    text_in(&track->name));
	else if (given->process)
		put_process(reader, pf_on_track(track), given->process,
		    given->chrome_process ? given->chrome_process : &no_chrome_process,
		    text_in(&track->name));
}

void
pf_read_process(struct pf_reader *reader, const void *message)
{
	const Pf__Process *process = message;

	put_process(reader, pf_in_process(process->pid), process, &no_chrome_process, TEXT(""));
}

void
pf_read_thread(struct pf_reader *reader, const void *message)
{
	const Pf__Thread *thread = message;

	pf_sequence_set_thread(reader->sequence, thread, NULL);
	put_thread(
	    reader, pf_on_thread(thread->pid, thread->tid), thread, &no_chrome_thread, TEXT(""));
}

static void
read_tree_process(struct pf_reader *reader, const Pf__TreeProcess *process)
{
	struct pf_task_news news = {process->process_start_from_boot, process->ppid, process->uid,
	    .rank = PROCESS_NAMED_BY_TREE, .has_ppid = process->has_ppid,
	    .has_uid = process->has_uid, .is_from_tree = true};
	struct text name = process->n_cmdline
	    ? text_of(&reader->name, str_from_binary(process->cmdline[0]))
	    : TEXT("");
	struct buf *fields = &reader->fields;

	fields->len = 0;
	if (process->has_ppid)
		ev_add_int(fields, TEXT("ppid"), process->ppid);
	if (process->has_uid)
		ev_add_int(fields, TEXT("uid"), process->uid);
	if (process->n_cmdline > 1)
		add_joined(
		    reader, TEXT("cmdline"), process->cmdline, process->n_cmdline, TEXT(" "));
	if (process->has_process_start_from_boot)
		ev_add_int(fields, TEXT("start"), process->process_start_from_boot);
	if (process->is_kthread)
		ev_add_bool(fields, TEXT("is_kthread"), true);
	if (process->n_nspid) {
		int32_t inner = process->nspid[process->n_nspid - 1];

		pf_tasks_add_namespace(&reader->tracks.tasks, process->pid, inner, process->pid);
		ev_add_int(fields, TEXT("nspid"), inner);
	}
	pf_ftrace_name_process(reader->ftrace, pf_packet_time(reader), process->pid, name);
	pf_put_task(reader, pf_in_process(process->pid), &news, name, text_in(fields));
}

static void
read_tree_thread(struct pf_reader *reader, const Pf__TreeThread *thread)
{
	struct pf_task_news news = {.rank = THREAD_NAMED_BY_TREE};
	struct text name = text_of(&reader->name, str_from_binary(thread->name));

	if (thread->n_nstid)
		pf_tasks_add_namespace(&reader->tracks.tasks, thread->tgid,
		    thread->nstid[thread->n_nstid - 1], thread->tid);
	pf_ftrace_name_thread(
	    reader->ftrace, pf_packet_time(reader), thread->tgid, thread->tid, name);
	if (name.len)
		pf_put_task(reader, pf_on_thread(thread->tgid, thread->tid), &news, name, TEXT(""));
}

void
pf_read_tree(struct pf_reader *reader, const void *message)
{
	const Pf__ProcessTree *tree = message;

	for (size_t i = 0; i < tree->n_processes; i++)
		read_tree_process(reader, tree->processes[i]);
	for (size_t i = 0; i < tree->n_threads; i++)
		read_tree_thread(reader, tree->threads[i]);
}
