#include "format/spe/samples.h"

#include <stdlib.h>

#include "ev/fields.h"
#include "format/spe/names.h"

/* Room for all of a record's fields, but for those whose length is added. */
#define FIELDS_SIZE 1024

#define USUAL_DESCRIPTION_SIZE 80

#define KERNEL_TOP 0xff00000000000000

/* A mapped file. It is looked for only once a sample falls in it. */
struct file {
	struct buf field;
	struct symbol_file *symbols; /* or NULL */
};

static void
spell_function(struct buf *to, struct str name, struct buf *scratch)
{
	(void)scratch;
	ev_add_string(to, TEXT("func"), name);
}

struct spe_samples *
spe_samples_open(
    struct perf_tasks *tasks, const char *symbol_folder, struct ev_sink *sink, struct diag *diag)
{
	struct spe_samples *samples = allocate(diag, sizeof *samples);

	if (!samples)
		return NULL;
	samples->sink = sink;
	samples->diag = diag;
	samples->tasks = tasks;
	samples->symbols = symbols_new(&(struct symbol_options){.folder = symbol_folder,
					   .machine = EM_AARCH64,
					   .other_build_kind = "spe.other_builds",
					   .spell = spell_function},
	    diag);
	samples->files = samples->fields = samples->cpu_track = samples->cpu_fields = buf_new(diag);
	samples->cpu = PERF_NONE;
	return samples;
}

void
spe_samples_close(struct spe_samples *samples)
{
	for (size_t i = 0; i < COUNT_OF(samples->descriptions); i++) {
		if (samples->descriptions[i].name.len)
			buf_free(&samples->descriptions[i].fields);
	}
	for (size_t i = 0; i < BUF_COUNT(&samples->files, struct file); i++)
		buf_free(&BUF_ITEMS(&samples->files, struct file)[i].field);
	buf_free(&samples->files);
	symbols_free(&samples->symbols);
	buf_free(&samples->fields);
	buf_free(&samples->cpu_track);
	buf_free(&samples->cpu_fields);
	free(samples);
}

static uint64_t
exception_level(uint64_t payload)
{
	return bits(payload, 61, 62);
}

/* A packet has no room for an address's top byte, which is all ones in the kernel. */
static uint64_t
code_address(uint64_t payload)
{
	bool in_kernel = (payload >> 63) & (exception_level(payload) - 1 < 2);

	return bits(payload, 0, 55) | in_kernel * KERNEL_TOP;
}

static uint64_t
data_address(uint64_t payload)
{
	return bits(payload, 0, 55) | (bits(payload, 52, 55) == 0xf) * KERNEL_TOP;
}

COLD static void
describe(struct spe_description *description, const struct spe_description *key, struct diag *diag)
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

/* Copying a constant size avoids a branch that the processor cannot predict. */
ALWAYS_INLINE char *
put_description(char *to, const struct buf *fields)
{
	if (fields->len - 1 >= USUAL_DESCRIPTION_SIZE)
		return put_text(to, text_in(fields));
	memcpy(to, fields->data, USUAL_DESCRIPTION_SIZE);
	return to + fields->len;
}

ALWAYS_INLINE const struct spe_description *
find_description(struct spe_samples *samples, const struct spe_record *record)
{
	uint64_t operation = spe_has(record, SPE_OPERATION) ? record->payload[SPE_OPERATION] : 0;
	uint64_t events = spe_has(record, SPE_EVENTS) ? record->payload[SPE_EVENTS] : 0;
	/* The top bit tells a used slot from an empty one. */
	uint32_t present = (record->present & (1U << SPE_OPERATION | 1U << SPE_EVENTS)) | 1U << 31;
	uint64_t hash = (events * 1031 + operation) * 0x9e3779b97f4a7c15;
	struct spe_description *description =
	    &samples->descriptions[hash >> (64 - SPE_DESCRIPTION_BITS)];

	if (description->operation != operation || description->events != events ||
	    description->present != present)
		describe(description, &(struct spe_description){operation, events, present},
		    samples->diag);
	return description;
}

ALWAYS_INLINE char *
put_pc(char *to, uint64_t payload)
{
	to = put_hex(PUT(to, "\tpc="), code_address(payload));
	to = PUT(to, "\tel=");
	*to++ = (char)('0' + exception_level(payload));
	if (bits(payload, 60, 60))
		return payload >> 63 ? PUT(to, "\tstate=realm") : PUT(to, "\tstate=root");
	return payload >> 63 ? to : PUT(to, "\tstate=secure");
}

ALWAYS_INLINE char *
put_latencies(char *to, const struct spe_record *record)
{
	if (spe_has(record, SPE_TOTAL))
		to = put_uint(PUT(to, "\tlat="), record->payload[SPE_TOTAL]);
	if (spe_has(record, SPE_ISSUE))
		to = put_uint(PUT(to, "\tissue="), record->payload[SPE_ISSUE]);
	if (spe_has(record, SPE_TRANSLATION))
		to = put_uint(PUT(to, "\txlat="), record->payload[SPE_TRANSLATION]);
	return to;
}

ALWAYS_INLINE char *
put_data_addresses(char *to, const struct spe_record *record)
{
	if (spe_has(record, SPE_VIRTUAL)) {
		uint64_t payload = record->payload[SPE_VIRTUAL];
		uint8_t tag = (uint8_t)(payload >> 56);

		to = put_hex(PUT(to, "\tva="), data_address(payload));
		if ((uint8_t)(tag + 1) > 1)
			to = put_hex_byte(PUT(to, "\ttag=0x"), (char)tag);
	}
	if (spe_has(record, SPE_PHYSICAL)) {
		uint64_t payload = record->payload[SPE_PHYSICAL];

		to = put_hex(PUT(to, "\tpa="), bits(payload, 0, 55));
		if (bits(payload, 62, 62))
			to = put_hex(PUT(to, "\tchecked_tag="), bits(payload, 56, 59));
	}
	return to;
}

ALWAYS_INLINE char *
put_targets(char *to, const struct spe_record *record)
{
	if (spe_has(record, SPE_TARGET)) {
		uint64_t payload = record->payload[SPE_TARGET];

		to = put_hex(PUT(to, "\ttarget="), code_address(payload));
		if (!spe_has(record, SPE_PC) ||
		    exception_level(payload) != exception_level(record->payload[SPE_PC]))
			to = put_uint(PUT(to, "\ttarget_el="), exception_level(payload));
	}
	if (spe_has(record, SPE_PREVIOUS_TARGET))
		to =
		    put_hex(PUT(to, "\tprev="), code_address(record->payload[SPE_PREVIOUS_TARGET]));
	return to;
}

/* Only a load's source has a published meaning. */
ALWAYS_INLINE char *
put_source(char *to, uint64_t source, const struct text *names, bool is_load)
{
	to = PUT(to, "\tsource=");
	if (is_load && source < SPE_SOURCE_COUNT && names[source].len)
		return put_text(to, names[source]);
	return put_uint(to, source);
}

/* Needs FIELDS_SIZE of room, and that of the description. */
ALWAYS_INLINE char *
put_record(char *to, const struct spe_record *record, const struct spe_description *description,
    const struct spe_origin *origin)
{
	if (spe_has(record, SPE_PC))
		to = put_pc(to, record->payload[SPE_PC]);
	to = put_latencies(put_description(to, &description->fields), record);
	to = put_targets(put_data_addresses(to, record), record);
	if (spe_has(record, SPE_SOURCE))
		to = put_source(
		    to, record->payload[SPE_SOURCE], origin->source_names, description->is_load);
	return to;
}

COLD static void
change_cpu(struct spe_samples *samples, uint32_t cpu)
{
	samples->cpu = cpu;
	samples->cpu_track.len = samples->cpu_fields.len = 0;
	if (cpu == PERF_NONE)
		return;
	buf_add(&samples->cpu_track, STR("CPU "));
	text_add_uint(&samples->cpu_track, cpu);
	ev_add_uint(&samples->cpu_fields, TEXT("cpu"), cpu);
}

/* Sets the time and the track, and returns the pid, if there is one. */
ALWAYS_INLINE uint32_t
place_event(struct spe_samples *samples, const struct spe_origin *origin, struct ev *ev)
{
	ev->kind = EV_INSTANT;
	ev->time = origin->time * EV_NS;
	ev->duration = 0;
	if (origin->cpu != samples->cpu)
		change_cpu(samples, origin->cpu);
	if (origin->tid == PERF_NONE) {
		ev->process = TEXT("CPUs");
		ev->track = text_in(&samples->cpu_track);
		return PERF_NONE;
	}

	const struct perf_thread *thread =
	    perf_threads_find(&samples->tasks->threads, origin->tid, origin->time);
	ev->process = thread->process;
	ev->track = thread->track;
	return thread->pid;
}

COLD static void
find_file(struct spe_samples *samples, const struct perf_object *object, struct file *file)
{
	const struct perf_maps *maps = &samples->tasks->maps;
	struct recorded_kernel kernel = perf_maps_kernel(maps);
	struct build_id id = perf_maps_build_id(maps, object);

	file->field = buf_new(samples->diag);
	ev_add_string(&file->field, TEXT("file"), object->name);
	file->symbols = object->is_kernel
	    ? symbols_of_kernel(&samples->symbols, &kernel)
	    : symbols_of_program(&samples->symbols, object->name, &id);
}

/* The object may be NULL. */
ALWAYS_INLINE const struct file *
file_of(struct spe_samples *samples, const struct perf_object *object)
{
	static const struct file none;
	struct file *file = object ? BUF_SLOT(&samples->files, struct file, object->number) : NULL;

	if (file && !file->field.diag)
		find_file(samples, object, file);
	return file ? file : &none;
}

bool
spe_put_sample(struct spe_samples *samples, const struct spe_record *record,
    const struct spe_origin *origin, bool may_wait)
{
	static const struct perf_place nowhere;
	struct ev ev;
	uint32_t pid = place_event(samples, origin, &ev);
	uint64_t pc = spe_has(record, SPE_PC) ? code_address(record->payload[SPE_PC]) : 0;
	uint32_t owner = pid | (uint32_t)(0 - (pc >> 63));
	const struct perf_place *place = spe_has(record, SPE_PC)
	    ? perf_maps_find(&samples->tasks->maps, owner, pc, origin->time)
	    : &nowhere;

	if (may_wait && origin->tid != PERF_NONE &&
	    (pid == PERF_NONE || (owner != PERF_NONE && !place->object)))
		return false;

	const struct spe_description *description = find_description(samples, record);
	const struct file *file = file_of(samples, place->object);
	struct text function = file->symbols
	    ? symbols_label(&samples->symbols, file->symbols, pc - place->bias)
	    : (struct text){0};
	samples->fields.len = 0;

	char *start = buf_room(&samples->fields,
	    FIELDS_SIZE + description->fields.len + file->field.len + function.len);
	if (!start || (origin->time > INT64_MAX && !ev_check_time(&ev, samples->diag)))
		return true;

	char *to = put_text(PUT(start, "\t@cat=spe"), text_in(&samples->cpu_fields));
	to = put_record(to, record, description, origin);
	if (file->field.len) {
		to = put_hex(
		    PUT(put_text(to, text_in(&file->field)), "\toffset="), pc - place->bias);
		to = put_text(to, function);
	}
	ev.name = description->name;
	ev.fields = text_trusted(str_between(start, to));
	ev_put(samples->sink, &ev);
	return true;
}

static void
add_partial_record(
    struct spe_samples *samples, const struct spe_record *record, const struct spe_origin *origin)
{
	const struct spe_description *description = find_description(samples, record);

	ev_add_text(&samples->fields, TEXT("op"), description->name);

	char *to = buf_room(&samples->fields, FIELDS_SIZE + description->fields.len);
	if (to)
		buf_commit(&samples->fields, put_record(to, record, description, origin));
}

void
spe_put_loss(
    struct spe_samples *samples, const struct spe_loss *loss, const struct spe_origin *origin)
{
	struct buf *fields = &samples->fields;
	struct ev ev = {.name = TEXT(EV_LOSS_NAME)};

	place_event(samples, origin, &ev);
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
