/* A sampled profile: a call tree, and the node that was on top of the stack at each time. */
#ifndef FORMAT_CPUPROFILE_PROFILE_H
#define FORMAT_CPUPROFILE_PROFILE_H

#include "ev/ev.h"
#include "format/cpuprofile/tree.h"
#include "store/paged_file.h"
#include "json/walk.h"

struct profile {
	ev_time clock; /* the last of the times, before rounding */
	ev_time clock_before_chunk;

	/* startTime and endTime, times 10^12: which unit they have may be known only later. */
	int128 start, end;

	struct node_tree tree;
	struct paged_file samples; /* uint32_t: numbers of nodes */
	struct paged_file times; /* int64_t: nanoseconds */
	uint64_t times_before_chunk;

	bool has_start, has_nodes, has_samples;
	bool legacy; /* it has "head" */
	bool cut;
	bool keeps_ticks; /* the owner may set this, to get what hot_lines.h describes */
	enum { TIMES_NONE, TIMES_FROM_START, TIMES_ABSOLUTE } timing;

	uint32_t last_fields; /* the text that was made of last_url */
	struct buf last_url, url_field;
	struct buf recent_frames; /* their numbers, by a hash */
	struct buf ticks, bytes, text;
};

static inline uint64_t
profile_sample_count(const struct profile *profile)
{
	return PAGED_COUNT(&profile->samples, uint32_t);
}

struct profile profile_new(struct diag *diag);
void profile_free(struct profile *profile);

/* Adds the object that is next: a whole profile in any dialect, or the next chunk of one. */
void profile_read(struct profile *profile, struct json_walk *walk);

/* Adds a sample at a time on the trace's clock. */
void profile_add_sample(struct profile *profile, uint32_t node, ev_time time);

/* Gives the sink the flame chart on a track. The samples are used up, but the tree stays. */
void profile_draw(
    struct profile *profile, struct text process, struct text track, struct ev_sink *sink);

#endif
