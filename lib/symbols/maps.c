/*
 * Mappings overlap and come out of order, so they are not kept sorted. Each is filed in the one or
 * two cells that it touches, on the level where a cell is just larger than it. An address then has
 * one cell to look in on each level.
 */
#include "symbols/maps.h"

struct mapping {
	struct range addresses;
	uint64_t bias;
	const struct mapped_object *object;
};

struct cell_key {
	uint64_t index;
	uint32_t pid, level;
};

void
maps_init(struct maps *maps, struct diag *diag)
{
	maps->objects = table_new(sizeof(struct mapped_object), diag);
	maps->build_ids = table_new(sizeof(struct build_id), diag);
	maps->mappings = table_new(sizeof(struct mapping), diag);
	maps->cells = table_new(sizeof(struct buf), diag);
	maps->births = table_new(sizeof(struct buf), diag);
	maps->key = buf_new(diag);
	maps->version = 1;
}

void
maps_free(struct maps *maps)
{
	table_free(&maps->objects);
	table_free(&maps->build_ids);
	table_free(&maps->mappings);
	table_free_bufs(&maps->cells);
	table_free_bufs(&maps->births);
	buf_free(&maps->key);
}

static void
add_entry(struct table *histories, struct str key, struct history_entry entry)
{
	struct buf *history = table_add(histories, key, NULL);

	if (history) {
		history->diag = histories->entries.diag;
		history_add_recent(history, entry);
	}
}

static const struct mapped_object *
add_object(struct maps *maps, const struct new_mapping *mmap)
{
	bool is_kernel = str_starts(mmap->name, STR(MAPS_KERNEL_NAME));
	struct buf *key = &maps->key;

	key->len = 0;
	buf_add(key, mmap->name);
	BUF_PUSH(key, mmap->build_id);
	BUF_PUSH(key, mmap->inode);
	BUF_PUSH(key, mmap->is_java_jit);
	BUF_PUSH(key, mmap->is_function);

	struct mapped_object *object =
	    key->diag->stopped ? NULL : table_add(&maps->objects, buf_str(key), NULL);
	if (!object)
		return NULL;

	struct str name = {table_key(&maps->objects, object).ptr, mmap->name.len};
	*object = (struct mapped_object){(uint32_t)table_index(object),
	    is_kernel ? STR(MAPS_KERNEL_NAME) : name, mmap->build_id, mmap->inode,
	    mmap->is_java_jit, mmap->is_function, is_kernel};
	/* The kernel's offset is the address of the symbol that it starts at. */
	if (is_kernel)
		maps->kernel = (struct recorded_kernel){
		    str_ends(name, STR("_stext")) ? STR("_stext") : STR("_text"), mmap->offset,
		    mmap->size, mmap->build_id};
	return object;
}

void
maps_add(struct maps *maps, const struct new_mapping *mmap)
{
	const struct mapped_object *object = add_object(maps, mmap);
	uint64_t extent = MIN(mmap->size - 1, UINT64_MAX - mmap->start);
	struct mapping mapping = {{mmap->start, mmap->start + extent},
	    object && object->is_kernel ? mmap->offset : mmap->start - mmap->offset, object};
	struct mapping *kept = table_add(&maps->mappings, STR_OF(mapping), NULL);

	if (!kept || !mapping.object || !mmap->size)
		return;
	*kept = mapping;

	uint32_t level = (uint32_t)MIN(MAX(64 - __builtin_clzll(extent | 1), MAPS_PAGE_BITS), 63);
	for (struct cell_key key = {mmap->start >> level, mmap->pid, level};
	     key.index <= mapping.addresses.last >> level; key.index++)
		add_entry(&maps->cells, STR_OF(key),
		    (struct history_entry){.time = mmap->time, .subject = kept});
	maps->levels |= 1ULL << level;
	maps->version++;
}

void
maps_set_build_id(struct maps *maps, struct str name, struct build_id id)
{
	struct build_id *kept = table_add(&maps->build_ids, name, NULL);

	if (kept)
		*kept = id;
}

static struct build_id
build_id_for(const struct maps *maps, struct str name, const struct build_id *own)
{
	const struct build_id *listed = table_find(&maps->build_ids, name);

	return listed && !build_id_is_set(own) ? *listed : *own;
}

struct recorded_file
maps_file(const struct maps *maps, const struct mapped_object *object)
{
	return (struct recorded_file){
	    object->name, build_id_for(maps, object->name, &object->build_id), object->inode};
}

struct recorded_kernel
maps_kernel(const struct maps *maps)
{
	struct recorded_kernel kernel = maps->kernel;

	kernel.id = build_id_for(maps, STR(MAPS_KERNEL_NAME), &kernel.id);
	return kernel;
}

void
maps_start(struct maps *maps, uint64_t time, uint32_t pid, uint32_t parent)
{
	add_entry(&maps->births, STR_OF(pid), (struct history_entry){time, pid, parent});
	maps->version++;
}

struct search {
	uint32_t pid;
	uint64_t address, time;
	struct range addresses, times; /* where the result would be the same */
	const struct history_entry *best;
};

static void
search_cell(struct search *search, const struct buf *cell, uint64_t since)
{
	for (size_t i = 0; cell && i < BUF_COUNT(cell, struct history_entry); i++) {
		const struct history_entry *change = &BUF_ITEMS(cell, struct history_entry)[i];
		struct range addresses = ((const struct mapping *)change->subject)->addresses;

		range_narrow(&search->addresses, search->address, addresses.first);
		range_narrow(&search->addresses, search->address, addresses.last + 1);
		if (change->time < since || !range_has(addresses, search->address))
			continue;
		range_narrow(&search->times, search->time, change->time);
		if (change->time <= search->time &&
		    (!search->best || change->time >= search->best->time))
			search->best = change;
	}
}

/* Returns how the process began, or NULL if that was before the recording. */
static const struct history_entry *
search_process(const struct maps *maps, struct search *search)
{
	const struct history_entry *birth = history_at(
	    table_find(&maps->births, STR_OF(search->pid)), search->time, &search->times);

	/* Small cells go last, so that of two mappings with one time the smaller wins. */
	for (uint32_t level = 63; level >= MAPS_PAGE_BITS; level--) {
		struct cell_key key = {search->address >> level, search->pid, level};

		if (maps->levels >> level & 1)
			search_cell(
			    search, table_find(&maps->cells, STR_OF(key)), birth ? birth->time : 0);
	}
	return birth;
}

void
maps_look_up(
    struct maps *maps, uint32_t pid, uint64_t address, uint64_t time, struct mapped_place *place)
{
	const uint64_t within_page = (1U << MAPS_PAGE_BITS) - 1;
	struct search search = {
	    pid, address, time, {address & ~within_page, address | within_page}, RANGE_ALL};
	const struct history_entry *birth = search_process(maps, &search);

	*place = (struct mapped_place){.times = search.times, .version = maps->version, .pid = pid};
	for (int i = 0; !search.best && birth && birth->parent != NO_ID && i < HISTORY_ANCESTORS;
	     i++) {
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
