#include "format/spe/samples.h"

#include <stdlib.h>

#include "ev/fields.h"
#include "format/spe/spelling.h"

static void
spell_function(struct buf *to, struct str name, struct buf *scratch)
{
	(void)scratch;
	ev_add_string(to, TEXT("func"), name);
}

static struct buf
new_kept(struct diag *diag)
{
	struct buf kept = buf_new(diag);

	return buf_resize(&kept, KEPT_SIZE) ? kept : buf_new(diag);
}

struct spe_samples *
spe_samples_open(struct spe_system system, struct diag *diag)
{
	struct spe_samples *samples = allocate(diag, sizeof *samples);

	if (!samples)
		return NULL;
	samples->sink = system.tasks->sink;
	samples->feed = feed_of(samples->sink);
	samples->diag = diag;
	samples->system = system;
	samples->symbols = symbols_new(&(struct symbol_options){.folder = system.symbol_folder,
					   .machine = EM_AARCH64,
					   .other_build_kind = "spe.other_builds",
					   .spell = spell_function},
	    diag);
	samples->files = samples->fields = samples->next.cpu_track = samples->next.place =
	    buf_new(diag);
	samples->next.fields = new_kept(diag);
	return samples;
}

void
spe_samples_close(struct spe_samples *samples)
{
	for (size_t i = 0; i < COUNT_OF(samples->descriptions); i++) {
		if (samples->descriptions[i].name.len)
			buf_free(&samples->descriptions[i].fields);
	}
	BUF_EACH (struct spe_file, file, &samples->files)
		buf_free(&file->field);
	buf_free(&samples->files);
	symbols_free(&samples->symbols);
	BUFS_FREE(&samples->fields, &samples->next.cpu_track, &samples->next.fields,
	    &samples->next.place);
	free(samples);
}

void
spe_describe(
    struct spe_description *description, const struct spe_description *key, struct diag *diag)
{
	struct buf fields = description->fields.diag ? description->fields : new_kept(diag);

	fields.len = 0;
	*description = *key;
	description->name = TEXT("unknown");
	if (key->present >> SPE_OPERATION & 1) {
		description->name = spe_operation_name(key->operation);
		description->is_load = text_equal(description->name, TEXT("load"));
		spe_add_subclass(&fields, key->operation);
	}
	if (key->present >> SPE_EVENTS & 1)
		spe_add_events(&fields, key->events);
	description->fields = fields;
}

static void
start_fields(struct buf *fields, struct text category, uint32_t cpu)
{
	fields->len = 0;
	ev_add_attr(fields, TEXT("cat"), category);
	if (cpu != NO_ID)
		ev_add_uint(fields, TEXT("cpu"), cpu);
}

void
spe_place_samples(struct spe_samples *samples, struct spe_origin origin)
{
	struct spe_next_sample *next = &samples->next;
	struct task_answer answer = {.times = RANGE_ALL};

	if (origin.tid != NO_ID)
		answer = *tasks_answer(samples->system.tasks, origin.tid, origin.time);
	if (next->tid == UINT64_MAX) {
		start_fields(&next->fields, TEXT("spe"), origin.cpu);
		next->cpu_track.len = 0;
	}
	next->tid = origin.tid;
	next->times = answer.times;
	next->pid =
	    answer.task && answer.task->process ? (uint32_t)answer.task->process->tid : NO_ID;
	if (answer.task) {
		task_use(answer.task);
		next->ev = ev_new(
		    EV_INSTANT, task_id(answer.task->process), task_id(answer.task), TEXT(""));
	} else {
		if (origin.cpu != NO_ID && !next->cpu_track.len) {
			text_add(&next->cpu_track, TEXT(EV_CPU_TRACK));
			text_add_uint(&next->cpu_track, origin.cpu);
		}
		next->ev =
		    ev_new(EV_INSTANT, TEXT(EV_CPU_PROCESS), text_in(&next->cpu_track), TEXT(""));
	}
	next->place.len = 0;

	char *to = buf_room(&next->place, ev_text_size(&next->ev) + KEPT_SIZE);
	if (to)
		buf_commit(&next->place, put_ev_texts(to, &next->ev));
}

void
spe_find_file(
    struct spe_samples *samples, const struct mapped_object *object, struct spe_file *file)
{
	const struct maps *maps = samples->system.maps;
	struct recorded_kernel kernel = maps_kernel(maps);
	struct recorded_file program = maps_file(maps, object);

	symbols_check_machine(&samples->symbols, *samples->system.machine);
	file->field = new_kept(samples->diag);
	ev_add_string(&file->field, TEXT("file"), object->name);
	file->symbols = object->is_kernel ? symbols_of_kernel(&samples->symbols, &kernel)
					  : symbols_of_program(&samples->symbols, &program);
}

static void
add_partial_record(struct spe_samples *samples, struct spe_record record, const struct text *names)
{
	const struct spe_description *description = find_description(samples, record);

	ev_add_text(&samples->fields, TEXT("op"), description->name);

	char *to = buf_room(&samples->fields, FIELDS_SIZE + description->fields.len);
	if (to)
		buf_commit(
		    &samples->fields, put_record(VECTOR_BASELINE, to, record, description, names));
}

void
spe_put_loss(
    struct spe_samples *samples, const struct spe_loss *loss, const struct spe_origin *origin)
{
	struct buf *fields = &samples->fields;

	samples->next.tid = UINT64_MAX;
	spe_place_samples(samples, *origin);

	struct ev ev = samples->next.ev;
	ev.time = origin->time * EV_NS;
	ev.name = TEXT(EV_LOSS_NAME);
	start_fields(fields, TEXT(EV_LOSS_CATEGORY), origin->cpu);
	ev_add_text(fields, TEXT("why"), loss->why);
	if (loss->bytes)
		ev_add_uint(fields, TEXT("bytes"), loss->bytes);
	if (loss->records)
		ev_add_uint(fields, TEXT("records"), loss->records);
	if (loss->partial.layout)
		add_partial_record(samples, loss->partial, origin->source_names);
	ev.fields = text_in(fields);
	if (ev_check_time(&ev, samples->diag))
		ev_put(samples->sink, &ev);
}

void
spe_put_clock(struct spe_samples *samples, struct text kind)
{
	samples->fields.len = 0;
	ev_add_text(&samples->fields, TEXT("kind"), kind);
	ev_put(samples->sink,
	    &(struct ev){
		.kind = EV_FACT, .name = TEXT("clock"), .fields = text_in(&samples->fields)});
}
