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

struct spe_samples *
spe_samples_open(struct spe_system system, struct diag *diag)
{
	struct spe_samples *samples = allocate(diag, sizeof *samples);

	if (!samples)
		return NULL;
	samples->sink = system.tasks->sink;
	samples->diag = diag;
	samples->system = system;
	samples->symbols = symbols_new(&(struct symbol_options){.folder = system.symbol_folder,
					   .machine = EM_AARCH64,
					   .other_build_kind = "spe.other_builds",
					   .spell = spell_function},
	    diag);
	samples->files = samples->fields = samples->cpu_track = samples->cpu_fields = buf_new(diag);
	samples->cpu = NO_ID;
	return samples;
}

void
spe_samples_close(struct spe_samples *samples)
{
	for (size_t i = 0; i < COUNT_OF(samples->descriptions); i++) {
		if (samples->descriptions[i].name.len)
			buf_free(&samples->descriptions[i].fields);
	}
	for (size_t i = 0; i < BUF_COUNT(&samples->files, struct spe_file); i++)
		buf_free(&BUF_ITEMS(&samples->files, struct spe_file)[i].field);
	buf_free(&samples->files);
	symbols_free(&samples->symbols);
	buf_free(&samples->fields);
	buf_free(&samples->cpu_track);
	buf_free(&samples->cpu_fields);
	free(samples);
}

void
spe_describe(
    struct spe_description *description, const struct spe_description *key, struct diag *diag)
{
	struct buf fields = {description->fields.data, 0, description->fields.capacity, diag};

	*description = *key;
	description->name = TEXT("unknown");
	if (key->present >> SPE_OPERATION & 1) {
		description->name = spe_operation_name(key->operation);
		description->is_load = spe_is_load(key->operation);
		spe_add_subclass(&fields, key->operation);
	}
	if (key->present >> SPE_EVENTS & 1)
		spe_add_events(&fields, key->events);
	if (!buf_room(&fields, USUAL_DESCRIPTION_SIZE))
		fields.len = 0;
	description->fields = fields;
}

void
spe_change_cpu(struct spe_samples *samples, uint32_t cpu)
{
	samples->cpu = cpu;
	samples->cpu_track.len = samples->cpu_fields.len = 0;
	if (cpu == NO_ID)
		return;
	buf_add(&samples->cpu_track, STR("CPU "));
	text_add_uint(&samples->cpu_track, cpu);
	ev_add_uint(&samples->cpu_fields, TEXT("cpu"), cpu);
}

void
spe_find_file(
    struct spe_samples *samples, const struct mapped_object *object, struct spe_file *file)
{
	const struct maps *maps = samples->system.maps;
	struct recorded_kernel kernel = maps_kernel(maps);
	struct recorded_file program = maps_file(maps, object);

	symbols_check_machine(&samples->symbols, *samples->system.machine);
	file->field = buf_new(samples->diag);
	ev_add_string(&file->field, TEXT("file"), object->name);
	file->symbols = object->is_kernel ? symbols_of_kernel(&samples->symbols, &kernel)
					  : symbols_of_program(&samples->symbols, &program);
}

static void
add_partial_record(
    struct spe_samples *samples, const struct spe_record *record, const struct spe_origin *origin)
{
	const struct spe_description *description = find_description(samples, record);

	ev_add_text(&samples->fields, TEXT("op"), description->name);

	char *to = buf_room(&samples->fields, FIELDS_SIZE + description->fields.len);
	if (to)
		buf_commit(&samples->fields,
		    put_record(VECTOR_BASELINE, to, record, description, origin->source_names));
}

void
spe_put_loss(
    struct spe_samples *samples, const struct spe_loss *loss, const struct spe_origin *origin)
{
	struct buf *fields = &samples->fields;
	struct ev ev = {.name = TEXT(EV_LOSS_NAME)};

	spe_place_event(samples, origin, &ev);
	fields->len = 0;
	ev_add_attr(fields, TEXT("cat"), TEXT(EV_LOSS_CATEGORY));
	text_add(fields, text_in(&samples->cpu_fields));
	ev_add_text(fields, TEXT("why"), loss->why);
	if (loss->bytes)
		ev_add_uint(fields, TEXT("bytes"), loss->bytes);
	if (loss->records)
		ev_add_uint(fields, TEXT("records"), loss->records);
	if (loss->partial)
		add_partial_record(samples, loss->partial, origin);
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
