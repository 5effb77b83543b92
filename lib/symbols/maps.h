/* What each process had mapped, over time. */
#ifndef SYMBOLS_MAPS_H
#define SYMBOLS_MAPS_H

#include "symbols/symbols.h"
#include "timeline/history.h"

/* perf appends the symbol that the kernel's mapping starts at: "_text" or "_stext". */
#define MAPS_KERNEL_NAME "[kernel.kallsyms]"

/* Arm's linkers align programs and libraries to pages of 64 KiB. */
#define MAPS_PAGE_BITS 16
#define MAPS_PLACE_BITS 10

struct new_mapping {
	uint64_t time;
	uint32_t pid; /* NO_ID for the kernel */
	uint64_t start, size, offset;
	struct str name;
	struct build_id build_id;
	uint64_t inode; /* 0 if not known */
	bool is_java_jit; /* simpleperf's file for code that Android has compiled */
	bool is_function; /* which the kernel has made, and `name` is its name */
};

/* A file, or whatever else was mapped under one name. */
struct mapped_object {
	uint32_t number; /* counted from 0, for a user that keeps more about each */
	struct str name;
	struct build_id build_id; /* if its mappings gave one */
	uint64_t inode;
	bool is_java_jit, is_function, is_kernel;
};

/* What is mapped at some addresses of one page, for some time. */
struct mapped_place {
	struct range addresses, times;
	uint64_t version;
	uint32_t pid;
	uint32_t mapper; /* the process that made the mapping, which may be an ancestor */
	uint64_t start; /* of the mapping */
	uint64_t bias; /* an address, less its offset in the file */
	const struct mapped_object *object; /* NULL if nothing is mapped */
};

struct maps {
	struct table objects, build_ids, mappings, cells, births;
	struct buf key;
	struct recorded_kernel kernel;
	uint64_t levels; /* a bit for each size of cell in use */
	uint64_t version; /* grows with each change */
	struct mapped_place places[1 << MAPS_PLACE_BITS]; /* recent answers */
};

/* *maps must be zeroed. */
void maps_init(struct maps *maps, struct diag *diag);
void maps_free(struct maps *maps);

void maps_add(struct maps *maps, const struct new_mapping *mmap);
void maps_set_build_id(struct maps *maps, struct str name, struct build_id id);

/* The build id is from its mappings, or else from the recording's list. */
struct recorded_file maps_file(const struct maps *maps, const struct mapped_object *object);

struct recorded_kernel maps_kernel(const struct maps *maps);

/* A process starts afresh: with its parent's mappings, or for NO_ID, as at exec, with none. */
void maps_start(struct maps *maps, uint64_t time, uint32_t pid, uint32_t parent);

void maps_look_up(
    struct maps *maps, uint32_t pid, uint64_t address, uint64_t time, struct mapped_place *place);

/* Lasts until the next call. */
static inline const struct mapped_place *
maps_find(struct maps *maps, uint32_t pid, uint64_t address, uint64_t time)
{
	uint64_t slot = (address >> MAPS_PAGE_BITS) + (pid * 0x9e3779b1U >> (32 - MAPS_PLACE_BITS));
	struct mapped_place *place = &maps->places[slot % COUNT_OF(maps->places)];

	if (place->version != maps->version || place->pid != pid ||
	    !range_has(place->addresses, address) || !range_has(place->times, time))
		maps_look_up(maps, pid, address, time, place);
	return place;
}

#endif
