/* What each process had mapped, over time. */
#ifndef FORMAT_SPE_MAPS_H
#define FORMAT_SPE_MAPS_H

#include "format/spe/history.h"
#include "format/spe/symbols.h"

/* Arm's linkers align programs and libraries to pages of 64 KiB. */
#define SPE_PAGE_BITS 16
#define SPE_PLACE_BITS 10

struct spe_mmap {
	uint64_t time;
	uint32_t pid; /* SPE_NONE for the kernel */
	uint64_t start, size, offset;
	struct str name;
	struct spe_build_id build_id;
};

/* What is mapped at some addresses of one page, for some time. */
struct spe_place {
	struct spe_range addresses, times;
	uint64_t version;
	uint32_t pid;
	uint64_t bias; /* an address, less its offset in the file */
	struct text file_field; /* empty if nothing is mapped */
	const struct spe_elf *elf; /* or NULL */
};

struct spe_maps {
	struct spe_symbols symbols;
	struct table objects, build_ids, mappings, cells, births;
	struct buf key;
	uint64_t levels; /* a bit for each size of cell in use */
	uint64_t version; /* grows with each change */
	struct spe_place places[1 << SPE_PLACE_BITS]; /* recent answers */
};

/* *maps must be zeroed. */
void spe_maps_init(struct spe_maps *maps, const char *symbol_folder, struct diag *diag);
void spe_maps_free(struct spe_maps *maps);

void spe_maps_add(struct spe_maps *maps, const struct spe_mmap *mmap);
void spe_maps_set_build_id(struct spe_maps *maps, struct str name, struct spe_build_id id);

/* A process starts afresh: with its parent's mappings, or for SPE_NONE, as at exec, with none. */
void spe_maps_start(struct spe_maps *maps, uint64_t time, uint32_t pid, uint32_t parent);

void spe_maps_look_up(
    struct spe_maps *maps, uint32_t pid, uint64_t address, uint64_t time, struct spe_place *place);

/* Lasts until the next call. */
static inline const struct spe_place *
spe_maps_find(struct spe_maps *maps, uint32_t pid, uint64_t address, uint64_t time)
{
	uint64_t slot = (address >> SPE_PAGE_BITS) + (pid * 0x9e3779b1U >> (32 - SPE_PLACE_BITS));
	struct spe_place *place = &maps->places[slot % COUNT_OF(maps->places)];

	if (place->version != maps->version || place->pid != pid ||
	    !spe_in_range(place->addresses, address) || !spe_in_range(place->times, time))
		spe_maps_look_up(maps, pid, address, time, place);
	return place;
}

#endif
