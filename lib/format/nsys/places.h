/* The tracks of threads and of streams. Each is named when it is first used, as most never are. */
#ifndef FORMAT_NSYS_PLACES_H
#define FORMAT_NSYS_PLACES_H

#include "ev/ev.h"
#include "format/nsys/strings.h"

/* A global id holds a machine, a process and a thread. */
#define NSYS_ID_BITS 24

static inline int64_t
nsys_pid(int64_t global_id)
{
	return global_id >> NSYS_ID_BITS & ((1 << NSYS_ID_BITS) - 1);
}

/* It never moves, and nor do its texts. */
struct nsys_place {
	struct text process, track;
	struct nsys_process *owner;
	char spelling[2 * NUMBER_SIZE + 32];
};

/* Of a wait for an event or for a whole context. */
#define NSYS_NO_STREAM UINT32_MAX

/* A stream, as a row gives it. Each process has its own numbers for all three. */
struct nsys_stream {
	int64_t pid, device, context, stream;
};

struct nsys_places {
	struct nsys_strings *strings;
	struct ev_sink *sink;
	struct table processes, threads, gpus, streams;
	struct table thread_names; /* ids of strings, by global id */
	struct table stream_names; /* of struct buf, by pid and stream */
	struct table gpu_numbers; /* by pid and device */
	struct table context_devices; /* by pid and context */
	uint64_t cuda_processes;
	int64_t last_thread_id;
	const struct nsys_place *last_thread;
	struct buf name, fields;
};

/* Reads the tables of names. */
void nsys_places_open(
    struct nsys_places *places, struct nsys_strings *strings, struct ev_sink *sink);
void nsys_places_free(struct nsys_places *places);

/* These two are NULL without memory. */
MUST_USE const struct nsys_place *nsys_thread(struct nsys_places *places, int64_t global_id);
MUST_USE const struct nsys_place *nsys_stream(struct nsys_places *places, struct nsys_stream id);

/* The device on which a stream's context has had work, or else the stream's own. */
int64_t nsys_device_of_context(const struct nsys_places *places, struct nsys_stream id);

/* A correlation id of a place's process, as one that no other process has. 0 for none. */
uint64_t nsys_correlation(struct nsys_places *places, const struct nsys_place *place, int64_t id);

#endif
