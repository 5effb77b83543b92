/* What each process had mapped, over time. */
#ifndef FORMAT_PERF_MAPS_H
#define FORMAT_PERF_MAPS_H

#include "format/perf/history.h"
#include "symbols/symbols.h"

/* perf appends the symbol that the kernel's mapping starts at: "_text" or "_stext". */
#define PERF_KERNEL_NAME "[kernel.kallsyms]"

/* Arm's linkers align programs and libraries to pages of 64 KiB. */
#define PERF_PAGE_BITS 16
#define PERF_PLACE_BITS 10

struct perf_mmap {
	uint64_t time;
	uint32_t pid; /* PERF_NONE for the kernel */
	uint64_t start, size, offset;
	struct str name;
	struct build_id build_id;
	uint64_t inode; /* 0 if not known */
	bool is_java_jit; /* simpleperf's file for code that Android has compiled */
	bool is_function; /* which the kernel has made, and `name` is its name */
};

/* A file, or whatever else was mapped under one name. */
struct perf_object {
	uint32_t number; /* counted from 0, for a user that keeps more about each */
	struct str name;
	struct build_id build_id; /* if its mappings gave one */
	uint64_t inode;
	bool is_java_jit, is_function, is_kernel;
};

/* What is mapped at some addresses of one page, for some time. */
struct perf_place {
	struct perf_range addresses, times;
	uint64_t version;
	uint32_t pid;
	uint32_t mapper; /* the process that made the mapping, which may be an ancestor */
	uint64_t start; /* of the mapping */
	uint64_t bias; /* an address, less its offset in the file */
	const struct perf_object *object; /* NULL if nothing is mapped */
};

struct perf_maps {
	struct table objects, build_ids, mappings, cells, births;
	struct buf key;
	struct recorded_kernel kernel;
	uint64_t levels; /* a bit for each size of cell in use */
	uint64_t version; /* grows with each change */
	struct perf_place places[1 << PERF_PLACE_BITS]; /* recent answers */
};

/* *maps must be zeroed. */
void perf_maps_init(struct perf_maps *maps, struct diag *diag);
void perf_maps_free(struct perf_maps *maps);

void perf_maps_add(struct perf_maps *maps, const struct perf_mmap *mmap);
void perf_maps_set_build_id(struct perf_maps *maps, struct str name, struct build_id id);

/* The build id is from its mappings, or else from the recording's list. */
struct recorded_file perf_maps_file(const struct perf_maps *maps, const struct perf_object *object);

struct recorded_kernel perf_maps_kernel(const struct perf_maps *maps);

/* A process starts afresh: with its parent's mappings, or for PERF_NONE, as at exec, with none. */
void perf_maps_start(struct perf_maps *maps, uint64_t time, uint32_t pid, uint32_t parent);

void perf_maps_look_up(struct perf_maps *maps, uint32_t pid, uint64_t address, uint64_t time,
    struct perf_place *place);

/* Lasts until the next call. */
static inline const struct perf_place *
perf_maps_find(struct perf_maps *maps, uint32_t pid, uint64_t address, uint64_t time)
{
	uint64_t slot = (address >> PERF_PAGE_BITS) + (pid * 0x9e3779b1U >> (32 - PERF_PLACE_BITS));
	struct perf_place *place = &maps->places[slot % COUNT_OF(maps->places)];

	if (place->version != maps->version || place->pid != pid ||
	    !perf_in_range(place->addresses, address) || !perf_in_range(place->times, time))
		perf_maps_look_up(maps, pid, address, time, place);
	return place;
}

#endif
