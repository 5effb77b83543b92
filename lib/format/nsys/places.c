#include "format/nsys/places.h"

#include <inttypes.h>

#include "ev/fields.h"
#include "format/nsys/rows.h"

/* Ids have 32 bits. A round number leaves them readable. */
#define CORRELATIONS_OF_A_PROCESS 10000000000

/* So that viewers show the GPUs in order, and after the processes. */
#define FIRST_GPU_SORT (1 << NSYS_ID_BITS)

struct nsys_process {
	struct buf name;
	bool is_named;
	uint64_t cuda_number; /* from 1, in the order of their first correlation ids */
};

struct gpu {
	struct buf model;
	const struct nsys_process *first_user; /* NULL until the GPU is named */
};

#define PAIR(a, b) ((struct str){(const char *)(const int64_t[]){a, b}, 2 * sizeof(int64_t)})

static void
set_number(struct table *table, struct str key, int64_t value)
{
	int64_t *slot = table_add(table, key, NULL);

	if (slot)
		*slot = value;
}

static int64_t
number_or(const struct table *table, struct str key, int64_t otherwise)
{
	const int64_t *slot = table_find(table, key);

	return slot ? *slot : otherwise;
}

/* For a table whose values start with a buf. */
static void
set_name(struct table *table, struct str key, struct str name)
{
	struct buf *slot = table_add(table, key, NULL);

	if (slot) {
		slot->diag = table->entries.diag;
		text_of(slot, name);
	}
}

static void
read_host_names(struct nsys_places *places, struct sql_database *database)
{
	SQL_EACH (row, database, "PROCESSES", "globalPid name") {
		int64_t pid = nsys_pid(sql_int(row, 0));

		set_name(&places->processes, STR_OF(pid), sql_string(row, 1));
	}
	SQL_EACH (row, database, "ThreadNames", "globalTid nameId") {
		int64_t id = sql_int(row, 0);

		set_number(&places->thread_names, STR_OF(id), sql_int(row, 1));
	}
}

/* Older exports do not say which GPU is a process's device, so there a GPU has CUDA's number. */
static void
read_device_names(struct nsys_places *places, struct sql_database *database)
{
	SQL_EACH (row, database, "TARGET_INFO_CUDA_DEVICE", "pid cudaId gpuId") {
		int64_t number;

		if (sql_has_int(row, 2, &number))
			set_number(
			    &places->gpu_numbers, PAIR(sql_int(row, 0), sql_int(row, 1)), number);
	}
	SQL_EACH (row, database, "TARGET_INFO_GPU", "id cuDevice name") {
		int64_t number = sql_int(row, 0);

		if (!table_count(&places->gpu_numbers))
			sql_has_int(row, 1, &number);
		set_name(&places->gpus, STR_OF(number), sql_string(row, 2));
	}
	SQL_EACH (row, database, "TARGET_INFO_NVTX_CUDA_STREAM", "processId streamId name")
		set_name(&places->stream_names, PAIR(sql_int(row, 0), sql_int(row, 1)),
		    sql_string(row, 2));
}

void
nsys_places_open(struct nsys_places *places, struct nsys_strings *strings, struct ev_sink *sink)
{
	struct diag *diag = strings->database->diag;

	*places = (struct nsys_places){strings, sink,
	    .processes = table_new(sizeof(struct nsys_process), diag),
	    .threads = table_new(sizeof(struct nsys_place), diag),
	    .gpus = table_new(sizeof(struct gpu), diag),
	    .streams = table_new(sizeof(struct nsys_place), diag),
	    .thread_names = table_new(sizeof(int64_t), diag),
	    .stream_names = table_new(sizeof(struct buf), diag),
	    .gpu_numbers = table_new(sizeof(int64_t), diag),
	    .context_devices = table_new(sizeof(int64_t), diag), .name = buf_new(diag),
	    .fields = buf_new(diag)};
	read_host_names(places, strings->database);
	read_device_names(places, strings->database);
}

void
nsys_places_free(struct nsys_places *places)
{
	table_free_bufs(&places->processes);
	table_free_bufs(&places->gpus);
	table_free_bufs(&places->stream_names);
	table_free(&places->threads);
	table_free(&places->streams);
	table_free(&places->thread_names);
	table_free(&places->gpu_numbers);
	table_free(&places->context_devices);
	BUFS_FREE(&places->name, &places->fields);
}

/* Consumes the fields in hand. */
static void
put_name(
    struct nsys_places *places, enum ev_kind kind, const struct nsys_place *place, struct text name)
{
	struct ev ev =
	    ev_new(kind, place->process, kind == EV_TRACK_NAME ? place->track : TEXT(""), name);

	ev.fields = text_in(&places->fields);
	if (name.len)
		ev_put(places->sink, &ev);
	places->fields.len = 0;
}

/* Takes the texts from the spelling: the process up to `middle`, and then the track. */
static void
divide_spelling(struct nsys_place *place, const char *middle, const char *end)
{
	place->process = text_trusted(str_between(place->spelling, middle));
	place->track = text_trusted(str_between(middle, end));
}

static struct nsys_place *
add_place(struct nsys_places *places, struct table *table, struct str key, int64_t pid)
{
	struct nsys_process *owner = table_add(&places->processes, STR_OF(pid), NULL);
	struct nsys_place *place = owner ? table_add(table, key, NULL) : NULL;

	if (place)
		place->owner = owner;
	return place;
}

static const struct nsys_place *
add_thread(struct nsys_places *places, int64_t id)
{
	struct nsys_place *place = add_place(places, &places->threads, STR_OF(id), nsys_pid(id));
	const int64_t *name = table_find(&places->thread_names, STR_OF(id));

	if (!place)
		return NULL;

	char *middle = put_int(place->spelling, nsys_pid(id));
	divide_spelling(place, middle, put_int(middle, id & ((1 << NSYS_ID_BITS) - 1)));
	if (!place->owner->is_named)
		put_name(places, EV_PROCESS_NAME, place, text_in(&place->owner->name));
	place->owner->is_named = true;
	if (name)
		put_name(places, EV_TRACK_NAME, place, nsys_string(places->strings, *name));
	return place;
}

const struct nsys_place *
nsys_thread(struct nsys_places *places, int64_t global_id)
{
	if (places->last_thread && places->last_thread_id == global_id)
		return places->last_thread;

	const struct nsys_place *place = table_find(&places->threads, STR_OF(global_id));
	places->last_thread_id = global_id;
	return places->last_thread = place ? place : add_thread(places, global_id);
}

static void
add_in_brackets(struct buf *to, const struct buf *name)
{
	if (name && name->len) {
		buf_add(to, STR(" ("));
		buf_add(to, buf_str(name));
		buf_add(to, STR(")"));
	}
}

static void
name_gpu(struct nsys_places *places, const struct nsys_place *place, const struct gpu *gpu,
    int64_t number)
{
	text_keep(&places->name, place->process);
	add_in_brackets(&places->name, &gpu->model);
	ev_add_attr_int(&places->fields, TEXT("sort"), FIRST_GPU_SORT + (int64_t)(uint32_t)number);
	put_name(places, EV_PROCESS_NAME, place, text_in(&places->name));
}

static void
name_stream(struct nsys_places *places, const struct nsys_place *place, struct nsys_stream id)
{
	text_keep(&places->name, id.stream == NSYS_NO_STREAM ? TEXT("") : TEXT("stream "));
	text_add(&places->name, place->track);
	add_in_brackets(&places->name, table_find(&places->stream_names, PAIR(id.pid, id.stream)));
	put_name(places, EV_TRACK_NAME, place, text_in(&places->name));
}

/* Processes that share a GPU have the same stream ids, so all but the first add their pid. */
static const struct nsys_place *
add_stream(struct nsys_places *places, struct nsys_stream id)
{
	int64_t number = number_or(&places->gpu_numbers, PAIR(id.pid, id.device), id.device);
	struct gpu *gpu = table_add(&places->gpus, STR_OF(number), NULL);
	struct nsys_place *place = add_place(places, &places->streams, STR_OF(id), id.pid);

	if (!gpu || !place)
		return NULL;

	char *middle = put_int(PUT(place->spelling, "GPU "), number);
	char *end =
	    id.stream == NSYS_NO_STREAM ? PUT(middle, "any stream") : put_int(middle, id.stream);
	if (gpu->first_user && gpu->first_user != place->owner)
		end = put_int(PUT(end, " of "), id.pid);
	divide_spelling(place, middle, end);
	if (!gpu->first_user) {
		gpu->first_user = place->owner;
		name_gpu(places, place, gpu, number);
	}
	name_stream(places, place, id);
	set_number(&places->context_devices, PAIR(id.pid, id.context), id.device);
	return place;
}

const struct nsys_place *
nsys_stream(struct nsys_places *places, struct nsys_stream id)
{
	const struct nsys_place *place = table_find(&places->streams, STR_OF(id));

	return place ? place : add_stream(places, id);
}

int64_t
nsys_device_of_context(const struct nsys_places *places, struct nsys_stream id)
{
	return number_or(&places->context_devices, PAIR(id.pid, id.context), id.device);
}

uint64_t
nsys_correlation(struct nsys_places *places, const struct nsys_place *place, int64_t id)
{
	if (!id)
		return 0;
	if (!place->owner->cuda_number)
		place->owner->cuda_number = ++places->cuda_processes;
	return (place->owner->cuda_number - 1) * CORRELATIONS_OF_A_PROCESS + (uint64_t)id;
}
