/*
 * The events that Perfetto has packets of their own for: scheduling, the frequency and idle state
 * of CPUs, the FrameTimeline and the log. Only from those does its UI draw CPU rows, thread states
 * and jank.
 */
#ifndef FORMAT_PFTRACE_WRITE_SYSTEM_H
#define FORMAT_PFTRACE_WRITE_SYSTEM_H

#include "format/pftrace/android/frames.h"
#include "format/pftrace/write/switches.h"

/*
 * The first byte of a slice's excerpt says what it is. These are the tags of field 0, with which
 * the fields of a TrackEvent never start.
 */
enum pf_excerpt_kind { EXCERPT_UNFINISHED, EXCERPT_SCHEDULING, EXCERPT_FRAME, EXCERPT_KINDS };

struct pf_system {
	struct pf_descriptors *descriptors;
	struct pf_writer writer;
	struct pf_switches switches;
	uint64_t epoch; /* the Unix time of time 0, or 0 */
	bool has_snapshot; /* that gives it */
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

/* logs.c. False if the instant is no line of the log. */
MUST_USE bool pf_write_log(struct pf_system *system, const struct ev *ev, uint64_t time);

/* corrections.c. Has all that a writer writes from here on read back. False with the run failed. */
MUST_USE bool pf_corrections_open(struct pf_writer *writer);

/* Takes an event that the writer's packets are to stand for, in any order. */
void pf_corrections_expect(struct pf_writer *writer, const struct ev *ev);

/* After the last packet: writes the corrections, unless there was no event, and frees all. */
void pf_corrections_finish(struct pf_writer *writer, uint64_t time_shift);

#endif
