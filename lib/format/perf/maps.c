/*
 * Mappings overlap and come out of order, so they are not kept sorted. Each is filed in the one or
 * two cells that it touches, on the level where a cell is just larger than it. An address then has
 * one cell to look in on each level.
 */
#include "format/perf/maps.h"

struct mapping {
	struct perf_range addresses;
	uint64_t bias;
	const struct perf_object *object;
};

struct cell_key {
	uint64_t index;
	uint32_t pid, level;
};

void
perf_maps_init(struct perf_maps *maps, struct diag *diag)
{
	maps->objects = table_new(sizeof(struct perf_object), diag);
	maps->build_ids = table_new(sizeof(struct build_id), diag);
	maps->mappings = table_new(sizeof(struct mapping), diag);
	maps->cells = perf_histories_new(diag);
	maps->births = perf_histories_new(diag);
	maps->key = buf_new(diag);
	maps->version = 1;
}

void
perf_maps_free(struct perf_maps *maps)
{
	table_free(&maps->objects);
	table_free(&maps->build_ids);
	table_free(&maps->mappings);
	table_free_bufs(&maps->cells);
	table_free_bufs(&maps->births);
	buf_free(&maps->key);
}

static const struct perf_object *
add_object(struct perf_maps *maps, const struct perf_mmap *mmap)
{
	bool is_kernel = str_starts(mmap->name, STR(PERF_KERNEL_NAME));
	struct buf *key = &maps->key;

	key->len = 0;
	buf_add(key, mmap->name);
	BUF_PUSH(key, mmap->build_id);
	BUF_PUSH(key, mmap->inode);
	BUF_PUSH(key, mmap->is_java_jit);
	BUF_PUSH(key, mmap->is_function);

	struct perf_object *object =
	    key->diag->stopped ? NULL : table_add(&maps->objects, buf_str(key), NULL);
	if (!object)
		return NULL;

	struct str name = {table_key(&maps->objects, object).ptr, mmap->name.len};
	*object = (struct perf_object){(uint32_t)table_index(object),
	    is_kernel ? STR(PERF_KERNEL_NAME) : name, mmap->build_id, mmap->inode,
	    mmap->is_java_jit, mmap->is_function, is_kernel};
	/* The kernel's offset is the address of the symbol that it starts at. */
	if (is_kernel)
		maps->kernel = (struct recorded_kernel){
		    str_ends(name, STR("_stext")) ? STR("_stext") : STR("_text"), mmap->offset,
		    mmap->size, mmap->build_id};
	return object;
}

void
perf_maps_add(struct perf_maps *maps, const struct perf_mmap *mmap)
{
	const struct perf_object *object = add_object(maps, mmap);
	uint64_t extent = MIN(mmap->size - 1, UINT64_MAX - mmap->start);
	struct mapping mapping = {{mmap->start, mmap->start + extent},
	    object && object->is_kernel ? mmap->offset : mmap->start - mmap->offset, object};
	struct mapping *kept = table_add(&maps->mappings, STR_OF(mapping), NULL);

	if (!kept || !mapping.object || !mmap->size)
		return;
	*kept = mapping;

	uint32_t level = (uint32_t)MIN(MAX(64 - __builtin_clzll(extent | 1), PERF_PAGE_BITS), 63);
	for (struct cell_key key = {mmap->start >> level, mmap->pid, level};
	     key.index <= mapping.addresses.last >> level; key.index++)
		perf_history_add(&maps->cells, STR_OF(key),
		    (struct perf_change){.time = mmap->time, .subject = kept});
	maps->levels |= 1ULL << level;
	maps->version++;
}

void
perf_maps_set_build_id(struct perf_maps *maps, struct str name, struct build_id id)
{
	struct build_id *kept = table_add(&maps->build_ids, name, NULL);

	if (kept)
		*kept = id;
}

static struct build_id
build_id_for(const struct perf_maps *maps, struct str name, const struct build_id *own)
{
	const struct build_id *listed = table_find(&maps->build_ids, name);

	return listed && !build_id_is_set(own) ? *listed : *own;
}

struct recorded_file
perf_maps_file(const struct perf_maps *maps, const struct perf_object *object)
{
	return (struct recorded_file){
	    object->name, build_id_for(maps, object->name, &object->build_id), object->inode};
}

struct recorded_kernel
perf_maps_kernel(const struct perf_maps *maps)
{
	struct recorded_kernel kernel = maps->kernel;

	kernel.id = build_id_for(maps, STR(PERF_KERNEL_NAME), &kernel.id);
	return kernel;
}

void
perf_maps_start(struct perf_maps *maps, uint64_t time, uint32_t pid, uint32_t parent)
{
	perf_history_add(&maps->births, STR_OF(pid), (struct perf_change){time, pid, parent});
	maps->version++;
}

struct search {
	uint32_t pid;
	uint64_t address, time;
	struct perf_range addresses, times; /* where the result would be the same */
	const struct perf_change *best;
};

static void
search_cell(struct search *search, const struct buf *cell, uint64_t since)
{
	for (size_t i = 0; cell && i < BUF_COUNT(cell, struct perf_change); i++) {
		const struct perf_change *change = &BUF_ITEMS(cell, struct perf_change)[i];
		struct perf_range addresses = ((const struct mapping *)change->subject)->addresses;

		perf_narrow(&search->addresses, search->address, addresses.first);
		perf_narrow(&search->addresses, search->address, addresses.last + 1);
		if (change->time < since || !perf_in_range(addresses, search->address))
			continue;
		perf_narrow(&search->times, search->time, change->time);
		if (change->time <= search->time &&
		    (!search->best || change->time >= search->best->time))
			search->best = change;
	}
}

/* Returns how the process began, or NULL if that was before the recording. */
static const struct perf_change *
search_process(const struct perf_maps *maps, struct search *search)
{
	const struct perf_change *birth = perf_history_at(
	    table_find(&maps->births, STR_OF(search->pid)), search->time, &search->times);

	/* Small cells go last, so that of two mappings with one time the smaller wins. */
	for (uint32_t level = 63; level >= PERF_PAGE_BITS; level--) {
		struct cell_key key = {search->address >> level, search->pid, level};

		if (maps->levels >> level & 1)
			search_cell(
			    search, table_find(&maps->cells, STR_OF(key)), birth ? birth->time : 0);
	}
	return birth;
}

void
perf_maps_look_up(
    struct perf_maps *maps, uint32_t pid, uint64_t address, uint64_t time, struct perf_place *place)
{
	const uint64_t within_page = (1U << PERF_PAGE_BITS) - 1;
	struct search search = {
	    pid, address, time, {address & ~within_page, address | within_page}, PERF_ALWAYS};
	const struct perf_change *birth = search_process(maps, &search);

	*place = (struct perf_place){.times = search.times, .version = maps->version, .pid = pid};
	for (int i = 0;
	     !search.best && birth && birth->parent != PERF_NONE && i < PERF_ANCESTOR_LIMIT; i++) {
		search.pid = birth->parent;
		search.time = birth->time;
		birth = search_process(maps, &search);
	}
	place->addresses = search.addresses;
	if (search.best) {
		const struct mapping *mapping = search.best->subject;

		place->mapper = search.pid;
		place->start = mapping->addresses.first;
		place->bias = mapping->bias;
		place->object = mapping->object;
	}
}
