/* The descriptors of processes, tracks, lanes and counters, each written before its first use. */
#ifndef FORMAT_PFTRACE_WRITE_TRACKS_H
#define FORMAT_PFTRACE_WRITE_TRACKS_H

#include "ev/args.h"
#include "ev/numbering.h"
#include "format/pftrace/write/writer.h"

/* Perfetto drops slices deeper than 512, so each run of this many levels is a track: a tier. */
#define PF_TIER_DEPTH 500

struct pf_descriptors {
	struct pf_writer *writer;
	struct ev_numbering numbering;
	struct buf processes, tracks; /* uuids by index; 0 until described */
	struct table others; /* uuids of deeper tiers and of counters */
	uint64_t last_uuid;
	struct buf key, title, bytes;
};

struct pf_descriptors pf_descriptors_new(struct pf_writer *writer);
void pf_descriptors_free(struct pf_descriptors *descriptors);

/* The track of uuid 0, which says how to order the others, and what was added to all times. */
void pf_describe_trace(struct pf_descriptors *descriptors, uint64_t time_shift);

/* Also those that had a name but no event. */
void pf_describe_named(struct pf_descriptors *descriptors, const struct ev_tracks *tracks);

COLD uint64_t pf_find_track_uuid(
    struct pf_descriptors *descriptors, const struct ev_track *track, uint64_t tier);

static inline uint64_t
pf_track_uuid(struct pf_descriptors *descriptors, const struct ev_track *track, uint64_t tier)
{
	const uint64_t *known =
	    tier ? NULL : BUF_SLOT(&descriptors->tracks, uint64_t, track->index);

	return known && *known ? *known : pf_find_track_uuid(descriptors, track, tier);
}

uint64_t pf_series_uuid(struct pf_descriptors *descriptors, const struct ev_track *track,
    struct text name, const struct ev_attrs *attrs, struct text key);

#endif
