/* From an address in a process to the name of a frame. */
#ifndef FORMAT_PERF_FRAMES_H
#define FORMAT_PERF_FRAMES_H

#include "ev/sample.h"
#include "format/perf/header.h"
#include "format/perf/perf.h"
#include "format/perf/sources.h"
#include "symbols/maps.h"

#define PERF_FRAME_BITS 14

/* As a pid: a guest or a hypervisor, whose mappings are not known. */
#define PERF_ELSEWHERE (NO_ID - 1)

struct perf_address {
	uint64_t value;
	uint32_t pid; /* NO_ID for the kernel */
	uint32_t is_return; /* it follows a call, which may be the last thing in its function */
};

enum perf_code { PERF_NATIVE, PERF_JAVA_RUNTIME, PERF_JAVA_INTERPRETED, PERF_JAVA_COMPILED };

/* What is known of an address. */
struct perf_frame {
	struct perf_address address;
	uint64_t version; /* of the maps */
	struct range times;
	const char *name; /* the same for all of one name; NULL for none */
	uint32_t name_len; /* 0 if no function is known */
	bool is_plain; /* the name is there, and needs no escape in a stack */
	uint8_t code; /* enum perf_code */
	const struct perf_source *source; /* NULL unless its line is wanted, and known */
};

struct perf_frames {
	struct maps *maps;
	const struct perf_header *header;
	bool is_live, adds_libraries;
	struct symbols symbols;
	struct perf_sources sources;
	struct buf objects; /* by their numbers */
	struct buf name, library;
	uint64_t unmapped, hidden;
	struct perf_frame recent[1 << PERF_FRAME_BITS]; /* answers, by a hash of the address */
};

/* *frames must be zeroed. */
void perf_frames_init(struct perf_frames *frames, struct maps *maps,
    const struct perf_header *header, const struct reader_options *options,
    const struct ev_needs *needs);

/* Reports the frames that had no function, and frees the rest. */
void perf_frames_finish(struct perf_frames *frames);

/* The symbols for an address, and its offset in them; or NULL. */
struct symbol_file *perf_frames_file(
    struct perf_frames *frames, struct perf_address address, uint64_t time, uint64_t *offset);

struct perf_frame perf_frames_find(
    struct perf_frames *frames, struct perf_address address, uint64_t time);

/*
 * Starts a stack with the frames for an array of perf_address, which has the leaf first. A frame
 * with no function is named by its file and offset, and counted.
 */
void perf_frames_fill_stack(
    struct perf_frames *frames, const struct buf *addresses, uint64_t time, struct ev_stack *stack);

/* Appends the name of a frame whose function is not known. */
void perf_add_file_and_offset(struct buf *to, struct str path, uint64_t offset);

#endif
