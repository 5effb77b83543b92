/* A GPU's render stages, as slices on a track for each hardware queue; and its log. */

#include "format/pftrace/gpu/gpu.pb-c.h"
#include "format/pftrace/read/payloads.h"

enum { SPEC_NAME = 2, SPEC_DESCRIPTION };
enum { CONTEXT_PID = 2 };

struct named {
	struct str name, description;
};

/* Older drivers list their queues and stages once, by position. */
static void
keep_list(struct pf_reader *reader, enum pf_name_set set, Pf__GpuPair *const *list, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		pf_keep_name(reader, set, i, str_from_binary(list[i]->name));
		pf_keep_name(reader, set + 1, i, str_from_binary(list[i]->value));
	}
}

static void
keep_names(struct pf_reader *reader, const Pf__GpuNames *names)
{
	struct ev_digits digits;

	keep_list(reader, QUEUES, names->hw_queue, names->n_hw_queue);
	keep_list(reader, STAGES, names->stage, names->n_stage);
	if (names->context_spec)
		pf_keep_name(reader, GPU_PIDS, names->context_spec->context,
		    text_str(ev_signed_id(&digits, names->context_spec->pid)));
}

static struct named
look_up(struct pf_reader *reader, enum pf_name_set set, uint32_t id, bool has_iid, uint64_t iid)
{
	if (!has_iid)
		return (struct named){
		    pf_kept_name(reader, set, id), pf_kept_name(reader, set + 1, id)};

	struct str spec = pf_sequence_message(reader->sequence, INTERNED_GPU_NAME, iid);
	return (struct named){pb_bytes(spec, SPEC_NAME), pb_bytes(spec, SPEC_DESCRIPTION)};
}

static struct text
name_or_number(struct buf *store, struct str name, struct text prefix, uint64_t number)
{
	if (name.len)
		return text_of(store, name);
	text_keep(store, prefix);
	text_add_uint(store, number);
	return text_in(store);
}

static void
add_list(struct buf *fields, struct text key, const uint64_t *values, size_t count)
{
	if (!count)
		return;
	ev_add_literal(fields, key, TEXT("["));
	for (size_t i = 0; i < count; i++) {
		text_add_uint(fields, values[i]);
		text_add(fields, i + 1 < count ? TEXT(",") : TEXT("]"));
	}
}

static void
add_size(struct buf *fields, struct text key, const Pf__GpuSize *size)
{
	if (size)
		add_list(fields, key, (uint64_t[]){size->x, size->y, size->z}, 3);
}

static void
add_context(struct pf_reader *reader, uint64_t context)
{
	struct buf *fields = &reader->fields;

	ev_add_uint(fields, TEXT("context_id"), context);
	if (pf_sequence_slot(reader->sequence, INTERNED_GPU_CONTEXT, context))
		ev_add_int(fields, TEXT("pid"),
		    (int32_t)pb_number(
			pf_sequence_message(reader->sequence, INTERNED_GPU_CONTEXT, context),
			CONTEXT_PID));
	else if (pf_kept_name(reader, GPU_PIDS, context).len)
		ev_add_literal(
		    fields, TEXT("pid"), text_trusted(pf_kept_name(reader, GPU_PIDS, context)));
}

static void
add_arguments(struct pf_reader *reader, const Pf__GpuStage *stage)
{
	struct buf *fields = &reader->fields;

	ev_add_uint(fields, TEXT("event_id"), stage->event_id);
	if (stage->has_context)
		add_context(reader, stage->context);
	if (stage->has_submission_id)
		ev_add_uint(fields, TEXT("submission_id"), stage->submission_id);
	if (stage->has_render_target_handle)
		ev_add_address(fields, TEXT("render_target"), stage->render_target_handle);
	if (stage->has_render_pass_handle)
		ev_add_address(fields, TEXT("render_pass"), stage->render_pass_handle);
	if (stage->has_render_pass_instance_id)
		ev_add_uint(fields, TEXT("render_pass_instance"), stage->render_pass_instance_id);
	if (stage->has_command_buffer_handle)
		ev_add_address(fields, TEXT("command_buffer"), stage->command_buffer_handle);
	add_list(fields, TEXT("subpass_mask"), stage->render_subpass_index_mask,
	    stage->n_render_subpass_index_mask);
	add_list(fields, TEXT("waits_for"), stage->event_wait_ids, stage->n_event_wait_ids);
	if (stage->launch) {
		add_size(fields, TEXT("grid_size"), stage->launch->grid_size);
		add_size(fields, TEXT("workgroup_size"), stage->launch->workgroup_size);
	}
	for (size_t i = 0; i < stage->n_extra_data; i++)
		ev_add_string(fields,
		    text_of(&reader->name, str_from_binary(stage->extra_data[i]->name)),
		    str_from_binary(stage->extra_data[i]->value));
}

static struct pf_head
queue_of(struct pf_reader *reader, const Pf__GpuStage *stage)
{
	struct named queue = look_up(
	    reader, QUEUES, stage->hw_queue_id, stage->has_hw_queue_iid, stage->hw_queue_iid);
	struct pf_head head = pf_at_gpu(reader, stage->gpu_id,
	    name_or_number(&reader->name, queue.name, TEXT("queue "),
		stage->hw_queue_id | stage->hw_queue_iid));

	pf_place_describe(
	    &reader->tracks.places, head.place, text_of(&reader->name, queue.description));
	return head;
}

void
pf_read_gpu_stage(struct pf_reader *reader, const void *message)
{
	const Pf__GpuStage *given = message;

	if (given->specifications)
		keep_names(reader, given->specifications);
	if (!given->has_event_id && !given->has_duration)
		return;

	struct pf_head head = queue_of(reader, given);
	struct named stage =
	    look_up(reader, STAGES, given->stage_id, given->has_stage_iid, given->stage_iid);
	ev_add_attr(&reader->fields, TEXT("cat"), TEXT("gpu_render_stage"));
	add_arguments(reader, given);
	if (stage.description.len)
		ev_add_string(&reader->fields, TEXT("description"), stage.description);

	struct text name = given->has_name_iid
	    ? pf_sequence_text(reader->sequence, INTERNED_EVENT_NAME, given->name_iid)
	    : text_of(&reader->name, str_from_binary(given->name));
	if (!name.len)
		name = name_or_number(&reader->name, stage.name, TEXT("render stage "),
		    given->stage_id | given->stage_iid);
	else if (stage.name.len)
		ev_add_string(&reader->fields, TEXT("stage"), stage.name);

	struct pf_record record = pf_record_new(head, EV_SLICE, name, text_in(&reader->fields));
	record.duration = given->duration;
	pf_records_add(&reader->records, &reader->time, &record);
}

void
pf_read_gpu_log(struct pf_reader *reader, const void *message)
{
	static const char *const severities[] = {
	    "UNSPECIFIED", "VERBOSE", "DEBUG", "INFO", "WARNING", "ERROR"};
	const Pf__GpuLog *log = message;

	ev_add_string(&reader->fields, TEXT("tag"), str_from_binary(log->tag));
	ev_add_string(&reader->fields, TEXT("message"), str_from_binary(log->log_message));
	pf_put_event(reader, pf_at_gpu(reader, 0, TEXT("GPU Log")), EV_INSTANT,
	    PF_WORD(&reader->name, severities, log->severity));
}
