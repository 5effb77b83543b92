/*
 * The events that Perfetto has packets of their own for: scheduling, the frequency and idle state
 * of CPUs, the FrameTimeline and the log. Only from those does its UI draw CPU rows, thread states
 * and jank.
 */
#ifndef FORMAT_PFTRACE_WRITE_SYSTEM_H
#define FORMAT_PFTRACE_WRITE_SYSTEM_H

#include "format/pftrace/android/frames.h"
#include "format/pftrace/write/logs.h"
#include "format/pftrace/write/switches.h"

/*
 * The first byte of a slice's excerpt says what it is. These are the tags of field 0, with which
 * the fields of a TrackEvent never start.
 */
enum pf_excerpt_kind { EXCERPT_UNFINISHED, EXCERPT_SCHEDULING, EXCERPT_FRAME, EXCERPT_KINDS };

struct pf_system {
	struct pf_descriptors *descriptors;
	struct pf_writer writer;
	struct pf_texts symbols;
	struct pf_switches switches;
	struct pf_logs logs;
	uint64_t last_cookie;
	struct buf excerpt;
};

/* It must not move. False with the run failed, and it must still be finished. */
MUST_USE bool pf_system_open(struct pf_system *system, struct pf_descriptors *descriptors);

/* Writes what is left, and frees all. */
void pf_system_finish(struct pf_system *system, uint64_t time_shift);

/* A quick test by the first byte of the track, which rules out nearly all other slices. */
static inline bool
pf_may_be_system(const struct ev *ev)
{
	return ev->track.len && !is_digit(*ev->track.ptr);
}

/* As a nest_visitor's. The ptr is NULL for an ordinary slice. */
struct str pf_system_excerpt(struct pf_system *system, const struct ev *slice);

void pf_system_enter(struct pf_system *system, const struct ev_track *track, struct str excerpt,
    uint64_t start, uint64_t end);

/* False for an ordinary event. */
MUST_USE bool pf_system_point(struct pf_system *system, const struct ev *ev, uint64_t time);

#endif
