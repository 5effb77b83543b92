/*
 * The ftrace events of a Perfetto trace. They come in bundles, each from one CPU, which wait until
 * the trace has been read and are then merged by time.
 */
#ifndef FORMAT_PFTRACE_FTRACE_FTRACE_H
#define FORMAT_PFTRACE_FTRACE_FTRACE_H

#include "ev/ev.h"
#include "format/pftrace/read/sequence.h"

struct pf_ftrace;

/* With `keeps_all`, an event that has no meaning of its own is an instant. NULL on failure. */
MUST_USE struct pf_ftrace *pf_ftrace_open(
    struct pf_clocks *clocks, bool keeps_all, struct diag *diag);

/* NULL is ignored. */
void pf_ftrace_close(struct pf_ftrace *ftrace);

/* Where some bytes can be read again, until the trace is closed. With a NULL source, nowhere. */
struct pf_origin {
	struct source *source;
	uint64_t offset;
};

/* The payloads of packets, in file order. The first takes a bundle. */
void pf_ftrace_read(struct pf_ftrace *ftrace, struct str bytes, struct pf_origin origin,
    const struct pf_sequence *sequence);
void pf_ftrace_system_info(struct pf_ftrace *ftrace, struct str info);
void pf_ftrace_stats(struct pf_ftrace *ftrace, struct str stats);

/* What other packets say of tasks, at a time on the trace's clock. A name may be empty. */
void pf_ftrace_name_process(struct pf_ftrace *ftrace, int64_t time, int32_t pid, struct text name);
void pf_ftrace_name_thread(
    struct pf_ftrace *ftrace, int64_t time, int32_t pid, int32_t tid, struct text name);

/* Before settling: says that the sink will get no other slices on the tracks of threads. */
void pf_ftrace_own_threads(struct pf_ftrace *ftrace);

/* After the last packet, works out the events that `sink` needs. Their P and T lines go out now. */
void pf_ftrace_settle(struct pf_ftrace *ftrace, struct ev_sink *names, const struct ev_sink *sink);

/*
 * Once settled: the process and track of the thread that had an id at a time, which last until it
 * is closed. False if the thread or its process is unknown.
 */
MUST_USE bool pf_ftrace_locate(const struct pf_ftrace *ftrace, int64_t tid, int64_t time,
    struct text *process, struct text *track);

/* Once settled: gives the further events that start by a time, in the order of their starts. */
void pf_ftrace_give_until(struct pf_ftrace *ftrace, ev_time until, struct ev_sink *sink);

#endif
