#include "format/spe/samples.h"

#include <stdlib.h>

#include "ev/fields.h"
#include "format/spe/names.h"
#include "format/spe/noting.h"

/* Once this many slots in a row have other descriptions, all are forgotten. */
#define MOST_TRIES 32

static void
spell_function(struct buf *to, struct str name, struct buf *scratch)
{
	(void)scratch;
	ev_add_string(to, TEXT("func"), name);
}

/* A copy of samples->fields for notes to point to. It is empty, and NULL, without memory. */
static struct spe_kept
keep_fields(struct spe_samples *samples)
{
	struct str fields = buf_str(&samples->fields);
	char *copy = allocate(samples->diag, fields.len + SPE_KEPT_SIZE);

	if (copy && fields.len)
		memcpy(copy, fields.ptr, fields.len);
	return (struct spe_kept){copy, copy ? fields.len : 0};
}

struct spe_samples *
spe_samples_open(struct spe_system system, struct diag *diag)
{
	struct spe_samples *samples = allocate(diag, sizeof *samples);

	if (!samples)
		return NULL;
	samples->sink = system.tasks->sink;
	samples->spell = spe_speller(vector_path(diag));
	samples->diag = diag;
	samples->system = system;
	samples->symbols = symbols_new(&(struct symbol_options){.folder = system.symbol_folder,
					   .machine = EM_AARCH64,
					   .other_build_kind = "spe.other_builds",
					   .spell = spell_function},
	    diag);
	samples->files = samples->fields = samples->notes = samples->next.cpu_track = buf_new(diag);
	samples->block = ev_block_new(diag);
	return samples;
}

static void
forget_descriptions(struct spe_samples *samples)
{
	feed_await_notes(samples->sink);
	for (struct spe_description *description = samples->descriptions;
	     samples->description_count; description++) {
		if (!description->key.source_names)
			continue;
		free(description->fields.ptr);
		description->key.source_names = NULL;
		samples->description_count--;
	}
}

void
spe_samples_close(struct spe_samples *samples)
{
	forget_descriptions(samples);
	BUF_EACH (struct spe_file, file, &samples->files)
		free(file->field.ptr);
	symbols_free(&samples->symbols);
	BUFS_FREE(&samples->files, &samples->fields, &samples->notes, &samples->next.cpu_track);
	ev_block_free(&samples->block);
	free(samples);
}

/* Only a load's source has a published meaning. */
static char *
put_source(char *to, struct spe_description_key key, bool is_load)
{
	if (!(key.present >> SPE_SOURCE & 1))
		return to;
	to = PUT(to, "\tsource=");
	if (is_load && key.source < SPE_SOURCE_COUNT && key.source_names[key.source].len)
		return put_text(to, key.source_names[key.source]);
	return put_uint(to, key.source);
}

static bool
describe(struct spe_samples *samples, struct spe_description *description,
    struct spe_description_key key)
{
	bool has_operation = key.present >> SPE_OPERATION & 1;
	struct text name = has_operation ? spe_operation_name(key.operation) : TEXT("unknown");
	char source[2 * sizeof description->source] = {0};

	samples->fields.len = 0;
	if (has_operation)
		spe_add_subclass(&samples->fields, key.operation);
	if (key.present >> SPE_EVENTS & 1)
		spe_add_events(&samples->fields, key.events);
	description->fields = keep_fields(samples);
	if (!description->fields.ptr)
		return false;
	description->key = key;
	description->source_len =
	    (uint8_t)(put_source(source, key, text_equal(name, TEXT("load"))) - source);
	memcpy(description->source, source, sizeof description->source);
	description->name_len = (uint8_t)name.len;
	memcpy(description->name, name.ptr, name.len);
	return true;
}

const struct spe_description *
spe_describe(struct spe_samples *samples, struct spe_record record, const struct text *source_names)
{
	struct spe_description_key key = key_of(record, source_names);
	size_t slot = slot_of(key);
	struct spe_description *description = &samples->descriptions[slot];

	for (size_t tries = 1; description->key.source_names; tries++) {
		if (spe_describes(description, key))
			return description;
		if (tries == MOST_TRIES)
			forget_descriptions(samples);
		description = &samples->descriptions[(slot + tries % MOST_TRIES) %
		    COUNT_OF(samples->descriptions)];
	}

	if (!describe(samples, description, key))
		return NULL;
	samples->description_count++;
	return description;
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
	struct spe_place *place = &next->place;
	struct task_answer answer = {.times = RANGE_ALL};

	if (origin.tid != NO_ID)
		answer = *tasks_answer(samples->system.tasks, origin.tid, origin.time);
	if (next->tid == UINT64_MAX) {
		start_fields(&samples->fields, TEXT("spe"), origin.cpu);
		place->fields_len =
		    (uint8_t)(put_text(place->fields, text_in(&samples->fields)) - place->fields);
		next->cpu_track.len = 0;
	}
	next->tid = origin.tid;
	next->times = answer.times;
	next->version++;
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

	char columns[sizeof place->columns + SCAN_SLACK];
	place->columns_len = (uint8_t)(put_ev_texts(columns, &next->ev) - columns);
	memcpy(place->columns, columns, sizeof place->columns);
	place->process_len = (uint8_t)next->ev.process.len;
	place->track_len = (uint8_t)next->ev.track.len;
	next->is_new = true;
}

static void
find_file(struct spe_samples *samples, const struct mapped_object *object, struct spe_file *file)
{
	const struct maps *maps = samples->system.maps;
	struct recorded_kernel kernel = maps_kernel(maps);
	struct recorded_file program = maps_file(maps, object);

	symbols_check_machine(&samples->symbols, *samples->system.machine);
	samples->fields.len = 0;
	ev_add_string(&samples->fields, TEXT("file"), object->name);
	file->field = keep_fields(samples);
	file->symbols = object->is_kernel ? symbols_of_kernel(&samples->symbols, &kernel)
					  : symbols_of_program(&samples->symbols, &program);
}

bool
spe_find_code(struct spe_samples *samples, bool has_pc, uint64_t pc, uint64_t time, bool may_wait,
    struct spe_code *code)
{
	static const struct mapped_place nowhere = {.times = {0, UINT64_MAX}};
	struct spe_next_sample *next = &samples->next;
	uint32_t owner = pc >> 63 ? NO_ID : next->pid; /* the kernel's mappings have none */
	const struct mapped_place *mapped =
	    has_pc ? maps_find(samples->system.maps, owner, pc, time) : &nowhere;
	const struct mapped_object *object = mapped->object;

	/* A later record may yet tell the process or the mapping. */
	if (may_wait && next->tid != NO_ID && (next->pid == NO_ID || (owner != NO_ID && !object)))
		return false;
	*code = (struct spe_code){has_pc ? next->version : 0, mapped->addresses, mapped->bias};
	next->times.first = MAX(next->times.first, mapped->times.first);
	next->times.last = MIN(next->times.last, mapped->times.last);

	struct spe_file *file =
	    object ? BUF_SLOT(&samples->files, struct spe_file, object->number) : NULL;
	if (file && !file->field.ptr)
		find_file(samples, object, file);
	if (file)
		code->file = *file;
	return true;
}

void
spe_put_noted(struct spe_samples *samples)
{
	struct ev_block *block = &samples->block;

	samples->spell(&(struct feed_notes){samples->notes, block});
	if (ev_block_count(block)) {
		struct ev ev = ev_block_at(block, 0);

		ev_put(samples->sink, &ev);
	}
	samples->notes.len = block->events.len = block->text.len = 0;
}

void
spe_put_loss(
    struct spe_samples *samples, const struct spe_loss *loss, const struct spe_origin *origin)
{
	struct buf *fields = &samples->fields;
	struct spe_sample partial = {0};

	if (loss->partial.layout) {
		note_payloads(&partial, loss->partial);
		partial.description = spe_describe(samples, loss->partial, origin->source_names);
	}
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
	if (partial.description) {
		ev_add_text(fields, TEXT("op"),
		    (struct text){partial.description->name, partial.description->name_len});
		spe_add_record(fields, &partial);
	}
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
