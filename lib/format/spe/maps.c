/*
 * Mappings overlap and come out of order, so they are not kept sorted. Each is filed in the one or
 * two cells that it touches, on the level where a cell is just larger than it. An address then has
 * one cell to look in on each level.
 */
#include "format/spe/maps.h"

#include "ev/fields.h"

/* A mapped file, under its build id and then its name. */
struct object {
	struct buf field;
	const struct spe_elf *elf;
	bool searched;
};

struct mapping {
	struct spe_range addresses;
	uint64_t bias;
	struct object *object;
};

struct cell_key {
	uint64_t index;
	uint32_t pid, level;
};

void
spe_maps_init(struct spe_maps *maps, const char *symbol_folder, struct diag *diag)
{
	maps->symbols = spe_symbols_new(symbol_folder, diag);
	maps->objects = table_new(sizeof(struct object), diag);
	maps->build_ids = table_new(sizeof(struct spe_build_id), diag);
	maps->mappings = table_new(sizeof(struct mapping), diag);
	maps->cells = spe_histories_new(diag);
	maps->births = spe_histories_new(diag);
	maps->key = buf_new(diag);
	maps->version = 1;
}

void
spe_maps_free(struct spe_maps *maps)
{
	for (size_t i = 0; i < table_count(&maps->objects); i++)
		buf_free(&((struct object *)table_at(&maps->objects, i))->field);
	spe_symbols_free(&maps->symbols);
	table_free(&maps->objects);
	table_free(&maps->build_ids);
	table_free(&maps->mappings);
	table_free_bufs(&maps->cells);
	table_free_bufs(&maps->births);
	buf_free(&maps->key);
}

static struct object *
add_object(struct spe_maps *maps, struct str name, const struct spe_build_id *id)
{
	maps->key.len = 0;
	BUF_PUSH(&maps->key, *id);
	buf_add(&maps->key, name);
	return maps->key.diag->stopped ? NULL
				       : table_add(&maps->objects, buf_str(&maps->key), NULL);
}

void
spe_maps_add(struct spe_maps *maps, const struct spe_mmap *mmap)
{
	/* The kernel's offset is the address of the symbol that it starts at. */
	bool is_kernel = str_starts(mmap->name, STR(SPE_KERNEL_NAME));
	uint64_t extent = MIN(mmap->size - 1, UINT64_MAX - mmap->start);
	struct mapping mapping = {{mmap->start, mmap->start + extent},
	    is_kernel ? mmap->offset : mmap->start - mmap->offset,
	    add_object(maps, mmap->name, &mmap->build_id)};
	struct mapping *kept = table_add(&maps->mappings, STR_OF(mapping), NULL);

	if (!kept || !mapping.object || !mmap->size)
		return;
	*kept = mapping;

	uint32_t level = (uint32_t)MIN(MAX(64 - __builtin_clzll(extent | 1), SPE_PAGE_BITS), 63);
	for (struct cell_key key = {mmap->start >> level, mmap->pid, level};
	     key.index <= mapping.addresses.last >> level; key.index++)
		spe_history_add(&maps->cells, STR_OF(key),
		    (struct spe_change){.time = mmap->time, .subject = kept});
	maps->levels |= 1ULL << level;
	maps->version++;
}

void
spe_maps_set_build_id(struct spe_maps *maps, struct str name, struct spe_build_id id)
{
	struct spe_build_id *kept = table_add(&maps->build_ids, name, NULL);

	if (kept)
		*kept = id;
}

void
spe_maps_start(struct spe_maps *maps, uint64_t time, uint32_t pid, uint32_t parent)
{
	spe_history_add(&maps->births, STR_OF(pid), (struct spe_change){time, pid, parent});
	maps->version++;
}

struct search {
	uint32_t pid;
	uint64_t address, time;
	struct spe_range addresses, times; /* where the result would be the same */
	const struct spe_change *best;
};

static void
search_cell(struct search *search, const struct buf *cell, uint64_t since)
{
	for (size_t i = 0; cell && i < BUF_COUNT(cell, struct spe_change); i++) {
		const struct spe_change *change = &BUF_ITEMS(cell, struct spe_change)[i];
		struct spe_range addresses = ((const struct mapping *)change->subject)->addresses;

		spe_narrow(&search->addresses, search->address, addresses.first);
		spe_narrow(&search->addresses, search->address, addresses.last + 1);
		if (change->time < since || !spe_in_range(addresses, search->address))
			continue;
		spe_narrow(&search->times, search->time, change->time);
		if (change->time <= search->time &&
		    (!search->best || change->time >= search->best->time))
			search->best = change;
	}
}

/* Returns how the process began, or NULL if that was before the recording. */
static const struct spe_change *
search_process(const struct spe_maps *maps, struct search *search)
{
	const struct spe_change *birth = spe_history_at(
	    table_find(&maps->births, STR_OF(search->pid)), search->time, &search->times);

	/* Small cells go last, so that of two mappings with one time the smaller wins. */
	for (uint32_t level = 63; level >= SPE_PAGE_BITS; level--) {
		struct cell_key key = {search->address >> level, search->pid, level};

		if (maps->levels >> level & 1)
			search_cell(
			    search, table_find(&maps->cells, STR_OF(key)), birth ? birth->time : 0);
	}
	return birth;
}

/* A file is looked for only once a sample falls in it. */
static void
describe(struct spe_maps *maps, const struct mapping *mapping, struct spe_place *place)
{
	struct object *object = mapping->object;

	if (!object->searched) {
		struct str key = table_key(&maps->objects, object);
		struct spe_build_id id = spe_build_id_of(key);
		struct str name = str_after(key, sizeof id);
		struct str file =
		    str_starts(name, STR(SPE_KERNEL_NAME)) ? STR(SPE_KERNEL_NAME) : name;
		const struct spe_build_id *listed = table_find(&maps->build_ids, file);

		object->searched = true;
		object->field = buf_new(maps->key.diag);
		ev_add_string(&object->field, TEXT("file"), file);
		object->elf = spe_symbols_find(
		    &maps->symbols, name, listed && !spe_has_build_id(&id) ? listed : &id);
	}
	place->bias = mapping->bias;
	place->file_field = text_in(&object->field);
	place->elf = object->elf;
}

void
spe_maps_look_up(
    struct spe_maps *maps, uint32_t pid, uint64_t address, uint64_t time, struct spe_place *place)
{
	const uint64_t within_page = (1U << SPE_PAGE_BITS) - 1;
	struct search search = {
	    pid, address, time, {address & ~within_page, address | within_page}, SPE_ALWAYS};
	const struct spe_change *birth = search_process(maps, &search);

	*place = (struct spe_place){.times = search.times, .version = maps->version, .pid = pid};
	for (int i = 0;
	     !search.best && birth && birth->parent != SPE_NONE && i < SPE_ANCESTOR_LIMIT; i++) {
		search.pid = birth->parent;
		search.time = birth->time;
		birth = search_process(maps, &search);
	}
	place->addresses = search.addresses;
	if (search.best)
		describe(maps, search.best->subject, place);
}
