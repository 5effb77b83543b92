/* From an address in a process to the name of a frame. */
#ifndef FORMAT_PERF_FRAMES_H
#define FORMAT_PERF_FRAMES_H

#include "format/perf/header.h"
#include "format/perf/maps.h"
#include "format/perf/perf.h"

#define PERF_FRAME_BITS 13

/* As a pid: a guest or a hypervisor, whose mappings are not known. */
#define PERF_ELSEWHERE (PERF_NONE - 1)

struct perf_address {
	uint64_t value;
	uint32_t pid; /* PERF_NONE for the kernel */
	uint32_t is_return; /* it follows a call, which may be the last thing in its function */
};

/* What is known of an address. */
struct perf_frame {
	struct perf_address address;
	uint64_t version; /* of the maps */
	struct perf_range times;
	struct text name; /* empty if no function is known */
	const struct perf_object *object; /* NULL if nothing is mapped */
};

struct perf_frames {
	struct perf_maps *maps;
	const struct perf_header *header;
	bool is_live, checked_host;
	struct symbols symbols;
	struct buf objects; /* by their numbers */
	struct buf name;
	uint64_t unmapped;
	struct perf_frame recent[1 << PERF_FRAME_BITS];
};

/* *frames must be zeroed. */
void perf_frames_init(struct perf_frames *frames, struct perf_maps *maps,
    const struct perf_header *header, const struct perf_options *options);

/* Reports the frames that had no function, and frees the rest. */
void perf_frames_finish(struct perf_frames *frames);

/* The symbols for an address, and its offset in them; or NULL. */
struct symbol_file *perf_frames_file(
    struct perf_frames *frames, struct perf_address address, uint64_t time, uint64_t *offset);

void perf_frames_look_up(struct perf_frames *frames, struct perf_address address, uint64_t time,
    struct perf_frame *frame);
struct text perf_frames_unresolved(
    struct perf_frames *frames, const struct perf_frame *frame, uint64_t time);

/* Its function, or else its file and offset, which is counted. It lasts until the next call. */
static inline struct text
perf_frame_name(struct perf_frames *frames, struct perf_address address, uint64_t time)
{
	uint64_t hash = (address.value + ((uint64_t)address.pid << 24)) * 0x9e3779b97f4a7c15;
	struct perf_frame *frame = &frames->recent[hash >> (64 - PERF_FRAME_BITS)];

	if (memcmp(&frame->address, &address, sizeof address) != 0 ||
	    frame->version != frames->maps->version || !perf_in_range(frame->times, time))
		perf_frames_look_up(frames, address, time, frame);
	return frame->name.len ? frame->name : perf_frames_unresolved(frames, frame, time);
}

/* Appends the name of a frame whose function is not known. */
void perf_add_file_and_offset(struct buf *to, struct str path, uint64_t offset);

#endif
